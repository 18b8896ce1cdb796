const SECOND = 1_000_000_000n;
const MAX_INT64 = 0x7fff_ffff_ffff_ffffn;

/** The longest duration that Go can hold, in whole seconds. */
export const MAX_DURATION_SECONDS = 9_223_372_036;

const GO_UNITS: Readonly<Record<string, number>> = {
  ns: 1,
  us: 1e3,
  µs: 1e3,
  μs: 1e3,
  ms: 1e6,
  s: 1e9,
  m: 60e9,
  h: 3600e9,
};

const SPELLED_UNITS: readonly (readonly [names: RegExp, nanoseconds: number])[] = [
  [/^(?:ns$|nano)/, 1],
  [/^(?:[uµ]s$|micro)/, 1e3],
  [/^(?:ms$|milli)/, 1e6],
  [/^(?:s$|sec)/, 1e9],
  [/^(?:m$|min)/, 60e9],
  [/^(?:hr?$|hour)/, 3600e9],
  [/^(?:d$|day)/, 86_400e9],
  [/^(?:wk?$|week)/, 604_800e9],
];

/** Digits as a number, or `undefined` past 2^63. The length is looked at first, as BigInt is slow on long text. */
function parseDigits(digits: string): bigint | undefined {
  const significant = digits.length > 19 ? digits.replace(/^0+/, '') : digits;
  const value = significant.length > 19 ? undefined : BigInt(significant);
  return value !== undefined && value <= MAX_INT64 + 1n ? value : undefined;
}

/** The nanoseconds of a duration as Go's `time.ParseDuration` reads it, such as `1h30m`. */
export function parseGoDuration(text: string): bigint | undefined {
  const isNegative = text.startsWith('-');
  const body = isNegative || text.startsWith('+') ? text.slice(1) : text;
  if (body === '0') return 0n;
  const term = /(\d*)(?:\.(\d*))?(ns|[uµμ]s|ms|s|m|h)/y;
  let total = 0n;
  do {
    const [, whole = '', fraction = '', unitName = ''] = term.exec(body) ?? [];
    const unit = GO_UNITS[unitName];
    const count = parseDigits(whole);
    if (unit === undefined || count === undefined || whole + fraction === '') return undefined;
    total += count * BigInt(unit);
    // Go works out the fraction in floating point.
    const digits = fraction.slice(0, 18);
    if (digits !== '') total += BigInt(Math.trunc(Number(digits) * (unit / 10 ** digits.length)));
  } while (term.lastIndex < body.length);
  if (total > MAX_INT64 + (isNegative ? 1n : 0n)) return undefined;
  return isNegative ? -total : total;
}

/** The nanoseconds of a text in the CRD format `duration`, which also takes `1d`, `2 weeks` and even `P1D`. */
export function parseSchemaDuration(text: string): bigint | undefined {
  let total = parseGoDuration(text);
  if (total !== undefined) return total;
  for (const [, digits = '', word = ''] of text.matchAll(/(\d+)[\t\n\f\r ]*([A-Za-zµ]*)/g)) {
    if (word === '') continue;
    const count = parseDigits(digits);
    if (count === undefined || count > MAX_INT64) return undefined;
    const unit = SPELLED_UNITS.find(([names]) => names.test(word.toLowerCase()));
    if (unit) total = (total ?? 0n) + count * BigInt(unit[1]);
  }
  return total;
}

/** The whole seconds of a duration, or `undefined` if there is not even one. */
export function wholeSeconds(nanoseconds: bigint | undefined): number | undefined {
  return nanoseconds !== undefined && nanoseconds >= SECOND ? Number(nanoseconds / SECOND) : undefined;
}

/** Whole seconds as Go writes a duration: `45s`, `5m0s`, `48h0m0s`. */
export function formatSeconds(seconds: number): string {
  const [hours, minutes] = [Math.floor(seconds / 3600), Math.floor(seconds / 60) % 60];
  return `${hours > 0 ? `${hours}h` : ''}${seconds >= 60 ? `${minutes}m` : ''}${seconds % 60}s`;
}

/** Nanoseconds as Go writes a duration: `1m30.5s`, `500ms`, `0s`. */
export function formatGoDuration(nanoseconds: bigint): string {
  if (nanoseconds < 0n) return `-${formatGoDuration(-nanoseconds)}`;
  const rest = Number(nanoseconds % SECOND);
  if (rest === 0) return formatSeconds(Number(nanoseconds / SECOND));
  if (nanoseconds < SECOND)
    return rest < 1e3 ? `${rest}ns` : rest < 1e6 ? `${rest / 1e3}µs` : `${rest / 1e6}ms`;
  const fraction = String(rest).padStart(9, '0').replace(/0+$/, '');
  return `${formatSeconds(Number(nanoseconds / SECOND)).slice(0, -1)}.${fraction}s`;
}
