import type { Diagnostic, FieldPath, Result } from '@pureplane/core';
import { conclude, createReporter, limitExceeded } from '@pureplane/core/internal';
import type { Budget } from '../limits.js';

type Code = 'credentials-invalid' | 'limit-exceeded';

interface Walk {
  readonly budget: Budget;
  readonly path: FieldPath;
  readonly ancestors: object[];
  readonly diagnostics: Diagnostic<Code>[];
  stopped: boolean;
}

/** A value as JSON text. Whatever `JSON.stringify` would drop or change is an error with its path. */
export function stringifyExactly(value: unknown, budget: Budget): Result<string, Code> {
  const walk: Walk = { budget, path: [], ancestors: [], diagnostics: [], stopped: false };
  return conclude(write(value, walk), walk.diagnostics);
}

function write(value: unknown, walk: Walk): string {
  const excess = walk.budget.spend(0, 1);
  if (excess) return stop(excess, walk);
  if (typeof value === 'string') return writeString(value, walk);
  if (typeof value === 'boolean' || value === null) return String(value);
  if (typeof value === 'number') {
    if (!Number.isFinite(value)) return refuse(String(value), walk);
    return Object.is(value, -0) ? '-0' : String(value);
  }
  if (typeof value !== 'object') return refuse(value === undefined ? 'undefined' : `a ${typeof value}`, walk);
  if (walk.ancestors.includes(value)) return refuse('a cycle', walk);
  const { limits } = walk.budget;
  if (walk.ancestors.length >= limits.maxDepth)
    return stop(limitExceeded('Nesting', 'maxDepth', limits), walk);
  walk.ancestors.push(value);
  const text = Array.isArray(value) ? writeList(value, walk) : writeObject(value, walk);
  walk.ancestors.pop();
  return text;
}

function writeString(text: string, walk: Walk): string {
  const excess = walk.budget.spendText(text);
  return excess ? stop(excess, walk) : JSON.stringify(text);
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
  // Each copies its path, so the walk ends once there are more than will be shown.
  walk.stopped ||= walk.diagnostics.length >= walk.budget.limits.maxDiagnostics;
  createReporter(walk.diagnostics).error(
    'credentials-invalid',
    walk.path,
    `JSON cannot hold ${what}.`,
    'Give a string, a finite number, a boolean, null, a list or a plain object. For large integers, give JSON text.',
  );
  return '';
}

function stop(refusal: Diagnostic<Code>, walk: Walk): string {
  if (!walk.stopped) walk.diagnostics.push({ ...refusal, path: walk.path.slice(0, 8) });
  walk.stopped = true;
  return '';
}
