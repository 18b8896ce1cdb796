import type { JsonObject } from '@pureplane/core';
import { checkOptions, Fields, isRecord, oneOf } from '@pureplane/core/internal';
import { authorizeWith, brokenStep } from '../chain/guard.js';
import type { RequestAttributes } from '../model/attributes.js';
import type { AsyncAuthorizer } from '../model/authorizer.js';
import { REVIEW_GROUP } from '../model/names.js';
import { type Verdict, verdictOf } from '../model/verdict.js';

/** An access review that has no answer yet. */
export type AccessReviewRequest = {
  apiVersion: string;
  kind: string;
  metadata?: JsonObject;
  spec: JsonObject;
};

/** Options of {@link createWebhookAuthorizer}. */
export interface WebhookAuthorizerOptions {
  /** By default `v1`. */
  readonly version?: 'v1' | 'v1beta1' | undefined;
  /** The decision when `send` fails or the answer is no review. By default `Denied`. */
  readonly failurePolicy?: 'Denied' | 'NoOpinion' | undefined;
}

function withoutEmpty(fields: Readonly<Record<string, string>>): JsonObject {
  return Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== ''));
}

/** The SubjectAccessReview that asks a question, with empty fields left out as the server leaves them. */
export function buildReview(
  attributes: RequestAttributes,
  reviewVersion: 'v1' | 'v1beta1',
): AccessReviewRequest {
  const {
    user,
    verb,
    apiGroup: group,
    apiVersion: version,
    resource,
    subresource,
    namespace,
    name,
    path,
  } = attributes;
  const spec = withoutEmpty({ user: user.name, uid: user.uid });
  const extra = Object.entries(user.extra).map(([key, values]) => [key, [...values]]);
  if (user.groups.length > 0) spec[reviewVersion === 'v1' ? 'groups' : 'group'] = [...user.groups];
  if (extra.length > 0) spec.extra = Object.fromEntries(extra);
  if (attributes.resourceRequest) {
    spec.resourceAttributes = withoutEmpty({ namespace, verb, group, version, resource, subresource, name });
  } else {
    spec.nonResourceAttributes = withoutEmpty({ path, verb });
  }
  return { apiVersion: `${REVIEW_GROUP}/${reviewVersion}`, kind: 'SubjectAccessReview', spec };
}

/** The verdict in an answered review, or `undefined` if it is not one. `evaluationError` is not part of it. */
export function readAnswer(answer: unknown): Verdict | undefined {
  if (!isRecord(answer) || !isRecord(answer.status)) return undefined;
  let isMalformed = false;
  const status = new Fields(answer.status, () => {
    isMalformed = true;
  });
  const [allowed, denied, reason] = [status.flag('allowed'), status.flag('denied'), status.text('reason')];
  if (isMalformed) return undefined;
  if (!denied) return verdictOf(allowed ? 'Allowed' : 'NoOpinion', reason);
  const conflict = 'webhook subject access review returned both allow and deny response';
  return verdictOf('Denied', reason, allowed ? conflict : undefined);
}

/**
 * An authorizer that asks a remote webhook. `send` posts the review and returns the parsed answer;
 * timeouts, retries and caching are its business.
 *
 * @example
 * const remote = createWebhookAuthorizer((review) => postJson('https://authz.example.com', review));
 * await authorizeRequestAsync(union(rbac, remote), request);
 */
export function createWebhookAuthorizer(
  send: (review: AccessReviewRequest) => unknown,
  options: WebhookAuthorizerOptions = {},
): AsyncAuthorizer {
  checkOptions(options, { version: oneOf('v1', 'v1beta1'), failurePolicy: oneOf('Denied', 'NoOpinion') });
  const { version = 'v1', failurePolicy = 'Denied' } = options;
  const failed = (cause: unknown): Verdict => ({ ...brokenStep(cause), decision: failurePolicy });
  const ask = async (attributes: RequestAttributes): Promise<Verdict> => {
    try {
      const verdict = readAnswer(await send(buildReview(attributes, version)));
      return verdict ?? failed('the webhook did not answer with a review that has a status');
    } catch (cause) {
      return failed(cause);
    }
  };
  return { authorize: authorizeWith(ask) };
}
