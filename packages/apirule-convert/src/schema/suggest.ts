import { getOwn } from '@pureplane/core/internal';

const FROM_V1BETA1 = 'Set apiVersion back to gateway.kyma-project.io/v1beta1 and migrate the manifest';

/** Fields that people carry over from another version: a field that shows where they stand, and the remedy. */
const FOREIGN: Readonly<Record<string, readonly [beside: string, hint: string]>> = {
  accessStrategies: [
    'noAuth',
    `It is a field of v1beta1. ${FROM_V1BETA1}, or write noAuth or jwt in its place.`,
  ],
  mutators: ['noAuth', `It is a field of v1beta1. ${FROM_V1BETA1}, or in v2 use request.`],
  host: ['hosts', 'It is a field of v1beta1. Later versions have the list "hosts".'],
  hosts: ['host', 'It is a field of v2. Set that apiVersion, or did you mean "host"?'],
  noAuth: ['accessStrategies', 'It is a field of v2. Set that apiVersion, or use accessStrategies.'],
  jwt: ['accessStrategies', 'It is a field of v2. Set that apiVersion, or use accessStrategies.'],
  extAuth: ['methods', 'It is a field of v2. Set that apiVersion.'],
  request: ['methods', 'It is a field of v2. Set that apiVersion, or in v1beta1 use mutators.'],
};

/** The known name that `name` was most likely meant to be, if any is close. */
export function suggest(name: string, known: readonly string[]): string | undefined {
  if (name === 'fromParameters' && known.includes('fromParams')) return 'fromParams';
  let best: string | undefined;
  let least = name.length <= 4 ? 2 : 3;
  for (const candidate of known) {
    if (Math.abs(candidate.length - name.length) >= least) continue;
    const edits = distance(name.toLowerCase(), candidate.toLowerCase());
    if (edits < least) [best, least] = [candidate, edits];
  }
  return best;
}

/** The insertions, deletions, replacements and swaps of neighbours that turn one text into the other. */
function distance(a: string, b: string): number {
  const rows: number[][] = [];
  const at = (i: number, j: number): number => (i < 0 || j < 0 ? Math.max(i, j) + 1 : (rows[i]?.[j] ?? 0));
  for (let i = 0; i < a.length; i++) {
    const row: number[] = [];
    rows.push(row);
    for (let j = 0; j < b.length; j++) {
      const edited = Math.min(at(i - 1, j) + 1, at(i, j - 1) + 1, at(i - 1, j - 1) + Number(a[i] !== b[j]));
      const isSwap = i > 0 && j > 0 && a[i] === b[j - 1] && a[i - 1] === b[j];
      row.push(isSwap ? Math.min(edited, at(i - 2, j - 2) + 1) : edited);
    }
  }
  return at(a.length - 1, b.length - 1);
}

/** The remedy for a name that is not among the known ones. */
export function unknownNameHint(name: string, known: readonly string[]): string {
  const [beside = '', foreign] = getOwn(FOREIGN, name) ?? [];
  if (foreign && known.includes(beside)) return foreign;
  if (name === 'host' && known.includes('port'))
    return 'Only v1alpha1 has the host here. Move it up into spec.';
  const meant = suggest(name, known);
  return meant === undefined ? `Remove it, or use one of: ${known.join(', ')}.` : `Did you mean "${meant}"?`;
}
