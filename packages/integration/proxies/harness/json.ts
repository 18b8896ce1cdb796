import type { JsonObject, JsonValue } from '@pureplane/core';

/** Whether a value is an object, and no list. */
export function isObject(value: JsonValue | undefined): value is JsonObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** The objects in a list, and none in anything else. */
export function objectsIn(value: JsonValue | undefined): JsonObject[] {
  return Array.isArray(value) ? value.filter(isObject) : [];
}

/** Every value that stands under the key, at any depth. */
export function findAll(value: JsonValue | undefined, key: string): JsonValue[] {
  const found: JsonValue[] = [];
  JSON.stringify(value, (name, each) => {
    if (name === key) found.push(each);
    return each;
  });
  return found;
}
