// Kubernetes RBAC: decide, explain, query, and review a change.
export { alwaysAllowGroups, alwaysAllowPaths } from '../chain/always-allow.js';
export { union } from '../chain/blocks.js';
export { type TraceDecisionOptions, traceDecision, traceDecisionAsync } from '../chain/evaluate.js';
export { type ExplainDecisionOptions, type Explanation, explainDecision } from '../explain/explain.js';
export { formatExplanation, formatTrace } from '../explain/format.js';
export type { NearMiss } from '../explain/near-misses.js';
export {
  type Permission,
  type WhatCanOptions,
  type WhoCanOptions,
  whatCan,
  whoCan,
} from '../explain/queries.js';
export { handleRulesReview, type RulesReview, type RulesReviewOptions } from '../explain/rules-review.js';
export type { Attributes, RequestAttributes, User, UserInfo } from '../model/attributes.js';
export type {
  AsyncAuthorizer,
  AuthorizationContext,
  AuthorizationOptions,
  Authorizer,
} from '../model/authorizer.js';
export type { AuthzCode } from '../model/codes.js';
export { type AuthzLimits, DEFAULT_AUTHZ_LIMITS } from '../model/limits.js';
export type { Status } from '../model/status.js';
export type { Evaluation, TraceStep } from '../model/trace.js';
export type { Decision, Verdict } from '../model/verdict.js';
export type { WatchEvent } from '../policy/load.js';
export type { PolicyRule, Subject } from '../policy/objects.js';
export {
  type AuthorizeRequestOptions,
  authorizeRequest,
  authorizeRequestAsync,
  type HttpRequest,
  type RequestVerdict,
} from '../request/authorize.js';
export { buildForbiddenStatus } from '../request/forbidden.js';
export { parseRequest, type RequestAction, type RequestLine } from '../request/parse.js';
export {
  type AccessReview,
  type AccessReviewOptions,
  handleAccessReview,
  handleAccessReviewAsync,
  parseAccessReview,
} from '../review/handle.js';
export type { AccessReviewKind } from '../review/read.js';
export type { AccessReviewStatus } from '../review/status.js';
export {
  type AccessReviewRequest,
  createWebhookAuthorizer,
  type WebhookAuthorizerOptions,
} from '../review/webhook.js';
export { createRbacAuthorizer, type RbacAuthorizer } from './authorizer.js';
export { compareRbac, type RbacChange, type RbacComparison } from './compare.js';
export {
  type EscalationOptions,
  type EscalationPath,
  type EscalationStep,
  findEscalationPaths,
} from './escalation.js';
export {
  formatEscalationPath,
  formatPermission,
  formatRbacChange,
  formatRule,
  formatSubject,
} from './format.js';
export { impersonatedUser } from './holders.js';
export type { RbacAuthorizerOptions } from './load.js';
export type { EscalationTechnique } from './techniques.js';
export {
  type ApplyVerdict,
  checkApply,
  checkRbacWrite,
  type RbacWrite,
  type RbacWriteOptions,
  type RbacWriteVerdict,
} from './write.js';
