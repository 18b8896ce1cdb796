import type { JsonObject } from '@pureplane/core';
import { DEFINITIONS } from '../schema/definitions.js';
import type { ObjectField } from '../schema/field.js';
import { toSchema } from '../schema/openapi.js';
import type { ApiRuleVersion } from '../schema/types.js';
import { apiVersionOf, KIND } from '../schema/versions.js';

/**
 * The JSON Schema (draft 7) of one version, for editors. The CEL rules are restated in it, and it refuses
 * unknown fields, as kubectl does.
 *
 * @example
 * writeFileSync('apirule-v2.schema.json', JSON.stringify(buildApiRuleJsonSchema('v2')));
 */
export function buildApiRuleJsonSchema(version: ApiRuleVersion): JsonObject {
  const { properties, required = [] }: ObjectField = DEFINITIONS[version];
  const root: ObjectField = {
    type: 'object',
    required: ['apiVersion', 'kind', 'metadata', ...required],
    properties: {
      apiVersion: { type: 'string', enum: [apiVersionOf(version)] },
      kind: { type: 'string', enum: [KIND] },
      metadata: { type: 'free-form' },
      ...properties,
    },
  };
  return {
    $schema: 'http://json-schema.org/draft-07/schema#',
    title: `${KIND} ${version}`,
    ...toSchema(root, 'editor'),
  };
}
