import type { FieldPath, ObjectMeta, OwnerReference } from '@pureplane/core';
import {
  annotationBytes,
  type CappedList,
  findMetadataValueFaults,
  isDnsSubdomain,
  isLabelKey,
  isRecord,
  MAX_ANNOTATION_BYTES,
  quote,
  valueAt,
} from '@pureplane/core/internal';
import type { SchemaCode } from '../codes.js';
import { type Fault, noteUnknownMembers } from './check.js';

const METADATA_FIELDS = [
  'name',
  'generateName',
  'namespace',
  'labels',
  'annotations',
  'finalizers',
  'ownerReferences',
  'uid',
  'resourceVersion',
  'generation',
  'creationTimestamp',
  'deletionTimestamp',
  'deletionGracePeriodSeconds',
  'managedFields',
  'selfLink',
];
const OWNER_FIELDS = ['apiVersion', 'kind', 'name', 'uid', 'controller', 'blockOwnerDeletion'];
const NAME_HINT =
  'Use at most 253 lower-case letters, digits, hyphens and dots, with a letter or digit at each end.';
/** The server keeps this much of `generateName` and adds five random characters. */
const GENERATED_PREFIX_LENGTH = 58;

const TIME = /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(?:\.\d+)?(?:Z|[+-]\d\d:\d\d)$/;

const isTime = (value: unknown): boolean =>
  typeof value === 'string' && TIME.test(value) && !Number.isNaN(Date.parse(value));
const SERVER_FIELDS: readonly (readonly [field: string, what: string, holds: (value: unknown) => boolean])[] =
  [
    ['creationTimestamp', 'an RFC 3339 time', isTime],
    ['deletionTimestamp', 'an RFC 3339 time', isTime],
    ['deletionGracePeriodSeconds', 'an integer', (value) => Number.isInteger(value)],
    ['selfLink', 'a string', (value) => typeof value === 'string'],
    ['managedFields', 'a list of objects', (value) => Array.isArray(value) && value.every(isRecord)],
  ];

type Refuse = (code: SchemaCode, field: FieldPath, message: string, hint: string) => void;

/** Removes the unknown members of a copy's metadata, and adds them to `faults` with what the server rejects. */
export function pruneAndCheckMetadata(metadata: ObjectMeta, faults: CappedList<Fault>): void {
  prune(metadata, METADATA_FIELDS, ['metadata'], faults);
  const refuse: Refuse = (code, field, message, hint) =>
    faults.push({ code, path: ['metadata', ...field], message, hint });
  checkServerFields(metadata, refuse);
  checkName(metadata, refuse);
  if (annotationBytes(metadata.annotations) > MAX_ANNOTATION_BYTES) {
    const message = `The annotations take more than ${MAX_ANNOTATION_BYTES} bytes.`;
    refuse('value-too-long', ['annotations'], message, 'Remove or shorten an annotation.');
  }
  metadata.ownerReferences?.forEach((owner, index) => {
    prune(owner, OWNER_FIELDS, ['metadata', 'ownerReferences', index], faults);
    checkOwner(owner, refuse);
  });
  // An owner's empty uid has its own path above.
  const ownerReferences = metadata.ownerReferences?.map((owner) => ({ ...owner, uid: 'checked' }));
  for (const { path, message } of findMetadataValueFaults(
    ownerReferences ? { ...metadata, ownerReferences } : metadata,
  )) {
    faults.push({
      code: 'value-invalid',
      path,
      message,
      hint: 'Follow Kubernetes’ rules for object metadata.',
    });
  }
  if (metadata.finalizers) checkFinalizers(metadata.finalizers, refuse);
  // Go leaves out what is empty.
  for (const name in metadata) {
    const value: unknown = Reflect.get(metadata, name);
    if (value === '' || (typeof value === 'object' && value !== null && Object.keys(value).length === 0))
      Reflect.deleteProperty(metadata, name);
  }
}

function prune(object: object, names: readonly string[], path: FieldPath, faults: CappedList<Fault>): void {
  noteUnknownMembers(object, names, path, faults);
  for (const name of Object.keys(object)) if (!names.includes(name)) Reflect.deleteProperty(object, name);
}

/** Reads a missing field of an owner as empty, as Go does, so that it gets its own error. */
export function withOwnersFilled(metadata: unknown): unknown {
  if (!isRecord(metadata) || !Array.isArray(metadata.ownerReferences)) return metadata;
  const fill = (owner: Record<string, unknown>): unknown => {
    const filled = { ...owner };
    for (const field of ['apiVersion', 'kind', 'name', 'uid']) filled[field] ??= '';
    return filled;
  };
  return {
    ...metadata,
    ownerReferences: metadata.ownerReferences.map((owner) => (isRecord(owner) ? fill(owner) : owner)),
  };
}

/** The server overwrites these on create, but first it must be able to decode them. */
function checkServerFields(metadata: ObjectMeta, refuse: Refuse): void {
  const expect = (path: FieldPath, what: string, holds: (value: unknown) => boolean): void => {
    const value = valueAt(metadata, path);
    if (value != null && !holds(value))
      refuse('field-type-invalid', path, `Expected ${what}.`, 'Remove the field.');
  };
  for (const [field, what, holds] of SERVER_FIELDS) if (field in metadata) expect([field], what, holds);
  for (const index of metadata.ownerReferences?.keys() ?? []) {
    for (const flag of ['controller', 'blockOwnerDeletion']) {
      expect(['ownerReferences', index, flag], 'true or false', (value) => typeof value === 'boolean');
    }
  }
}

function checkName({ name, generateName }: ObjectMeta, refuse: Refuse): void {
  // The server masks a final hyphen, and the character before it, since a suffix will follow.
  if (generateName && !isDnsSubdomain(generateName.replace(/.-$/s, 'a'))) {
    refuse('value-invalid', ['generateName'], `${quote(generateName)} cannot start a name.`, NAME_HINT);
  }
  const actual = name || (generateName && `${generateName.slice(0, GENERATED_PREFIX_LENGTH)}xxxxx`);
  if (!actual) refuse('field-required', ['name'], 'The object has no name.', 'Add name or generateName.');
  else if (!isDnsSubdomain(actual))
    refuse('value-invalid', ['name'], `${quote(actual)} is not a valid name.`, NAME_HINT);
}

function checkOwner(owner: OwnerReference, refuse: Refuse): void {
  const hint = 'Copy apiVersion, kind, name and uid from the owner.';
  if (!/^(?:[^/]*\/)?[^/]+$/.test(owner.apiVersion)) {
    refuse('value-invalid', ['ownerReferences', 'apiVersion'], 'An owner has no valid apiVersion.', hint);
  }
  for (const field of ['kind', 'name', 'uid'] as const) {
    if (owner[field] === '')
      refuse('value-invalid', ['ownerReferences', field], `An owner has no ${field}.`, hint);
  }
  if (owner.apiVersion === 'v1' && owner.kind === 'Event') {
    refuse('value-invalid', ['ownerReferences'], 'An Event cannot be an owner.', 'Remove the reference.');
  }
}

function checkFinalizers(finalizers: readonly string[], refuse: Refuse): void {
  const invalid = finalizers.find((finalizer) => !isLabelKey(finalizer));
  if (invalid !== undefined) {
    refuse(
      'value-invalid',
      ['finalizers'],
      `${quote(invalid)} is not a valid finalizer.`,
      'Write it as domain/name.',
    );
  }
  if (finalizers.includes('orphan') && finalizers.includes('foregroundDeletion')) {
    refuse(
      'value-invalid',
      ['finalizers'],
      'orphan and foregroundDeletion exclude each other.',
      'Remove one.',
    );
  }
}
