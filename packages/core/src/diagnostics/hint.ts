import type { Diagnostic, HintOption } from './result.js';

/** What to do about a finding: plain text, or the members of a diagnostic whose hint names options. */
export type Hint = string | { readonly hint: string; readonly options: HintOption[] };

/** An option for {@link hint}. By default it reads "the option issuer", or "the option phase: 'switch'". */
export function option(name: string, value?: string, words?: string): HintOption {
  return value === undefined
    ? { name, words: words ?? `the option ${name}` }
    : { name, value, words: words ?? `the option ${name}: '${value}'` };
}

/** The objects of a call, as a hint names them. */
export const OBJECTS: HintOption = { name: 'objects', words: 'the objects' };

/**
 * A hint that names options, as a template tag.
 *
 * @example
 * report.error(code, path, message, hint`Add the issuer, or set ${option('issuer')}.`);
 */
export function hint(texts: TemplateStringsArray, ...parts: (string | number | HintOption)[]): Hint {
  const made: { hint: string; options: HintOption[] } = { hint: texts[0] ?? '', options: [] };
  for (const [index, part] of parts.entries()) {
    if (typeof part === 'object') made.options.push(part);
    made.hint += `${typeof part === 'object' ? part.words : part}${texts[index + 1]}`;
  }
  return made;
}

/** A hint as the members of a diagnostic. */
export function hintMembers(given: Hint | undefined): Pick<Diagnostic, 'hint' | 'options'> {
  if (typeof given === 'string') return { hint: given };
  return given ?? {};
}

/**
 * A diagnostic's hint, with each option that it names in the words of your own interface. Return `undefined`
 * to leave an option as it is.
 *
 * @example
 * rewordHint(diagnostic, ({ name }) => (name === 'issuer' ? '--issuer' : undefined));
 * // 'Add trusted_issuers, or set --issuer.'
 */
export function rewordHint(
  diagnostic: Pick<Diagnostic, 'hint' | 'options'>,
  word: (option: HintOption) => string | undefined,
): string | undefined {
  let [done, rest] = ['', diagnostic.hint];
  if (rest === undefined) return undefined;
  for (const named of diagnostic.options ?? []) {
    const at = rest.indexOf(named.words);
    if (at < 0) continue;
    done += rest.slice(0, at) + (word(named) ?? named.words);
    rest = rest.slice(at + named.words.length);
  }
  return done + rest;
}
