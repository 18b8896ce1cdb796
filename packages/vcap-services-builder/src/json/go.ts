import { compareUtf8, escapeLikeGo, stringEnd } from '@pureplane/core/internal';
import { LONE_SURROGATES } from './compact.js';
import { decodeString } from './members.js';
import { COLON, COMMA, isClosing, isOpening, QUOTE, startsNumber, wordEnd } from './tokens.js';

interface OpenContainer {
  isObject: boolean;
  /** An object's keys, decoded; each goes with the value at the same index. */
  keys: string[];
  values: string[];
}

/** A string as Go's `encoding/json` writes it. */
export function encodeGoString(text: string): string {
  return escapeLikeGo(JSON.stringify(text));
}

/**
 * Compact JSON with Go's key order and escapes. Two texts give the same result exactly when they hold the
 * same values, numbers being compared by their spelling.
 */
export function sortJson(json: string): string {
  return reencode(json, decodeString, (token) => token);
}

/** Compact JSON as it comes out of Go's generic decoder and its encoder, and whether that changed a number. */
export function roundTripThroughGo(json: string): { text: string; respelled: boolean } {
  let respelled = false;
  const readString = (token: string): string => decodeString(token).replace(LONE_SURROGATES, '\ufffd');
  const text = reencode(json, readString, (token) => {
    const value = Number(token);
    const spelling = Object.is(value, -0) ? '-0' : String(value);
    respelled ||= spelling !== token;
    return spelling;
  });
  return { text, respelled };
}

function reencode(
  json: string,
  readString: (token: string) => string,
  writeNumber: (token: string) => string,
): string {
  const outer: OpenContainer[] = [];
  let open: OpenContainer = { isObject: false, keys: [], values: [] };
  for (let index = 0, end = 1; index < json.length; index = end++) {
    const code = json.charCodeAt(index);
    if (isOpening(code)) {
      outer.push(open);
      open = { isObject: json[index] === '{', keys: [], values: [] };
    } else if (isClosing(code)) {
      const text = close(open);
      open = outer.pop() ?? open;
      open.values.push(text);
    } else if (code === QUOTE) {
      end = stringEnd(json, index);
      const text = readString(json.slice(index, end));
      if (json.charCodeAt(end) === COLON) open.keys.push(text);
      else open.values.push(JSON.stringify(text));
    } else if (code !== COMMA && code !== COLON) {
      end = wordEnd(json, index);
      const token = json.slice(index, end);
      open.values.push(startsNumber(code) ? writeNumber(token) : token);
    }
  }
  return escapeLikeGo(open.values.join(''));
}

function close({ isObject, keys, values }: OpenContainer): string {
  if (!isObject) return `[${concatenate(values)}]`;
  const lastWins = new Map(keys.map((key, index) => [key, values[index] ?? 'null']));
  const sorted = [...lastWins].sort(([a], [b]) => compareUtf8(a, b));
  return `{${concatenate(sorted.map(([key, json]) => `${JSON.stringify(key)}:${json}`))}}`;
}

/** `join` would copy a long value once for each level around it. */
function concatenate(items: readonly string[]): string {
  return items.reduce((text, item, index) => (index === 0 ? item : `${text},${item}`), '');
}
