import type { JsonObject } from '@pureplane/core';
import { type Field, requiredNames } from './field.js';

/** A CRD states CEL rules and prunes unknown fields. An editor knows no CEL, and should flag unknown fields. */
export type Audience = 'crd' | 'editor';

const LIMITS = ['minLength', 'maxLength', 'minimum', 'maximum', 'minItems', 'maxItems'];

/** A definition as an OpenAPI or JSON schema. */
export function toSchema(field: Field, audience: Audience): JsonObject {
  const schema: JsonObject = {
    type: field.type === 'map' || field.type === 'free-form' ? 'object' : field.type,
  };
  if (field.description !== undefined) schema.description = field.description;
  for (const [name, value] of Object.entries(field)) {
    // JSON Schema's `duration` is ISO 8601's, and it has no integer formats.
    if (LIMITS.includes(name) || (name === 'format' && (audience === 'crd' || value === 'date-time')))
      schema[name] = value;
  }
  Object.assign(schema, contentOf(field, audience));
  if (!('cel' in field) || field.cel === undefined) return schema;
  const { rule, message, jsonSchema } = field.cel;
  return {
    ...schema,
    ...(audience === 'crd'
      ? { 'x-kubernetes-validations': [{ message, rule }] }
      : structuredClone(jsonSchema)),
  };
}

function contentOf(field: Field, audience: Audience): JsonObject {
  switch (field.type) {
    case 'string':
      return {
        ...(field.enum && { enum: [...field.enum] }),
        ...(field.pattern && { pattern: field.pattern.source }),
      };
    case 'array':
      return { items: toSchema(field.items, audience) };
    case 'map':
      return { additionalProperties: { type: 'string' } };
    case 'free-form':
      return audience === 'crd' ? { 'x-kubernetes-preserve-unknown-fields': true } : {};
    case 'object': {
      const members = Object.entries(field.properties).map(([name, member]) => [
        name,
        toSchema(member, audience),
      ]);
      const required = requiredNames(field).sort();
      return {
        ...(required.length > 0 && { required }),
        ...(members.length > 0 && { properties: Object.fromEntries(members) }),
        ...(audience === 'editor' && { additionalProperties: false }),
      };
    }
    default:
      return {};
  }
}
