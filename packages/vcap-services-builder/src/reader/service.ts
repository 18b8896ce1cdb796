import type { Diagnostic, FieldPath, JsonObject } from '@pureplane/core';
import { createReporter, Fields } from '@pureplane/core/internal';
import type { VcapCode } from '../codes.js';
import { compactJson } from '../json/compact.js';
import type { Budget, VcapLimits } from '../limits.js';

/** One bound service, in the same shape however it was delivered. What is not known is `null` or empty. */
export type Service = {
  name: string;
  /** The label in VCAP_SERVICES. A directory that names none gives its `type`. */
  label: string;
  tags: string[];
  plan: string | null;
  provider: string | null;
  instanceGuid: string | null;
  instanceName: string | null;
  bindingGuid: string | null;
  bindingName: string | null;
  /** Never null. Files are strings, unless a `.metadata` file says which hold JSON. */
  credentials: JsonObject;
  /** The same with every digit and the key order, which JavaScript values cannot always keep. */
  credentialsJson: string;
  syslogDrainUrl: string | null;
  volumeMounts: JsonObject[];
  /** The fields of the entry, or the metadata files, that have no place above. It is absent if there are none. */
  otherFields?: JsonObject;
  /** The key of VCAP_SERVICES that lists it, if that is not its label. */
  listedUnder?: string;
};

/** What the readers share. */
export interface Reading {
  readonly limits: VcapLimits;
  /** For all the credentials as JSON, which files can outgrow. */
  readonly budget: Budget;
  readonly diagnostics: Diagnostic<VcapCode>[];
}

/** The credential fields of a service, from a valid JSON object. */
export function credentialFields(
  credentialsJson: string,
  path: FieldPath,
  { budget, diagnostics }: Reading,
): Pick<Service, 'credentials' | 'credentialsJson'> {
  const read = compactJson(credentialsJson, budget);
  if (!read.ok) {
    for (const diagnostic of read.diagnostics) diagnostics.push({ ...diagnostic, path });
    return { credentials: {}, credentialsJson: '{}' };
  }
  if (read.value?.hasBigInteger || read.value?.overflows) {
    const message =
      'A number is too large for JavaScript to hold exactly, so `credentials` may have it rounded.';
    createReporter(diagnostics).warning('number-rounded', path, message, 'Take it from credentialsJson.');
  }
  return { credentials: JSON.parse(credentialsJson), credentialsJson };
}

/** Whether a value that came from `JSON.parse` is an object. */
export function isJsonObject(value: unknown): value is JsonObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** The fields of an entry of VCAP_SERVICES that a {@link Service} has a place for. */
export const ENTRY_FIELDS: ReadonlySet<string> = /* @__PURE__ */ new Set([
  'label',
  'provider',
  'plan',
  'name',
  'tags',
  'instance_guid',
  'instance_name',
  'binding_guid',
  'binding_name',
  'credentials',
  'syslog_drain_url',
  'volume_mounts',
]);

/** A service from the fields of an entry. One of the wrong type gets a warning, so that it fails no other service. */
export function toService(
  entry: JsonObject,
  defaults: Pick<Service, 'name' | 'label'>,
  credentials: Pick<Service, 'credentials' | 'credentialsJson'>,
  path: FieldPath,
  { diagnostics }: Reading,
): Service {
  const fields = new Fields(
    entry,
    (at, message) =>
      createReporter(diagnostics).warning(
        'services-invalid',
        at,
        `${message} The rest of the service is read.`,
        'Correct the field.',
      ),
    path,
  );
  const text = (key: string): string | null => fields.optionalText(key) ?? null;
  const { tags } = entry;
  const [instanceName, bindingName] = [text('instance_name'), text('binding_name')];
  const others = Object.keys(entry).filter((key) => !ENTRY_FIELDS.has(key));
  const listed = fields.texts('tags').filter((tag, index) => Array.isArray(tags) && tags[index] === tag);
  return {
    name: text('name') ?? (defaults.name || (bindingName ?? instanceName ?? '')),
    label: text('label') ?? defaults.label,
    tags: typeof tags === 'string' ? [tags] : listed,
    plan: text('plan'),
    provider: text('provider'),
    instanceGuid: text('instance_guid'),
    instanceName,
    bindingGuid: text('binding_guid'),
    bindingName,
    ...credentials,
    syslogDrainUrl: text('syslog_drain_url'),
    volumeMounts: fields.list('volume_mounts').filter(isJsonObject),
    ...(others.length > 0 && {
      otherFields: Object.fromEntries(others.map((key) => [key, entry[key] ?? null])),
    }),
  };
}
