import type { Diagnostic, Limits, Result } from '@pureplane/core';
import {
  CappedList,
  checkOptions,
  Fields,
  fail,
  isRecord,
  limitExceeded,
  resolveLimits,
  succeed,
  valueAt,
} from '@pureplane/core/internal';
import {
  type AuditDomains,
  DECISION_ANNOTATION,
  KCP_AUDIT_DOMAINS,
  REASON_ANNOTATION,
} from '../chain/annotations.js';
import { VIRTUAL_STEP } from '../kcp/names.js';
import {
  isTextList,
  NO_ATTRIBUTES,
  type RequestAttributes,
  readUser,
  type User,
} from '../model/attributes.js';
import type { AuthzCode } from '../model/codes.js';
import { type AuthzLimits, DEFAULT_AUTHZ_LIMITS } from '../model/limits.js';
import { CLUSTER_ANNOTATION, MASTERS, WORKSPACE_ANNOTATION } from '../model/names.js';
import { closeStep, decidingSteps, type Evaluation, openStep, type TraceStep } from '../model/trace.js';
import { type Verdict, verdictOf } from '../model/verdict.js';
import { type RequestAction, readRequestLine } from '../request/parse.js';
import { parseQuery, splitClusterPrefix, splitUrl } from '../request/url.js';
import { readReviewBody, reviewKindAt } from '../review/read.js';
import { readAnswer } from '../review/webhook.js';
import type { AuditOptions, AuditRecord } from './record.js';
import { refusalOf } from './refusal.js';
import { readChains, StepKeys } from './steps.js';
import { unwrapEntry } from './vendors.js';
import { readWritten, storesObject } from './written.js';

/** What it takes to read events, worked out once for a whole log. */
export interface EventSettings {
  readonly limits: AuthzLimits;
  readonly domains: AuditDomains;
  readonly stepKeys: StepKeys;
  /** The last request line that was parsed. Reviews and other creates repeat theirs. */
  readonly last: { line: string; isCreate: boolean; action: RequestAction | undefined };
}

/** The settings for some options. */
export function settingsOf(options: AuditOptions): EventSettings {
  checkOptions(options, {});
  const domains = options.domains ?? KCP_AUDIT_DOMAINS;
  return {
    limits: resolveLimits(DEFAULT_AUTHZ_LIMITS, options.limits),
    domains,
    stepKeys: new StepKeys(domains),
    last: { line: '?', isCreate: false, action: actionAt('?', false) },
  };
}

function readEventUser(event: Fields, key: string): User {
  const user = readUser(event.raw(key) ?? {});
  if (typeof user !== 'string') return user;
  // Only a user that cannot be read is worth the slower reading that names its fields.
  const fields = event.child(key);
  const extra = fields.map('extra', (entries, name) => entries.texts(name));
  return { name: fields.text('username'), uid: fields.text('uid'), groups: fields.texts('groups'), extra };
}

function actionAt(url: string, isCreate: boolean): RequestAction | undefined {
  const parsed = readRequestLine(isCreate ? 'POST' : 'GET', splitClusterPrefix(url).url);
  return parsed.ok ? parsed.value : undefined;
}

function readRequest(event: Fields, url: string, last: EventSettings['last']): RequestAttributes {
  const user = readEventUser(event, event.has('impersonatedUser') ? 'impersonatedUser' : 'user');
  const verb = event.text('verb');
  const fromUrl = (): RequestAction | undefined => {
    const isCreate = verb === 'create';
    if (last.line !== url || last.isCreate !== isCreate)
      Object.assign(last, { line: url, isCreate, action: actionAt(url, isCreate) });
    return last.action;
  };
  if (!event.has('objectRef')) return Object.assign({ ...NO_ATTRIBUTES, user }, fromUrl(), { verb });
  const target = event.child('objectRef');
  const [resource, subresource] = [target.text('resource'), target.text('subresource')];
  let [namespace, name] = [target.text('namespace'), target.text('name')];
  // After a create, objectRef has names from the body, which the authorizer never saw.
  if (verb === 'create') {
    const action = fromUrl();
    if (action?.resourceRequest && action.resource === resource) ({ namespace, name } = action);
    else if (subresource === '') name = '';
  }
  const [apiGroup, apiVersion] = [target.text('apiGroup'), target.text('apiVersion')];
  return {
    user,
    verb,
    resourceRequest: true,
    apiGroup,
    apiVersion,
    resource,
    subresource,
    namespace,
    name,
    path: '',
  };
}

/** The key of the authorizer that left no annotation of its own, as far as its reason gives it away. */
function inferKey(
  { decision, reason }: Verdict,
  chain: readonly TraceStep[],
  user: User | undefined,
): string | undefined {
  if (chain.length > 0)
    return decision !== 'NoOpinion' && chain.at(-1)?.decision === 'NoOpinion' ? 'webhook' : undefined;
  if (reason.startsWith('RBAC: ')) return 'rbac';
  // kcp's own chain always leaves its steps beside these two reasons.
  if (reason === 'access granted' || reason === 'access denied') return VIRTUAL_STEP;
  if (reason !== '') return 'authorizer';
  if (decision !== 'Allowed') return undefined;
  // The Node authorizer and webhooks allow without a reason too.
  return user?.groups.includes(MASTERS) ? 'always-allow-groups' : 'authorizer';
}

function toEvaluation(
  about: Evaluation['about'],
  cluster: string,
  attributes: RequestAttributes | undefined,
  domain: string,
  chain: TraceStep[],
  outcome: Verdict | undefined,
): Evaluation | undefined {
  const last = chain.at(-1);
  const verdict = outcome ?? (last && verdictOf(last.decision, '', last.error));
  if (verdict === undefined) return undefined;
  const inferred = inferKey(verdict, chain, attributes?.user);
  const steps = inferred ? chain.concat(closeStep(openStep(inferred, false), verdict)) : chain;
  const { decision, reason, error } = verdict;
  const evaluation: Evaluation = {
    about,
    cluster,
    decision,
    reason,
    decidedBy: decidingSteps(steps).map(({ key }) => key),
    steps,
  };
  if (attributes) evaluation.attributes = attributes;
  if (last) evaluation.domain = domain;
  if (error !== undefined) evaluation.error = error;
  return evaluation;
}

/** `forbid` stands for both kinds of refusal; only the chain's own annotations tell them apart. */
function readOutcome(annotations: Fields, last: TraceStep | undefined): Verdict | undefined {
  const [decision, reason] = [annotations.text(DECISION_ANNOTATION), annotations.text(REASON_ANNOTATION)];
  const refusal = last?.decision === 'Denied' ? 'Denied' : 'NoOpinion';
  if (decision === 'allow') return verdictOf('Allowed', reason);
  if (decision === 'forbid') return verdictOf(refusal, reason);
  return reason === 'internal error' ? verdictOf(refusal, '', last?.error ?? reason) : undefined;
}

/** Adds what a request says of its sender, its selectors and its body. */
function addDetails(
  record: AuditRecord,
  event: Fields,
  input: Readonly<Record<string, unknown>>,
  url: string,
  limits: Limits,
): void {
  const { attributes, responseCode } = record;
  if (event.has('impersonatedUser')) {
    const [user, constraint] = [
      readEventUser(event, 'user'),
      event.child('authenticationMetadata').text('impersonationConstraint'),
    ];
    record.impersonator = user.name;
    record.impersonation = { user, ...(constraint && { constraint }) };
  }
  const userAgent = event.text('userAgent');
  if (userAgent !== '') record.userAgent = userAgent;
  if (input.sourceIPs != null)
    record.sourceIPs = isTextList(input.sourceIPs) ? [...input.sourceIPs] : event.texts('sourceIPs');
  if (input.lacksGroups === true) record.lacksGroups = true;
  if (url.includes('Selector=')) {
    const query = parseQuery(splitUrl(url).query);
    const [fieldSelector, labelSelector] = [query.get('fieldSelector'), query.get('labelSelector')];
    if (fieldSelector) record.fieldSelector = fieldSelector;
    if (labelSelector) record.labelSelector = labelSelector;
  }
  if (!storesObject(attributes)) return;
  const written = readWritten(input, attributes, limits);
  if (written) record.written = written;
  const isCreated = attributes.verb === 'create' && attributes.subresource === '' && responseCode === 201;
  if (
    isCreated &&
    (written?.generateName || (event.has('objectRef') && !event.child('objectRef').text('name')))
  )
    record.hasGeneratedName = true;
}

/** {@link parseAuditEvent} for one of many. It gives the record, or why there is none. */
export function readEvent(
  entry: unknown,
  { limits, domains, stepKeys, last }: EventSettings,
): AuditRecord | Diagnostic<AuthzCode>[] {
  const unwrapped = unwrapEntry(entry, limits);
  if (!unwrapped.ok) return unwrapped.diagnostics;
  const input = unwrapped.value;
  // A log pipeline may drop `kind`, and the items of an EventList have none.
  if (
    !isRecord(input) ||
    (input.kind ?? 'Event') !== 'Event' ||
    (input.auditID ?? input.verb ?? input.annotations) == null
  ) {
    const remedy =
      'Take it out of any wrapper that a log collector added. Those of EKS, AKS and GKE are understood.';
    return [
      {
        code: 'event-invalid',
        severity: 'error',
        path: [],
        message: 'Expected an audit event.',
        hint: remedy,
      },
    ];
  }
  let faults: CappedList<Diagnostic<AuthzCode>> | undefined;
  const event = new Fields(input, (path, message) => {
    faults ??= new CappedList(limits);
    faults.push({ code: 'event-invalid', severity: 'error', path, message });
  });
  const url = event.text('requestURI');
  const annotations = event.child('annotations');
  if (url.length > limits.maxFieldBytes)
    return [limitExceeded('The URL', 'maxFieldBytes', limits, ['requestURI'])];
  const attributes = readRequest(event, url, last);
  const cluster = annotations.optionalText(CLUSTER_ANNOTATION) ?? annotations.text(WORKSPACE_ANNOTATION);
  const chains = readChains(annotations, stepKeys, limits.maxSteps);
  if (chains === undefined)
    return [limitExceeded('The number of steps', 'maxSteps', limits, ['annotations'])];
  const request = toEvaluation(
    'request',
    cluster,
    attributes,
    domains.request,
    chains.request,
    readOutcome(annotations, chains.request.at(-1)),
  );
  const kind = reviewKindAt(attributes);
  const { user, namespace } = attributes;
  const asked =
    kind && isRecord(input.requestObject)
      ? readReviewBody(input.requestObject, { user, namespace, kind }, limits).question?.attributes
      : undefined;
  const answer = kind && readReviewOutcome(input.responseObject, chains.review.at(-1));
  const review = toEvaluation('review', cluster, asked, domains.review, chains.review, answer);
  const code = readResponseCode(input.responseStatus);
  const said =
    (code ?? 0) >= 400
      ? (valueAt(input, ['responseStatus', 'message']) ?? valueAt(input, ['responseObject', 'message']))
      : '';
  const refusal = refusalOf(code, typeof said === 'string' ? said : '', request, attributes);
  const isUnanswered = kind !== undefined && review === undefined;
  const record: AuditRecord = {
    auditID: event.text('auditID'),
    stage: event.text('stage'),
    time: event.text('requestReceivedTimestamp'),
    cluster,
    attributes,
    outcome:
      refusal || (review && review.decision !== 'Allowed')
        ? 'refused'
        : (request ?? review) && !isUnanswered
          ? 'allowed'
          : 'unknown',
    trace: request ? (review ? [request, review] : [request]) : review ? [review] : [],
  };
  if (refusal) record.refusal = refusal;
  if (code !== undefined) record.responseCode = code;
  addDetails(record, event, input, url, limits);
  return faults?.items ?? record;
}

/**
 * Reads the decisions in one `audit.k8s.io/v1` event, or in one entry that EKS, AKS or GKE exported: on the
 * request, and on the access review that it posted. A review's subject and action are known only at the audit
 * level `Request` or above.
 *
 * @example
 * const { outcome, refusal, trace } = unwrap(parseAuditEvent(event));
 * refusal; // { by: 'escalation', message: '… is attempting to grant RBAC permissions not currently held: …' }
 */
export function parseAuditEvent(input: unknown, options: AuditOptions = {}): Result<AuditRecord, AuthzCode> {
  const read = readEvent(input, settingsOf(options));
  return Array.isArray(read) ? fail(read) : succeed(read);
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
