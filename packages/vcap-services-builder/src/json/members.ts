import { stringEnd } from '@pureplane/core/internal';
import { valueEnd } from './tokens.js';

// Documents travel as text, which alone keeps number spelling and key order. These functions take one
// apart and put one together; each expects the output of `compactJson`.

/** A key, and its value as JSON text. */
export type Member = readonly [key: string, json: string];

/** The members of an object in written order, repeated keys included. */
export function membersOf(json: string): Member[] {
  const members: Member[] = [];
  for (let start = 1; start < json.length - 1; ) {
    const colon = stringEnd(json, start);
    const end = valueEnd(json, colon + 1);
    members.push([decodeString(json.slice(start, colon)), json.slice(colon + 1, end)]);
    start = end + 1;
  }
  return members;
}

/** The items of a list, each as JSON text. */
export function itemsOf(json: string): string[] {
  const items: string[] = [];
  for (let start = 1; start < json.length - 1; ) {
    const end = valueEnd(json, start);
    items.push(json.slice(start, end));
    start = end + 1;
  }
  return items;
}

/** The object with these members. */
export function joinMembers(
  members: Iterable<Member>,
  encodeKey: (key: string) => string = JSON.stringify,
): string {
  return `{${Array.from(members, ([key, json]) => `${encodeKey(key)}:${json}`).join(',')}}`;
}

/** The text that a JSON string stands for. */
export function decodeString(json: string): string {
  return json.includes('\\') ? JSON.parse(json) : json.slice(1, -1);
}

/** The text of a JSON value that is a string, else `undefined`. */
export function stringOf(json: string | undefined): string | undefined {
  return json?.startsWith('"') ? decodeString(json) : undefined;
}
