import type { Diagnostic, FieldPath, Limits } from '@pureplane/core';
import {
  CappedList,
  compareUtf8,
  isRecord,
  limitExceeded,
  quote,
  setOwn,
  UNLIMITED,
} from '@pureplane/core/internal';
import {
  type ArrayField,
  describeTypeFault,
  type Field,
  type Infer,
  isInt64,
  type ObjectField,
  perField,
} from './field.js';

/** The codes of what cannot be read. */
export type ReadCode = 'field-type-invalid' | 'value-unsupported' | 'limit-exceeded';

/** The state of one read. */
export interface Reading {
  readonly limits: Limits;
  /** Leave out empty optional lists and maps, as Go does when it writes an object. */
  readonly dropsEmpty: boolean;
  readonly path: FieldPath;
  readonly faults: CappedList<Diagnostic<ReadCode>>;
  /** How many more values may be read; below zero once a limit has ended the read. */
  budget: number;
}

type Reader = (value: unknown, reading: Reading) => unknown;

/** Starts a read at `path`. */
export function startReading(limits: Limits, dropsEmpty: boolean, path: FieldPath): Reading {
  return { limits, dropsEmpty, path, faults: new CappedList(limits), budget: limits.maxValues };
}

/**
 * Copies a value as a Go controller decodes it: unknown and null members go, a missing required member gets
 * its zero value, and the keys of maps are sorted. Only types are checked. What has the wrong one is left out
 * and recorded in `reading.faults`.
 */
export function readField<F extends Field>(field: F, value: unknown, reading: Reading): Infer<F> | undefined;
export function readField(field: Field, value: unknown, reading: Reading): unknown {
  return value == null ? undefined : readerOf(field)(value, reading);
}

function refuse(reading: Reading, message: string, code: ReadCode = 'field-type-invalid'): undefined {
  const hint = 'Correct the value; parseApiRule lists all that the API server would reject.';
  reading.faults.push({ code, severity: 'error', message, path: [...reading.path], hint });
  return undefined;
}

function stop(reading: Reading, what: string, limit: keyof Limits): false {
  reading.faults.push(limitExceeded(what, limit, reading.limits, reading.path.slice(0, 8)));
  reading.budget = -1;
  return false;
}

/** Whether the limits allow a list or an object of `size` members at the current place. */
function enter(reading: Reading, size: number): boolean {
  if (reading.budget < 0) return false;
  if (reading.path.length >= reading.limits.maxDepth)
    return stop(reading, 'Nesting (or a cycle)', 'maxDepth');
  reading.budget -= size;
  return reading.budget >= 0 || stop(reading, 'The number of values', 'maxValues');
}

/** A Date, a Map or a byte array has no own members that stand for its content. */
function isPlain(value: unknown): value is Record<string, unknown> {
  return isRecord(value) && !(value instanceof Date || Symbol.iterator in value);
}

const readerOf: (field: Field) => Reader = /* @__PURE__ */ perField((field): Reader => {
  const expected = describeTypeFault(field);
  switch (field.type) {
    case 'string': {
      const { enum: values, format } = field;
      return (value, reading) => {
        if (typeof value !== 'string') {
          const time = format === 'date-time' && value instanceof Date ? value.toJSON() : undefined;
          return time?.replace('.000Z', 'Z') ?? refuse(reading, expected);
        }
        if (values === undefined || values.includes(value)) return value;
        return refuse(reading, `${quote(value)} is not one of ${values.join(', ')}.`, 'value-unsupported');
      };
    }
    case 'integer':
      return (value, reading) => (isInt64(value) ? value : refuse(reading, expected));
    case 'boolean':
      return (value, reading) => (typeof value === 'boolean' ? value : refuse(reading, expected));
    case 'array':
      return arrayReader(field);
    case 'object':
      return objectReader(field);
    default: {
      const readValue = field.type === 'map' ? readMapValue : readAnyJson;
      return (value, reading) =>
        isPlain(value) ? readSorted(value, readValue, reading) : refuse(reading, expected);
    }
  }
});

function readItems(list: unknown[], readItem: Reader, reading: Reading): unknown[] | undefined {
  if (!enter(reading, list.length)) return undefined;
  const items: unknown[] = [];
  for (let index = 0; index < list.length && reading.budget >= 0; index++) {
    reading.path.push(index);
    const item = readItem(list[index], reading);
    reading.path.pop();
    if (item !== undefined) items.push(item);
  }
  return items;
}

function arrayReader(field: ArrayField): Reader {
  const readItem = readerOf(field.items);
  return (value, reading) =>
    Array.isArray(value) ? readItems(value, readItem, reading) : refuse(reading, describeTypeFault(field));
}

function objectReader(field: ObjectField): Reader {
  const members = Object.entries(field.properties).map(([name, member]) => {
    const isRequired = field.required?.includes(name) === true;
    const isOmitted =
      member.whenEmpty === undefined
        ? (member.type === 'array' || member.type === 'map') &&
          !isRequired &&
          !field.requiredOnWrite?.includes(name)
        : member.whenEmpty === 'drop';
    return { name, read: readerOf(member), zero: isRequired ? zeroOf(member) : undefined, isOmitted };
  });
  return (value, reading) => {
    if (!isRecord(value)) return refuse(reading, describeTypeFault(field));
    if (!enter(reading, members.length)) return undefined;
    const object: Record<string, unknown> = {};
    for (const { name, read, zero, isOmitted } of members) {
      let member: unknown = value[name] ?? undefined;
      if (member !== undefined) {
        reading.path.push(name);
        member = read(member, reading);
        reading.path.pop();
      }
      if (member === undefined) {
        if (zero !== undefined) object[name] = zero();
      } else if (!(isOmitted && reading.dropsEmpty && isEmpty(member))) {
        object[name] = member;
      }
    }
    return object;
  };
}

function zeroOf({ type }: Field): () => unknown {
  if (type === 'array') return () => [];
  return type === 'string' ? () => '' : type === 'integer' ? () => 0 : () => ({});
}

function isEmpty(value: unknown): boolean {
  return Array.isArray(value)
    ? value.length === 0
    : isRecord(value)
      ? Object.keys(value).length === 0
      : value === '';
}

function readSorted(object: Record<string, unknown>, readValue: Reader, reading: Reading): unknown {
  const keys = Object.keys(object);
  if (!enter(reading, keys.length)) return undefined;
  // The API server sends keys sorted already, and `sort` is slow to find that out.
  if (keys.some((key, index) => index > 0 && compareUtf8(keys[index - 1] ?? '', key) > 0))
    keys.sort(compareUtf8);
  const sorted: Record<string, unknown> = {};
  for (const key of keys) {
    if (object[key] === undefined) continue;
    reading.path.push(key);
    const member = readValue(object[key], reading);
    reading.path.pop();
    if (member !== undefined) setOwn(sorted, key, member);
  }
  return sorted;
}

function readMapValue(value: unknown, reading: Reading): unknown {
  if (value === null) return undefined;
  return typeof value === 'string' ? value : refuse(reading, 'Expected a string.');
}

function readAnyJson(value: unknown, reading: Reading): unknown {
  if (typeof value === 'string' || typeof value === 'boolean' || value === null || Number.isFinite(value))
    return value;
  if (Array.isArray(value)) return readItems(value, readAnyJson, reading);
  return isPlain(value) ? readSorted(value, readAnyJson, reading) : refuse(reading, 'Expected a JSON value.');
}

/** A copy of a typed value as Go would write it: only the members of `field`, in order, and no empty optional list. */
export function normalize<F extends ObjectField>(field: F, value: Infer<F>): Infer<F> {
  return readField(field, value, startReading(UNLIMITED, true, [])) ?? value;
}
