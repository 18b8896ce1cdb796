import type { JsonObject, LimitOptions } from '@pureplane/core';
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
import { failureStatus, forbiddenStatus, type Status } from '../model/status.js';
import type { Evaluation } from '../model/trace.js';
import { type Verdict, verdictOf } from '../model/verdict.js';
import { readBody } from '../review/body.js';
import { readAccessReview, reviewKindAt } from '../review/read.js';
import { type AccessReviewStatus, rejectionOf, reviewStatus } from '../review/status.js';
import { buildForbiddenStatus } from './forbidden.js';
import { type HeaderValues, readHeaders } from './headers.js';
import { impersonationModes, readImpersonation, rejectNameless, tryImpersonation } from './impersonation.js';
import { NO_RESOURCE, parseRequest, type RequestLine } from './parse.js';
import { isRbacWrite, rejectRbacWrite } from './rbac-write.js';

/** An authenticated HTTP request. */
export interface HttpRequest extends RequestLine {
  /** The logical cluster. With kcp's authorizer, `/clusters/<name or path>` in the URL takes its place. */
  readonly cluster?: string | undefined;
  readonly user: UserInfo;
  /** Read for deep reviews and impersonation. A repeated header is a list, as in Node's `headersDistinct`. */
  readonly headers?: Readonly<Record<string, string | readonly string[] | undefined>> | undefined;
  /** As an object, JSON text or its bytes. It is read for a review, a role, a binding, an APIBinding or a Workspace. */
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
  /** Set if the server turns the request down for another cause than the verdict on it, such as an escalation. */
  rejection?: Status;
  /** What the request's audit event would hold. */
  annotations: Record<string, string>;
  /** Each question that was asked: any impersonation checks, the request, and its review. */
  trace: Evaluation[];
};

const DEEP_HEADER = 'x-kcp-internal-deep-subjectaccessreview';

/** A request on its way through the server. */
interface Passage {
  readonly route: Route;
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
  const route: Route = frontend?.route(given, url, caller) ?? { cluster: given, url, annotations: {} };
  if (route.rejection) return reject(route.rejection, route.annotations);
  const action = parseRequest({ method, url: route.url }, options);
  if (!action.ok)
    return reject(unparsable(route.url, action.diagnostics[0]?.message ?? ''), route.annotations);

  const { cluster, apiExport } = route;
  const passage: Passage = { route, frontend, headers, limits, trace: [] };
  const { trace } = passage;
  const sent = { ...NO_ATTRIBUTES, ...action.value, user: caller };
  const user = yield* impersonationFlow(sent, passage);
  if ('decision' in user) return user;
  const attributes = user === caller ? sent : { ...sent, user };
  const domain = (options.domains ?? KCP_AUDIT_DOMAINS).request;
  const evaluation = yield { about: 'request', domain, cluster, apiExport, attributes };
  const { decision, reason, error } = evaluation;
  trace.push(evaluation);
  const isAllowed = decision === 'Allowed';
  // A virtual workspace notes the cluster only after it has authorized the request.
  const outcome = annotateOutcome(apiExport && !isAllowed ? {} : route.annotations, evaluation);
  const refusal = isAllowed
    ? yield* admissionFlow(authorizer, request.body, attributes, passage)
    : apiExport && error !== undefined && internalError(url, error);
  const reviewed = isAllowed && !refusal && (yield* reviewFlow(request.body, attributes, passage, options));
  const annotations = annotateTrace(trace, outcome, frontend?.annotationKeys);
  if (refusal) return reject(refusal, annotations, trace);
  return { decision, reason, ...(error !== undefined && { error }), ...reviewed, annotations, trace };
}

function internalError(url: string, error: string): Status {
  return failureStatus(500, `Internal Server Error: ${goQuote(url)}: ${error}`);
}

function unparsable(url: string, problem: string): Status {
  if (!problem.startsWith(NO_RESOURCE)) return failureStatus(400, problem);
  return internalError(url, `failed to create RequestInfo: ${problem}`);
}

function annotateOutcome(
  annotations: Record<string, string>,
  { decision, reason, error }: Verdict,
): Record<string, string> {
  const isFailure = decision !== 'Allowed' && error !== undefined;
  if (!isFailure) annotations[DECISION_ANNOTATION] = decision === 'Allowed' ? 'allow' : 'forbid';
  annotations[REASON_ANNOTATION] = isFailure ? 'internal error' : reason;
  return annotations;
}

/** The user whom the request is authorized as, or the refusal of an impersonation. */
function* impersonationFlow(
  sent: RequestAttributes,
  { route, frontend, headers, trace }: Passage,
): Flow<User | RequestVerdict> {
  const [{ cluster, annotations }, caller, wanted] = [route, sent.user, readImpersonation(headers)];
  if (wanted === undefined) return caller;
  if (frontend?.mayImpersonate(caller, wanted.groups) === false)
    return reject(
      forbiddenStatus(NO_ATTRIBUTES, 'impersonation is not allowed for the requestor'),
      annotations,
    );
  const isConstrained = frontend?.constrainsImpersonation === true;
  if (wanted.name === '') return reject(rejectNameless(wanted, isConstrained), annotations);
  const outcome = yield* tryImpersonation(impersonationModes(sent, wanted, isConstrained), cluster, trace);
  if (outcome && 'groups' in outcome) return frontend?.impersonate(caller, outcome, cluster) ?? outcome;
  const { decision, reason = '', error, attributes = sent } = outcome ?? {};
  const verdict = verdictOf(decision === 'Denied' ? decision : 'NoOpinion', reason, error);
  return { ...verdict, rejection: buildForbiddenStatus(attributes, reason), annotations, trace };
}

/** The refusal of a request that authorization has allowed, if there is one. */
function* admissionFlow(
  authorizer: AsyncAuthorizer,
  body: unknown,
  attributes: RequestAttributes,
  { route, frontend, headers, limits, trace }: Passage,
): Flow<Status | undefined> {
  const readObject = (): JsonObject | undefined => {
    const read = readBody(body, limits);
    return read.ok ? read.value : undefined;
  };
  for (const { rejection, unless } of frontend?.hurdles(route, attributes, readObject) ?? []) {
    const evaluation = unless && (yield { ...unless, about: 'admission', deepReview: true });
    if (evaluation) trace.push(evaluation);
    if (evaluation?.decision !== 'Allowed') return rejection;
  }
  // A virtual workspace writes with its own privileges, and not with the caller's.
  const object = isRbacWrite(attributes) && !route.apiExport ? readObject() : undefined;
  if (object === undefined) return undefined;
  const isApply = headers.get('content-type')?.[0]?.includes('apply-patch') === true;
  return yield* rejectRbacWrite(
    authorizer,
    { attributes, object, isApply, cluster: route.cluster },
    limits,
    trace,
  );
}

function* reviewFlow(
  body: unknown,
  request: RequestAttributes,
  { route: { cluster }, frontend, headers, limits, trace }: Passage,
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
