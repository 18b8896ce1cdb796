import type { AccessChangeGroup, AccessComparison } from '@pureplane/jwt-istio-translate/simulate';

const KINDS = ['wider', 'narrower', 'different'] as const;

/** A comparison in one sentence. */
export function summarizeChanges({ groups, exhaustive }: AccessComparison): string {
  const counts = KINDS.map((kind) => `${groups.filter((group) => group.kind === kind).length} ${kind}`);
  const found =
    groups.length === 0 ? 'No request changes its outcome' : `Access changes: ${counts.join(', ')}`;
  return `${found}${exhaustive ? '.' : ', as far as the analysis got.'}`;
}

/** The groups in the order in which they are shown. */
export function widerFirst(groups: readonly AccessChangeGroup[]): AccessChangeGroup[] {
  return KINDS.flatMap((kind) => groups.filter((group) => group.kind === kind));
}
