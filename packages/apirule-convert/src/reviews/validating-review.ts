import type { Diagnostic } from '@pureplane/core';
import { checkOptions, jsonEqual, oneOf, resolveLimits } from '@pureplane/core/internal';
import { claimsOrigin } from '../conversion/v2-family.js';
import { DEFAULT_APIRULE_LIMITS } from '../limits.js';
import { ORIGINAL_VERSION_ANNOTATION } from '../schema/names.js';
import { readApiRule } from '../schema/read.js';
import type { ApiRule } from '../schema/types.js';
import { isV2Family, originalVersionOf, versionOf } from '../schema/versions.js';
import { VALIDATE_OPTIONS, type ValidateApiRuleOptions, validateApiRule } from '../validation/validate.js';
import { type AdmissionReview, answer, deny, linesOf } from './admission-review.js';

/** Options of {@link handleValidatingReview}. */
export interface HandleValidatingReviewOptions extends ValidateApiRuleOptions {
  /** A write through v1beta1 gets a warning by default. `deny` refuses it, and a delete too, as upstream does. */
  readonly v1beta1?: 'warn' | 'deny' | undefined;
  /** Users who may always use v1beta1, such as the controller's service account. */
  readonly exemptUsers?: readonly string[] | undefined;
}

/**
 * Answers a validating AdmissionReview with the verdict of `validateApiRule`, so that a mistake is refused when it
 * is made. An update that leaves the spec alone always passes: an invalid APIRule must still lose its finalizer.
 * The review may be bytes, text or parsed.
 *
 * @example
 * handleValidatingReview(review, { v1beta1: 'deny' }).response; // { uid, allowed: false, status: { code: 403, … } }
 */
export function handleValidatingReview(
  review: unknown,
  options: HandleValidatingReviewOptions = {},
): AdmissionReview {
  checkOptions(options, { ...VALIDATE_OPTIONS, v1beta1: oneOf('warn', 'deny') });
  const limits = resolveLimits(DEFAULT_APIRULE_LIMITS, options.limits);
  return answer(review, limits, ({ operation, object, oldObject, subResource, username, version }) => {
    if (subResource) return { allowed: true };
    const isRetired = version === 'v1beta1' && !options.exemptUsers?.some((user) => user === username);
    if (isRetired && options.v1beta1 === 'deny')
      return deny(403, 'v1beta1 APIRule version is no longer supported, please use v2 instead');
    if (operation !== 'CREATE' && operation !== 'UPDATE') return { allowed: true };
    const read = readApiRule(object, limits);
    let diagnostics: Diagnostic[] = read.diagnostics;
    if (read.ok) {
      const before = readApiRule(oldObject, limits);
      const isUnchanged =
        before.ok &&
        jsonEqual(before.value.spec, read.value.spec) &&
        originalVersionOf(before.value) === originalVersionOf(read.value);
      if (!isUnchanged) diagnostics = validateApiRule(asStored(read.value, version), options).diagnostics;
    }
    const errors = linesOf(diagnostics.filter(({ severity }) => severity === 'error'));
    const warnings = linesOf(diagnostics.filter(({ severity }) => severity === 'warning'));
    if (isRetired) warnings.unshift('Version v1beta1 of APIRule is deprecated. Migrate to v2.');
    return {
      ...(errors.length > 0 ? deny(422, errors.join('; ')) : { allowed: true }),
      ...(warnings.length > 0 && { warnings }),
    };
  });
}

/** Conversion to the stored version comes after admission, and may still change the origin. */
function asStored(apiRule: ApiRule, writtenThrough: unknown): ApiRule {
  const { metadata, spec } = apiRule;
  const version = versionOf(apiRule);
  const isClaimed =
    isV2Family(version) &&
    version === writtenThrough &&
    claimsOrigin(metadata.annotations?.[ORIGINAL_VERSION_ANNOTATION], Boolean(spec?.rules?.length));
  return isClaimed
    ? { ...apiRule, metadata: { ...metadata, annotations: { [ORIGINAL_VERSION_ANNOTATION]: version } } }
    : apiRule;
}
