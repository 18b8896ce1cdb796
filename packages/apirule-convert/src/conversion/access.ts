import type { FieldPath, JsonObject } from '@pureplane/core';
import { jsonEqual, quote } from '@pureplane/core/internal';
import {
  type ConfigRead,
  isIstioStyle,
  type JwtHandlerConfig,
  readJwtConfig,
} from '../model/handler-config.js';
import { normalize } from '../schema/read-field.js';
import type { Handler, JwtAuthorization, JwtConfig, RuleV2 } from '../schema/types.js';
import { RULE_V1BETA2 } from '../schema/v1beta2.js';
import { JWT } from '../schema/v2.js';
import { SILENT, type Warn } from './context.js';

/** The two shapes that v1beta1 converts to and from. `v2` stands for v2alpha1 too. */
export type Family = 'v1beta2' | 'v2';

/** Who a rule lets in, in the terms of v1beta2 and later. */
export type Access = Pick<RuleV2, 'noAuth' | 'jwt' | 'extAuth'>;

/** Stands for `extAuth` in v1beta1. No controller knows it, so on its own it lets nobody in. */
const EXT_AUTH_HANDLER = 'ext-auth';

/** The remedy for whatever conversion leaves to the owner. */
export const MIGRATE_HINT =
  'Migrate the manifest to v2 instead of converting it, or keep using the APIRule through v1beta1.';

/** Says why a rule blocks conversion. */
export function unconvertible(warn: Warn, path: FieldPath, reason: string, hint = MIGRATE_HINT): undefined {
  warn('rule-unconvertible', path, `${reason} The converted APIRule shows no rules.`, hint);
  return undefined;
}

/** Reports what a config loses, and says whether it could be read at all. */
export function checkConfig(
  { faults, ignored, nulls }: ConfigRead<unknown>,
  at: FieldPath,
  warn: Warn,
): boolean {
  for (const { path, message } of faults)
    unconvertible(warn, [...at, ...path], message, 'Correct the config.');
  for (const path of nulls) unconvertible(warn, [...at, ...path], 'The entry is null.', 'Remove the entry.');
  if (faults.length + nulls.length > 0) return false;
  for (const path of ignored)
    warn('config-dropped', [...at, ...path], 'Later versions have no such setting.', MIGRATE_HINT);
  return true;
}

/** The access that v1beta1 strategies stand for, or `undefined` if one of them has no equivalent. */
export function strategiesToAccess(
  strategies: readonly Handler[],
  family: Family,
  warn: Warn,
): Access | undefined {
  const access: Access = {};
  let isConvertible = true;
  strategies.forEach(({ handler, config }, index) => {
    const at = ['accessStrategies', index];
    if (handler === 'no_auth') {
      access.noAuth = true;
      if (config !== undefined && Object.keys(config).length > 0) {
        warn('config-dropped', [...at, 'config'], 'noAuth has no settings.', 'Remove the config.');
      }
      return;
    }
    const jwt =
      handler === 'jwt'
        ? configToJwt(config, [...at, 'config'], family, warn)
        : unconvertible(warn, [...at, 'handler'], `The access strategy ${quote(handler)} has no equivalent.`);
    if (jwt !== undefined && access.jwt !== undefined) {
      warn('config-dropped', at, 'This jwt strategy replaces the one before it.', 'Merge the two into one.');
    }
    if (jwt === undefined) isConvertible = false;
    else access.jwt = jwt;
  });
  return isConvertible ? access : undefined;
}

function configToJwt(
  config: JsonObject | undefined,
  at: FieldPath,
  family: Family,
  warn: Warn,
): JwtConfig | undefined {
  if (config === undefined)
    return unconvertible(warn, at, 'The jwt strategy has no config.', 'Add a config.');
  const read = readJwtConfig(config);
  if (!checkConfig(read, at, warn)) return undefined;
  const jwt = read.value;
  if (!isConvertibleJwt(jwt, family)) {
    const needs =
      family === 'v2' ? 'authentications, or exactly one trusted issuer and one JWKS URL' : 'authentications';
    return unconvertible(warn, at, `The jwt config converts only if it has ${needs}.`);
  }
  if (family === 'v2' && !isIstioStyle(jwt)) return oryToJwt(jwt, at, warn);
  if (
    jwt.trustedIssuers.length + jwt.jwksUrls.length + jwt.requiredScope.length + jwt.targetAudience.length >
    0
  ) {
    warn(
      'config-dropped',
      at,
      'Ory’s issuers, keys, scopes and audiences are not carried over.',
      MIGRATE_HINT,
    );
  }
  return normalize(family === 'v2' ? JWT : RULE_V1BETA2.properties.jwt, jwt);
}

function isConvertibleJwt(jwt: JwtHandlerConfig, family: Family): boolean {
  if (family === 'v1beta2') return isIstioStyle(jwt) || jwt.jwksUrls.length === 0;
  const istioEntries = (jwt.authentications?.length ?? 0) + (jwt.authorizations?.length ?? 0);
  return istioEntries > 0 || (jwt.trustedIssuers.length === 1 && jwt.jwksUrls.length === 1);
}

function oryToJwt(ory: JwtHandlerConfig, at: FieldPath, warn: Warn): JwtConfig {
  const [[issuer = ''], [jwksUri = '']] = [ory.trustedIssuers, ory.jwksUrls];
  const authorization: JwtAuthorization = {};
  if (ory.requiredScope.length > 0) authorization.requiredScopes = ory.requiredScope;
  if (ory.targetAudience.length > 0) authorization.audiences = ory.targetAudience;
  warn(
    'jwt-handler-changed',
    at,
    'As v2 the token is checked by Istio, which accepts more algorithms and token locations than Ory and needs a sidecar.',
    MIGRATE_HINT,
  );
  return { authentications: [{ issuer, jwksUri }], authorizations: [authorization] };
}

/** The v1beta1 strategies for an access. There are none if it names no way in. */
export function accessToStrategies({ noAuth, jwt, extAuth }: Access, family: Family): Handler[] {
  const strategies: Handler[] = [];
  if (noAuth) strategies.push({ handler: 'no_auth' });
  if (jwt) strategies.push({ handler: 'jwt', config: family === 'v2' ? jwt : withNullLists(jwt) });
  if (extAuth) strategies.push({ handler: EXT_AUTH_HANDLER });
  return strategies;
}

/** v1beta2 requires both lists of an authorization, and upstream writes a missing one as `null`. */
function withNullLists(jwt: JwtConfig): JsonObject {
  if (jwt.authorizations === undefined) return jwt;
  const authorizations = jwt.authorizations.map(({ requiredScopes = null, audiences = null }) => ({
    requiredScopes,
    audiences,
  }));
  return { ...jwt, authorizations };
}

/** Whether an access is exactly what strategies convert to. */
export function isAccessOf(strategies: readonly Handler[], access: Access, family: Family): boolean {
  const converted = strategiesToAccess(strategies, family, SILENT);
  return (
    converted !== undefined &&
    converted.noAuth === access.noAuth &&
    !access.extAuth &&
    jsonEqual(converted.jwt, access.jwt)
  );
}

/** Whether either converts to the other. If not, one was edited after the other was saved. */
export function accessAgrees(strategies: readonly Handler[], access: Access, family: Family): boolean {
  return jsonEqual(accessToStrategies(access, family), strategies) || isAccessOf(strategies, access, family);
}
