import type { LimitOptions } from '@pureplane/core';
import { checkOptions, FLAG, isRecord, limitExceeded, resolveLimits } from '@pureplane/core/internal';
import {
  type AuditDomains,
  annotateTrace,
  DECISION_ANNOTATION,
  KCP_AUDIT_DOMAINS,
  REASON_ANNOTATION,
} from '../chain/annotations.js';
import { type Flow, runFlow, runFlowAsync } from '../chain/evaluate.js';
import {
  NO_ATTRIBUTES,
  type RequestAttributes,
  readUser,
  type User,
  type UserInfo,
} from '../model/attributes.js';
import {
  type AsyncAuthorizer,
  type Authorizer,
  type Frontend,
  frontendOf,
  type Route,
} from '../model/authorizer.js';
import { goQuote } from '../model/go-quote.js';
import { type AuthzLimits, DEFAULT_AUTHZ_LIMITS } from '../model/limits.js';
import { failureStatus, type Status } from '../model/status.js';
import type { Evaluation } from '../model/trace.js';
import { type Verdict, verdictOf } from '../model/verdict.js';
import { readAccessReview, reviewKindAt } from '../review/read.js';
import { type AccessReviewStatus, rejectionOf, reviewStatus } from '../review/status.js';
import { buildForbiddenStatus } from './forbidden.js';
import { type HeaderValues, readHeaders } from './headers.js';
import { readImpersonation } from './impersonation.js';
import { NO_RESOURCE, parseRequest, type RequestLine } from './parse.js';

/** An authenticated HTTP request. */
export interface HttpRequest extends RequestLine {
  /** The logical cluster. With kcp's authorizer, `/clusters/<name or path>` in the URL takes its place. */
  readonly cluster?: string | undefined;
  readonly user: UserInfo;
  /** Read for deep reviews and impersonation. A repeated header is a list, as in Node's `headersDistinct`. */
  readonly headers?: Readonly<Record<string, string | readonly string[] | undefined>> | undefined;
  /** The access review that is posted, as an object, JSON text or its bytes. No other body is read. */
  readonly body?: unknown;
}

/** Options of {@link authorizeRequest}. */
export interface AuthorizeRequestOptions extends LimitOptions<AuthzLimits> {
  /** By default kcp's. */
  readonly domains?: AuditDomains | undefined;
  /** Annotates Self and Local reviews too. By default as the kcp authorizer was told, and else not. */
  readonly auditAllReviews?: boolean | undefined;
}

/** The verdict on an HTTP request. `annotations` and `trace` are for operators, never for the caller. */
export type RequestVerdict = Verdict & {
  /** The answer to the access review in the body, if it was evaluated. */
  review?: AccessReviewStatus;
  /** Set if the server turns the request down for another cause than the verdict on it, such as a bad review. */
  rejection?: Status;
  /** What the request's audit event would hold. */
  annotations: Record<string, string>;
  /** Each question that was asked: any impersonation checks, the request, and its review. */
  trace: Evaluation[];
};

const DEEP_HEADER = 'x-kcp-internal-deep-subjectaccessreview';

/** A request on its way through the server. */
interface Passage extends Route {
  readonly frontend: Frontend | undefined;
  readonly headers: HeaderValues;
  readonly limits: AuthzLimits;
  readonly trace: Evaluation[];
}

function reject(
  rejection: Status,
  annotations: Record<string, string> = {},
  trace: Evaluation[] = [],
): RequestVerdict {
  const { code, message } = rejection;
  const verdict = code === 403 ? verdictOf('Denied', message) : verdictOf('NoOpinion', '', message);
  return { ...verdict, rejection, annotations, trace };
}

function* requestFlow(
  authorizer: AsyncAuthorizer,
  request: HttpRequest,
  options: AuthorizeRequestOptions,
): Flow<RequestVerdict> {
  checkOptions(options, { auditAllReviews: FLAG });
  if (!isRecord(request)) return reject(failureStatus(400, 'the request must be an object'));
  const { method, url } = request;
  const limits = resolveLimits(DEFAULT_AUTHZ_LIMITS, options.limits);
  const [caller, headers, given] = [
    readUser(request.user),
    readHeaders(request.headers, limits),
    request.cluster ?? '',
  ];
  if (typeof caller === 'string') return reject(failureStatus(400, caller));
  if (typeof headers === 'string') return reject(failureStatus(400, headers));
  if (typeof url !== 'string' || typeof given !== 'string') {
    return reject(failureStatus(400, 'url and cluster must be strings'));
  }
  if (url.length > limits.maxFieldBytes)
    return reject(failureStatus(400, limitExceeded('The URL', 'maxFieldBytes', limits).message));
  const frontend = frontendOf(authorizer);
  const route = frontend?.route(given, url) ?? { cluster: given, url, annotations: {} };
  if (route.rejection) return reject(route.rejection, route.annotations);
  const action = parseRequest({ method, url: route.url }, options);
  if (!action.ok)
    return reject(unparsable(route.url, action.diagnostics[0]?.message ?? ''), route.annotations);

  const { cluster, annotations } = route;
  const passage: Passage = { cluster, url: route.url, annotations, frontend, headers, limits, trace: [] };
  const user = yield* impersonationFlow(caller, passage);
  if ('decision' in user) return user;
  const attributes = { ...NO_ATTRIBUTES, ...action.value, user };
  const domain = (options.domains ?? KCP_AUDIT_DOMAINS).request;
  const evaluation = yield { about: 'request', domain, cluster, attributes };
  const { decision, reason, error } = evaluation;
  passage.trace.push(evaluation);
  annotateOutcome(annotations, evaluation);
  const reviewed =
    decision === 'Allowed' ? yield* reviewFlow(request.body, attributes, passage, options) : undefined;
  return {
    decision,
    reason,
    ...(error !== undefined && { error }),
    ...reviewed,
    annotations: annotateTrace(passage.trace, annotations, frontend?.annotationKeys),
    trace: passage.trace,
  };
}

function unparsable(url: string, problem: string): Status {
  if (!problem.startsWith(NO_RESOURCE)) return failureStatus(400, problem);
  return failureStatus(
    500,
    `Internal Server Error: ${goQuote(url)}: failed to create RequestInfo: ${problem}`,
  );
}

function annotateOutcome(annotations: Record<string, string>, { decision, reason, error }: Verdict): void {
  const isFailure = decision !== 'Allowed' && error !== undefined;
  if (!isFailure) annotations[DECISION_ANNOTATION] = decision === 'Allowed' ? 'allow' : 'forbid';
  annotations[REASON_ANNOTATION] = isFailure ? 'internal error' : reason;
}

/** The user whom the request is authorized as, or the refusal of an impersonation. Its checks have no domain. */
function* impersonationFlow(caller: User, passage: Passage): Flow<User | RequestVerdict> {
  const { cluster, frontend, annotations, trace } = passage;
  const wanted = readImpersonation(passage.headers, caller);
  if (wanted === undefined) return caller;
  if (typeof wanted === 'string') return reject(failureStatus(500, wanted), annotations);
  for (const attributes of wanted.checks) {
    const evaluation = yield { about: 'impersonation', cluster, attributes };
    const { decision, reason, error } = evaluation;
    trace.push(evaluation);
    if (decision === 'Allowed' && error === undefined) continue;
    const verdict = verdictOf(decision === 'Allowed' ? 'NoOpinion' : decision, reason, error);
    return { ...verdict, rejection: buildForbiddenStatus(attributes, reason), annotations, trace };
  }
  const user = frontend?.impersonate(caller, wanted.target, cluster) ?? wanted.target;
  return typeof user === 'string' ? reject(failureStatus(403, user), annotations, trace) : user;
}

function* reviewFlow(
  body: unknown,
  request: RequestAttributes,
  { cluster, frontend, headers, limits, trace }: Passage,
  options: AuthorizeRequestOptions,
): Flow<Pick<RequestVerdict, 'review' | 'rejection'> | undefined> {
  const kind = reviewKindAt(request);
  if (kind === undefined || body === undefined) return undefined;
  const { user, namespace, apiVersion: version } = request;
  const { question, diagnostics } = readAccessReview(body, { user, namespace, kind, version }, limits);
  if (question === undefined) return { rejection: rejectionOf(diagnostics) };
  const isPlain = kind === 'SubjectAccessReview';
  const isAudited = isPlain || (options.auditAllReviews ?? frontend?.auditAllReviews);
  const evaluation = yield {
    about: 'review',
    domain: isAudited ? (options.domains ?? KCP_AUDIT_DOMAINS).review : undefined,
    cluster,
    deepReview:
      isPlain && headers.get(DEEP_HEADER)?.[0] === 'true' && frontend?.mayReviewDeeply(user, cluster),
    attributes: question.attributes,
  };
  trace.push(evaluation);
  return { review: reviewStatus(evaluation, question.selectorErrors) };
}

/**
 * Takes an HTTP request through an API server's authorization: routing, impersonation, the verdict on the
 * request, and the access review that it posts, if any. Bad input is never allowed, and never throws.
 *
 * @example
 * const url = '/apis/authorization.k8s.io/v1/subjectaccessreviews';
 * const { review, annotations } = authorizeRequest(kcp, { cluster: 'team', user, method: 'POST', url, body });
 * annotations['sar.auth.kcp.io/02-content-reason']; // 'no verb=access permission on /'
 */
export function authorizeRequest(
  authorizer: Authorizer,
  request: HttpRequest,
  options: AuthorizeRequestOptions = {},
): RequestVerdict {
  return runFlow(authorizer, requestFlow(authorizer, request, options));
}

/** {@link authorizeRequest} for a chain with an asynchronous step. */
export function authorizeRequestAsync(
  authorizer: AsyncAuthorizer,
  request: HttpRequest,
  options: AuthorizeRequestOptions = {},
): Promise<RequestVerdict> {
  return runFlowAsync(authorizer, requestFlow(authorizer, request, options));
}
