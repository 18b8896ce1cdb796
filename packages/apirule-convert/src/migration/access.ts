import type { FieldPath } from '@pureplane/core';
import { hint, jsonEqual, option, quote } from '@pureplane/core/internal';
import type { Access } from '../conversion/access.js';
import {
  type ConfigRead,
  isIstioStyle,
  type JwtHandlerConfig,
  readJwtConfig,
} from '../model/handler-config.js';
import { normalize } from '../schema/read-field.js';
import { suggest } from '../schema/suggest.js';
import type { Handler, JwtAuthorization, JwtConfig } from '../schema/types.js';
import { JWT } from '../schema/v2.js';
import type { Migration } from './options.js';
import { ACCESS_HINT, migrateOryJwt } from './ory-jwt.js';

const OPEN = ['allow', 'no_auth', 'noop', 'anonymous'];
const EXTERNAL = ['oauth2_introspection', 'oauth2_client_credentials', 'cookie_session'];
/** The keys of an Ory `jwt` config that we know, beside issuers, keys, scopes and audiences. */
const ORY_JWT_KEYS = ['token_from', 'scope_strategy', 'allowed_algorithms', 'jwks_max_wait', 'jwks_ttl'];
const ISTIO_KEYS = [
  'issuer',
  'jwksUri',
  'fromHeaders',
  'fromParams',
  'requiredScopes',
  'audiences',
  'authentications',
  'authorizations',
];

/** An access that names no way in, as for the strategy `unauthorized`. No v2 rule can say this. */
export function isClosed({ noAuth, jwt, extAuth }: Access): boolean {
  return !noAuth && !jwt && !extAuth;
}

/** The v2 access for a rule's strategies, or `undefined` once the obstacles are reported. */
export function migrateAccess(
  strategies: readonly Handler[],
  at: FieldPath,
  migration: Migration,
): Access | undefined {
  const { report } = migration;
  const handlers = strategies.map(({ handler }) => handler);
  if (
    handlers.some((handler) => EXTERNAL.includes(handler)) &&
    handlers.every((handler) => handler === 'jwt' || EXTERNAL.includes(handler))
  ) {
    return delegate(strategies, at, migration);
  }
  const [only] = strategies;
  if (only === undefined || strategies.length > 1) {
    report.error(
      'access-unmigratable',
      at,
      'A v2 rule has exactly one way in, and these strategies do not make one.',
      ACCESS_HINT,
    );
    return undefined;
  }
  if (only.handler === 'jwt') {
    const jwt = migrateJwt(only, [...at, 0, 'config'], migration);
    return jwt && { jwt };
  }
  if (only.handler === 'unauthorized') return {};
  const isConfigured = Object.keys(only.config ?? {}).length > 0;
  if (!OPEN.includes(only.handler) || isConfigured) {
    const message = OPEN.includes(only.handler)
      ? `${only.handler} takes no config, so this rule was never in force.`
      : `The strategy ${quote(only.handler)} is unknown.`;
    report.error('access-unmigratable', [...at, 0], message, ACCESS_HINT);
    return undefined;
  }
  if (only.handler === 'anonymous') {
    report.warning(
      'access-widened',
      [...at, 0],
      'anonymous refused requests with an Authorization header; noAuth lets them in.',
      'Check that the workload does not trust that header.',
    );
  }
  return { noAuth: true };
}

function readConfig(
  { config }: Handler,
  at: FieldPath,
  { report }: Migration,
): ConfigRead<JwtHandlerConfig> | undefined {
  const read = readJwtConfig(config);
  for (const { path, message } of read.faults)
    report.error('config-invalid', [...at, ...path], message, 'Correct the config.');
  for (const path of read.nulls)
    report.error('config-invalid', [...at, ...path], 'The entry is null.', 'Remove the entry.');
  return read.faults.length + read.nulls.length > 0 ? undefined : read;
}

function demandsClaims({
  trustedIssuers,
  requiredScope,
  targetAudience,
  authorizations,
}: JwtHandlerConfig): boolean {
  return (
    trustedIssuers.length + requiredScope.length + targetAudience.length + (authorizations?.length ?? 0) > 0
  );
}

function migrateJwt(strategy: Handler, at: FieldPath, migration: Migration): JwtConfig | undefined {
  const { report, jwtHandler } = migration;
  const read = readConfig(strategy, at, migration);
  if (read === undefined) return undefined;
  const { value, ignored } = read;
  const { authorizations: _, ...oryKeys } = value;
  const isForIstio = isIstioStyle(value);
  if (
    isForIstio !== (jwtHandler === 'istio') ||
    (isForIstio && (demandsClaims(oryKeys) || value.jwksUrls.length > 0))
  ) {
    report.error(
      'access-unmigratable',
      at,
      `The config is not written for ${jwtHandler} alone, so it is unclear what was enforced.`,
      hint`Set ${option('jwtHandler')}, remove the other handler’s keys, or state the rule’s access with ${option('access')}.`,
    );
    return undefined;
  }
  if (isForIstio) {
    for (const path of ignored) {
      const meant = suggest(String(path.at(-1)), ISTIO_KEYS);
      report.warning(
        'config-dropped',
        [...at, ...path],
        'The key is unknown and had no effect.',
        meant ? `Did you mean "${meant}"?` : 'Remove it.',
      );
    }
    return normalize(JWT, value);
  }
  const unknown = ignored.filter(([key]) => !ORY_JWT_KEYS.includes(String(key)));
  for (const path of unknown)
    report.error(
      'access-unmigratable',
      [...at, ...path],
      'The key is unknown, and may restrict access.',
      hint`Remove it, or state the rule’s access with ${option('access')}.`,
    );
  const jwt = migrateOryJwt(value, strategy.config, at, migration);
  if (unknown.length > 0 || jwt === undefined) return undefined;
  report.warning(
    'jwt-handler-changed',
    at,
    'Istio checks the token in place of Ory. It accepts any algorithm that the keys allow and 60 seconds of clock skew, needs a sub claim, and compares scopes exactly.',
    'Try a real token before you switch.',
  );
  return jwt;
}

/** Hands a rule to the owner's external authorizer, without losing the claims that it demanded. */
function delegate(strategies: readonly Handler[], at: FieldPath, migration: Migration): Access | undefined {
  const { authorizer, authorizerChecksClaims, issuer, jwksUri } = migration.options;
  const { report } = migration;
  const names = [...new Set(strategies.map(({ handler }) => handler))].join(' or ');
  if (authorizer === undefined) {
    report.error(
      'authorizer-required',
      at,
      `In v2, only an external authorizer can do the work of ${names}.`,
      hint`Deploy one, and name its Istio extension provider with ${option('authorizer')}.`,
    );
  }
  const configs = strategies.map(
    (strategy, index) => readConfig(strategy, [...at, index, 'config'], migration)?.value,
  );
  if (!configs.every((config) => config !== undefined)) return undefined;
  let restrictions: JwtConfig | undefined;
  if (configs.some(demandsClaims) && !authorizerChecksClaims) {
    const [config] = configs;
    const [strategy] = strategies;
    const canRestrict = strategies.length === 1 && strategy?.handler === 'oauth2_introspection';
    if (
      !config ||
      !canRestrict ||
      jwksUri === undefined ||
      (issuer === undefined && config.trustedIssuers.length === 0)
    ) {
      const checks = option('authorizerChecksClaims');
      report.error(
        'claims-unenforced',
        at,
        'The rule demands scopes, audiences or issuers, of which an external authorizer is not told.',
        canRestrict
          ? hint`Make the authorizer check them, and set ${checks}. If the tokens are JWTs, ${option('issuer')} and ${option('jwksUri')} keep the demands in the rule instead.`
          : hint`Make the authorizer check them, and set ${checks}.`,
      );
      return undefined;
    }
    restrictions = migrateOryJwt(config, strategy.config, [...at, 0, 'config'], migration);
    if (restrictions === undefined) return undefined;
  }
  if (authorizer === undefined) return undefined;
  report.warning(
    'authorizer-assumed',
    at,
    `${quote(authorizer)} now decides in place of ${names}, whose settings are not carried over.`,
    'Configure the authorizer to refuse all that the old strategy refused.',
  );
  return { extAuth: { authorizers: [authorizer], ...(restrictions && { restrictions }) } };
}

function demandsAllOf(strict: JwtAuthorization, lax: JwtAuthorization): boolean {
  const has = (all: readonly string[] = [], some: readonly string[] = []): boolean => {
    const demanded = new Set(all);
    return some.every((value) => demanded.has(value));
  };
  return has(strict.requiredScopes, lax.requiredScopes) && has(strict.audiences, lax.audiences);
}

/** Whether `strict` surely lets in nobody whom `lax` refuses. In doubt it says no. */
export function isAtLeastAsStrict(strict: Access, lax: Access): boolean {
  if (lax.noAuth || isClosed(strict) || jsonEqual(strict, lax)) return true;
  if (!strict.jwt || !lax.jwt || !jsonEqual(strict.jwt.authentications, lax.jwt.authentications))
    return false;
  const alternativesOf = ({ authorizations }: JwtConfig): JwtAuthorization[] =>
    authorizations?.length ? authorizations : [{}];
  const [tight, loose] = [alternativesOf(strict.jwt), alternativesOf(lax.jwt)];
  // Long lists are not compared: the work would grow with the square of their length.
  return (
    tight.length * loose.length <= 64 &&
    tight.every((entry) => loose.some((other) => demandsAllOf(entry, other)))
  );
}
