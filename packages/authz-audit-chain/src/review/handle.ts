import type { JsonObject, LimitOptions, Result } from '@pureplane/core';
import { checkOptions, fail, getOwn, isRecord, resolveLimits, succeed } from '@pureplane/core/internal';
import { type Flow, runFlow, runFlowAsync } from '../chain/evaluate.js';
import { NO_USER, type RequestAttributes, readUser, type User, type UserInfo } from '../model/attributes.js';
import {
  type AsyncAuthorizer,
  type AuthorizationOptions,
  type Authorizer,
  WHERE_OPTIONS,
} from '../model/authorizer.js';
import type { AuthzCode } from '../model/codes.js';
import { type AuthzLimits, DEFAULT_AUTHZ_LIMITS } from '../model/limits.js';
import { TARGET_CLUSTER_EXTRA } from '../model/names.js';
import {
  type AccessReviewKind,
  isReviewKind,
  type ReadReview,
  readAccessReview,
  V1,
  V1BETA1,
} from './read.js';
import { type AccessReviewStatus, reviewStatus, summarize } from './status.js';

/** What a review does not say by itself. */
export interface AccessReviewOptions extends AuthorizationOptions, LimitOptions<AuthzLimits> {
  /** The caller, who is the subject of a Self review. */
  readonly user?: UserInfo | undefined;
  /** The namespace in the URL of a Local review. */
  readonly namespace?: string | undefined;
}

/** An access review with its answer. */
export type AccessReview = {
  apiVersion: string;
  kind: AccessReviewKind;
  metadata?: JsonObject;
  spec: JsonObject;
  status: AccessReviewStatus;
};

const FORMER_TARGET_CLUSTER_EXTRA = 'authorization.kubernetes.io/cluster-name';

function read(review: unknown, options: AccessReviewOptions): ReadReview {
  checkOptions(options, WHERE_OPTIONS);
  const user = readUser(options.user);
  const envelope = { user: typeof user === 'string' ? NO_USER : user, namespace: options.namespace ?? '' };
  return readAccessReview(review, envelope, resolveLimits(DEFAULT_AUTHZ_LIMITS, options.limits));
}

/**
 * Validates an access review as the API server does, and gives the question that it asks.
 *
 * @example
 * const attributes = unwrap(parseAccessReview(review));
 * explainDecision(rbac, attributes);
 */
export function parseAccessReview(
  review: unknown,
  options: AccessReviewOptions = {},
): Result<RequestAttributes, AuthzCode> {
  const { question, diagnostics } = read(review, options);
  return question ? succeed(question.attributes) : fail(diagnostics);
}

/** The cluster that kcp names when it calls a webhook. */
function targetCluster({ extra }: User): string | undefined {
  return (getOwn(extra, TARGET_CLUSTER_EXTRA) ?? getOwn(extra, FORMER_TARGET_CLUSTER_EXTRA))?.[0];
}

function* reviewFlow(review: unknown, options: AccessReviewOptions): Flow<AccessReview> {
  const { body, question, diagnostics } = read(review, options);
  const answer = (status: AccessReviewStatus): AccessReview => ({
    apiVersion: body.apiVersion === V1BETA1 ? V1BETA1 : V1,
    kind: isReviewKind(body.kind) ? body.kind : 'SubjectAccessReview',
    ...(isRecord(body.metadata) && { metadata: body.metadata }),
    spec: isRecord(body.spec) ? body.spec : {},
    status,
  });
  if (question === undefined) return answer({ allowed: false, evaluationError: summarize(diagnostics) });
  const { attributes, selectorErrors } = question;
  const cluster = options.cluster ?? targetCluster(attributes.user);
  const evaluation = yield { about: 'review', attributes, cluster, deepReview: options.deepReview };
  return answer(reviewStatus(evaluation, selectorErrors));
}

/**
 * Answers a SubjectAccessReview, or a Self or Local one, in `v1` or `v1beta1`. That is all that an
 * authorization webhook has to do. An invalid review is not allowed, and `evaluationError` says why.
 * Without `options.cluster`, the cluster is the one that kcp names in the subject's `extra`.
 *
 * @example
 * response.end(JSON.stringify(handleAccessReview(rbac, body)));
 * // { apiVersion, kind, spec, status: { allowed: true, reason: 'RBAC: allowed by …' } }
 */
export function handleAccessReview(
  authorizer: Authorizer,
  review: unknown,
  options: AccessReviewOptions = {},
): AccessReview {
  return runFlow(authorizer, reviewFlow(review, options));
}

/** {@link handleAccessReview} for a chain with an asynchronous step. */
export function handleAccessReviewAsync(
  authorizer: AsyncAuthorizer,
  review: unknown,
  options: AccessReviewOptions = {},
): Promise<AccessReview> {
  return runFlowAsync(authorizer, reviewFlow(review, options));
}
