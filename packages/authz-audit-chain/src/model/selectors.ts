import { compareUtf8, isLabelKey, isLabelValue } from '@pureplane/core/internal';

/** One term of a field selector. */
export interface FieldTerm {
  field: string;
  equals: boolean;
  value: string;
}

const FIELD_OPERATOR = /!=|==|=/;
const FIELD_ESCAPE = /\\[\\,=]/g;
// The server's lexer swallows a NUL right after a token, and takes any other for the end of the text.
const LABEL_TOKEN = /([!=]=|[=!(),<>]|[^ \t\r\n\0=!(),<>]+)\0?|\0.*/gs;
const LABEL_SYMBOL = /^[=!(),<>]/;

/** Whether Go reads a text as a 64-bit integer. */
export function isInt64(text: string): boolean {
  if (!/^[+-]?\d+$/.test(text) || Math.abs(Number(text)) > 1e19) return false;
  return BigInt.asIntN(64, BigInt(text)) === BigInt(text);
}

function splitTerms(selector: string): string[] {
  const terms: string[] = [];
  let start = 0;
  for (let index = 0; index < selector.length; index++) {
    if (selector[index] === '\\') {
      index++;
    } else if (selector[index] === ',') {
      terms.push(selector.slice(start, index));
      start = index + 1;
    }
  }
  terms.push(selector.slice(start));
  return terms.filter((term) => term !== '');
}

/** The terms of a field selector in the server's order, or `undefined` if it cannot be parsed. */
export function parseFieldSelector(selector: string): FieldTerm[] | undefined {
  const terms: FieldTerm[] = [];
  for (const term of splitTerms(selector).sort(compareUtf8)) {
    const operator = FIELD_OPERATOR.exec(term);
    if (operator === null) return undefined;
    const escaped = term.slice(operator.index + operator[0].length);
    if (/[\\=]/.test(escaped.replace(FIELD_ESCAPE, ''))) return undefined;
    const value = escaped.replace(FIELD_ESCAPE, (pair) => pair.slice(1));
    terms.push({ field: term.slice(0, operator.index), equals: operator[0] !== '!=', value });
  }
  return terms;
}

/** Whether the server can parse a label selector. What it selects has no bearing on authorization. */
export function isLabelSelector(selector: string): boolean {
  // Reversed, so that the next token is the last and taking it is cheap.
  const tokens = [...selector.matchAll(LABEL_TOKEN)].flatMap(([, token]) => token ?? []).reverse();
  if (tokens.length === 0) return true;
  while (takeRequirement(tokens)) {
    if (tokens.length === 0) return true;
    if (!take(tokens, ',')) return false;
  }
  return false;
}

function take(tokens: string[], expected: string): boolean {
  return tokens.at(-1) === expected && tokens.pop() !== undefined;
}

/** The next token if it is a word, and else the empty word. */
function takeWord(tokens: string[]): string {
  return LABEL_SYMBOL.test(tokens.at(-1) ?? ',') ? '' : (tokens.pop() ?? '');
}

function takeRequirement(tokens: string[]): boolean {
  const isNegated = take(tokens, '!');
  if (!isLabelKey(takeWord(tokens))) return false;
  if (isNegated || tokens.length === 0 || tokens.at(-1) === ',') return true;
  const operator = tokens.pop();
  if (operator === 'in' || operator === 'notin') return takeValues(tokens);
  const value = takeWord(tokens);
  if (operator === '<' || operator === '>') return isLabelValue(value) && isInt64(value);
  return isLabelValue(value) && (operator === '=' || operator === '==' || operator === '!=');
}

function takeValues(tokens: string[]): boolean {
  if (!take(tokens, '(')) return false;
  while (isLabelValue(takeWord(tokens))) {
    if (!take(tokens, ',')) return take(tokens, ')');
    // The server takes two commas as one step, after which the list cannot end.
    if (take(tokens, ',') && tokens.at(-1) === ')') return false;
  }
  return false;
}
