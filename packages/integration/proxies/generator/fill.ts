import type { JsonObject, JsonValue } from '@pureplane/core';
import { isListShape, type Shape } from '../../../jwt-istio-translate/src/simulate/fields/shape.js';
import { shapeOf } from '../../../jwt-istio-translate/src/simulate/fields/table.js';
import { isObject } from '../harness/json.js';
import type { Dice } from './dice.js';

/** How to fill in one field of the simulator's table. */
export interface Word {
  /** How often the field is set. */
  chance?: number;
  /** Its values. For a list they are its items, and for an object they are the start of one, with `null` for a member to fill in. */
  values?: readonly JsonValue[];
  /** For a list or a map, the most items. */
  most?: number;
  /** For a map, its keys. */
  keys?: readonly string[];
  /** For an object, groups of members of which only one may be set. */
  exclusive?: readonly (readonly string[])[];
  /** For an object, members of which exactly one is set. */
  oneOf?: readonly string[];
}

/** Words by the end of a field's dotted path, which starts with the kind. The longest end that is listed counts. */
export type Vocabulary = Readonly<Record<string, Word>>;

const USUAL_CHANCE = 0.15;

/**
 * Makes a random spec by walking the simulator's own table of fields. It throws at a modelled field for which
 * the vocabulary has no values. A harmless or unread field is set only if it has some.
 */
export function fill(dice: Dice, vocabulary: Vocabulary, type: string, start: JsonObject = {}): JsonObject {
  function wordFor(path: string[]): Word {
    for (let from = 0; from < path.length; from++) {
      const word = vocabulary[path.slice(from).join('.')];
      if (word) return word;
    }
    return {};
  }

  function fillObject(shape: Readonly<Record<string, Shape>>, path: string[], given?: JsonValue): JsonObject {
    const { keys, most = 2, exclusive = [], oneOf = [] } = wordFor(path);
    const object = isObject(given) ? structuredClone(given) : {};
    const any = shape['*'];
    if (any && keys)
      return {
        ...Object.fromEntries(dice.some(1, most, () => [dice.pick(keys), fillField(any, [...path, '*'])])),
        ...object,
      };
    const chosen = oneOf.length === 0 || oneOf.some((key) => key in object) ? undefined : dice.pick(oneOf);
    for (const [key, member] of Object.entries(shape)) {
      const { chance = USUAL_CHANCE, values } = wordFor([...path, key]);
      const isExcluded = exclusive.some(
        (group) => group.includes(key) && group.some((rival) => rival in object),
      );
      if (object[key] === null) object[key] = fillField(member, [...path, key]);
      if (key in object || isExcluded || (!values && (member === 'harmless' || member === 'unread')))
        continue;
      if (oneOf.includes(key) ? key === chosen : dice.chance(chance))
        object[key] = fillField(member, [...path, key]);
    }
    return object;
  }

  function fillField(shape: Shape, path: string[]): JsonValue {
    const { values, most = 2 } = wordFor(path);
    if (shape === 'texts') return [...new Set(dice.some(1, most, () => fillField('text', path)))];
    if (isListShape(shape)) return dice.some(1, most, () => fillField(shape[0], path));
    if (typeof shape === 'object') return fillObject(shape, path, values && dice.pick(values));
    if (values) return structuredClone(dice.pick(values));
    if (shape === 'flag') return dice.chance(0.75);
    if (shape.startsWith('one of ')) return dice.pick(shape.slice('one of '.length).split('|'));
    throw new Error(`The generator has no values for the modelled field ${path.join('.')}.`);
  }

  const shape = shapeOf(type);
  if (typeof shape === 'string' || isListShape(shape))
    throw new Error(`The table has no fields for ${type}.`);
  return fillObject(shape, [type.slice(type.indexOf('/') + 1)], start);
}
