import { DEFAULT_LIMITS, type FieldPath } from '@pureplane/core';
import { CappedList, isRecord, quote } from '@pureplane/core/internal';
import type { SchemaCode } from '../codes.js';
import { parseSchemaDuration } from './duration.js';
import {
  type ArrayField,
  type CelRule,
  describeTypeFault,
  type Field,
  type IntegerField,
  isInt64,
  type ObjectField,
  perField,
  requiredNames,
  type StringField,
} from './field.js';
import { unknownNameHint } from './suggest.js';

/** A value that the API server rejects, or for `field-unknown` prunes. */
export interface Fault {
  code: SchemaCode;
  path: FieldPath;
  message: string;
  hint: string;
}

/** The faults after which the API server runs no CEL rule, anywhere in the object. */
const BLOCKS_CEL: readonly SchemaCode[] = [
  'field-required',
  'field-type-invalid',
  'value-unsupported',
  'value-too-long',
];

/** Whether a fault makes the API server skip the CEL rules. */
export function blocksCel({ code }: Fault): boolean {
  return BLOCKS_CEL.includes(code);
}

interface Walk {
  readonly path: FieldPath;
  readonly faults: CappedList<Fault>;
  /** Off for values that this package built, which have no unknown members. */
  readonly findsUnknown: boolean;
}

type Check = (value: unknown, walk: Walk) => void;

/** Checks plain JSON against a definition as the API server does, CEL rules included. */
export function findFaults(
  field: Field,
  value: unknown,
  path: FieldPath,
  findsUnknown = true,
  limits = DEFAULT_LIMITS,
): Fault[] {
  const walk: Walk = { path: [...path], faults: new CappedList(limits), findsUnknown };
  checkOf(field)(value, walk);
  return walk.faults.items;
}

function fault(walk: Walk, code: SchemaCode, message: string, hint: string, ...steps: FieldPath): void {
  if (!walk.faults.isFull({ code }))
    walk.faults.push({ code, path: [...walk.path, ...steps], message, hint });
}

function wrongType(field: Field, walk: Walk, ...steps: FieldPath): void {
  const hint =
    field.type === 'string'
      ? 'In YAML, quote text that reads as a number or a boolean.'
      : 'Correct the value. In YAML, check its indentation, and leave numbers and booleans unquoted.';
  fault(walk, 'field-type-invalid', describeTypeFault(field), hint, ...steps);
}

function checkCel<T>(cel: CelRule<T> | undefined, value: T, walk: Walk): void {
  if (cel !== undefined && !cel.holds(value)) fault(walk, 'cel-rule-failed', cel.message, cel.hint);
}

const checkOf: (field: Field) => Check = /* @__PURE__ */ perField((field): Check => {
  switch (field.type) {
    case 'string':
      return stringCheck(field);
    case 'integer':
      return integerCheck(field);
    case 'array':
      return arrayCheck(field);
    case 'object':
      return objectCheck(field);
    case 'boolean':
      return (value, walk) => {
        if (typeof value !== 'boolean') wrongType(field, walk);
      };
    default:
      return (value, walk) => {
        if (!isRecord(value)) wrongType(field, walk);
        else if (field.type === 'map') checkMapValues(value, walk);
      };
  }
});

function checkMapValues(map: Record<string, unknown>, walk: Walk): void {
  for (const key of Object.keys(map)) {
    if (typeof (map[key] ?? '') !== 'string') wrongType({ type: 'string' }, walk, key);
  }
}

/** Lengths count code points. Past twice the bound the answer is certain, so a huge text is never split. */
function isLongerThan(text: string, bound: number): boolean {
  return text.length > bound && (text.length > 2 * bound || [...text].length > bound);
}

function stringCheck(field: StringField): Check {
  const { enum: values, format, minLength, maxLength, pattern, cel } = field;
  return (value, walk) => {
    if (typeof value !== 'string') {
      wrongType(field, walk);
    } else if (values !== undefined && !values.includes(value)) {
      fault(walk, 'value-unsupported', `${quote(value)} is not supported.`, unknownNameHint(value, values));
    } else if (maxLength !== undefined && isLongerThan(value, maxLength)) {
      fault(walk, 'value-too-long', `Expected at most ${maxLength} characters.`, 'Shorten the value.');
    } else if (minLength !== undefined && !isLongerThan(value, minLength - 1)) {
      fault(walk, 'value-invalid', `Expected at least ${minLength} characters.`, 'Write the value in full.');
    } else if (pattern !== undefined && !pattern.test(value)) {
      fault(
        walk,
        'value-invalid',
        `${quote(value)} does not have the required form.`,
        `Write ${pattern.expected}.`,
      );
    } else if (format === 'duration' && parseSchemaDuration(value) === undefined) {
      fault(
        walk,
        'field-type-invalid',
        `${quote(value)} is not a duration.`,
        'Write a unit, as in 300s or 1h30m.',
      );
    } else {
      checkCel(cel, value, walk);
    }
  };
}

function integerCheck(field: IntegerField): Check {
  const { minimum = -Infinity, maximum = Infinity } = field;
  return (value, walk) => {
    if (!isInt64(value)) {
      wrongType(field, walk);
    } else if (value < minimum || value > maximum) {
      const range = maximum === Infinity ? `of at least ${minimum}` : `from ${minimum} to ${maximum}`;
      fault(walk, 'value-invalid', `${value} is out of range.`, `Give a number ${range}.`);
    }
  };
}

function arrayCheck(field: ArrayField): Check {
  const { minItems = 0, maxItems = Infinity } = field;
  const checkItem = checkOf(field.items);
  return (value, walk) => {
    if (!Array.isArray(value)) return wrongType(field, walk);
    if (value.length < minItems) fault(walk, 'value-invalid', 'The list is empty.', 'Add an item.');
    if (value.length > maxItems) {
      fault(walk, 'value-too-long', `The list has ${value.length} items.`, `Keep at most ${maxItems}.`);
    }
    for (let index = 0; index < value.length; index++) {
      walk.path.push(index);
      checkItem(value[index], walk);
      walk.path.pop();
    }
  };
}

function objectCheck(field: ObjectField): Check {
  const names = Object.keys(field.properties);
  const required = requiredNames(field);
  const members = Object.entries(field.properties).map(([name, member]) => ({
    name,
    check: checkOf(member),
    isRequired: required.includes(name),
  }));
  return (value, walk) => {
    if (!isRecord(value)) return wrongType(field, walk);
    let present = 0;
    for (const { name, check, isRequired } of members) {
      const member = value[name];
      // The server drops a null member before it validates.
      if (member != null) {
        present++;
        walk.path.push(name);
        check(member, walk);
        walk.path.pop();
      } else if (isRequired) {
        fault(walk, 'field-required', 'The field is required.', `Add ${name}.`, name);
      }
    }
    if (walk.findsUnknown && Object.keys(value).length > present)
      noteUnknownMembers(value, names, walk.path, walk.faults);
    checkCel(field.cel, value, walk);
  };
}

/** Adds the members of an object that are not among `names` to `faults`. */
export function noteUnknownMembers(
  object: object,
  names: readonly string[],
  path: FieldPath,
  faults: CappedList<Fault>,
): void {
  const code = 'field-unknown';
  for (const name of Object.keys(object)) {
    if (names.includes(name)) continue;
    if (faults.isFull({ code })) return;
    const message = `The field ${quote(name)} is unknown. The API server drops it, and kubectl refuses it.`;
    faults.push({ code, path: [...path, name], message, hint: unknownNameHint(name, names) });
  }
}
