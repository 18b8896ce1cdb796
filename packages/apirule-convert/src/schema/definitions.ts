import { STATUS } from './common-fields.js';
import type { ObjectField } from './field.js';
import type { ApiRuleVersion } from './types.js';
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
