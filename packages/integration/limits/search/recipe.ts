import fc from 'fast-check';

/** In a sample's strings and keys, this stands for the number of the copy that they are in. */
export const COPY = '§';

/** Pieces of paths, expressions, templates, names and YAML that make a text costly to read. */
const FRAGMENTS = [
  'a',
  '/a',
  '/',
  '/{*}',
  '/{**}',
  '*',
  '.*',
  '(a|b)',
  'a?',
  '.{9}',
  '%2F',
  '/..',
  'a.',
  ' ',
  '\\',
  '"',
  '<',
  '\n',
  '[',
  '- ',
  'é',
  '0',
];

/** One way in which an input grows. */
export interface Pump {
  /** The value of the sample that grows, by its place in a walk. */
  readonly at: number;
  /** A list or a map gets copies of a member, and a string gets copies of `fragment`. */
  readonly part: number;
  readonly fragment: string;
  /** The number of copies is the scale to this power. */
  readonly power: number;
  /** Whether the copies of a list's member differ, where it has {@link COPY}. Those in a map always do. */
  readonly isNumbered: boolean;
}

/** A family of inputs, one for each size. So what is found on small inputs can be tried on large ones. */
export interface Recipe {
  readonly sample: number;
  readonly pumps: readonly Pump[];
}

/** Any pump. */
export const anyPump: fc.Arbitrary<Pump> = fc.noBias(
  fc.record({
    at: fc.nat(9999),
    part: fc.nat(99),
    fragment: fc.constantFrom(...FRAGMENTS),
    power: fc.constantFrom(1, 1, 1, 0.7, 0.4, 0),
    isNumbered: fc.constantFrom(true, true, true, false),
  }),
);

/** Lists can grow, and so can the strings and maps that are marked with {@link COPY}. The rest keeps the input valid. */
function growable(value: unknown, path = ''): string[] {
  if (typeof value === 'string') return value.includes(COPY) ? [path] : [];
  if (typeof value !== 'object' || value === null) return [];
  const grows = Array.isArray(value) || Object.keys(value).some((key) => key.includes(COPY));
  const inner = Object.entries(value).flatMap(([key, member]) => growable(member, `${path}/${key}`));
  return grows ? [path, ...inner] : inner;
}

function expand(sample: unknown, pumps: readonly Pump[], scale: number): unknown {
  const places = growable(sample);
  const grow = (value: unknown, path: string, copy: string): unknown => {
    const own = pumps.filter(({ at }) => places[at % places.length] === path);
    const countOf = ({ power }: Pump): number => Math.ceil(scale ** power);
    if (typeof value === 'string') {
      const longer = own.reduce((text, pump) => {
        const cut = pump.part % 2 === 0 ? text.indexOf(COPY) : (pump.part >> 1) % (value.length + 1);
        return text.slice(0, cut) + pump.fragment.repeat(countOf(pump)) + text.slice(cut);
      }, value);
      return longer.replaceAll(COPY, copy);
    }
    if (typeof value !== 'object' || value === null) return value;
    const members = Object.entries(value);
    const copied = Array.isArray(value) ? members : members.filter(([key]) => key.includes(COPY));
    const grown = members.flatMap(([key, member]) => {
      const pump = own.find(({ part }) => copied[part % copied.length]?.[0] === key);
      return Array.from({ length: pump ? countOf(pump) : 1 }, (_, index): [string, unknown] => {
        const number = index > 0 && (pump?.isNumbered || !Array.isArray(value)) ? `${copy}x${index}` : copy;
        return [key.replaceAll(COPY, number), grow(member, `${path}/${key}`, number)];
      });
    });
    return Array.isArray(value) ? grown.map(([, member]) => member) : Object.fromEntries(grown);
  };
  return grow(sample, '', '0');
}

/** A recipe's largest input of about `bytes` at most, as JSON. */
export function cook(samples: readonly unknown[], { sample, pumps }: Recipe, bytes: number): string {
  const at = (scale: number): string => JSON.stringify(expand(samples[sample], pumps, scale));
  let [scale, text] = [1, at(1)];
  for (const factor of [2, 1.4, 1.15, 1.05]) {
    while (scale < bytes) {
      const larger = at(scale * factor);
      if (larger.length > bytes) break;
      [scale, text] = [scale * factor, larger];
    }
  }
  return text;
}

/** A recipe in words, to read in a log. */
export function describeRecipe(samples: readonly unknown[], { sample, pumps }: Recipe): string {
  const places = growable(samples[sample]);
  const parts = pumps.map(
    ({ at, part, fragment, power, isNumbered }) =>
      `${places[at % places.length] || '/'} (part ${part}, ${JSON.stringify(fragment)}, n^${power}${isNumbered ? '' : ', alike'})`,
  );
  return `sample ${sample}: ${parts.join(' and ')}`;
}
