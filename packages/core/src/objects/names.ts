import { CappedList } from '../diagnostics/cap.js';
import { DEFAULT_LIMITS } from '../limits.js';
import { quote } from '../text/printable.js';
import { utf8Length } from '../text/utf8.js';
import type { MetadataFault } from './metadata.js';
import type { NewObjectMeta } from './object.js';

/** What all annotation keys and values of one object may take together. */
export const MAX_ANNOTATION_BYTES = 262_144;

/** What the decoded values of one Secret may take together. */
export const MAX_SECRET_BYTES = 1_048_576;

const DNS_PART = /^[a-z0-9](?:[-a-z0-9]*[a-z0-9])?$/;
const DNS_NAME = /^[a-z0-9](?:[-a-z0-9]*[a-z0-9])?(?:\.[a-z0-9](?:[-a-z0-9]*[a-z0-9])?)*$/;
const LABEL_PART = /^[A-Za-z0-9](?:[-\w.]*[A-Za-z0-9])?$/;

/** Whether a text can name a namespace or a volume. */
export function isDnsLabel(text: string): boolean {
  return text.length <= 63 && DNS_PART.test(text);
}

/** Whether a text can name a Secret or a custom resource. */
export function isDnsSubdomain(text: string): boolean {
  return text.length <= 253 && DNS_NAME.test(text);
}

/** Whether a text can be a label's value. */
export function isLabelValue(text: string): boolean {
  return text === '' || (text.length <= 63 && LABEL_PART.test(text));
}

/** Whether a text can be a label's key: a name, with an optional `domain/` before it. */
export function isLabelKey(text: string): boolean {
  const slash = text.indexOf('/');
  const name = text.slice(slash + 1);
  return name !== '' && isLabelValue(name) && (slash < 0 || isDnsSubdomain(text.slice(0, slash)));
}

/** Whether a text can be a key of a Secret or a ConfigMap. */
export function isSecretKey(text: string): boolean {
  return text.length <= 253 && /^[-.\w]+$/.test(text) && text !== '.' && !text.startsWith('..');
}

/** The size that the server compares with {@link MAX_ANNOTATION_BYTES}. */
export function annotationBytes(annotations?: Readonly<Record<string, string>>): number {
  let bytes = 0;
  for (const key in annotations) bytes += utf8Length(key) + utf8Length(annotations[key] ?? '');
  return bytes;
}

/** The namespace, labels, annotations and owners that the server refuses on any kind. Names vary by kind. */
export function findMetadataValueFaults(metadata: NewObjectMeta): MetadataFault[] {
  const faults = new CappedList<MetadataFault>(DEFAULT_LIMITS);
  const refuse = (field: string, message: string): void =>
    faults.push({ code: 'metadata-invalid', path: ['metadata', field], message });
  const { namespace, labels, annotations, ownerReferences = [] } = metadata;
  if (namespace && !isDnsLabel(namespace)) refuse('namespace', `${quote(namespace)} is not a DNS label.`);
  for (const key in labels) {
    if (!isLabelKey(key)) refuse('labels', `${quote(key)} is not a valid label key.`);
    if (!isLabelValue(labels[key] ?? ''))
      refuse('labels', `The value of ${quote(key)} is not a valid label value.`);
  }
  for (const key in annotations) {
    if (!isLabelKey(key.toLowerCase())) refuse('annotations', `${quote(key)} is not a valid annotation key.`);
  }
  if (annotationBytes(annotations) > MAX_ANNOTATION_BYTES) {
    refuse('annotations', `The annotations take more than ${MAX_ANNOTATION_BYTES} bytes.`);
  }
  if (ownerReferences.some(({ uid }) => uid === '')) refuse('ownerReferences', 'An owner has no uid.');
  if (ownerReferences.filter(({ controller }) => controller).length > 1) {
    refuse('ownerReferences', 'Only one owner can be the controller.');
  }
  return faults.items;
}
