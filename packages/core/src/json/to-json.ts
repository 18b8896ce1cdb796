import { type Diagnostic, type FieldPath, fail, type Result, succeed } from '../diagnostics/result.js';
import { DEFAULT_LIMITS, type Limits, limitExceeded } from '../limits.js';
import { type JsonObject, type JsonValue, setOwn } from './value.js';

type Code = 'input-invalid' | 'limit-exceeded';

interface Walk {
  readonly limits: Limits;
  readonly path: FieldPath;
  readonly diagnostics: Diagnostic<Code>[];
  values: number;
  stopped: boolean;
}

/** A time as Kubernetes writes it: UTC, in whole seconds. */
export function formatTime(time: Date): string {
  return time.toISOString().replace(/\.\d+Z$/, 'Z');
}

/**
 * Copies a caller's value as the plain JSON that would go over the wire: a `Date` becomes its timestamp, a
 * class instance its own fields, and an `undefined` member goes. The copy is within the limits, so code
 * may recurse over it.
 */
export function toJson(value: unknown, limits: Limits = DEFAULT_LIMITS): Result<JsonValue, Code> {
  const walk: Walk = { limits, path: [], diagnostics: [], values: 0, stopped: false };
  const json = copy(value, walk);
  return walk.diagnostics.length > 0 ? fail(walk.diagnostics) : succeed(json);
}

function copy(value: unknown, walk: Walk): JsonValue {
  if (++walk.values > walk.limits.maxValues) return stop('The number of values', 'maxValues', walk);
  if (typeof value === 'string' || typeof value === 'boolean' || value === null) return value;
  if (typeof value === 'number') return Number.isFinite(value) ? value : refuse(String(value), walk);
  if (typeof value !== 'object') return refuse(`a value of type ${typeof value}`, walk);
  if (walk.path.length >= walk.limits.maxDepth) return stop('Nesting (or a cycle)', 'maxDepth', walk);
  if (Array.isArray(value)) return copyList(value, walk);
  if (value instanceof Date) return copyDate(value, walk);
  // A Map or a Buffer has no own fields that stand for its content.
  if (Symbol.iterator in value) return refuse('a Map, a Set or a byte array', walk);
  return copyMembers(value, walk);
}

function copyList(list: unknown[], walk: Walk): JsonValue[] {
  const items: JsonValue[] = [];
  for (let index = 0; index < list.length && !walk.stopped; index++) {
    walk.path.push(index);
    items.push(copy(list[index], walk));
    walk.path.pop();
  }
  return items;
}

function copyMembers(object: object, walk: Walk): JsonObject {
  const members: JsonObject = {};
  for (const key of Object.keys(object)) {
    if (walk.stopped) break;
    const member: unknown = Reflect.get(object, key);
    if (member === undefined) continue;
    walk.path.push(key);
    setOwn(members, key, copy(member, walk));
    walk.path.pop();
  }
  return members;
}

function copyDate(date: Date, walk: Walk): JsonValue {
  if (Number.isNaN(date.getTime())) return refuse('an invalid Date', walk);
  return date.getUTCMilliseconds() === 0 ? formatTime(date) : date.toISOString();
}

function refuse(what: string, walk: Walk): null {
  walk.diagnostics.push({
    code: 'input-invalid',
    severity: 'error',
    message: `JSON cannot hold ${what}.`,
    path: [...walk.path],
    hint: 'Give a string, a finite number, a boolean, null, a list or a plain object.',
  });
  return null;
}

function stop(what: string, limit: keyof Limits, walk: Walk): null {
  // The start of the path finds the place; the rest would be hundreds of steps.
  walk.diagnostics.push(limitExceeded(what, limit, walk.limits, walk.path.slice(0, 8)));
  walk.stopped = true;
  return null;
}
