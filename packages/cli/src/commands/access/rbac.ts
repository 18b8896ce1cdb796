import { isDeepStrictEqual } from 'node:util';
import {
  compareRbac,
  createRbacAuthorizer,
  type EscalationPath,
  findEscalationPaths,
  formatEscalationPath,
  formatRule,
  formatSubject,
  type RbacChange,
} from '@pureplane/authz-audit-chain/rbac';
import { type Diagnostic, formatRef, type ObjectRef, type Result, refOf } from '@pureplane/core';
import type { Invocation } from '../../command.js';
import { fingerprintOf } from './accept.js';
import type { Cluster } from './cluster.js';
import type { Finding, Origin } from './findings.js';

/** The codes that say that a role or a binding was left out. */
const UNREAD = ['object-ignored', 'object-refused', 'namespace-missing'];

const hasRbac = ({ objects }: Cluster): boolean =>
  objects.some(({ apiVersion }) => apiVersion.startsWith('rbac.authorization.k8s.io/'));

function originOf(cluster: Cluster, object: ObjectRef | undefined, path: (string | number)[] = []): Origin[] {
  return object ? [{ object, path, ...cluster.locate({ object, path }) }] : [];
}

/** Who is cluster-admin, or can become it, other than Kubernetes' own controllers. */
export function findAdmins(cluster: Cluster, { limits }: Invocation): Result<EscalationPath[]> {
  if (!hasRbac(cluster)) return { ok: true, value: [], diagnostics: [] };
  const authorizer = createRbacAuthorizer(cluster.objects, { bootstrap: 'auto', limits });
  if (!authorizer.ok) return authorizer;
  const paths = findEscalationPaths(authorizer.value, { limits });
  const diagnostics = [...authorizer.diagnostics, ...paths.diagnostics];
  return paths.ok
    ? { ok: true, value: paths.value.filter(({ isDefault }) => !isDefault), diagnostics }
    : { ok: false, diagnostics };
}

/** A way to cluster-admin, placed at the binding that it starts from. */
export function adminFinding(topic: Finding['topic'], path: EscalationPath, cluster: Cluster): Finding {
  const binding = path.steps[0]?.uses.find((use) => use.binding)?.binding ?? path.adminBinding;
  return { topic, message: formatEscalationPath(path), origins: originOf(cluster, binding) };
}

/** A finding, with what the library said of it. */
export type Backed<Data> = { readonly finding: Finding; readonly data: Data };

/** What a change does to RBAC. */
export interface RbacReview {
  /** One for each binding that gives more, and each that gives less. */
  readonly changes: Backed<{
    kind: RbacChange['kind'];
    binding: ObjectRef;
    role: ObjectRef;
    changes: RbacChange[];
  }>[];
  readonly escalations: Backed<EscalationPath>[];
  readonly unjudged: { object: ObjectRef; path: (string | number)[]; reason: string }[];
}

/** Compares the roles and bindings of two states, or gives `undefined` if they cannot be read. */
export function reviewRbac(base: Cluster, head: Cluster, invocation: Invocation): RbacReview | undefined {
  const { report, limits } = invocation;
  const policyOf = ({ objects }: Cluster) =>
    objects.filter(
      ({ apiVersion, kind }) => apiVersion.startsWith('rbac.') || kind === 'CustomResourceDefinition',
    );
  if (isDeepStrictEqual(policyOf(base), policyOf(head)))
    return { changes: [], escalations: [], unjudged: [] };
  const locate = (found: Diagnostic) => (head.locate(found).file === undefined ? base : head).locate(found);
  const compared = compareRbac(base.objects, head.objects, { bootstrap: 'auto', limits });
  const comparison = report.take(compared, locate);
  if (!comparison) return undefined;
  const [old, current] = [findAdmins(base, invocation), findAdmins(head, invocation)];
  if (!old.ok || !current.ok) return report.take<never>(old.ok ? { ...current, ok: false } : old, locate);

  const byBinding = new Map<string, RbacChange[]>();
  for (const change of comparison.changes) {
    const key = `${change.kind} ${formatRef(change.binding)}`;
    byBinding.set(key, [...(byBinding.get(key) ?? []), change]);
  }
  const earlier = new Map(old.value.map(({ subject, steps }) => [formatSubject(subject), steps.length]));
  const isNew = ({ subject, steps }: EscalationPath): boolean => {
    const before = earlier.get(formatSubject(subject));
    return before === undefined || (before > 0 && steps.length === 0);
  };
  const unread = compared.diagnostics.flatMap(({ code, object, path, message }) =>
    UNREAD.includes(code) && object ? [{ object, path, reason: message }] : [],
  );
  return {
    changes: [...byBinding.values()].flatMap((changes) => bindingChange(changes, base, head)),
    escalations: current.value.filter(isNew).map((data) => ({
      data,
      finding: {
        ...adminFinding('rbac-escalation', data, head),
        fingerprint: fingerprintOf('escalation', formatSubject(data.subject), data.steps.length === 0),
      },
    })),
    unjudged: [...comparison.unjudged, ...unread],
  };
}

function bindingChange(changes: RbacChange[], base: Cluster, head: Cluster): RbacReview['changes'] {
  const [first] = changes;
  if (!first) return [];
  const { kind, binding, role, namespace, aggregatedFrom } = first;
  const [subjects, rules] = [
    changes.map(({ subject }) => formatSubject(subject)),
    changes.map(({ rule }) => formatRule(rule)),
  ].map((all) => [...new Set(all)]);
  const some = (all: readonly string[] = [], joint: string): string =>
    all.slice(0, 6).join(joint) + (all.length > 6 ? `${joint}and ${all.length - 6} more` : '');
  const verb = `${kind === 'wider' ? 'gain' : 'lose'}${subjects?.length === 1 ? 's' : ''}`;
  const where = namespace === undefined ? 'cluster-wide' : `in the namespace ${namespace}`;
  const message = `${some(subjects, ', ')} ${verb}, ${where}, through ${formatRef(binding)} of ${formatRef(role)}: ${some(rules, '; ')}.`;
  const [was, is] = [base, head].map(({ objects }) =>
    objects.find((object) => formatRef(refOf(object)) === formatRef(binding)),
  );
  const isBindingEdited = !isDeepStrictEqual([was?.subjects, was?.roleRef], [is?.subjects, is?.roleRef]);
  const cause = isBindingEdited ? binding : (aggregatedFrom ?? role);
  const side = head.locate({ object: cause, path: [] }).file === undefined ? base : head;
  // Each permission on its own, so that splitting or reordering a role's rules changes nothing.
  const grants = changes.flatMap(
    ({ subject, rule: { verbs, apiGroups = [''], resources = [], resourceNames, nonResourceURLs = [] } }) =>
      apiGroups.flatMap((group) =>
        [...resources, ...nonResourceURLs].flatMap((resource) =>
          verbs.map((each) => [formatSubject(subject), group, resource, each, new Set(resourceNames)]),
        ),
      ),
  );
  const fingerprint =
    kind === 'wider'
      ? { fingerprint: fingerprintOf('rbac', namespace, formatRef(binding), new Set(grants)) }
      : {};
  return [
    {
      data: { kind, binding, role, changes },
      finding: { topic: `rbac-${kind}`, message, origins: originOf(side, cause), ...fingerprint },
    },
  ];
}
