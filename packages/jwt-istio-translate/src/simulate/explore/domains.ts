import { distinct } from '../../collections.js';
import { escapeRegex } from '../../istio/text-forms.js';
import { type Pattern, PRESENT } from '../model/pattern.js';
import { type Answer, type Domain, fits, type Question, type Value } from './regions.js';
import { ASCII, type Splitter } from './splitter.js';

/** Where to look for a text. */
export interface Texts {
  /** Tried first. The very first is the plainest. */
  readonly first: readonly (string | undefined)[];
  /** Tried after the questions' own hints. */
  readonly last?: readonly (string | undefined)[];
  /** The text that a hint stands for here, or `undefined` if it cannot be one. */
  readonly adapt?: (hint: string) => string | undefined;
  /** An RE2 expression for every text. Without it, there are none but those above. */
  readonly regex?: string;
}

/** The question whether a text is there and matches. */
export function textQuestion(pattern: Pattern): Question {
  return {
    key: pattern.key,
    pattern,
    test: (value) => typeof value === 'string' && pattern.test(value) === true,
  };
}

const patternsOf = (answers: readonly Answer[], isYes: boolean): Pattern[] =>
  answers.flatMap((answer) => (answer.isYes === isYes && answer.question.pattern) || []);

const isOneText = ({ regex, hints }: Pattern): boolean =>
  hints?.length === 1 && regex === escapeRegex(hints[0] ?? '');

/** Tries the likely texts, and only then asks an automaton, which also proves that there is none. */
function solveText(
  { first, last = [], adapt = (hint) => hint, regex }: Texts,
  answers: readonly Answer[],
  splitter: Splitter,
): { value: string | undefined } | undefined {
  const [wanted, shunned] = [patternsOf(answers, true), patternsOf(answers, false)];
  const pick = (values: readonly (string | undefined)[]) => {
    const index = values.findIndex(
      (value) => answers.length === 0 || (splitter.spend(answers.length) && fits(value, answers)),
    );
    return index < 0 ? undefined : { value: values[index] };
  };
  const adapted = (texts: readonly string[]): string[] => texts.flatMap((text) => adapt(text) ?? []);
  const hintsOf = (patterns: readonly Pattern[]): string[] => patterns.flatMap(({ hints = [] }) => hints);
  const found =
    pick(first) ?? pick(adapted(hintsOf(wanted))) ?? pick(last) ?? pick(adapted(hintsOf(shunned)));
  if (found || regex === undefined || wanted.some(isOneText) || shunned.includes(PRESENT)) return found;
  const regular = [...wanted, ...shunned].filter((pattern) => pattern.regex !== undefined);
  if (regular.length === 0) return undefined;
  const symbols = distinct([...ASCII, ...regular.flatMap(({ source }) => [...source])]);
  const dividers = regular.map((pattern) => ({ pattern }));
  return (
    pick(adapted(hintsOf(wanted).map((hint) => `${hint}x`))) ??
    pick(splitter.split(dividers, { regex, symbols }).filter((text) => adapt(text) === text))
  );
}

/** A dimension of texts. Any but the plainest is a demand of its own, unless `demandsOf` says otherwise. */
export function textDomain(
  name: string,
  texts: Texts,
  splitter: Splitter,
  demandsOf?: (value: Value) => string[] | undefined,
): Domain {
  return {
    solve: (answers) => solveText(texts, answers, splitter),
    demandsOf: (value) => (value === texts.first[0] ? [] : (demandsOf?.(value) ?? [`${name}=${value}`])),
  };
}

/** A dimension that is so or, more plainly, not. */
export function flagDomain(name: string): Domain {
  return {
    solve: (answers) => [{ value: false }, { value: true }].find(({ value }) => fits(value, answers)),
    demandsOf: (value) => (value ? [name] : []),
  };
}

/** The claims that hold scopes. Oathkeeper takes the first that is there, and Istio splits only `scope`. */
const isScopeClaim = (name: string): boolean => /^(?:scp|scopes?)$/.test(name);

/** A claim, which is absent, a string, a list of strings, or a string of several words. */
export function claimDomain(name: string, splitter: Splitter): Domain {
  const itemFor = (wanted: readonly Answer[], shunned: readonly Answer[]): string | undefined => {
    const answers = [...wanted, ...shunned].flatMap(({ question: { pattern }, isYes }) =>
      pattern ? [{ question: textQuestion(pattern), isYes }] : [],
    );
    return solveText({ first: [], last: ['other'], regex: '.+' }, answers, splitter)?.value;
  };
  const isList = isScopeClaim(name) && name !== 'scope';
  const wantedOf = (answers: readonly Answer[]): Answer[] =>
    answers.filter(({ isYes, question }) => isYes && question.pattern !== PRESENT);
  return {
    solve(answers) {
      if (fits(undefined, answers)) return { value: undefined };
      const [wanted, shunned] = [wantedOf(answers), answers.filter(({ isYes }) => !isYes)];
      // A value that one reading must miss can still be hidden from it, inside a list or a string of words.
      if (!splitter.spend(wanted.length * answers.length)) return undefined;
      const each = wanted.map(
        (one) =>
          itemFor([one], shunned) ??
          itemFor(
            [one],
            shunned.filter(({ question }) => question.reading === one.question.reading),
          ),
      );
      const items = distinct(wanted.length > 0 ? each : [itemFor([], shunned)]).filter(
        (item) => item !== undefined,
      );
      const words = items.join(' ');
      const plain = isList
        ? [items, words]
        : items.length === 1 || name === 'scope'
          ? [words, items]
          : [items];
      const found = [...plain, `${words} other`, `other ${words} other`].find((value) =>
        fits(value, answers),
      );
      const value = found ?? (wanted.length > 1 ? itemFor(wanted, shunned) : undefined);
      return value !== undefined && fits(value, answers) ? { value } : undefined;
    },
    demandsOf(value, answers) {
      if (value === undefined) return [];
      const sources = wantedOf(answers).map(({ question }) => question.pattern?.source ?? '');
      const items = typeof value === 'string' ? value.split(' ') : [value].flat();
      const kind = isScopeClaim(name) ? 'scope' : name;
      return [
        ...distinct(sources).map((source) => `claim ${kind} has ${source}`),
        ...(isList || sources.length === 0 ? [`claim ${isList ? 'scp' : name}`] : []),
        ...(typeof value === 'string' && items.includes('other') && items.length > 1
          ? ['claim in words']
          : []),
        ...(kind === 'scope' && sources.some((source) => !items.includes(source))
          ? ['scope by wildcard']
          : []),
      ];
    },
  };
}
