import { quote } from '@pureplane/core/internal';
import { RE2JS } from 're2js';
import {
  escapeRegex,
  expandTemplate,
  hasForm,
  isTemplate,
  readValueForm,
  type ValueForm,
} from '../../istio/text-forms.js';
import { admittedInstructions, MAX_PROGRAM_SIZE } from './program-size.js';
import type { Truth } from './truth.js';

/** A set of texts, to test one against. An analysis also needs to find texts inside it and outside it. */
export interface Pattern {
  /** As the object has it, for explanations. */
  readonly source: string;
  /** Equal for equal sets. */
  readonly key: string;
  /** The same set in RE2 syntax, matched against the whole text. */
  readonly regex?: string;
  /** Texts worth trying. Without a `regex`, they must show every way in which the set can cut another. */
  readonly hints?: readonly string[];
  test(text: string): Truth;
}

/** A pattern that an automaton can be built from. */
export type RegularPattern = Pattern & { readonly regex: string };

const SEGMENT_CHARACTERS = "a-zA-Z0-9\\-._~%!$&'()+,;:@=*";
const TEMPLATE_OPERATORS = { '{*}': `[${SEGMENT_CHARACTERS}]+`, '{**}': `[${SEGMENT_CHARACTERS}/]*` };

/** Compiles a user's expression for linear-time matching, or gives `undefined` if RE2 cannot take it. */
export function compileRegex(regex: string): RE2JS | undefined {
  if (admittedInstructions(regex) === undefined) return undefined;
  try {
    const compiled = RE2JS.compile(regex);
    return compiled.programSize() > MAX_PROGRAM_SIZE ? undefined : compiled;
  } catch {
    return undefined;
  }
}

/** Plain text that every match of a valid expression starts with. In doubt it is empty. */
function sharedStartOf(regex: string): string {
  if (/\\Q|\[\^?\]|\[:/.test(regex)) return '';
  let depth = 0;
  for (const character of regex.replace(/\\.|\[(?:\\.|[^\]\\])*\]/gs, '')) {
    if (character === '|' && depth === 0) return '';
    depth += Number(character === '(') - Number(character === ')');
  }
  // A flag group is no atom, so a repetition after it would apply to the character before.
  return /^\^?((?:[\w/-](?![?*{]|\(\?))*)/.exec(regex)?.[1] ?? '';
}

/** The texts that an RE2 expression matches whole. It is compiled when first used. */
export function regexPattern(regex: string, source = regex): RegularPattern {
  let compiled: { program: RE2JS | undefined } | undefined;
  // An analysis asks about one path many times in a row.
  let last: { text: string; matches: boolean } | undefined;
  let start: string | undefined;
  return {
    source,
    key: regex,
    regex,
    test(text) {
      start ??= sharedStartOf(regex);
      if (!text.startsWith(start)) return false;
      compiled ??= { program: compileRegex(regex) };
      if (!compiled.program)
        return { unknown: `the expression ${quote(source)}, which is not RE2 or is too large` };
      // Unlike `testExact`, a matcher keeps no cache of states, which can reach 8 MB for each expression.
      if (last?.text !== text) last = { text, matches: compiled.program.matcher(text).matches() };
      return last.matches;
    },
  };
}

/** The texts that equal, start with or end with a text. */
export function formPattern(
  value: ValueForm,
  source: string = value.form === 'any' ? '*' : value.text,
): RegularPattern {
  const text = value.form === 'any' ? '' : value.text;
  const before = value.form === 'any' ? '(?s:.+)' : value.form === 'suffix' ? '(?s:.*)' : '';
  const regex = before + escapeRegex(text) + (value.form === 'prefix' ? '(?s:.*)' : '');
  return { source, key: regex, regex, hints: [text || 'x'], test: (given) => hasForm(value, given) };
}

/** The texts without a line break that have some parts in order, with anything between them. */
export function globPattern(parts: readonly string[], source: string): RegularPattern {
  const regex = parts.map(escapeRegex).join('.*');
  const [first = '', ...middle] = parts;
  const last = middle.pop();
  const test = (text: string): boolean => {
    if (last === undefined) return text === first;
    let end = text.startsWith(first) && !text.includes('\n') ? first.length : -1;
    for (const part of middle) {
      const start = end < 0 ? -1 : text.indexOf(part, end);
      if (start < 0) return false;
      end = start + part.length;
    }
    return end >= 0 && text.length - last.length >= end && text.endsWith(last);
  };
  return { source, key: regex, regex, test };
}

/** One text. */
export function exactPattern(text: string): RegularPattern {
  return formPattern({ form: 'exact', text });
}

/** The texts of a form, in any case. */
export function caselessPattern(value: ValueForm, source: string): RegularPattern {
  const lower = formPattern(
    value.form === 'any' ? value : { ...value, text: value.text.toLowerCase() },
    source,
  );
  const regex = `(?i)${lower.regex}`;
  return { ...lower, key: regex, regex, test: (text) => lower.test(text.toLowerCase()) };
}

/** Every text, the empty one too: it tests that something is there. */
export const PRESENT: RegularPattern = /* @__PURE__ */ formPattern({ form: 'prefix', text: '' }, '*');

/** Every text but the empty one. */
export const NOT_EMPTY: RegularPattern = /* @__PURE__ */ formPattern({ form: 'any' });

/** A value of an AuthorizationPolicy. */
export function valuePattern(value: string): RegularPattern {
  return formPattern(readValueForm(value), value);
}

/** A path of an AuthorizationPolicy. Only a template is compiled. */
export function pathPattern(path: string): RegularPattern {
  return isTemplate(path) ? regexPattern(expandTemplate(path, TEMPLATE_OPERATORS), path) : valuePattern(path);
}
