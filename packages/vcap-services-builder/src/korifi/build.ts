import type { Diagnostic, NewObject, NewObjectMeta, Result } from '@pureplane/core';
import {
  capDiagnostics,
  checkOptions,
  conclude,
  createReporter,
  findMetadataValueFaults,
  isDnsSubdomain,
  isLabelValue,
  isSecretKey,
  MAX_SECRET_BYTES,
  quote,
  required,
  utf8Length,
} from '@pureplane/core/internal';
import type { BindingCreate, InstanceCreate, ResourceMetadata } from '../api/requests.js';
import type { VcapCode } from '../codes.js';
import { ENCODING, type ParseCredentialsOptions, parseCredentials } from '../credentials/parse.js';
import { addUnder } from '../findings.js';
import { membersOf, stringOf } from '../json/members.js';
import { DEFAULT_VCAP_LIMITS, limitsOf } from '../limits.js';
import { BINDING_TYPE_PREFIX, USER_PROVIDED } from '../platform.js';
import { INSTANCE_GUID_LABEL, KORIFI_API_VERSION, ownerReferenceTo } from './objects.js';
import { KORIFI, type KorifiVersion, releaseOf } from './releases.js';
import { CREDENTIALS_KEY, encodeEntries } from './secrets.js';

interface ObjectOptions {
  /** The new resource's guid, which names its object. */
  readonly guid: string;
  /** The CRDs to write for. By default `0.12`. */
  readonly korifi?: KorifiVersion | undefined;
}

/** Options of {@link buildInstanceObjects}. */
export interface BuildInstanceObjectsOptions extends ObjectOptions, ParseCredentialsOptions {
  /** The uid that the server gave the CFServiceInstance. With it, the Secret gets its owner. */
  readonly uid?: string | undefined;
}

/** Options of {@link buildBindingObject}. */
export interface BuildBindingObjectOptions extends ObjectOptions {
  /** The namespace of the app and the instance, which is their space's guid. */
  readonly namespace: string;
}

/** What Korifi stores for a user-provided instance. */
export type InstanceObjects = {
  instance: NewObject;
  secret: NewObject & { type: string; data: Record<string, string> };
};

/**
 * Builds the CFServiceInstance and the Secret for a parsed payload. Both are checked before either is
 * returned, so that a refusal cannot leave half the change behind.
 *
 * @example
 * const { instance, secret } = unwrap(buildInstanceObjects(unwrap(parseInstanceCreate(body)), { guid }));
 */
export function buildInstanceObjects(
  request: InstanceCreate,
  options: BuildInstanceObjectsOptions,
): Result<InstanceObjects, VcapCode> {
  checkOptions(options, { guid: required(), korifi: KORIFI, encoding: ENCODING });
  const { guid, uid, korifi = '0.12' } = options;
  const { planField, documentField } = releaseOf(korifi);
  const diagnostics: Diagnostic<VcapCode>[] = [];
  const instance = {
    apiVersion: KORIFI_API_VERSION,
    kind: 'CFServiceInstance',
    metadata: buildMetadata(guid, request.spaceGuid, request.metadata, diagnostics),
    spec: {
      displayName: request.name,
      secretName: guid,
      type: USER_PROVIDED,
      ...(request.tags.length > 0 && { tags: [...request.tags] }),
      ...(planField && { [planField]: '' }),
    },
  };
  const credentials = parseCredentials(request.credentialsJson, options);
  addUnder(diagnostics, ['credentials'], credentials.diagnostics);
  const text = credentials.ok ? credentials.value : '';
  const bytes = utf8Length(text);
  if (bytes > MAX_SECRET_BYTES) {
    const message = `The credentials take ${bytes} bytes, and a Secret holds ${MAX_SECRET_BYTES}.`;
    createReporter(diagnostics).error(
      'secret-too-large',
      ['credentials'],
      message,
      'Move large values out of them.',
    );
  }
  const stored = bytes > MAX_SECRET_BYTES ? '' : text;
  const flat = documentField ? undefined : flatten(stored, diagnostics);
  const owner = uid && ownerReferenceTo({ ...instance, metadata: { name: guid, uid } });
  const secret = {
    apiVersion: 'v1',
    kind: 'Secret',
    metadata: {
      name: guid,
      namespace: request.spaceGuid,
      labels: { [INSTANCE_GUID_LABEL]: guid },
      ...(owner && { ownerReferences: [owner] }),
    },
    type: flat ? BINDING_TYPE_PREFIX + flat.type : 'Opaque',
    data: encodeEntries(flat ?? { [CREDENTIALS_KEY]: stored }),
  };
  return conclude({ instance, secret }, capDiagnostics(diagnostics, limitsOf(options)));
}

/**
 * Builds the CFServiceBinding for a parsed payload.
 *
 * @example
 * const binding = unwrap(buildBindingObject(unwrap(parseBindingCreate(body)), { guid, namespace }));
 */
export function buildBindingObject(
  request: BindingCreate,
  options: BuildBindingObjectOptions,
): Result<NewObject, VcapCode> {
  checkOptions(options, { guid: required(), korifi: KORIFI });
  const diagnostics: Diagnostic<VcapCode>[] = [];
  const labels = { ...request.metadata.labels, 'servicebinding.io/provisioned-service': 'true' };
  const metadata = buildMetadata(
    options.guid,
    options.namespace,
    { ...request.metadata, labels },
    diagnostics,
  );
  const { korifi = '0.12' } = options;
  const { hasTypedBindings } = releaseOf(korifi);
  if (request.type === 'key' && !hasTypedBindings) {
    createReporter(diagnostics).error(
      'payload-invalid',
      ['type'],
      `Korifi ${korifi} has no service keys.`,
      'Bind an app.',
    );
  }
  const spec = {
    ...(request.name && { displayName: request.name }),
    service: { apiVersion: KORIFI_API_VERSION, kind: 'CFServiceInstance', name: request.instanceGuid },
    appRef: { name: request.appGuid ?? '' },
    ...(hasTypedBindings && { type: request.type, parameters: {} }),
  };
  const binding = { apiVersion: KORIFI_API_VERSION, kind: 'CFServiceBinding', metadata, spec };
  return conclude(binding, capDiagnostics(diagnostics, DEFAULT_VCAP_LIMITS));
}

/** Korifi 0.11 stores one string for each credential, and adds `type`. */
function flatten(text: string, diagnostics: Diagnostic<VcapCode>[]): Record<string, string> {
  const entries = new Map([['type', USER_PROVIDED]]);
  for (const [key, json] of text.startsWith('{') ? membersOf(text) : []) {
    const value = stringOf(json);
    if (value !== undefined && isSecretKey(key)) entries.set(key, value);
    else {
      const message = `Korifi 0.11 cannot store ${quote(key)}: it takes only strings, under keys that a Secret can hold.`;
      createReporter(diagnostics).error(
        'credentials-invalid',
        ['credentials', key],
        message,
        'Change it, or upgrade Korifi.',
      );
    }
  }
  return Object.fromEntries(entries);
}

function buildMetadata(
  name: string,
  namespace: string,
  { labels, annotations }: ResourceMetadata,
  diagnostics: Diagnostic<VcapCode>[],
): NewObjectMeta {
  const report = createReporter(diagnostics);
  if (!isDnsSubdomain(name) || !isLabelValue(name)) {
    report.error(
      'input-invalid',
      ['guid'],
      `${quote(name)} cannot be both a name and a label.`,
      'Use a lower-case UUID.',
    );
  }
  const metadata = {
    name,
    namespace,
    ...(Object.keys(labels).length > 0 && { labels: { ...labels } }),
    ...(Object.keys(annotations).length > 0 && { annotations: { ...annotations } }),
  };
  for (const { path, message } of findMetadataValueFaults(metadata)) {
    report.error('payload-invalid', path, message, 'Use what Kubernetes accepts in metadata.');
  }
  return metadata;
}
