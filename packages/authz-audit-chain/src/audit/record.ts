import type { JsonObject, LimitOptions, Result } from '@pureplane/core';
import type { AuditDomains } from '../chain/annotations.js';
import type { Eventually } from '../chain/steps.js';
import type { RequestAttributes, User } from '../model/attributes.js';
import { type AuthzCode, invalid } from '../model/codes.js';
import type { AuthzLimits } from '../model/limits.js';
import type { Evaluation } from '../model/trace.js';

/** Why the server turned a request down. */
export type AuditRefusal = {
  by: 'authentication' | 'impersonation' | 'authorization' | 'escalation' | 'admission';
  /** The server's own words. */
  message: string;
};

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
  /**
   * `refused` if the request was, or if its access review was answered with no. `unknown` if the event holds no
   * decision, or not the answer to its review.
   */
  outcome: 'allowed' | 'refused' | 'unknown';
  /** Set for every 401 and 403, also where authorization had allowed the request. */
  refusal?: AuditRefusal;
  /** The name of the user who impersonated. */
  impersonator?: string;
  /** That user in full, and the constrained verb that let them, if the server used one. */
  impersonation?: { user: User; constraint?: string };
  responseCode?: number;
  fieldSelector?: string;
  labelSelector?: string;
  /** Only the last is not the client's own claim. */
  sourceIPs?: string[];
  userAgent?: string;
  /** The parts of a written object that take further permissions, if its body was logged. It holds no data. */
  written?: JsonObject;
  /** Set for a create whose object had no name until the server generated one. */
  hasGeneratedName?: true;
  /** Set if the log leaves out the user's groups, as GKE's does. */
  lacksGroups?: true;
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

/** Records that are all at hand, or that arrive over time. */
export type AuditRecords = Iterable<AuditRecord> | AsyncIterable<AuditRecord>;

/** Work that takes records one at a time, so that a log of any size fits in memory. */
export interface Consumer<T> {
  take(record: unknown): void;
  finish(): Result<T, AuthzCode>;
}

/** Feeds a consumer. It gives a promise only for an asynchronous iterable. */
export function consume<T>(records: AuditRecords, consumer: Consumer<T>): Eventually<Result<T, AuthzCode>> {
  const isObject = typeof records === 'object' && records !== null;
  if (isObject && Symbol.iterator in records) {
    for (const record of records) consumer.take(record);
    return consumer.finish();
  }
  if (!isObject || !(Symbol.asyncIterator in records))
    return invalid('Expected a list of audit records.', 'Parse the log first.');
  return (async () => {
    for await (const record of records) consumer.take(record);
    return consumer.finish();
  })();
}
