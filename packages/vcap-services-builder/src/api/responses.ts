import type { Diagnostic } from '@pureplane/core';
import { checkOptions, compareUtf8, formatTime, required, TIME } from '@pureplane/core/internal';
import { LONE_SURROGATES } from '../json/compact.js';
import { PLATFORM, type Platform, USER_PROVIDED } from '../platform.js';
import type { BindingCreate, InstanceCreate, ResourceMetadata } from './requests.js';

/** Options of {@link buildErrorResponse}. */
export interface BuildErrorResponseOptions {
  /** The platform that the request was checked for. By default CF's conventions apply. */
  readonly platform?: Platform | undefined;
}

/** An HTTP status and the v3 error envelope. */
export type ErrorResponse = {
  status: number;
  body: { errors: { detail: string; title: string; code: number }[] };
};

/** Options of {@link buildInstanceResponse} and {@link buildBindingResponse}. */
export interface BuildResponseOptions {
  readonly guid: string;
  /** What the links start with, such as `https://api.example.com`. */
  readonly baseUrl: string;
  readonly createdAt: Date;
  /** Set it to answer an update. */
  readonly updatedAt?: Date | undefined;
}

type Link = { href: string };
type Relationship = { data: { guid: string } };
type Resource = {
  guid: string;
  created_at: string;
  updated_at: string;
  last_operation: {
    type: 'create' | 'update';
    state: 'succeeded';
    description: string;
    created_at: string;
    updated_at: string;
  };
  metadata: ResourceMetadata;
};

/** A user-provided instance as the v3 API shows it. */
export type InstanceResponse = Resource & {
  name: string;
  type: 'user-provided';
  tags: string[];
  syslog_drain_url: string | null;
  route_service_url: string | null;
  relationships: { space: Relationship };
  links: Record<
    'self' | 'space' | 'credentials' | 'service_credential_bindings' | 'service_route_bindings',
    Link
  >;
};

/** A finished binding as the v3 API shows it. */
export type BindingResponse = Resource & {
  name: string | null;
  type: 'app' | 'key';
  relationships: { app?: Relationship; service_instance: Relationship };
  links: { self: Link; details: Link; service_instance: Link; app?: Link };
};

/**
 * The answer to a refused request. All errors share one element, as on both platforms.
 *
 * @example
 * const { status, body } = buildErrorResponse(parseInstanceCreate('{').diagnostics); // 400, CF-MessageParseError
 */
export function buildErrorResponse(
  diagnostics: readonly Diagnostic[],
  { platform = 'cf' }: BuildErrorResponseOptions = {},
): ErrorResponse {
  checkOptions({ platform }, { platform: PLATFORM });
  const isKorifi = platform === 'korifi';
  const errors = diagnostics.filter(({ severity }) => severity === 'error');
  const messages = errors.map(({ message }) => message);
  const joined = (isKorifi ? messages.sort(compareUtf8) : messages).join(', ');
  const respond = (status: number, code: number, title: string, detail = joined): ErrorResponse => ({
    status,
    body: { errors: [{ detail, title, code }] },
  });
  const has = (...codes: string[]): boolean => errors.some(({ code }) => codes.includes(code));
  if (errors.length === 0) return respond(500, 10001, 'UnknownError', 'An unknown error occurred.');
  if (has('payload-malformed')) return respond(400, 1001, 'CF-MessageParseError');
  if (isKorifi && has('app-not-found', 'instance-not-found'))
    return respond(404, 10010, 'CF-ResourceNotFound');
  return respond(422, 10008, 'CF-UnprocessableEntity');
}

/**
 * The body that answers a create (201) or an update (200) of an instance. It holds no credentials.
 *
 * @example
 * buildInstanceResponse(request, { guid, baseUrl: 'https://api.example.com', createdAt: now });
 */
export function buildInstanceResponse(
  instance: InstanceCreate,
  options: BuildResponseOptions,
): InstanceResponse {
  checkResponseOptions(options);
  const guid = encodeSegment(options.guid);
  return {
    ...buildResource(instance.metadata, options),
    name: instance.name,
    type: USER_PROVIDED,
    tags: [...instance.tags],
    syslog_drain_url: instance.syslogDrainUrl,
    route_service_url: instance.routeServiceUrl,
    relationships: { space: { data: { guid: instance.spaceGuid } } },
    links: {
      self: link(options, `service_instances/${guid}`),
      space: link(options, `spaces/${encodeSegment(instance.spaceGuid)}`),
      credentials: link(options, `service_instances/${guid}/credentials`),
      service_credential_bindings: link(
        options,
        `service_credential_bindings?service_instance_guids=${guid}`,
      ),
      service_route_bindings: link(options, `service_route_bindings?service_instance_guids=${guid}`),
    },
  };
}

/**
 * The body that answers a create (201) or an update (200) of a binding. It holds no credentials.
 *
 * @example
 * buildBindingResponse(request, { guid, baseUrl: 'https://api.example.com', createdAt: now });
 */
export function buildBindingResponse(binding: BindingCreate, options: BuildResponseOptions): BindingResponse {
  checkResponseOptions(options);
  const { name, type, appGuid, instanceGuid } = binding;
  const self = `service_credential_bindings/${encodeSegment(options.guid)}`;
  return {
    ...buildResource(binding.metadata, options),
    name,
    type,
    relationships: {
      ...(appGuid !== null && { app: { data: { guid: appGuid } } }),
      service_instance: { data: { guid: instanceGuid } },
    },
    links: {
      self: link(options, self),
      details: link(options, `${self}/details`),
      service_instance: link(options, `service_instances/${encodeSegment(instanceGuid)}`),
      ...(appGuid !== null && { app: link(options, `apps/${encodeSegment(appGuid)}`) }),
    },
  };
}

function checkResponseOptions(options: BuildResponseOptions): void {
  checkOptions(options, {
    guid: required(),
    baseUrl: required(),
    createdAt: required(TIME),
    updatedAt: TIME,
  });
}

function buildResource(
  metadata: ResourceMetadata,
  { guid, createdAt, updatedAt }: BuildResponseOptions,
): Resource {
  const times = { created_at: formatTime(createdAt), updated_at: formatTime(updatedAt ?? createdAt) };
  return {
    guid,
    ...times,
    last_operation: {
      type: updatedAt ? 'update' : 'create',
      state: 'succeeded',
      description: 'Operation succeeded',
      ...times,
    },
    metadata: { labels: { ...metadata.labels }, annotations: { ...metadata.annotations } },
  };
}

function link({ baseUrl }: BuildResponseOptions, path: string): Link {
  return { href: `${baseUrl}${baseUrl.endsWith('/') ? '' : '/'}v3/${path}` };
}

function encodeSegment(text: string): string {
  // encodeURIComponent throws on a lone surrogate.
  return encodeURIComponent(text.replace(LONE_SURROGATES, '\ufffd'));
}
