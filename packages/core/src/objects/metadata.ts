import { CappedList } from '../diagnostics/cap.js';
import type { FieldPath } from '../diagnostics/result.js';
import { isRecord } from '../json/value.js';
import { DEFAULT_LIMITS } from '../limits.js';
import type { KubernetesObject } from './object.js';

/** A field of `metadata` that is wrong, and how. */
export interface MetadataFault {
  code: 'metadata-invalid';
  path: FieldPath;
  message: string;
}

const TEXT_FIELDS = [
  'name',
  'generateName',
  'namespace',
  'uid',
  'resourceVersion',
  'creationTimestamp',
  'deletionTimestamp',
];
const OWNER_FIELDS = ['apiVersion', 'kind', 'name', 'uid'];

/** The remedy for the usual cause of a wrongly typed field. */
export const QUOTE_HINT = 'In YAML, quote text that reads as a number or a boolean, such as "1" or "yes".';

/** Whether a value says what kind of object it is. */
export function isKubernetesObject(value: unknown): value is KubernetesObject {
  return isRecord(value) && isText(value.apiVersion) && isText(value.kind);
}

function isText(value: unknown): boolean {
  return typeof value === 'string' && value !== '';
}

/** The fields of `metadata` that have the wrong JSON type. Null counts as absent, as on the server. */
export function findMetadataTypeFaults(metadata: unknown): MetadataFault[] {
  if (metadata == null) return [];
  if (!isRecord(metadata))
    return [{ code: 'metadata-invalid', path: ['metadata'], message: 'Expected an object.' }];
  const faults = new CappedList<MetadataFault>(DEFAULT_LIMITS);
  const expected = (what: string, ...path: FieldPath): void =>
    faults.push({ code: 'metadata-invalid', path: ['metadata', ...path], message: `Expected ${what}.` });
  for (const field in metadata) {
    if (typeof (metadata[field] ?? '') !== 'string' && TEXT_FIELDS.includes(field))
      expected('a string', field);
  }
  if (!Number.isInteger(metadata.generation ?? 0)) expected('an integer', 'generation');
  for (const field of ['labels', 'annotations']) {
    const map = metadata[field] ?? {};
    if (!isRecord(map)) expected('a map of strings', field);
    else for (const key in map) if (typeof (map[key] ?? '') !== 'string') expected('a string', field, key);
  }
  if (!isListOf(metadata.finalizers, (item) => typeof item === 'string')) {
    expected('a list of strings', 'finalizers');
  }
  if (!isListOf(metadata.ownerReferences, isOwnerReference)) {
    expected('a list of references with apiVersion, kind, name and uid', 'ownerReferences');
  }
  return faults.items;
}

function isListOf(value: unknown, isItem: (item: unknown) => boolean): boolean {
  return value == null || (Array.isArray(value) && value.every(isItem));
}

function isOwnerReference(value: unknown): boolean {
  return isRecord(value) && OWNER_FIELDS.every((field) => typeof value[field] === 'string');
}

/** Reads the nulls of a copy's `metadata` as the server does: a field is absent, a label is empty. */
export function dropMetadataNulls(metadata: object): void {
  for (const field in metadata) {
    const value: unknown = Reflect.get(metadata, field);
    if (value === null) {
      Reflect.deleteProperty(metadata, field);
    } else if ((field === 'labels' || field === 'annotations') && isRecord(value)) {
      for (const key in value) value[key] ??= '';
    }
  }
}
