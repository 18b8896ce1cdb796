import type { Result } from '@pureplane/core';
import type { VcapCode } from '../codes.js';
import { parsePayload } from './body.js';
import * as cf from './cf.js';
import * as korifi from './korifi.js';
import type {
  BindingCreate,
  BindingUpdate,
  InstanceCreate,
  InstanceUpdate,
  ParsePayloadOptions,
  RequestBody,
} from './requests.js';

/**
 * Parses the body of `POST /v3/service_instances` for a user-provided instance.
 *
 * @example
 * const result = parseInstanceCreate(body, { platform: 'korifi' });
 * if (!result.ok) return buildErrorResponse(result.diagnostics, { platform: 'korifi' });
 */
export function parseInstanceCreate(
  body: RequestBody,
  options: ParsePayloadOptions = {},
): Result<InstanceCreate, VcapCode> {
  return parsePayload(body, options, { cf: cf.readInstanceCreate, korifi: korifi.readInstanceCreate });
}

/**
 * Parses the body of `PATCH /v3/service_instances/:guid` for a user-provided instance.
 *
 * @example
 * unwrap(parseInstanceUpdate('{"credentials":{"ratio":1.0}}')).credentialsJson; // '{"ratio":1.0}'
 */
export function parseInstanceUpdate(
  body: RequestBody,
  options: ParsePayloadOptions = {},
): Result<InstanceUpdate, VcapCode> {
  return parsePayload(body, options, { cf: cf.readInstanceUpdate, korifi: korifi.readInstanceUpdate });
}

/**
 * Parses the body of `POST /v3/service_credential_bindings`. Look up the app and the instance that it
 * names, then call `validateBindingCreate`.
 *
 * @example
 * const { appGuid, instanceGuid } = unwrap(parseBindingCreate(body));
 */
export function parseBindingCreate(
  body: RequestBody,
  options: ParsePayloadOptions = {},
): Result<BindingCreate, VcapCode> {
  return parsePayload(body, options, { cf: cf.readBindingCreate, korifi: korifi.readBindingCreate });
}

/**
 * Parses the body of `PATCH /v3/service_credential_bindings/:guid`.
 *
 * @example
 * unwrap(parseBindingUpdate('{"metadata":{"labels":{"team":"a"}}}')).metadata.labels; // { team: 'a' }
 */
export function parseBindingUpdate(
  body: RequestBody,
  options: ParsePayloadOptions = {},
): Result<BindingUpdate, VcapCode> {
  return parsePayload(body, options, { cf: cf.readBindingUpdate, korifi: korifi.readBindingUpdate });
}
