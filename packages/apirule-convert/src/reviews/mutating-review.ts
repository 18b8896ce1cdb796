import { DEFAULT_LIMITS, type Operation } from '@pureplane/core';
import { encodeBase64, isRecord, valueAt } from '@pureplane/core/internal';
import { claimsOrigin } from '../conversion/v2-family.js';
import { ORIGINAL_VERSION_ANNOTATION } from '../schema/names.js';
import { openEnvelope } from '../schema/read.js';
import { isV2Family } from '../schema/versions.js';
import { type AdmissionReview, answer } from './admission-review.js';

/**
 * Answers a mutating AdmissionReview, given as bytes, as text or parsed.
 * A write through v2alpha1 or v2 gets that version as its `original-version`,
 * which conversion cannot do for the stored version. Replacing an older origin comes with a warning.
 *
 * @example
 * handleMutatingReview(review).response; // { uid, allowed: true, patchType: 'JSONPatch', patch: 'W3sib3Ai…' }
 */
export function handleMutatingReview(review: unknown): AdmissionReview {
  return answer(review, DEFAULT_LIMITS, ({ operation, object, subResource, version: writtenThrough }) => {
    const envelope = openEnvelope(object);
    if (!envelope.ok || subResource || (operation !== 'CREATE' && operation !== 'UPDATE'))
      return { allowed: true };
    const { version, metadata, spec } = envelope.value;
    const origin = valueAt(metadata, ['annotations', ORIGINAL_VERSION_ANNOTATION]);
    if (
      !isV2Family(version) ||
      version !== writtenThrough ||
      !claimsOrigin(origin, valueAt(spec, ['rules', 0]) !== undefined)
    )
      return { allowed: true };
    return {
      allowed: true,
      patchType: 'JSONPatch',
      patch: encodeBase64(JSON.stringify([addOrigin(metadata, version)])),
      ...(origin !== undefined && {
        warnings: [`This APIRule was written as ${origin}. From now on it is enforced as ${version}.`],
      }),
    };
  });
}

/** JSON Patch adds only to what exists. */
function addOrigin(metadata: unknown, version: string): Operation {
  const annotations = { [ORIGINAL_VERSION_ANNOTATION]: version };
  if (!isRecord(metadata)) return { op: 'add', path: '/metadata', value: { annotations } };
  if (!isRecord(metadata.annotations))
    return { op: 'add', path: '/metadata/annotations', value: annotations };
  return {
    op: 'add',
    path: `/metadata/annotations/${ORIGINAL_VERSION_ANNOTATION.replace('/', '~1')}`,
    value: version,
  };
}
