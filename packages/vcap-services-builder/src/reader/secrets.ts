import { refOf } from '@pureplane/core';
import {
  type ClusterObject,
  createReporter,
  decodeUtf8,
  kindFilter,
  selectObjects,
} from '@pureplane/core/internal';
import { DESCRIPTOR } from '../files/project.js';
import { CREDENTIALS_KEY, entriesOf, spendSecret } from '../korifi/secrets.js';
import { Budget } from '../limits.js';
import { BINDING_TYPE_PREFIX, USER_PROVIDED } from '../platform.js';
import type { Reading, Service } from './service.js';
import { readDirectory } from './tree.js';
import { readText } from './variable.js';

const SECRETS = /* @__PURE__ */ kindFilter({ Secret: '' });
const AS_DOCUMENT = `{"credentialProperties":[{"name":"${CREDENTIALS_KEY}","format":"json","container":true}]}`;

/** The services in Secrets: those that a ServiceBinding mounts, and Korifi's of an instance or of an app's variable. */
export function readSecrets(objects: unknown, reading: Reading): Service[] {
  const read = selectObjects(objects, SECRETS, reading.limits);
  for (const found of read.diagnostics) reading.diagnostics.push(found);
  const budget = new Budget(reading.limits);
  return (read.ok ? read.value.objects : []).flatMap((secret) => {
    if (budget.refusal) return [];
    const before = reading.diagnostics.length;
    const excess = spendSecret(secret, budget);
    if (excess) reading.diagnostics.push(excess);
    const services = excess ? [] : readSecret(secret, reading);
    for (const found of reading.diagnostics.slice(before)) found.object = refOf(secret);
    return services;
  });
}

function readSecret(secret: ClusterObject, reading: Reading): Service[] {
  const report = createReporter(reading.diagnostics);
  const entries = entriesOf(secret);
  if (!entries) {
    report.error(
      'input-invalid',
      ['data'],
      'The entries cannot be read.',
      'Give base64 in data, or text in stringData.',
    );
    return [];
  }
  const files = new Map<string, string>();
  for (const [key, bytes] of entries) {
    const text = decodeUtf8(bytes);
    if (text !== undefined) files.set(key, text);
    else
      report.warning(
        'value-not-text',
        ['data', key],
        'The entry is not UTF-8, and is left out.',
        'Store it as base64 text.',
      );
  }
  const variable = files.get('VCAP_SERVICES');
  if (variable !== undefined) return readText(variable, reading);
  const { type, metadata } = secret;
  let label =
    typeof type === 'string' && type.startsWith(BINDING_TYPE_PREFIX)
      ? type.slice(BINDING_TYPE_PREFIX.length)
      : undefined;
  if (label === undefined && files.size === 1 && files.has(CREDENTIALS_KEY)) {
    if (files.get(CREDENTIALS_KEY) === 'null') files.set(CREDENTIALS_KEY, '{}');
    files.set(DESCRIPTOR, AS_DOCUMENT);
    label = USER_PROVIDED;
  }
  const service = readDirectory({ name: metadata.name ?? '', files, label }, reading);
  return service ? [service] : [];
}
