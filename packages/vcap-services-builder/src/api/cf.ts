import { isRecord } from '@pureplane/core/internal';
import { USER_PROVIDED } from '../platform.js';
import { type Payload, refuseManaged } from './body.js';
import { CfFields, isBlank } from './cf-fields.js';
import {
  type BindingCreate,
  type BindingUpdate,
  type InstanceCreate,
  type InstanceUpdate,
  mergeMetadata,
} from './requests.js';

const INSTANCE_FIELDS = ['name', 'tags', 'credentials', 'syslog_drain_url', 'route_service_url', 'metadata'];

/** CF's rules for `POST /v3/service_instances`. */
export function readInstanceCreate(payload: Payload): InstanceCreate | undefined {
  const fields = new CfFields(payload);
  const { type } = fields.values;
  const [spaceGuid = ''] = fields.relationships(
    ['space'],
    type === USER_PROVIDED ? ['space'] : ['space', 'service_plan'],
  );
  if (type === 'managed') refuseManaged(payload);
  else if (type !== USER_PROVIDED) fields.refuse('type', "must be one of 'managed', 'user-provided'");
  const [name, tags, metadata] = [fields.name(), fields.tags(), mergeMetadata(fields.metadata())];
  // CF needs the type to know the remaining fields, so it looks at them only now.
  if (payload.refused) return undefined;
  fields.allowOnly([...INSTANCE_FIELDS, 'type', 'relationships']);
  const credentialsJson = fields.credentials();
  const [syslogDrainUrl, routeServiceUrl] = [fields.url('syslog_drain_url'), fields.url('route_service_url')];
  fields.checkTagLength(tags);
  return { name, spaceGuid, tags, credentialsJson, syslogDrainUrl, routeServiceUrl, metadata };
}

/** CF's rules for `PATCH /v3/service_instances/:guid`. */
export function readInstanceUpdate(payload: Payload): InstanceUpdate {
  const fields = new CfFields(payload);
  const has = (field: string): boolean => fields.values[field] !== undefined;
  fields.allowOnly(INSTANCE_FIELDS);
  const update = {
    ...(fields.values.name != null && { name: fields.name() }),
    ...(has('tags') && { tags: fields.tags() }),
    ...(has('credentials') && { credentialsJson: fields.credentials() }),
    ...(has('syslog_drain_url') && { syslogDrainUrl: fields.url('syslog_drain_url') }),
    ...(has('route_service_url') && { routeServiceUrl: fields.url('route_service_url') }),
    metadata: fields.metadata(),
  };
  fields.checkTagLength(update.tags ?? []);
  return update;
}

/** CF's rules for `POST /v3/service_credential_bindings`. */
export function readBindingCreate(payload: Payload): BindingCreate | undefined {
  const fields = new CfFields(payload);
  const { type, name, parameters } = fields.values;
  const strategy = fields.values.strategy ?? 'single';
  fields.allowOnly(['type', 'name', 'relationships', 'parameters', 'strategy', 'metadata']);
  const needed = type === 'app' ? ['service_instance', 'app'] : ['service_instance'];
  const [instanceGuid = '', appGuid = null] = fields.relationships(needed, ['service_instance', 'app']);
  if (type !== 'app' && type !== 'key') fields.refuse('type', "must be 'app' or 'key'");
  if (parameters != null && !isRecord(parameters)) fields.refuse('parameters', 'must be an object');
  if (strategy !== 'single' && strategy !== 'multiple')
    fields.refuse('strategy', "must be 'single' or 'multiple'");
  const checkedName =
    type === 'key' || !isBlank(name) ? fields.name() : typeof name === 'string' ? name : null;
  if (type === 'app' && checkedName && !/^[\w-]+$/.test(checkedName)) {
    payload.refuse(
      ['name'],
      'The binding name is invalid. Valid characters are alphanumeric, underscore, and dash.',
    );
  }
  return {
    type: type === 'key' ? type : 'app',
    name: checkedName,
    instanceGuid,
    appGuid,
    parametersJson: parameters == null ? null : (fields.json('parameters') ?? null),
    strategy: strategy === 'multiple' ? strategy : 'single',
    metadata: mergeMetadata(fields.metadata()),
  };
}

/** CF's rules for `PATCH /v3/service_credential_bindings/:guid`. */
export function readBindingUpdate(payload: Payload): BindingUpdate {
  const fields = new CfFields(payload);
  fields.allowOnly(['metadata']);
  return { metadata: fields.metadata() };
}
