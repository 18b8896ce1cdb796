import { FAILSAFE_SCHEMA, load, type Schema, Type } from 'js-yaml';
import type { JsonValue } from '../json/value.js';
import { resolvePlainScalar } from './scalars.js';

// Nearly all manifests are plain maps, lists and scalars. js-yaml reads those several times as fast as the yaml
// library, and with no syntax tree. It cannot place a finding, and it reads anchors, merges and tags otherwise than
// kubectl does, so any text that has one of these, or a fault, is left to the yaml library.

/** What may start an anchor, an alias, a tag, a directive, a merge or a key that is no scalar, and odd white space. */
const NOT_PLAIN = /(?:^|[\s[{,:])[&*!%?]|<<|\]\s*:|[{,]\s*\[|[\t\u0085\u2028\u2029\ufeff]/;
/** After an entry with nothing on its line, js-yaml takes an outer list's next entry for the inner list's. */
const BARE_DASH = /(?:^|\s)-(?: *\n| +#)/;
/** What js-yaml makes of a key that is a map, or none. */
const LOST_KEYS = ['[object Object]', 'null'];

let schema: Schema | undefined;

function kubectlSchema(): Schema {
  const resolve = (text: string): boolean => resolvePlainScalar(text) !== text;
  const scalar = new Type('!kubectl', { kind: 'scalar', resolve, construct: resolvePlainScalar });
  schema ??= FAILSAFE_SCHEMA.extend({ implicit: [scalar] });
  return schema;
}

/** The value of one plain YAML document and the number of values in it, or `undefined` for any other text. */
export function readPlainYaml(
  text: string,
  maxDepth: number,
): { value: JsonValue; count: number } | undefined {
  if (NOT_PLAIN.test(text) || BARE_DASH.test(text)) return undefined;
  let count = 0;
  const isJson = (value: unknown, depth: number): value is JsonValue => {
    count++;
    if (typeof value !== 'object' || value === null) return !Number.isNaN(value);
    if (depth >= maxDepth) return false;
    if (Array.isArray(value)) return value.every((item) => isJson(item, depth + 1));
    return Object.keys(value).every(
      (key) => !LOST_KEYS.includes(key) && isJson(Reflect.get(value, key), depth + 1),
    );
  };
  try {
    const value = load(text, { schema: schema ?? kubectlSchema() }) ?? null;
    return isJson(value, 0) ? { value, count } : undefined;
  } catch {
    return undefined;
  }
}
