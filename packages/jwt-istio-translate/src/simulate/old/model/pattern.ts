import { quote } from '@pureplane/core/internal';
import { RE2JS } from 're2js';
import {
  escapeRegex,
  expandTemplate,
  hasForm,
  isTemplate,
  readValueForm,
  type ValueForm,
} from '../../../istio/text-forms.js';
import type { Truth } from './truth.js';

/** A set of texts, to test one against and to build an automaton from. */
export interface Pattern {
  /** As the object has it, for explanations. */
  readonly source: string;
  /** The same set in RE2 syntax, matched against the whole text. */
  readonly regex: string;
  test(text: string): Truth;
}

// Envoy refuses programs far smaller than these, which bound the time to compile and to match.
const MAX_REGEX_LENGTH = 8192;
const MAX_PROGRAM_SIZE = 32_768;

const SEGMENT_CHARACTERS = "a-zA-Z0-9\\-._~%!$&'()+,;:@=*";
const TEMPLATE_OPERATORS = { '{*}': `[${SEGMENT_CHARACTERS}]+`, '{**}': `[${SEGMENT_CHARACTERS}/]*` };

/** Compiles a user's expression for linear-time matching, or gives `undefined` if RE2 cannot take it. */
export function compileRegex(regex: string): RE2JS | undefined {
  if (regex.length > MAX_REGEX_LENGTH || estimateProgramSize(regex) > MAX_PROGRAM_SIZE * 8) return undefined;
  try {
    const compiled = RE2JS.compile(regex);
    return compiled.programSize() > MAX_PROGRAM_SIZE ? undefined : compiled;
  } catch {
    return undefined;
  }
}

/** An upper bound that is known before compiling. RE2 lets nested counts multiply to 1,000 at most. */
function estimateProgramSize(regex: string): number {
  let repeats = 1;
  for (const [, least = '1', most] of regex.matchAll(/\{(\d+)(?:,(\d*))?\}/g))
    repeats *= Math.max(1, Number(most || least));
  return regex.length * Math.min(repeats, 1000);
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
export function regexPattern(regex: string, source = regex): Pattern {
  let compiled: { program: RE2JS | undefined } | undefined;
  // An analysis asks about one path many times in a row.
  let last: { text: string; matches: boolean } | undefined;
  let start: string | undefined;
  return {
    source,
    regex,
    test(text) {
      compiled ??= { program: compileRegex(regex) };
      if (!compiled.program)
        return { unknown: `the expression ${quote(source)}, which is not RE2 or is too large` };
      start ??= sharedStartOf(regex);
      if (last?.text !== text)
        last = { text, matches: text.startsWith(start) && compiled.program.testExact(text) };
      return last.matches;
    },
  };
}

/** The texts that equal, start with or end with a text. */
export function formPattern(
  value: ValueForm,
  source: string = value.form === 'any' ? '*' : value.text,
): Pattern {
  const literal = value.form === 'any' ? '' : escapeRegex(value.text);
  const regex = { any: '(?s:.+)', exact: literal, prefix: `${literal}(?s:.*)`, suffix: `(?s:.*)${literal}` }[
    value.form
  ];
  return { source, regex, test: (text) => hasForm(value, text) };
}

/** A value of an AuthorizationPolicy. */
export function valuePattern(value: string): Pattern {
  return formPattern(readValueForm(value), value);
}

/** A path of an AuthorizationPolicy. */
export function pathPattern(path: string): Pattern {
  if (!isTemplate(path)) return valuePattern(path);
  const { regex, test } = regexPattern(expandTemplate(path, TEMPLATE_OPERATORS), path);
  // A policy lists the paths of all earlier rules, and most are ruled out without being compiled.
  const start = path.slice(0, path.indexOf('{'));
  return { source: path, regex, test: (text) => text.startsWith(start) && test(text) };
}

/** Istio splits a request principal at its last slash and tests the two claims apart. */
export function requestPrincipalPatterns(value: string): {
  source: string;
  issuer: Pattern;
  subject: Pattern;
} {
  const slash = value.lastIndexOf('/');
  const exact = (text: string): Pattern => formPattern({ form: 'exact', text });
  const [before, after] = [value.slice(0, Math.max(0, slash)), value.slice(slash + 1)];
  const { form } = readValueForm(value);
  const pair = (issuer: Pattern, subject: Pattern) => ({ source: value, issuer, subject });
  if (form === 'exact') return pair(exact(before), exact(after));
  if (slash < 0) {
    const any = valuePattern('*');
    return form === 'prefix' ? pair(valuePattern(value), any) : pair(any, valuePattern(value));
  }
  if (form === 'suffix') return pair(valuePattern(before), exact(after));
  return pair(
    exact(before),
    after === '*' ? valuePattern('*') : formPattern({ form, text: after.slice(0, -1) }),
  );
}
