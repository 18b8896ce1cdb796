import { expect, it } from 'vitest';
import * as z from 'zod';
import {
  API_RULE_VERSIONS,
  apiRuleV1beta1Schema,
  apiRuleV1beta2Schema,
  apiRuleV2alpha1Schema,
  apiRuleV2Schema,
  buildApiRuleJsonSchema,
} from '../index.js';

const SCHEMAS = {
  v1beta1: apiRuleV1beta1Schema,
  v1beta2: apiRuleV1beta2Schema,
  v2alpha1: apiRuleV2alpha1Schema,
  v2: apiRuleV2Schema,
};
const KEYWORDS = [
  'type',
  'minimum',
  'maximum',
  'minLength',
  'maxLength',
  'pattern',
  'enum',
  'maxItems',
  'oneOf',
];

/** Each constraint of a schema, with its place. */
function constraintsOf(schema, path = 'spec') {
  const own = KEYWORDS.filter((key) => key in schema).map(
    (key) => `${path} ${key} ${JSON.stringify(schema[key])}`,
  );
  return [
    ...own,
    ...(schema.minItems ? [`${path} minItems ${schema.minItems}`] : []),
    ...(schema.required ?? []).map((name) => `${path} requires ${name}`),
    ...(schema.items ? constraintsOf(schema.items, `${path}[]`) : []),
    ...Object.entries(schema.properties ?? {}).flatMap(([name, member]) =>
      constraintsOf(member, `${path}.${name}`),
    ),
  ].sort();
}

it.each(
  API_RULE_VERSIONS.flatMap((version) => [
    [version, 'input'],
    [version, 'output'],
  ]),
)('the zod schema of %s tells z.toJSONSchema all of its constraints, for %s', (version, io) => {
  const schema = z.toJSONSchema(SCHEMAS[version], { io });
  const constraints = constraintsOf(schema.properties.spec);
  expect(constraints).toContain('spec.timeout maximum 3900');
  expect(constraints).toEqual(constraintsOf(buildApiRuleJsonSchema(version).properties.spec));
});
