import fc from 'fast-check';
import { type Field, requiredNames } from '../src/schema/field.js';

const word = fc.constantFrom('a', 'read', 'x-y', '<&>', '例', '{{ .Subject }}');

/** Maps whose keys JavaScript orders or stores in a way of its own. */
export const textMap = fc.dictionary(fc.constantFrom('b', 'a', '10', '9', '__proto__'), word, {
  maxKeys: 3,
  noNullPrototype: true,
});

/**
 * Values that a definition describes, so that a new field is generated without anyone remembering it.
 * `byName` gives those of the members that have a form of their own, such as a path.
 */
export function arbitraryOf(
  field: Field,
  byName: Readonly<Record<string, fc.Arbitrary<unknown>>> = {},
): fc.Arbitrary<unknown> {
  switch (field.type) {
    case 'string':
      return field.enum ? fc.constantFrom(...field.enum) : word;
    case 'integer':
      return fc.integer({ min: field.minimum ?? 0, max: field.maximum ?? 1000 });
    case 'boolean':
      return fc.boolean();
    case 'array':
      return fc.array(arbitraryOf(field.items, byName), {
        minLength: field.minItems ?? 0,
        maxLength: field.maxItems ?? (field.minItems ?? 0) + 2,
      });
    case 'object': {
      const members = Object.entries(field.properties).map(([name, member]) => [
        name,
        byName[name] ?? arbitraryOf(member, byName),
      ]);
      const record = fc.record(Object.fromEntries(members), {
        requiredKeys: requiredNames(field),
        noNullPrototype: true,
      });
      return field.cel ? record.filter(field.cel.holds) : record;
    }
    default:
      return textMap;
  }
}
