import type { FieldPath } from '@pureplane/core';
import { createReporter, Fields, type OnFault } from '@pureplane/core/internal';
import { compactJson } from '../json/compact.js';
import { itemsOf, membersOf } from '../json/members.js';
import { Budget } from '../limits.js';
import { credentialFields, isJsonObject, type Reading, type Service } from './service.js';

const SHAPE = 'Give an object of lists, such as {"user-provided":[{"name":"db","credentials":{}}]}.';

/** The services in the text of VCAP_SERVICES. */
export function readVariable(text: string, reading: Reading): Service[] {
  const report = createReporter(reading.diagnostics);
  const fault: OnFault = (path, message) => report.error('services-invalid', path, message, SHAPE);
  // Editors put a byte order mark before a local file.
  const read = compactJson(text.replace(/^\ufeff/, ''), new Budget(reading.limits));
  for (const diagnostic of read.diagnostics) reading.diagnostics.push(diagnostic);
  if (!read.ok) return [];
  if (!read.value?.text.startsWith('{')) {
    fault([], `VCAP_SERVICES is not ${read.value ? 'a JSON object' : 'valid JSON'}.`);
    return [];
  }
  return membersOf(read.value.text).flatMap(([label, list]) => {
    if (list.startsWith('['))
      return itemsOf(list).flatMap((json, index) => readEntry(json, label, [label, index], fault, reading));
    fault([label], 'Expected a list of services.');
    return [];
  });
}

function readEntry(
  json: string,
  label: string,
  path: FieldPath,
  fault: OnFault,
  reading: Reading,
): Service[] {
  if (!json.startsWith('{')) {
    fault(path, 'Expected an object.');
    return [];
  }
  const entry = new Fields(JSON.parse(json), fault, path);
  const credentials = membersOf(json).findLast(([key]) => key === 'credentials')?.[1] ?? 'null';
  const hasCredentials = credentials.startsWith('{');
  if (!hasCredentials && credentials !== 'null') {
    // CF stores "", [] and false. One such binding must not keep an app from reading the others.
    createReporter(reading.diagnostics).warning(
      'credentials-invalid',
      [...path, 'credentials'],
      'The credentials are not an object, and are read as {}.',
      'Update the instance with a JSON object.',
    );
  }
  const text = (key: string): string | null => entry.optionalText(key) ?? null;
  return [
    {
      name: text('name') ?? text('binding_name') ?? text('instance_name') ?? '',
      label: text('label') ?? label,
      tags: entry.texts('tags'),
      plan: text('plan'),
      provider: text('provider'),
      instanceGuid: text('instance_guid'),
      instanceName: text('instance_name'),
      bindingGuid: text('binding_guid'),
      bindingName: text('binding_name'),
      ...credentialFields(hasCredentials ? credentials : '{}', [...path, 'credentials'], reading),
      syslogDrainUrl: text('syslog_drain_url'),
      volumeMounts: entry.list('volume_mounts').filter(isJsonObject),
    },
  ];
}
