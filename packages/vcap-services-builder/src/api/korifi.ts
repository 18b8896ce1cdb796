import { createReporter, isDnsLabel, utf8Length } from '@pureplane/core/internal';
import { staysInDirectory } from '../files/names.js';
import { projectCredentials } from '../files/project.js';
import { USER_PROVIDED } from '../platform.js';
import { type Payload, refuseManaged } from './body.js';
import { type Decoded, decodeBody } from './korifi-decoder.js';
import {
  type BindingCreate,
  type BindingUpdate,
  type InstanceCreate,
  type InstanceUpdate,
  type MetadataUpdate,
  mergeMetadata,
} from './requests.js';

const MAX_TAG_BYTES = 2047;
const DOCUMENT = 'map[string]interface {}';
const RELATIONSHIP = { data: { guid: 'string' } } as const;
const METADATA = { labels: 'map[string]string', annotations: 'map[string]string' } as const;
const INSTANCE_UPDATE = {
  name: 'string',
  tags: '[]string',
  credentials: DOCUMENT,
  metadata: METADATA,
} as const;

/** Korifi's rules for `POST /v3/service_instances`. */
export function readInstanceCreate(payload: Payload): InstanceCreate | undefined {
  const body = decodeBody(payload, {
    ...INSTANCE_UPDATE,
    type: 'string',
    parameters: DOCUMENT,
    relationships: { space: RELATIONSHIP, service_plan: RELATIONSHIP },
  });
  if (!body) return undefined;
  const { name, type, relationships } = body;
  const tags = body.tags ?? [];
  if (!name) payload.refuse(['name'], 'name cannot be blank');
  if (!type) payload.refuse(['type'], 'type cannot be blank');
  else if (type === 'managed') refuseManaged(payload);
  else if (type !== USER_PROVIDED)
    payload.refuse(['type'], 'type value must be one of: user-provided, managed');
  if (utf8Length(tags.join('')) > MAX_TAG_BYTES) {
    payload.refuse(
      ['tags'],
      'tags combined length of tags cannot exceed 2048',
      `Use at most ${MAX_TAG_BYTES} bytes.`,
    );
  }
  if (!relationships) payload.refuse(['relationships'], 'relationships is required');
  else if (type !== USER_PROVIDED) readGuid(relationships.service_plan, 'service_plan', payload);
  if (body.parameters) payload.ignore(['parameters'], 'A user-provided instance takes credentials.');
  return {
    name: name ?? '',
    spaceGuid: relationships ? readGuid(relationships.space, 'space', payload) : '',
    tags,
    credentialsJson: readDocument(body.credentials, payload),
    syslogDrainUrl: null,
    routeServiceUrl: null,
    metadata: mergeMetadata(readMetadata(body.metadata, payload)),
  };
}

/** Korifi's rules for `PATCH /v3/service_instances/:guid`. */
export function readInstanceUpdate(payload: Payload): InstanceUpdate | undefined {
  const body = decodeBody(payload, INSTANCE_UPDATE, 'ignore');
  if (!body) return undefined;
  return {
    ...(typeof body.name === 'string' && { name: body.name }),
    ...(body.tags !== undefined && { tags: body.tags ?? [] }),
    ...(body.credentials !== undefined && { credentialsJson: readDocument(body.credentials, payload) }),
    metadata: readMetadata(body.metadata, payload),
  };
}

/** Korifi's rules for `POST /v3/service_credential_bindings`. */
export function readBindingCreate(payload: Payload): BindingCreate | undefined {
  const body = decodeBody(payload, {
    type: 'string',
    name: 'string',
    parameters: DOCUMENT,
    relationships: { app: RELATIONSHIP, service_instance: RELATIONSHIP },
  });
  if (!body) return undefined;
  const { type, name = null, relationships } = body;
  if (type !== 'app' && type !== 'key') payload.refuse(['type'], 'type value must be one of: app, key');
  if (type === 'key' && !name) payload.refuse(['name'], 'name cannot be blank');
  if (type === 'app' && name !== null) checkDirectory(name, payload);
  if (!relationships) {
    payload.refuse(['relationships'], 'relationships is required');
    return undefined;
  }
  return {
    type: type === 'key' ? type : 'app',
    name,
    instanceGuid: readGuid(relationships.service_instance, 'service_instance', payload),
    // Korifi checks the app in a rule of its own, which doubles the field's name.
    appGuid: type === 'app' ? readGuid(relationships.app, 'app', payload, 'relationships ') : null,
    parametersJson: body.parameters ?? null,
    strategy: 'single',
    metadata: { labels: {}, annotations: {} },
  };
}

/** Korifi's rules for `PATCH /v3/service_credential_bindings/:guid`. */
export function readBindingUpdate(payload: Payload): BindingUpdate | undefined {
  const body = decodeBody(payload, { metadata: METADATA });
  return body && { metadata: readMetadata(body.metadata, payload) };
}

function readGuid(
  relationship: Decoded<typeof RELATIONSHIP> | null | undefined,
  name: string,
  payload: Payload,
  prefix = '',
): string {
  const refuse = (problem: string): void =>
    payload.refuse(['relationships', name], `${prefix}relationships.${name}${problem}`);
  if (!relationship) refuse(' is required');
  else if (!relationship.data) refuse('.data is required');
  else if (!relationship.data.guid) refuse('.data.guid cannot be blank');
  return relationship?.data?.guid ?? '';
}

function readMetadata(
  metadata: Decoded<typeof METADATA> | null | undefined,
  payload: Payload,
): MetadataUpdate {
  const update = { labels: metadata?.labels ?? {}, annotations: metadata?.annotations ?? {} };
  for (const [field, entries] of Object.entries(update)) {
    for (const key of Object.keys(entries)) {
      if (!key.split('/', 1)[0]?.endsWith('cloudfoundry.org')) continue;
      const detail = `metadata.${field}.${key} label/annotation key cannot use the cloudfoundry.org domain`;
      payload.refuse(['metadata', field, key], detail, 'Use a domain of your own.');
    }
  }
  return update;
}

/** Korifi accepts credentials that it cannot mount, and fails only when an app is bound. */
function readDocument(json: string | null | undefined, payload: Payload): string {
  if (!json) return '{}';
  for (const found of projectCredentials(json, { limits: payload.limits }).diagnostics) {
    if (found.code !== 'key-invalid' && found.code !== 'secret-too-large') continue;
    const message = `${found.message} Korifi cannot bind an app to these credentials.`;
    payload.diagnostics.push({
      ...found,
      severity: 'warning',
      message,
      path: ['credentials', ...found.path],
    });
  }
  return json;
}

function checkDirectory(name: string, payload: Payload): void {
  const hint = 'Use up to 63 lower-case letters, digits and "-".';
  if (name !== '' && !staysInDirectory(name)) {
    payload.refuse(['name'], 'name must not lead out of the bindings directory', hint);
  } else if (!isDnsLabel(name)) {
    const message =
      'Korifi uses the name for a directory and a volume, and it is not valid as a volume name.';
    createReporter(payload.diagnostics).warning('binding-name-invalid', ['name'], message, hint);
  }
}
