import type { Diagnostic, JsonObject } from '@pureplane/core';
import { CappedList, createReporter, Fields, isRecord, type OnFault, quote } from '@pureplane/core/internal';
import { NO_ATTRIBUTES, NO_USER, type RequestAttributes, type User } from '../model/attributes.js';
import type { AuthzCode } from '../model/codes.js';
import type { AuthzLimits } from '../model/limits.js';
import { REVIEW_GROUP } from '../model/names.js';
import { readBody } from './body.js';
import { checkSelectors, findSelectorExcess } from './selectors.js';

/** The three kinds of access review. */
export type AccessReviewKind = 'SubjectAccessReview' | 'SelfSubjectAccessReview' | 'LocalSubjectAccessReview';

/** What is known of a review from the request that carries it. */
export interface Envelope {
  /** The caller, who is the subject of a Self review. */
  readonly user: User;
  /** The namespace in the URL, or `''`. */
  readonly namespace: string;
  readonly kind?: AccessReviewKind;
  readonly version?: string;
}

/** A review that has been read. It has a `question` unless there are diagnostics. */
export interface ReadReview {
  body: JsonObject;
  question?: { attributes: RequestAttributes; selectorErrors: string[] };
  diagnostics: Diagnostic<AuthzCode>[];
}

const KINDS: ReadonlyMap<string, AccessReviewKind> = /* @__PURE__ */ new Map([
  ['subjectaccessreviews', 'SubjectAccessReview'],
  ['selfsubjectaccessreviews', 'SelfSubjectAccessReview'],
  ['localsubjectaccessreviews', 'LocalSubjectAccessReview'],
]);
export const V1 = `${REVIEW_GROUP}/v1`;
export const V1BETA1 = `${REVIEW_GROUP}/v1beta1`;

/** The metadata that the server neither clears nor overlooks before it demands that there is none. */
const OWN_METADATA = [
  'name',
  'generateName',
  'resourceVersion',
  'generation',
  'labels',
  'annotations',
  'ownerReferences',
  'finalizers',
];

/** The kind of access review that a request posts, if it posts one. */
export function reviewKindAt(request: RequestAttributes): AccessReviewKind | undefined {
  const { verb, apiGroup, resource, name } = request;
  return verb === 'create' && apiGroup === REVIEW_GROUP && name === '' ? KINDS.get(resource) : undefined;
}

/** Whether a value names a kind of access review. */
export function isReviewKind(kind: unknown): kind is AccessReviewKind {
  return [...KINDS.values()].some((known) => known === kind);
}

/** Reads and validates an access review as the server does. */
export function readAccessReview(input: unknown, envelope: Envelope, limits: AuthzLimits): ReadReview {
  const read = readBody(input, limits);
  if (!read.ok) return { body: {}, diagnostics: read.diagnostics };
  return { ...readReviewBody(read.value, envelope, limits), body: read.value };
}

/** {@link readAccessReview} for a body that has been parsed and bounded. It is not copied. */
export function readReviewBody(
  body: Readonly<Record<string, unknown>>,
  envelope: Envelope,
  limits: AuthzLimits,
): Omit<ReadReview, 'body'> {
  const capped = new CappedList<Diagnostic<AuthzCode>>(limits);
  const diagnostics = capped.items;
  const reportAs =
    (code: AuthzCode): OnFault =>
    (path, message) =>
      createReporter(capped).error(code, path, message);
  const malformed = reportAs('review-malformed');
  const refuse = reportAs('review-invalid');

  const review = new Fields(body, malformed);
  const kind = review.text('kind') || (envelope.kind ?? 'SubjectAccessReview');
  const apiVersion = review.text('apiVersion') || `${REVIEW_GROUP}/${envelope.version ?? 'v1'}`;
  if (envelope.kind ? kind !== envelope.kind : !isReviewKind(kind)) {
    malformed(['kind'], `Expected ${envelope.kind ?? 'a kind of access review'}.`);
  }
  if (apiVersion !== V1 && apiVersion !== V1BETA1) malformed(['apiVersion'], `Expected ${V1} or ${V1BETA1}.`);
  if (diagnostics.length > 0) return { diagnostics };

  const spec = review.child('spec');
  const isSelf = kind === 'SelfSubjectAccessReview';
  const isLocal = kind === 'LocalSubjectAccessReview';
  const resource = spec.has('resourceAttributes') ? spec.child('resourceAttributes') : undefined;
  const user = isSelf ? envelope.user : readSubject(spec, apiVersion);
  const attributes = readAction(spec, resource, user);
  checkAction(spec, refuse);
  if (user === NO_USER)
    malformed([], 'A SelfSubjectAccessReview is about its caller, and no user was given.');
  if (!isSelf && user.name === '' && user.groups.length === 0) {
    refuse(['spec', 'user'], 'Invalid value: "": at least one of user or group must be specified');
  }
  const hasSelector = resource?.has('fieldSelector') || resource?.has('labelSelector');
  const excess = hasSelector && findSelectorExcess(body, limits);
  if (excess) return { diagnostics: [excess] };
  const selectorErrors = resource && hasSelector ? checkSelectors(resource, refuse) : [];
  const namespace = review.has('metadata') ? review.child('metadata').text('namespace') : '';
  if (!isEmptyMetadata(body.metadata)) {
    refuse(['metadata'], `Invalid value: "object": must be empty${isLocal ? ' except for namespace' : ''}`);
  }
  if (isLocal) {
    if (namespace !== '' && envelope.namespace !== '' && namespace !== envelope.namespace) {
      malformed(['metadata', 'namespace'], 'It does not match the namespace of the request.');
    } else if (namespace === '' && envelope.namespace === '') {
      malformed(['metadata', 'namespace'], 'A LocalSubjectAccessReview needs a namespace.');
    }
    checkLocal(spec, attributes, namespace || envelope.namespace, refuse);
  }
  return diagnostics.length > 0 ? { diagnostics } : { question: { attributes, selectorErrors }, diagnostics };
}

function readSubject(spec: Fields, apiVersion: string): User {
  return {
    name: spec.text('user'),
    uid: spec.text('uid'),
    groups: spec.texts(apiVersion === V1BETA1 && spec.has('group') ? 'group' : 'groups'),
    extra: spec.has('extra') ? spec.map('extra', (entries, key) => entries.texts(key)) : NO_USER.extra,
  };
}

function readAction(spec: Fields, resource: Fields | undefined, user: User): RequestAttributes {
  if (resource === undefined) {
    const nonResource = spec.child('nonResourceAttributes');
    return { ...NO_ATTRIBUTES, user, verb: nonResource.text('verb'), path: nonResource.text('path') };
  }
  return {
    user,
    verb: resource.text('verb'),
    resourceRequest: true,
    apiGroup: resource.text('group'),
    apiVersion: resource.text('version'),
    resource: resource.text('resource'),
    subresource: resource.text('subresource'),
    namespace: resource.text('namespace'),
    name: resource.text('name'),
    path: '',
  };
}

function checkAction(spec: Fields, refuse: OnFault): void {
  if (spec.has('resourceAttributes') && spec.has('nonResourceAttributes')) {
    const message = 'Invalid value: "object": cannot be specified in combination with resourceAttributes';
    refuse(['spec', 'nonResourceAttributes'], message);
  } else if (!spec.has('resourceAttributes') && !spec.has('nonResourceAttributes')) {
    const message =
      'Invalid value: null: exactly one of nonResourceAttributes or resourceAttributes must be specified';
    refuse(['spec', 'resourceAttributes'], message);
  }
}

function checkLocal(spec: Fields, attributes: RequestAttributes, namespace: string, refuse: OnFault): void {
  if (attributes.resourceRequest && attributes.namespace !== namespace) {
    const message = `Invalid value: ${quote(attributes.namespace)}: must match metadata.namespace`;
    refuse(['spec', 'resourceAttributes', 'namespace'], message);
  }
  if (spec.has('nonResourceAttributes')) {
    refuse(['spec', 'nonResourceAttributes'], 'Invalid value: "object": disallowed on this kind of request');
  }
}

function isEmptyMetadata(metadata: unknown): boolean {
  const isZero = (value: unknown): boolean =>
    !value || (typeof value === 'object' && Object.keys(value).length === 0);
  return !isRecord(metadata) || OWN_METADATA.every((field) => isZero(metadata[field]));
}
