import { compareRbac, formatRbacChange } from '@pureplane/authz-audit-chain/rbac';
import { type Diagnostic, formatPath, formatRef } from '@pureplane/core';
import { parseManifests } from '@pureplane/core/manifests';
import {
  type AccessSource,
  compareAccess,
  formatAccessChange,
} from '@pureplane/jwt-istio-translate/simulate';

/** One thing that a change does. */
export interface Effect {
  readonly kind: 'wider' | 'narrower' | 'different' | 'unjudged';
  readonly text: string;
  /** The objects and fields that cause it. */
  readonly causes: readonly string[];
}

/** What differs between two pasted texts. There are no effects if one of them has faults. */
export interface Comparison {
  readonly faults: { readonly before: Diagnostic[]; readonly after: Diagnostic[] };
  readonly effects: Effect[];
  readonly assumptions: readonly string[];
  readonly isEmpty: boolean;
}

/** Compares the mesh and RBAC of two texts, as Kyma's controller would deploy them. */
export function compare(texts: { before: string; after: string }): Comparison {
  const errorsOf = (...results: { diagnostics: Diagnostic[] }[]): Diagnostic[] =>
    results.flatMap(({ diagnostics }) => diagnostics.filter(({ severity }) => severity === 'error'));
  const [before, after] = [parseManifests(texts.before), parseManifests(texts.after)];
  const none = { effects: [], assumptions: [], isEmpty: false };
  if (!before.ok || !after.ok)
    return { ...none, faults: { before: errorsOf(before), after: errorsOf(after) } };
  const mesh = compareAccess(before.value, after.value, { emulate: '3.10' });
  const rbac = compareRbac(before.value, after.value, { bootstrap: 'auto' });
  if (!mesh.ok || !rbac.ok) return { ...none, faults: { before: [], after: errorsOf(mesh, rbac) } };
  const placeOf = ({ object, path }: AccessSource): string =>
    `${formatRef(object)} ${formatPath(path)}`.trim();
  const effects: Effect[] = [
    ...mesh.value.changes.map((change) => ({
      kind: change.kind,
      text: formatAccessChange(change),
      causes: change.sources.map(placeOf),
    })),
    ...mesh.value.unjudged.map(
      (each): Effect => ({ kind: 'unjudged', text: each.reason, causes: [placeOf(each)] }),
    ),
    ...rbac.value.changes.map((change) => ({
      kind: change.kind,
      text: formatRbacChange(change),
      causes: [],
    })),
  ];
  const isEmpty = before.value.length + after.value.length === 0;
  return { faults: { before: [], after: [] }, effects, assumptions: mesh.value.assumptions, isEmpty };
}
