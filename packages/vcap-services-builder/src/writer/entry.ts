import type { Diagnostic } from '@pureplane/core';
import { createReporter, Fields, isRecord, quote } from '@pureplane/core/internal';
import type { VcapCode } from '../codes.js';
import { readCredentials } from '../credentials/parse.js';
import { addUnder } from '../findings.js';
import { type Member, membersOf } from '../json/members.js';
import { stringifyExactly } from '../json/stringify.js';
import type { Budget } from '../limits.js';
import { ENTRY_FIELDS } from '../reader/service.js';

/** A caller's service, checked, and in the terms of VCAP_SERVICES. */
export interface Entry {
  /** Its place in the caller's list. */
  index: number;
  name: string;
  label: string;
  listedUnder: string;
  tags: string[];
  /** All fields but the credentials, without those that are not known. */
  fields: Member[];
  credentials: string;
}

/** Checks one service. It is `undefined` if its credentials cannot be written. */
export function toEntry(
  given: unknown,
  index: number,
  budget: Budget,
  diagnostics: Diagnostic<VcapCode>[],
): Entry | undefined {
  const report = createReporter(diagnostics);
  const service = new Fields(
    given,
    (path, message) => report.error('input-invalid', path, message, 'See the type Service.'),
    [index],
  );
  if (budget.spend(0, 1 + service.list('tags').length)) return undefined;
  const [name, label, tags] = [
    service.requiredText('name'),
    service.requiredText('label'),
    service.texts('tags'),
  ];
  const fields: Member[] = [];
  const add = (field: string, json: string | undefined): void => {
    if (json !== undefined && !budget.spend(field.length + json.length, 0)) fields.push([field, json]);
  };
  const text = (key: string): string | undefined => JSON.stringify(service.optionalText(key));
  const value = (key: string, any: unknown): string | undefined => {
    const written = stringifyExactly(any, budget);
    addUnder(diagnostics, [index, key], written.diagnostics);
    return written.ok ? written.value : undefined;
  };
  add('label', JSON.stringify(label));
  add('provider', text('provider'));
  add('plan', text('plan'));
  add('name', JSON.stringify(name));
  add('tags', JSON.stringify(tags));
  add('instance_guid', text('instanceGuid'));
  add('instance_name', text('instanceName'));
  add('binding_guid', text('bindingGuid'));
  add('binding_name', text('bindingName'));
  add('syslog_drain_url', text('syslogDrainUrl'));
  if (service.list('volumeMounts').length > 0)
    add('volume_mounts', value('volumeMounts', service.raw('volumeMounts')));
  const others = service.raw('otherFields');
  for (const [field, json] of isRecord(others) ? membersOf(value('otherFields', others) ?? '{}') : [])
    if (!ENTRY_FIELDS.has(field)) add(field, json);

  const rules = { encoding: 'exact', limits: budget.limits, keepNull: false, forKorifi: false } as const;
  const read = readCredentials(
    service.optionalText('credentialsJson') ?? service.raw('credentials'),
    rules,
    budget,
  );
  addUnder(diagnostics, [index, 'credentials'], read.diagnostics);
  if (!read.ok) return undefined;
  if (read.value.includes('"credhub-ref":') && membersOf(read.value).some(([key]) => key === 'credhub-ref')) {
    const message = `The credentials of ${quote(name)} are a reference to CredHub, which only Cloud Foundry resolves, when the app starts.`;
    report.warning(
      'credentials-unresolved',
      [index, 'credentials', 'credhub-ref'],
      message,
      "Read VCAP_SERVICES from the app's running process, or create a service key.",
    );
  }
  return {
    index,
    name,
    label,
    listedUnder: service.optionalText('listedUnder') ?? label,
    tags,
    fields,
    credentials: read.value,
  };
}
