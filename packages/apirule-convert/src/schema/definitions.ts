import { STATUS } from './common-fields.js';
import type { Infer, ObjectField } from './field.js';
import type { ApiRuleOf, ApiRuleVersion } from './types.js';
import { SPEC_V1BETA1, STATUS_V1BETA1 } from './v1beta1.js';
import { SPEC_V1BETA2 } from './v1beta2.js';
import { SPEC_V2 } from './v2.js';

/** What each version holds beside `apiVersion`, `kind` and `metadata`. */
export const DEFINITIONS = {
  v1beta1: { type: 'object', properties: { spec: SPEC_V1BETA1, status: STATUS_V1BETA1 } },
  v1beta2: { type: 'object', properties: { spec: SPEC_V1BETA2, status: STATUS } },
  v2alpha1: { type: 'object', properties: { spec: SPEC_V2, status: STATUS } },
  v2: { type: 'object', required: ['spec'], properties: { spec: SPEC_V2, status: STATUS } },
} as const satisfies Record<ApiRuleVersion, ObjectField>;

/** A type with every member required, at every depth, so that an optional member that one side lacks shows. */
type Filled<T> = T extends object ? (string extends keyof T ? T : { [Key in keyof T]-?: Filled<T[Key]> }) : T;
type Same<A, B> = [A, Filled<A>, B, Filled<B>] extends [B, Filled<B>, A, Filled<A>] ? true : false;
type Agrees<Version extends ApiRuleVersion> = Same<
  Infer<(typeof DEFINITIONS)[Version]>,
  Omit<ApiRuleOf<Version>, 'apiVersion' | 'kind' | 'metadata'>
>;
type Holds<Claim extends true> = Claim;

/** Compiles only while the types in `specs.ts` are what the definitions describe. */
export type TypesAgree = Holds<Agrees<'v1beta1'> | Agrees<'v1beta2'> | Agrees<'v2alpha1'> | Agrees<'v2'>>;
