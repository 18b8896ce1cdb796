/** Fields that people carry over from another version, and the names that may stand for them in this one. */
const COUNTERPARTS: readonly (readonly string[])[] = [
  ['host', 'hosts'],
  ['mutators', 'request'],
  ['accessStrategies', 'jwt'],
  ['noAuth', 'accessStrategies'],
  ['fromParameters', 'fromParams'],
];

/** The known name that `name` was most likely meant to be, if any is close. */
export function suggest(name: string, known: readonly string[]): string | undefined {
  const counterpart = COUNTERPARTS.filter((names) => names.includes(name))
    .flat()
    .find((other) => known.includes(other));
  if (counterpart !== undefined) return counterpart;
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
  const meant = suggest(name, known);
  return meant === undefined ? `Remove it, or use one of: ${known.join(', ')}.` : `Did you mean "${meant}"?`;
}
