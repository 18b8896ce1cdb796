import { DEFAULT_LIMITS, type Limits } from '@pureplane/core';

/** Bounds on input. `maxInputBytes` holds for one URL, review body or audit event, not for a whole log. */
export interface AuthzLimits extends Limits {
  /** Levels of warrants within warrants. */
  maxWarrantDepth: number;
  /** Warrants of one user, over all levels. */
  maxWarrants: number;
  /** Requests in an audit log that have started and not ended. */
  maxOpenRequests: number;
  /** Steps in one domain of one audit event. */
  maxSteps: number;
}

/** The limits in force unless a caller overrides them. */
export const DEFAULT_AUTHZ_LIMITS: Readonly<AuthzLimits> = /* @__PURE__ */ (() =>
  Object.freeze({
    ...DEFAULT_LIMITS,
    maxWarrantDepth: 16,
    maxWarrants: 1024,
    maxOpenRequests: 50_000,
    maxSteps: 256,
  }))();
