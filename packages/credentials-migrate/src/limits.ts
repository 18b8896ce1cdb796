import { DEFAULT_VCAP_LIMITS, type VcapLimits } from '@pureplane/vcap-services-builder';

/** Bounds on the objects, on each document, and on the plan. */
export interface MigrationLimits extends VcapLimits {
  /** About what the Secrets and errors of one plan may take. Every binding and app gets a copy of a document. */
  maxPlanBytes: number;
}

/** The limits in force unless a caller overrides them. */
export const DEFAULT_MIGRATION_LIMITS: Readonly<MigrationLimits> = /* @__PURE__ */ (() =>
  Object.freeze({ ...DEFAULT_VCAP_LIMITS, maxPlanBytes: 64 * 1024 * 1024 }))();
