import {
  DEFAULT_LIMITS,
  type Diagnostic,
  formatDiagnostic,
  type LimitOptions,
  type Limits,
} from '@pureplane/core';
import {
  checkOptions,
  createReporter,
  limitExceeded,
  oneOf,
  resolveLimits,
  valueAt,
} from '@pureplane/core/internal';
import type { ApiRuleCode } from '../codes.js';
import { checkAnnotationSize, checkComplete, checkOutput, isOversized } from '../conversion/convert.js';
import { convert } from '../conversion/route.js';
import { updateSavedFields } from '../conversion/saved.js';
import { openEnvelope, readContent, readMetadata } from '../schema/read.js';
import type { ApiRule, ApiRuleVersion } from '../schema/types.js';
import { API_RULE_VERSIONS, parseApiVersion } from '../schema/versions.js';
import { readReview } from './body.js';

/** The answer to a ConversionReview. Send it with HTTP status 200, also when it reports a failure. */
export type ConversionReview = {
  apiVersion: 'apiextensions.k8s.io/v1' | 'apiextensions.k8s.io/v1beta1';
  kind: 'ConversionReview';
  response: {
    uid: string;
    result: { status: 'Success' | 'Failure'; message?: string };
    /** Present on success. */
    convertedObjects?: ApiRule[];
  };
};

/** Options of {@link handleConversionReview}. */
export interface HandleConversionReviewOptions extends LimitOptions {
  /**
   * The version that the CRD stores, which tells reads from writes. Reading a stored v2 object then leaves its
   * origin alone, and an object too large to convert whole is refused only on a write. Without it, a review of
   * several objects counts as a read, and a review of one as a write.
   */
  readonly storageVersion?: ApiRuleVersion | undefined;
  /** Hears each finding, for which the protocol has no place. */
  readonly onDiagnostic?: ((diagnostic: Diagnostic<ApiRuleCode>) => void) | undefined;
}

interface Job {
  readonly to: ApiRuleVersion;
  readonly limits: Limits;
  readonly storageVersion: ApiRuleVersion | undefined;
  /** The result may be what the server stores, so it must be whole. */
  readonly mayBeStored: boolean;
  readonly diagnostics: Diagnostic<ApiRuleCode>[];
}

/**
 * Answers a ConversionReview of `apiextensions.k8s.io/v1` or `v1beta1`, whose objects may be of mixed versions.
 * One object's content never fails a list: an object that cannot be shown whole comes back without its rules.
 * Pass the body as bytes or text, so that its size is checked before it is parsed. A parsed one is taken too.
 *
 * @example
 * response.end(JSON.stringify(handleConversionReview(body, { storageVersion: 'v2alpha1' })));
 */
export function handleConversionReview(
  body: unknown,
  options: HandleConversionReviewOptions = {},
): ConversionReview {
  checkOptions(options, { storageVersion: oneOf(...API_RULE_VERSIONS) });
  const limits = resolveLimits(DEFAULT_LIMITS, options.limits);
  const read = readReview(body, limits);
  const review = read.ok ? read.value : undefined;
  const diagnostics: Diagnostic<ApiRuleCode>[] = [...read.diagnostics];
  const convertedObjects = read.ok ? convertRequest(review, options, limits, diagnostics) : undefined;
  if (options.onDiagnostic) for (const diagnostic of diagnostics) options.onDiagnostic(diagnostic);
  const given = valueAt(review, ['request', 'uid']);
  const uid = typeof given === 'string' ? given : '';
  const cause = convertedObjects ? undefined : diagnostics.findLast(({ severity }) => severity === 'error');
  const isBeta = valueAt(review, ['apiVersion']) === 'apiextensions.k8s.io/v1beta1';
  return {
    apiVersion: isBeta ? 'apiextensions.k8s.io/v1beta1' : 'apiextensions.k8s.io/v1',
    kind: 'ConversionReview',
    response: convertedObjects
      ? { uid, result: { status: 'Success' }, convertedObjects }
      : { uid, result: { status: 'Failure', message: cause ? formatDiagnostic(cause) : '' } },
  };
}

function convertRequest(
  review: unknown,
  options: HandleConversionReviewOptions,
  limits: Limits,
  diagnostics: Diagnostic<ApiRuleCode>[],
): ApiRule[] | undefined {
  const { error } = createReporter(diagnostics);
  const request = valueAt(review, ['request']);
  const objects = valueAt(request, ['objects']) ?? [];
  const to = parseApiVersion(valueAt(request, ['desiredAPIVersion']));
  if (typeof valueAt(request, ['uid']) !== 'string' || !Array.isArray(objects)) {
    error(
      'input-invalid',
      ['request'],
      'Expected a ConversionReview with a uid and a list of objects.',
      'Pass the body of the request, as it came or parsed.',
    );
  } else if (to === undefined) {
    error(
      'version-unsupported',
      ['request', 'desiredAPIVersion'],
      'That is not a version of APIRule.',
      'Register this webhook for APIRule only.',
    );
  } else if (objects.length > limits.maxObjects) {
    diagnostics.push(limitExceeded('The number of objects', 'maxObjects', limits, ['request', 'objects']));
  } else {
    const mayBeStored = objects.length === 1 && (options.storageVersion ?? to) === to;
    const converted: ApiRule[] = [];
    for (const object of objects) {
      const job: Job = { to, limits, storageVersion: options.storageVersion, mayBeStored, diagnostics: [] };
      const apiRule = convertObject(object, job);
      if (apiRule && options.onDiagnostic) checkOutput(apiRule, job.diagnostics);
      if (!apiRule || options.onDiagnostic) for (const found of job.diagnostics) diagnostics.push(found);
      if (!apiRule) return undefined;
      converted.push(apiRule);
    }
    return converted;
  }
  return undefined;
}

/** Gives `undefined` for what no API server sends, and for a write that would lose something. */
function convertObject(
  object: unknown,
  { to, limits, storageVersion, mayBeStored, diagnostics }: Job,
): ApiRule | undefined {
  const envelope = openEnvelope(object);
  const metadata = envelope.ok ? readMetadata(envelope.value, limits) : envelope;
  for (const found of metadata.diagnostics) diagnostics.push(found);
  if (!envelope.ok || !metadata.ok) return undefined;
  const { apiRule, faults } = readContent(envelope.value, metadata.value, limits, true);
  for (const fault of faults) diagnostics.push(fault);
  const isCutShort = faults.some(({ code }) => code === 'limit-exceeded');
  // A rule that was read in part could let in more than the whole of it does.
  if (apiRule.spec && (isCutShort || faults.some(({ path }) => path[1] === 'rules')))
    Reflect.deleteProperty(apiRule.spec, 'rules');
  const given = { ...apiRule.metadata.annotations };
  const isWhole = !isCutShort && checkComplete(apiRule, diagnostics);
  const converted = convert(apiRule, to, limits, diagnostics, envelope.value.version === storageVersion);
  if (isWhole && checkAnnotationSize(converted, diagnostics)) return converted;
  if (mayBeStored) return undefined;
  const marked = { ...given };
  updateSavedFields(undefined, { incomplete: true }, { annotations: marked });
  converted.metadata.annotations = isOversized(marked) ? given : marked;
  return converted;
}
