import type { Diagnostic, FieldPath, Limits, Result } from '@pureplane/core';
import { conclude, createReporter, limitExceeded } from '@pureplane/core/internal';

type Code = 'credentials-invalid' | 'limit-exceeded';

interface Walk {
  readonly limits: Limits;
  readonly path: FieldPath;
  readonly ancestors: object[];
  readonly diagnostics: Diagnostic<Code>[];
  values: number;
  length: number;
  stopped: boolean;
}

/** A value as JSON text. Whatever `JSON.stringify` would drop or change is an error with its path. */
export function stringifyExactly(value: unknown, limits: Limits): Result<string, Code> {
  const walk: Walk = {
    limits,
    path: [],
    ancestors: [],
    diagnostics: [],
    values: 0,
    length: 0,
    stopped: false,
  };
  return conclude(write(value, walk), walk.diagnostics);
}

function write(value: unknown, walk: Walk): string {
  if (++walk.values > walk.limits.maxValues) return stop('The number of values', 'maxValues', walk);
  if (typeof value === 'string') return writeString(value, walk);
  if (typeof value === 'boolean' || value === null) return String(value);
  if (typeof value === 'number') {
    if (!Number.isFinite(value)) return refuse(String(value), walk);
    return Object.is(value, -0) ? '-0' : String(value);
  }
  if (typeof value !== 'object') return refuse(value === undefined ? 'undefined' : `a ${typeof value}`, walk);
  if (walk.ancestors.includes(value)) return refuse('a cycle', walk);
  if (walk.ancestors.length >= walk.limits.maxDepth) return stop('Nesting', 'maxDepth', walk);
  walk.ancestors.push(value);
  const text = Array.isArray(value) ? writeList(value, walk) : writeObject(value, walk);
  walk.ancestors.pop();
  return text;
}

function writeString(text: string, walk: Walk): string {
  walk.length += text.length;
  if (walk.length > walk.limits.maxInputBytes) return stop('The text', 'maxInputBytes', walk);
  return JSON.stringify(text);
}

function writeList(list: readonly unknown[], walk: Walk): string {
  let text = '';
  for (let index = 0; index < list.length && !walk.stopped; index++) {
    text += `${index > 0 ? ',' : ''}${writeAt(index, list[index], walk)}`;
  }
  return `[${text}]`;
}

function writeObject(object: object, walk: Walk): string {
  if (Object.prototype.toString.call(object) !== '[object Object]') {
    return refuse('a built-in object such as a Date, a Map or a byte array', walk);
  }
  let text = '';
  for (const key of Object.keys(object)) {
    if (walk.stopped) break;
    text += `${text && ','}${writeString(key, walk)}:${writeAt(key, Reflect.get(object, key), walk)}`;
  }
  return `{${text}}`;
}

function writeAt(step: string | number, value: unknown, walk: Walk): string {
  walk.path.push(step);
  const text = write(value, walk);
  walk.path.pop();
  return text;
}

function refuse(what: string, walk: Walk): string {
  createReporter(walk.diagnostics).error(
    'credentials-invalid',
    walk.path,
    `JSON cannot hold ${what}.`,
    'Give a string, a finite number, a boolean, null, a list or a plain object. For large integers, give JSON text.',
  );
  return '';
}

function stop(what: string, limit: keyof Limits, walk: Walk): string {
  if (!walk.stopped) walk.diagnostics.push(limitExceeded(what, limit, walk.limits, walk.path.slice(0, 8)));
  walk.stopped = true;
  return '';
}
