import type { Report } from '../diagnostics/reporter.js';
import { isRecord, jsonEqual } from '../json/value.js';
import { findMetadataValueFaults, isDnsSubdomain, isSecretKey, MAX_SECRET_BYTES } from '../objects/names.js';
import { groupOf } from '../objects/object.js';
import type { ClusterObject } from '../objects/read.js';
import { quote } from '../text/printable.js';
import { decodeBase64, encodeBase64 } from '../text/utf8.js';

type Refuse = Report<'object-invalid' | 'field-immutable'>;

/** Applies the server's defaults to an object about to be stored, and reports what the server would refuse. */
export function admit(object: ClusterObject, stored: ClusterObject | undefined, refuse: Refuse): void {
  const { name = '' } = object.metadata;
  const isRbac = groupOf(object.apiVersion) === 'rbac.authorization.k8s.io';
  if (isRbac ? /^\.{0,2}$|[/%]/.test(name) : !isDnsSubdomain(name)) {
    refuse(
      'object-invalid',
      ['metadata', 'name'],
      `${quote(name)} is not a valid name.`,
      'Choose another name.',
    );
  }
  for (const { path, message } of findMetadataValueFaults(object.metadata)) {
    refuse('object-invalid', path, message, 'Correct the metadata.');
  }
  if (object.apiVersion === 'v1' && object.kind === 'Secret') admitSecret(object, stored, refuse);
}

function admitSecret(secret: ClusterObject, stored: ClusterObject | undefined, refuse: Refuse): void {
  secret.type ||= 'Opaque';
  const data = Object.fromEntries([
    ...Object.entries(isRecord(secret.data) ? secret.data : {}),
    ...Object.entries(isRecord(secret.stringData) ? secret.stringData : {}).map(([key, text]) => [
      key,
      typeof text === 'string' ? encodeBase64(text) : text,
    ]),
  ]);
  delete secret.stringData;
  if (Object.keys(data).length > 0) secret.data = data;
  else delete secret.data;
  checkSecretData(data, refuse);

  if (stored === undefined) return;
  const hint = 'Delete the Secret and create it again.';
  if (secret.type !== (stored.type || 'Opaque')) {
    refuse('field-immutable', ['type'], 'The type of a Secret cannot change.', hint);
  }
  if (stored.immutable === true && (secret.immutable !== true || !jsonEqual(data, stored.data ?? {}))) {
    refuse('field-immutable', ['data'], 'The Secret is marked immutable.', hint);
  }
}

function checkSecretData(data: Record<string, unknown>, refuse: Refuse): void {
  let size = 0;
  for (const [key, encoded] of Object.entries(data)) {
    const bytes = typeof encoded === 'string' ? decodeBase64(encoded) : undefined;
    size += bytes?.length ?? 0;
    if (!bytes) refuse('object-invalid', ['data', key], 'Expected base64.', 'Encode it, or use stringData.');
    if (!isSecretKey(key)) {
      refuse(
        'object-invalid',
        ['data', key],
        'Not a valid Secret key.',
        'Use letters, digits, "-", "_" and ".".',
      );
    }
  }
  if (size > MAX_SECRET_BYTES) {
    refuse(
      'object-invalid',
      ['data'],
      `The values take more than ${MAX_SECRET_BYTES} bytes.`,
      'Split the Secret.',
    );
  }
}
