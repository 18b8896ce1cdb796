import { selects } from '../../cluster/selector-index.js';
import { distinct } from '../../collections.js';
import type { Cors } from '../model/routes.js';
import { branchesOf, type Outcome, type Target } from '../pipeline/outcome.js';
import type { Edits } from './edits.js';
import type { AccessChangeKind } from './types.js';

/** How two outcomes of one request differ. */
export interface Effect {
  readonly kind: AccessChangeKind;
  /** Equal for effects that are the same to a reader. */
  readonly key: string;
  /** The workloads and ports that are newly reached, or no longer. */
  readonly targets: readonly Target[];
}

/** The workloads and ports that a request can reach. */
export function reachedBy(outcome: Outcome): Target[] {
  return branchesOf(outcome).flatMap(({ outcome: { decidedBy, target } }) =>
    decidedBy === 'workload' && target ? [target] : [],
  );
}

/** Equal for outcomes that no comparison tells apart. */
export function resultKey(outcome: Outcome): string {
  const keys = branchesOf(outcome).map(({ outcome: { decidedBy, status, target } }) =>
    decidedBy === 'workload' && target
      ? `${target.destination.name} ${target.port ?? target.portName} ${target.workload.id}`
      : String(status),
  );
  return keys.length === 1 ? (keys[0] ?? '') : distinct(keys).sort().join('\n');
}

/** Whether a target is among another state's. Pods that are new behind the same selector are no other workload. */
export function isAmong(
  { workload, port, portName }: Target,
  others: readonly Target[],
  edits: Edits,
): boolean {
  const { resource, namespace, labels, id } = workload;
  const isInBoth =
    resource && (edits.sideOf(resource) === undefined || edits.counterpartOf(resource) !== undefined);
  return others.some((other) => {
    const isSamePort =
      port !== undefined && other.port !== undefined ? port === other.port : portName === other.portName;
    if (!isSamePort || namespace !== other.workload.namespace) return false;
    const selector = other.workload.resource ? other.destination.selector : other.workload.labels;
    return id === other.workload.id || (!isInBoth && selects(selector, labels));
  });
}

/** The effect, or `undefined` if there is none or an outcome is undetermined. */
export function effectOf(before: Outcome, after: Outcome, edits: Edits): Effect | undefined {
  const [old, current] = [reachedBy(before), reachedBy(after)];
  const isOpen = (outcome: Outcome): boolean =>
    branchesOf(outcome).some((branch) => branch.outcome.status === null);
  const named = (kind: AccessChangeKind, targets: readonly Target[]): Effect => ({
    kind,
    targets,
    key: `${kind} ${distinct(targets.map(({ destination, port, portName }) => `${destination.name}:${port ?? portName}`)).sort()}`,
  });
  const gained = current.filter((target) => !isAmong(target, old, edits));
  if (gained.length > 0) return isOpen(before) ? undefined : named('wider', gained);
  const lost = old.filter((target) => !isAmong(target, current, edits));
  if (isOpen(before) || isOpen(after)) return undefined;
  if (lost.length > 0) return named('narrower', lost);
  const [from, to] = [before, after].map((outcome) =>
    distinct(
      branchesOf(outcome).map(({ outcome: { decidedBy, status, target } }) =>
        decidedBy === 'workload' ? target?.destination.name : status,
      ),
    )
      .sort()
      .join(),
  );
  return from === to ? undefined : { kind: 'different', key: `different ${from} ${to}`, targets: [] };
}

/** What a CORS policy lets the pages of an origin that it allows do. */
export function corsGrants({ allowsCredentials, methods, headers, exposed }: Cors): string[] {
  return [
    'read answers',
    ...(allowsCredentials ? ['send credentials'] : []),
    ...methods.map((method) => `use the method ${method}`),
    ...headers.map((name) => `send the header ${name.toLowerCase()}`),
    ...exposed.map((name) => `read the header ${name.toLowerCase()}`),
  ];
}

/** The grants of one list that another lacks. A star stands for all of its kind. */
export function grantsBeyond(grants: readonly string[], others: readonly string[]): string[] {
  return grants.filter((grant) => !others.includes(grant) && !others.includes(grant.replace(/\S+$/, '*')));
}
