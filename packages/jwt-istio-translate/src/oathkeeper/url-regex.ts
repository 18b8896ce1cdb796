import { escapeRegex } from '../istio/text-forms.js';

// Oathkeeper matches with regexp2, a port of .NET's engine. These are its differences from RE2.

const WORD = '\\p{L}\\p{Mn}\\p{Nd}\\p{Pc}\\x{200c}\\x{200d}';
const SPACE = '\\t-\\r\\x{85}\\p{Z}';
const CLASSES: Readonly<Record<string, string>> = { w: WORD, d: '\\p{Nd}', s: SPACE };
const TOKENS = /\\[pP]\{[^}]*\}|\\.|\[:\^?[a-z]+:\]|\[\^?\]?|\(\?[a-zA-Z-]+[:)]|./gs;
const REFUSED = /^(?:\\[_pPQEC]|\(\?[a-zA-Z-]*U[a-zA-Z-]*[:)])$/;

/** A Rule's `match.url` in RE2's syntax, or `undefined` if Oathkeeper cannot compile it. */
export function urlRegex(url: string): string | undefined {
  let regex = '';
  let expression = '';
  let depth = 0;
  // Between `<` and `>` stands an expression; the rest is literal.
  for (const character of url) {
    if (character === '>') depth--;
    if (depth < 0) return undefined;
    if (depth > 0) expression += character;
    else if (character === '>') {
      const translated = translate(expression);
      if (translated === undefined) return undefined;
      [regex, expression] = [`${regex}(${translated})`, ''];
    } else if (character !== '<') regex += escapeRegex(character);
    if (character === '<') depth++;
  }
  // `$` also matches before a final line feed.
  return depth === 0 ? `${regex}\\n?` : undefined;
}

function translate(expression: string): string | undefined {
  let isInClass = false;
  let translated = '';
  for (const [token] of expression.matchAll(TOKENS)) {
    if (REFUSED.test(token) && (!isInClass || token.startsWith('\\'))) return undefined;
    const members = /^\\[wds]$/i.test(token) ? CLASSES[token.slice(1).toLowerCase()] : undefined;
    const isNegated = token !== token.toLowerCase();
    if (members && !isInClass) translated += `[${isNegated ? '^' : ''}${members}]`;
    else if (members && !isNegated) translated += members;
    else translated += token === '$' && !isInClass ? '\\n?$' : token;
    isInClass = isInClass
      ? !token.endsWith(']') || token.startsWith('\\') || token.startsWith('[:')
      : token.startsWith('[');
  }
  return translated;
}
