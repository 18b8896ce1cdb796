import type { Diagnostic, LimitOptions, Result } from '@pureplane/core';
import {
  CappedList,
  conclude,
  createReporter,
  Fields,
  fail,
  isRecord,
  limitExceeded,
  resolveLimits,
} from '@pureplane/core/internal';
import {
  type AuditDomains,
  DECISION_ANNOTATION,
  KCP_AUDIT_DOMAINS,
  REASON_ANNOTATION,
} from '../chain/annotations.js';
import { NO_ATTRIBUTES, type RequestAttributes, type User } from '../model/attributes.js';
import type { AuthzCode } from '../model/codes.js';
import { type AuthzLimits, DEFAULT_AUTHZ_LIMITS } from '../model/limits.js';
import { CLUSTER_ANNOTATION, WORKSPACE_ANNOTATION } from '../model/names.js';
import { closeStep, decidingSteps, type Evaluation, openStep, type TraceStep } from '../model/trace.js';
import { type Verdict, verdictOf } from '../model/verdict.js';
import { parseRequest } from '../request/parse.js';
import { splitClusterPrefix } from '../request/url.js';
import { readAccessReview, reviewKindAt } from '../review/read.js';
import { readAnswer } from '../review/webhook.js';
import { nestSteps, readSteps } from './steps.js';

/** What an audit event says about authorization. */
export type AuditRecord = {
  auditID: string;
  stage: string;
  /** `requestReceivedTimestamp`, as it stands. */
  time: string;
  /** The logical cluster, or `''`. */
  cluster: string;
  /** Its user is the one who was authorized: the impersonated one, if any. */
  attributes: RequestAttributes;
  /** The name of the user who impersonated. */
  impersonator?: string;
  responseCode?: number;
  /** Where the event starts in its log. */
  line?: number;
  /** The request, then its access review. Empty if the event holds no decision. */
  trace: Evaluation[];
};

/** Options of the functions that read audit events. */
export interface AuditOptions extends LimitOptions<AuthzLimits> {
  /** By default kcp's. */
  readonly domains?: AuditDomains | undefined;
}

function readUser(fields: Fields): User {
  const extra = fields.map('extra', (entries, key) => entries.texts(key));
  return { name: fields.text('username'), uid: fields.text('uid'), groups: fields.texts('groups'), extra };
}

function readRequest(event: Fields, options: AuditOptions): RequestAttributes {
  const user = readUser(event.child(event.has('impersonatedUser') ? 'impersonatedUser' : 'user'));
  const verb = event.text('verb');
  const { url } = splitClusterPrefix(event.text('requestURI'));
  const fromUrl = (): Partial<RequestAttributes> => {
    const parsed = parseRequest({ method: verb === 'create' ? 'POST' : 'GET', url }, options);
    return parsed.ok ? parsed.value : {};
  };
  if (!event.has('objectRef')) return { ...NO_ATTRIBUTES, ...fromUrl(), user, verb };
  const target = event.child('objectRef');
  const attributes = {
    user,
    verb,
    resourceRequest: true,
    apiGroup: target.text('apiGroup'),
    apiVersion: target.text('apiVersion'),
    resource: target.text('resource'),
    subresource: target.text('subresource'),
    namespace: target.text('namespace'),
    name: target.text('name'),
    path: '',
  };
  if (verb !== 'create') return attributes;
  // After a create, objectRef has names from the body, which the authorizer never saw.
  const { resource, namespace = '', name = '' } = fromUrl();
  if (resource === attributes.resource) return { ...attributes, namespace, name };
  return attributes.subresource === '' ? { ...attributes, name: '' } : attributes;
}

/** The step that left no annotation of its own, as far as its reason gives it away. */
function inferStep(verdict: Verdict, chain: readonly TraceStep[]): TraceStep[] {
  if (chain.length > 0) {
    const isOverruled = verdict.decision !== 'NoOpinion' && chain.at(-1)?.decision === 'NoOpinion';
    return isOverruled ? [closeStep(openStep('webhook', false), verdict)] : [];
  }
  if (verdict.reason.startsWith('RBAC: ')) return [closeStep(openStep('rbac', false), verdict)];
  if (verdict.decision === 'Allowed' && verdict.reason === '')
    return [closeStep(openStep('always-allow', false), verdict)];
  return verdict.reason === '' ? [] : [closeStep(openStep('authorizer', false), verdict)];
}

function toEvaluation(
  head: Pick<Evaluation, 'about' | 'cluster' | 'attributes'>,
  domain: string,
  chain: TraceStep[],
  outcome: Verdict | undefined,
): Evaluation[] {
  const last = chain.at(-1);
  const verdict = outcome ?? (last && verdictOf(last.decision, '', last.error));
  if (verdict === undefined) return [];
  const steps = [...chain, ...inferStep(verdict, chain)];
  const decidedBy = decidingSteps(steps).map(({ key }) => key);
  return [{ ...head, ...(last && { domain }), ...verdict, decidedBy, steps }];
}

/** `forbid` stands for both kinds of refusal; only the chain's own annotations tell them apart. */
function readOutcome(
  annotations: Readonly<Record<string, string>>,
  last: TraceStep | undefined,
): Verdict | undefined {
  const [decision, reason = ''] = [annotations[DECISION_ANNOTATION], annotations[REASON_ANNOTATION]];
  const refusal = last?.decision === 'Denied' ? 'Denied' : 'NoOpinion';
  if (decision === 'allow') return verdictOf('Allowed', reason);
  if (decision === 'forbid') return verdictOf(refusal, reason);
  return reason === 'internal error' ? verdictOf(refusal, '', last?.error ?? reason) : undefined;
}

/**
 * Reads the decisions in one `audit.k8s.io/v1` event: on the request, and on the access review that it
 * posted. A review's subject and action are known only at the audit level `Request` or above.
 *
 * @example
 * const { trace } = unwrap(parseAuditEvent(event));
 * trace.find(({ about }) => about === 'review')?.decidedBy; // ['02-content']
 */
export function parseAuditEvent(input: unknown, options: AuditOptions = {}): Result<AuditRecord, AuthzCode> {
  const limits = resolveLimits(DEFAULT_AUTHZ_LIMITS, options.limits);
  const domains = options.domains ?? KCP_AUDIT_DOMAINS;
  const capped = new CappedList<Diagnostic<AuthzCode>>(limits);
  const [diagnostics, report] = [capped.items, createReporter(capped)];
  // A log pipeline may drop `kind`, and the items of an EventList have none.
  if (
    !isRecord(input) ||
    (input.kind ?? 'Event') !== 'Event' ||
    (input.auditID ?? input.verb ?? input.annotations) == null
  ) {
    report.error(
      'event-invalid',
      [],
      'Expected an audit event.',
      'Take it out of any wrapper that a log collector added.',
    );
    return fail(diagnostics);
  }
  const event = new Fields(input, (path, message) => report.error('event-invalid', path, message));
  if (typeof input.requestURI === 'string' && input.requestURI.length > limits.maxFieldBytes)
    return fail([limitExceeded('The URL', 'maxFieldBytes', limits, ['requestURI'])]);
  const annotations = event.map('annotations', (entries, key) => entries.text(key));
  const attributes = readRequest(event, options);
  const cluster = annotations[CLUSTER_ANNOTATION] ?? annotations[WORKSPACE_ANNOTATION] ?? '';
  const found = [readSteps(annotations, domains.request), readSteps(annotations, domains.review)];
  if (found.some(({ length }) => length > limits.maxSteps)) {
    return fail([limitExceeded('The number of steps', 'maxSteps', limits, ['annotations'])]);
  }
  const [requestChain = [], reviewChain = []] = found.map(nestSteps);
  const kind = reviewKindAt(attributes);
  const { user, namespace } = attributes;
  const question = kind && readAccessReview(input.requestObject, { user, namespace, kind }, limits).question;
  const review = { about: 'review' as const, cluster, ...(question && { attributes: question.attributes }) };
  const code = readResponseCode(input.responseStatus);
  const record: AuditRecord = {
    auditID: event.text('auditID'),
    stage: event.text('stage'),
    time: event.text('requestReceivedTimestamp'),
    cluster,
    attributes,
    ...(event.has('impersonatedUser') && { impersonator: event.child('user').text('username') }),
    ...(code !== undefined && { responseCode: code }),
    trace: [
      ...toEvaluation(
        { about: 'request', cluster, attributes },
        domains.request,
        requestChain,
        readOutcome(annotations, requestChain.at(-1)),
      ),
      ...toEvaluation(
        review,
        domains.review,
        reviewChain,
        kind && readReviewOutcome(input.responseObject, reviewChain.at(-1)),
      ),
    ],
  };
  return conclude(record, diagnostics);
}

/** Some log pipelines write every value as text. */
function readResponseCode(status: unknown): number | undefined {
  const code = isRecord(status) ? status.code : undefined;
  if (typeof code === 'string' && /^\d{3}$/.test(code)) return Number(code);
  return typeof code === 'number' ? code : undefined;
}

function readReviewOutcome(response: unknown, last: TraceStep | undefined): Verdict | undefined {
  const answer = readAnswer(response);
  return answer && verdictOf(answer.decision, answer.reason, last?.error);
}
