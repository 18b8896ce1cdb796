import { findMetadataTypeFaults, isRecord } from '@pureplane/core/internal';
import * as z from 'zod';
import { findFaults } from './check.js';
import { DEFINITIONS } from './definitions.js';
import { type Field, type ObjectField, requiredNames } from './field.js';
import { toSchema } from './openapi.js';
import type { ApiRuleVersion, ValidApiRule } from './types.js';
import { API_RULE_VERSIONS, apiVersionOf, KIND } from './versions.js';

/** The server drops null members before it validates. */
function withoutNulls(schema: z.ZodType): z.ZodType {
  return z.preprocess(
    (value) =>
      isRecord(value)
        ? Object.fromEntries(Object.entries(value).filter(([, member]) => member !== null))
        : value,
    schema,
  );
}

function shapeOf(field: ObjectField): Record<string, z.ZodType> {
  const required = requiredNames(field);
  return Object.fromEntries(
    Object.entries(field.properties).map(([name, member]) => [
      name,
      required.includes(name) ? toZod(member) : toZod(member).optional(),
    ]),
  );
}

/** Scalars are judged by the server's own checker, so that lengths, patterns and formats cannot differ from it. */
function constrained(schema: z.ZodType, field: Field): z.ZodType {
  return schema.superRefine((value, context) => {
    for (const { message, hint } of findFaults(field, value, []))
      context.addIssue({ code: 'custom', message: `${message} ${hint}` });
  });
}

/** What a refinement checks is opaque to zod, so it is stated again for `z.toJSONSchema`. */
function toZod(field: Field): z.ZodType {
  const { items, properties, required, additionalProperties, ...keywords } = toSchema(field, 'editor');
  return toPlainZod(field).meta(keywords);
}

function toPlainZod(field: Field): z.ZodType {
  switch (field.type) {
    case 'string':
      return field.enum ? z.enum(field.enum) : constrained(z.string(), field);
    case 'integer':
      return constrained(z.number(), field);
    case 'boolean':
      return z.boolean();
    case 'map':
      return withoutNulls(z.record(z.string(), z.string()));
    case 'free-form':
      return z.record(z.string(), z.unknown());
    case 'array': {
      const list = z.array(toZod(field.items)).min(field.minItems ?? 0);
      return field.maxItems === undefined ? list : list.max(field.maxItems);
    }
    case 'object': {
      const object = z.object(shapeOf(field));
      return withoutNulls(field.cel ? object.refine(field.cel.holds, field.cel.message) : object);
    }
  }
}

function buildSchema<Version extends ApiRuleVersion>(version: Version): z.ZodType<ValidApiRule<Version>>;
function buildSchema(version: ApiRuleVersion): z.ZodType {
  return withoutNulls(
    z.object({
      apiVersion: z.literal(apiVersionOf(version)),
      kind: z.literal(KIND),
      metadata: z
        .unknown()
        .superRefine((metadata, context) => {
          for (const { path, message } of findMetadataTypeFaults(metadata ?? ''))
            context.addIssue({ code: 'custom', message, path: path.slice(1) });
        })
        .meta({ type: 'object' }),
      ...shapeOf(DEFINITIONS[version]),
    }),
  );
}

// Each is built on first use: importing the package neither costs time nor makes zod probe for `eval`.

/** The zod schema of v1beta1. */
export const apiRuleV1beta1Schema: z.ZodType<ValidApiRule<'v1beta1'>> = /* @__PURE__ */ z.lazy(() =>
  buildSchema('v1beta1'),
);

/** The zod schema of v1beta2, with its CEL rule. */
export const apiRuleV1beta2Schema: z.ZodType<ValidApiRule<'v1beta2'>> = /* @__PURE__ */ z.lazy(() =>
  buildSchema('v1beta2'),
);

/** The zod schema of v2alpha1, with its CEL rules. */
export const apiRuleV2alpha1Schema: z.ZodType<ValidApiRule<'v2alpha1'>> = /* @__PURE__ */ z.lazy(() =>
  buildSchema('v2alpha1'),
);

/** The zod schema of v2, with its CEL rules. */
export const apiRuleV2Schema: z.ZodType<ValidApiRule<'v2'>> = /* @__PURE__ */ z.lazy(() => buildSchema('v2'));

/**
 * The zod schema of an APIRule of any version, for use inside your own schemas. Unlike `parseApiRule`, it keeps
 * and checks `status`, and checks only the types of `metadata`.
 *
 * @example
 * const fixture = z.object({ title: z.string(), apiRule: apiRuleSchema });
 */
export const apiRuleSchema: z.ZodType<ValidApiRule> = /* @__PURE__ */ z.lazy(() =>
  z.union(API_RULE_VERSIONS.map((version) => buildSchema(version))),
);
