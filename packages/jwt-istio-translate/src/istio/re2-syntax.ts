// Istio refuses an object with an expression that Go's regexp cannot compile. Only the syntax matters here,
// and an RE2 engine would double the size of the translator. A test holds this against one.

/** The longest expression that Istio takes. */
export const MAX_REGEX_LENGTH = 1024;
const MAX_REPEAT = 1000;
const POSIX_CLASS =
  /^\[:\^?(?:alnum|alpha|ascii|blank|cntrl|digit|graph|lower|print|punct|space|upper|word|xdigit):\]$/;
const ESCAPE = String.raw`\\(?:[pPx]\{[^}]*\}|[pP].|x..|[0-7]{2,3}|.)?`;
const CONTROLS: Readonly<Record<string, number>> = { a: 7, f: 12, n: 10, r: 13, t: 9, v: 11 };

const TOKENS = /* @__PURE__ */ (() =>
  new RegExp(
    [
      String.raw`\\Q.*?(?:\\E|$)`,
      ESCAPE,
      String.raw`\[(?:\^|(?!\^))(?=(\]?(?:\[:.*?:\]|\\.|[^\]])*))\1\]`,
      String.raw`\(\?(?:P?<\w+>|(?:[imsU]*-[imsU]+|[imsU]*)[:)])`,
      String.raw`(?:[*+?]|\{(?:0|[1-9]\d*)(?:,(?:0|[1-9]\d*)?)?\})\??`,
      String.raw`[\w/]+(?![*+?{])|\(\?|.`,
    ].join('|'),
    'gsu',
  ))();
const CLASS_ITEMS = /* @__PURE__ */ (() => {
  const character = `${ESCAPE}|.`;
  return new RegExp(
    String.raw`(\[:.*?:\])|(\\[dDsSwW]|\\[pP](?:\{[^}]*\}|.))|(${character})(?:-(${character}))?`,
    'gsu',
  );
})();
/** Text, wildcards and a class of the usual characters, which need no closer look. */
const PLAIN = /^\^?(?:(?:[\w/.:-]|\\[./-]|\[\^?(?:a-z|A-Z|0-9|[\w/.])+\])[*+?]?)*\$?$/;

function isUnicodeClass(name: string): boolean {
  if (name === 'Any') return true;
  if (!/^[A-Z]\w*$/.test(name)) return false;
  return [name.length <= 2 ? 'gc' : '', 'sc'].some((property) => {
    try {
      return Boolean(new RegExp(`\\p{${property}=${name}}`, 'u'));
    } catch {
      return false;
    }
  });
}

/** The code point of a character or an escape, `'class'` for one that stands for many, or `undefined` if it is invalid. */
function readCharacter(token: string): number | 'class' | undefined {
  if (!token.startsWith('\\')) return token.codePointAt(0);
  const body = token.slice(1);
  if (/^[dDsSwW]$/.test(body)) return 'class';
  if (/^[pP]/.test(body))
    return isUnicodeClass(body.slice(1).replace(/^\{\^?|\}$/g, '')) ? 'class' : undefined;
  if (/^(?:0|[0-7]{2,3})$/.test(body)) return Number.parseInt(body, 8);
  if (/^[^\p{L}\p{N}\P{ASCII}]$/u.test(body)) return body.charCodeAt(0);
  const hex = /^x(?:\{([\da-fA-F]+)\}|([\da-fA-F]{2}))$/.exec(body);
  const code = hex
    ? Number.parseInt(hex[1] ?? hex[2] ?? '', 16)
    : body.length === 1
      ? CONTROLS[body]
      : undefined;
  return code !== undefined && code <= 0x10ffff ? code : undefined;
}

function isValidClass(members: string): boolean {
  return [...members.matchAll(CLASS_ITEMS)].every(([, posix, named, from = '', to = from]) => {
    if (posix) return POSIX_CLASS.test(posix);
    if (named) return readCharacter(named) === 'class';
    const [low, high] = [readCharacter(from), readCharacter(to)];
    return typeof low === 'number' && typeof high === 'number' && low <= high;
  });
}

/** How many times a repetition counts toward RE2's bound, or `undefined` if it is none. */
function timesOf(token: string): number | undefined {
  if (/^[*+?]/.test(token)) return 1;
  const [, least, most] = /^\{(\d+)(?:,(\d*))?\}/.exec(token) ?? [];
  if (least === undefined) return undefined;
  return most && Number(most) < Number(least) ? Infinity : Number(most || least);
}

/** Why Istio refuses a regular expression, completing "The expression …", or `undefined` if it takes it. */
export function findRegexFault(regex: string): string | undefined {
  if (regex.length > MAX_REGEX_LENGTH) return `is longer than ${MAX_REGEX_LENGTH} characters`;
  if (PLAIN.test(regex)) return undefined;
  // For each open group, and for the last atom, the product of the counts nested in it.
  const groups = [1];
  let atom: number | undefined;
  let wasRepeat = false;
  for (const [token, members] of regex.matchAll(TOKENS)) {
    const times = timesOf(token);
    if (times !== undefined) {
      if (atom === undefined) return 'has a repetition with nothing before it';
      if (wasRepeat) return 'has two repetitions in a row, such as a possessive one';
      atom *= Math.max(1, times);
      if (atom > MAX_REPEAT) return `has a count that is out of order or above ${MAX_REPEAT}`;
      groups.push(Math.max(groups.pop() ?? 1, atom));
    } else if (token === '(?') return 'has a look-around, or another group that RE2 lacks';
    else if (token === '[') return 'has a square bracket that is not closed';
    else if (token === ')') {
      atom = groups.pop();
      if (groups.length === 0) return 'has a round bracket that was not opened';
      groups.push(Math.max(groups.pop() ?? 1, atom ?? 1));
    } else if (token === '|') atom = undefined;
    else if (token.startsWith('(')) {
      // Flags alone open no group.
      if (!token.endsWith(')')) {
        groups.push(1);
        atom = undefined;
      }
    } else if (members !== undefined) {
      if (!isValidClass(members)) return 'has a class of characters that RE2 cannot read';
      atom = 1;
    } else if (token.startsWith('\\Q')) atom = /^\\Q(?:\\E)?$/.test(token) ? atom : 1;
    else if (/^\\[AbBz]$/.test(token) || readCharacter(token) !== undefined) atom = 1;
    else return 'has a back-reference, or another escape that RE2 lacks';
    wasRepeat = times !== undefined;
  }
  return groups.length > 1 ? 'has a round bracket that is not closed' : undefined;
}
