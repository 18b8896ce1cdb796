import { quote, remember } from '@pureplane/core/internal';
import { distinct } from '../../collections.js';
import type { SimulationLimits } from '../limits.js';
import type { Pattern } from '../model/pattern.js';
import { programSize } from '../model/program-size.js';
import { decodePath } from '../oathkeeper/oathkeeper.js';
import { type Automaton, buildAutomaton, type Meter, type State } from './automaton.js';

/** A pattern to split by, and what it is given in place of the text itself. */
export interface Divider {
  readonly pattern: Pattern;
  /** It sees only the texts that start with this, in any case, and without that start. */
  readonly dropped?: string;
  /** It sees this first. */
  readonly before?: string;
  /** It sees percent escapes decoded. */
  readonly decodes?: boolean;
}

/** The texts to split. */
export interface Space {
  /** An RE2 expression for all of them. */
  readonly regex: string;
  /** What they are made of, the most readable first. */
  readonly symbols: readonly string[];
  /** Symbols that an example has only if its class has no text without them. */
  readonly oddSymbols?: readonly string[];
}

/** One text of each class. */
export interface Classes {
  readonly texts: string[];
  /** The dividers that take each text. It is absent if a class may have been missed. */
  readonly matches: ReadonlyMap<string, readonly Divider[]> | undefined;
}

interface Track {
  readonly index: number;
  readonly decodes: boolean;
  readonly state: State;
}

interface PathSymbol {
  readonly raw: string;
  readonly decoded: string | undefined;
}

/** Letters and digits first, so that examples read well. */
export const ASCII: readonly string[] = /* @__PURE__ */ distinct([
  ...'x/yzabcdefghijklmnopqrstuvw1234567890-._',
  ...Array.from({ length: 94 }, (_, index) => String.fromCharCode(33 + index)),
]);

const STEPS_PER_KEPT_TRACK = 32;
const PATTERNS_PER_LIMIT = 250;
const STEPS_PER_INSTRUCTION = 8;
/** What an automaton takes up beside its program. */
const SIZE_OF_AUTOMATON = 20;

const sizeOf = (regex = ''): number => SIZE_OF_AUTOMATON + programSize(regex);

/** Equal for dividers that take the same texts. */
export function keyOfDivider({ pattern, dropped, before }: Divider): string {
  return `${dropped}\n${before}\n${pattern.key}`;
}

/** Splits a space of texts into the classes that some patterns tell apart, and gives one text of each. */
export class Splitter {
  private readonly automata = new Map<string, { automaton: Automaton | undefined }>();
  private readonly meter: Meter = { steps: 0, size: 0 };

  constructor(
    private readonly limits: Pick<SimulationLimits, 'maxAutomatonSteps' | 'maxPatternSize'>,
    /** Told why a split may have missed a class. */
    private readonly reportGap: (gap: string) => void,
    /** Charges steps to the whole analysis, and says whether it may go on. */
    readonly spend: (steps: number) => boolean = () => true,
  ) {}

  /** The shortest text of each class. When that is out of reach, it is probes, and a gap is reported. */
  split(dividers: readonly Divider[], space: Space): string[] {
    return this.classify(dividers, space).texts;
  }

  /** The same, with what each text matches. */
  classify(dividers: readonly Divider[], space: Space): Classes {
    if (!this.spend(STEPS_PER_KEPT_TRACK * dividers.length)) return { texts: [], matches: undefined };
    const all = distinct(dividers, keyOfDivider);
    const { maxAutomatonSteps, maxPatternSize } = this.limits;
    const tooLarge = `The patterns exceed the limit maxPatternSize (${maxPatternSize}).`;
    const fits = all.reduce((sum, { pattern }) => sum + sizeOf(pattern.regex), 0) <= maxPatternSize;
    if (!fits) this.reportGap(tooLarge);
    // Some of the patterns still give texts worth trying.
    const unique = fits ? all : firstWithin(all, maxPatternSize / 50);
    this.makeRoom();
    const maxSteps = maxAutomatonSteps * Math.ceil(Math.max(unique.length, 1) / PATTERNS_PER_LIMIT);
    const odd = unique.filter(({ pattern }) => this.automatonOf(pattern.regex) === undefined);
    for (const { pattern } of odd)
      this.reportGap(`The expression ${quote(pattern.source)} has no automaton.`);
    const { texts, matches, isComplete } = this.search(unique, space, maxSteps);
    if (fits && isComplete && odd.length === 0) return { texts, matches };
    if (!isComplete)
      this.reportGap(
        this.isFull ? tooLarge : `The patterns exceed the limit maxAutomatonSteps (${maxAutomatonSteps}).`,
      );
    const alone = (isComplete ? [] : unique).flatMap((one) => {
      this.makeRoom();
      return this.spend(0) ? this.search([one], space, maxSteps / unique.length).texts : [];
    });
    const guesses = odd.flatMap(({ pattern }) => literalGuesses(pattern.source));
    const inSpace = (text: string): boolean =>
      text !== '' && this.automatonOf(space.regex)?.start.after(text)?.accepts === true;
    return { texts: distinct([...texts, ...alone, ...guesses.filter(inSpace)]), matches: undefined };
  }

  private get isFull(): boolean {
    return this.meter.size > 2 * this.limits.maxPatternSize;
  }

  /** Automata are kept for the next split, unless they would leave it too little memory. */
  private makeRoom(): void {
    if (this.meter.size <= this.limits.maxPatternSize / 2) return;
    this.automata.clear();
    this.meter.size = 0;
  }

  private automatonOf(regex: string | undefined): Automaton | undefined {
    if (regex === undefined) return undefined;
    return remember(this.automata, regex, () => {
      this.spend(STEPS_PER_INSTRUCTION * sizeOf(regex));
      return { automaton: buildAutomaton(regex, this.meter) };
    }).automaton;
  }

  /** A breadth-first walk of the product automaton. The space is its first track. */
  private search(
    dividers: readonly Divider[],
    space: Space,
    maxSteps: number,
  ): Classes & { isComplete: boolean } {
    const automata = [space.regex, ...dividers.map(({ pattern }) => pattern.regex)].map((regex) =>
      this.automatonOf(regex),
    );
    const start = automata.flatMap((automaton, index): Track[] => {
      const { dropped = '', before = '', decodes = false } = dividers[index - 1] ?? {};
      const state = before ? automaton?.start.after(before) : automaton?.start;
      return state ? [{ index, decodes, state: skipping(dropped.toLowerCase(), state) }] : [];
    });
    const literals = dividers.flatMap(({ dropped = '' }) => [...dropped]);
    const symbols = distinctSymbols([...space.symbols, ...(space.oddSymbols ?? [])], automata, literals);
    const odd = new Set(space.oddSymbols);
    const plainCount = symbols.filter(({ raw }) => !odd.has(raw)).length;
    const classes = new Set<string>();
    const matches = new Map<string, Divider[]>();
    const found = (isComplete: boolean) => {
      this.spend(this.meter.steps - limit + maxSteps + STEPS_PER_KEPT_TRACK * space.symbols.length);
      return { texts: [...matches.keys()], matches, isComplete };
    };
    const reached = new Map([['', { text: '', tracks: start, tried: 0 }]]);
    const limit = this.meter.steps + maxSteps;
    for (const count of [plainCount, symbols.length]) {
      for (const node of reached.values()) {
        const { text, tracks, tried } = node;
        const accepting = tracks.filter(({ state }) => state.accepts).map(({ index }) => index);
        if (accepting[0] === 0 && classes.size < classes.add(accepting.join()).size)
          matches.set(
            text,
            accepting.flatMap((index) => dividers[index - 1] ?? []),
          );
        let last = tracks;
        for (const symbol of symbols.slice(tried, count)) {
          const next = advance(tracks, symbol);
          // Most symbols lead where the one before did.
          if (next[0]?.index !== 0 || (last !== tracks && isSame(next, last))) continue;
          last = next;
          const key = next.map(({ index, state }) => `${index}.${state.id}`).join();
          if (reached.has(key)) continue;
          reached.set(key, { text: text + symbol.raw, tracks: next, tried: 0 });
          // A state that is kept costs memory as well as time.
          this.meter.steps += STEPS_PER_KEPT_TRACK * next.length;
        }
        node.tried = count;
        this.meter.steps += (count - tried) * tracks.length;
        if (this.meter.steps > limit || this.isFull) return found(false);
      }
    }
    return found(true);
  }
}

function firstWithin(dividers: readonly Divider[], room: number): Divider[] {
  let size = 0;
  return dividers.filter(({ pattern }) => {
    size += sizeOf(pattern.regex);
    return size <= room;
  });
}

/** The state that takes a lower-case text in any case, and is then another. */
function skipping(text: string, then: State): State {
  if (text === '') return then;
  return {
    id: -text.length,
    accepts: false,
    after(given) {
      const common = Math.min(given.length, text.length);
      if (given.slice(0, common).toLowerCase() !== text.slice(0, common)) return undefined;
      return given.length > common ? then.after(given.slice(common)) : skipping(text.slice(common), then);
    },
  };
}

function advance(tracks: readonly Track[], { raw, decoded }: PathSymbol): Track[] {
  const next: Track[] = [];
  for (const track of tracks) {
    const { index, decodes, state } = track;
    const input = decodes ? decoded : raw;
    const after = input === undefined ? undefined : state.after(input);
    if (after !== undefined) next.push(after === state ? track : { index, decodes, state: after });
  }
  return next;
}

function isSame(some: readonly Track[], others: readonly Track[]): boolean {
  return (
    some.length === others.length &&
    some.every(({ index, state }, at) => state === others[at]?.state && index === others[at]?.index)
  );
}

/** One symbol of each kind that the automata can tell apart. */
function distinctSymbols(
  raws: readonly string[],
  automata: readonly (Automaton | undefined)[],
  literals: readonly string[],
): PathSymbol[] {
  const sets = [...new Map(automata.flatMap((automaton) => [...(automaton?.characterSets ?? [])])).values()];
  const kinds = new Map(literals.map((character) => [character, character]));
  const kindOf = (character: string): string =>
    remember(kinds, character, () =>
      sets.map((has) => (has(character.codePointAt(0) ?? 0) ? 1 : 0)).join(''),
    );
  const symbols = raws.map((raw) => ({ raw, decoded: decodePath(raw) }));
  return distinct(symbols, ({ raw, decoded = '' }) => `${[...raw].map(kindOf)}/${[...decoded].map(kindOf)}`);
}

/** Texts that an expression might match, from its literal characters. */
function literalGuesses(source: string): string[] {
  const path = source.replace(/^.*:\/\/[^/]*/, '');
  const literal = path.replace(/\(\?<?[!=][^)]*\)|\\[a-zA-Z]|\.[*+]|[\\^$|?*+()[\]{}<>]/g, '');
  return ['', '/', 'x', '/x'].map((ending) => literal + ending);
}
