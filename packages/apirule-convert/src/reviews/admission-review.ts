import { type Diagnostic, formatPath, type Limits, printable } from '@pureplane/core';
import { isRecord, valueAt } from '@pureplane/core/internal';
import { parseApiVersion } from '../schema/versions.js';
import { readReview } from './body.js';

/** The answer to an AdmissionReview. Send it with HTTP status 200, also when it denies the request. */
export type AdmissionReview = {
  apiVersion: 'admission.k8s.io/v1' | 'admission.k8s.io/v1beta1';
  kind: 'AdmissionReview';
  response: {
    uid: string;
    allowed: boolean;
    /** Why the request is denied. */
    status?: { code: number; reason: string; message: string };
    /** Shown to the client, whether or not the request is allowed. */
    warnings?: string[];
    patchType?: 'JSONPatch';
    /** A JSON Patch, in base64. */
    patch?: string;
  };
};

/** An answer, less the uid. */
export type Verdict = Omit<AdmissionReview['response'], 'uid'>;

/** The parts of an admission request that the handlers use. */
export interface AdmissionRequest {
  operation: unknown;
  object: unknown;
  oldObject: unknown;
  subResource: unknown;
  username: unknown;
  /** The version that the client used. With `matchPolicy: Equivalent`, the objects can be in another. */
  version: unknown;
}

/** The API server cuts warnings short once they pass 4 KiB together. */
const MAX_SHOWN = 10;

/** Diagnostics as single lines for the client, the first few only. */
export function linesOf(diagnostics: readonly Diagnostic[]): string[] {
  const lines = diagnostics
    .slice(0, MAX_SHOWN)
    .map(({ path, message, hint }) =>
      printable(`${path.length > 0 ? `${formatPath(path)}: ` : ''}${message}${hint ? ` (${hint})` : ''}`),
    );
  return diagnostics.length > MAX_SHOWN ? [...lines, `and ${diagnostics.length - MAX_SHOWN} more`] : lines;
}

/** A refusal. */
export function deny(code: 400 | 403 | 422, message: string): Verdict {
  return {
    allowed: false,
    status: { code, reason: { 400: 'BadRequest', 403: 'Forbidden', 422: 'Invalid' }[code], message },
  };
}

/** Answers a review with what `decide` says. Something that is not a review is denied. */
export function answer(
  body: unknown,
  limits: Limits,
  decide: (request: AdmissionRequest) => Verdict,
): AdmissionReview {
  const read = readReview(body, limits);
  const review = read.ok ? read.value : undefined;
  const request = valueAt(review, ['request']);
  const uid = valueAt(request, ['uid']);
  const isBeta = valueAt(review, ['apiVersion']) === 'admission.k8s.io/v1beta1';
  const response =
    isRecord(request) && typeof uid === 'string'
      ? {
          uid,
          ...decide({
            operation: request.operation,
            object: request.object,
            oldObject: request.oldObject,
            subResource: request.subResource,
            username: valueAt(request, ['userInfo', 'username']),
            version:
              valueAt(request, ['requestKind', 'version']) ??
              parseApiVersion(valueAt(request.object ?? request.oldObject, ['apiVersion'])),
          }),
        }
      : {
          uid: '',
          ...deny(
            400,
            linesOf(read.diagnostics)[0] ?? 'Expected an AdmissionReview with a request and its uid.',
          ),
        };
  return {
    apiVersion: isBeta ? 'admission.k8s.io/v1beta1' : 'admission.k8s.io/v1',
    kind: 'AdmissionReview',
    response,
  };
}
