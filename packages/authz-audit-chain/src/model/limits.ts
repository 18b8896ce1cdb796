import { DEFAULT_LIMITS, type Limits } from '@pureplane/core';

/** Bounds on input. `maxInputBytes` holds for one review body or audit event, not for a whole log. */
export interface AuthzLimits extends Limits {
  /** One URL, header, selector, cluster name or required-groups annotation. */
  maxFieldBytes: number;
  /** The scopes and warrants of one user, over all levels. */
  maxIdentityBytes: number;
  /** Levels of warrants within warrants. */
  maxWarrantDepth: number;
  /** Warrants of one user, over all levels. */
  maxWarrants: number;
  /** Header values of one request. Each `Impersonate-*` value is a question of its own. */
  maxHeaders: number;
  /** Labels compared and rules copied in aggregating the ClusterRoles of one cluster. */
  maxAggregationSteps: number;
  /** Records of a log or a list that is read whole, and rules listed for one user. */
  maxResults: number;
  /** Bytes of JSON in the permissions that one call lists. */
  maxOutputBytes: number;
  /** Requests in an audit log that have started and not ended. */
  maxOpenRequests: number;
  /** Steps in one domain of one audit event. */
  maxSteps: number;
}

/** The limits in force unless a caller overrides them. */
export const DEFAULT_AUTHZ_LIMITS: Readonly<AuthzLimits> = /* @__PURE__ */ (() =>
  Object.freeze({
    ...DEFAULT_LIMITS,
    maxFieldBytes: 1024 * 1024,
    maxIdentityBytes: 2 * 1024 * 1024,
    maxWarrantDepth: 16,
    maxWarrants: 1024,
    maxHeaders: 4096,
    maxAggregationSteps: 2_000_000,
    maxDiagnostics: 10_000,
    maxResults: 100_000,
    maxOutputBytes: 64 * 1024 * 1024,
    maxOpenRequests: 50_000,
    maxSteps: 256,
  }))();
