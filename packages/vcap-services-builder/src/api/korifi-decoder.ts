import type { FieldPath } from '@pureplane/core';
import { getOwn, isRecord, setOwn } from '@pureplane/core/internal';
import { compactJson } from '../json/compact.js';
import { itemsOf, joinMembers, membersOf, stringOf } from '../json/members.js';
import { Budget } from '../limits.js';
import type { Payload } from './body.js';

/** Each repeat of `credentials` merges the whole document again. */
const MAX_REPEATS = 8;

/** The Go type that a field is decoded into. */
export type GoType = 'string' | '[]string' | 'map[string]string' | 'map[string]interface {}' | GoStruct;

/** A Go struct, by its JSON field names. */
export interface GoStruct {
  readonly [field: string]: GoType;
}

/** A decoded struct. A `map[string]interface {}` stays JSON text, and a field given as null is `null`. */
export type Decoded<T> = {
  -readonly [Field in keyof T]?:
    | null
    | (T[Field] extends '[]string'
        ? string[]
        : T[Field] extends 'map[string]string'
          ? Record<string, string | null>
          : T[Field] extends string
            ? string
            : Decoded<T[Field]>);
};

interface Decoding {
  readonly payload: Payload;
  readonly unknownFields: 'refuse' | 'ignore';
}

/**
 * Decodes a body as Go's `encoding/json` does for Korifi: names match in any case, a repeated object is
 * merged, and the first wrong type or unknown field ends the request.
 */
export function decodeBody<T extends GoStruct>(
  payload: Payload,
  struct: T,
  unknownFields: Decoding['unknownFields'] = 'refuse',
): Decoded<T> | undefined {
  const decoded: Decoded<T> = {};
  decodeStruct(payload.json, struct, decoded, [], { payload, unknownFields });
  return payload.refused ? undefined : decoded;
}

function decodeStruct(
  json: string,
  struct: GoStruct,
  into: object,
  path: FieldPath,
  decoding: Decoding,
): object {
  const { payload, unknownFields } = decoding;
  const repeats = new Map<string, number>();
  for (const [key, value] of membersOf(json)) {
    if (payload.refused) break;
    const field = key.toLowerCase();
    const type = getOwn(struct, field);
    repeats.set(field, (repeats.get(field) ?? 0) + 1);
    if ((repeats.get(field) ?? 0) > MAX_REPEATS) {
      payload.refuse([...path, key], `invalid request body: a field is given more than ${MAX_REPEATS} times`);
    } else if (type !== undefined) {
      Reflect.set(
        into,
        field,
        decodeValue(value, type, Reflect.get(into, field), [...path, field], decoding),
      );
    } else if (unknownFields === 'ignore') {
      payload.ignore([...path, key], 'Check its spelling.');
    } else {
      payload.refuse(
        [...path, key],
        `invalid request body: json: unknown field ${JSON.stringify(key)}`,
        'Remove it.',
      );
    }
  }
  return into;
}

function decodeValue(
  json: string,
  type: GoType,
  earlier: unknown,
  path: FieldPath,
  decoding: Decoding,
): unknown {
  if (json === 'null') return type === 'string' ? (earlier ?? null) : null;
  const expect = (opening: string, name: string, text = json): boolean => {
    if (text.startsWith(opening) || text === 'null') return true;
    refuseType(path, name, decoding.payload);
    return false;
  };
  const textOf = (item: string): string | undefined =>
    expect('"', 'a string', item) ? stringOf(item) : undefined;
  if (type === 'string') return textOf(json);
  if (type === '[]string') return expect('[', `a ${type}`) && itemsOf(json).map((item) => textOf(item) ?? '');
  if (!expect('{', typeof type === 'string' ? `a ${type}` : 'an object')) return undefined;
  if (type === 'map[string]interface {}') return decodeDocument(json, earlier, path, decoding.payload);
  const into = isRecord(earlier) ? earlier : {};
  if (type !== 'map[string]string') return decodeStruct(json, type, into, path, decoding);
  for (const [key, value] of membersOf(json)) setOwn(into, key, textOf(value) ?? null);
  return into;
}

function decodeDocument(json: string, earlier: unknown, path: FieldPath, payload: Payload): string {
  const read = compactJson(json, new Budget(payload.limits));
  if (read.ok && read.value?.overflows)
    refuseType(path, 'a float64', payload, 'Give that number as a string.');
  return typeof earlier === 'string'
    ? joinMembers(new Map([...membersOf(earlier), ...membersOf(json)]))
    : json;
}

function refuseType(path: FieldPath, expected: string, payload: Payload, hint?: string): void {
  const field = path.join('.');
  if (!payload.refused)
    payload.refuse(path, `${field.charAt(0).toUpperCase()}${field.slice(1)} must be ${expected}`, hint);
}
