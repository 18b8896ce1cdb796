import type { FieldPath, JsonObject } from '@pureplane/core';
import { getOwn, hint, isRecord, option, quote, valueAt } from '@pureplane/core/internal';
import type { JwtHandlerConfig } from '../model/handler-config.js';
import type { JwtAuthentication, JwtAuthorization, JwtConfig } from '../schema/types.js';
import type { Migration } from './options.js';

/** The remedy that settles any rule's access. */
export const ACCESS_HINT = hint`State the rule’s access yourself, with ${option('access')}.`;

/** Each key set is paired with each issuer, so their product is bounded. */
const MAX_AUTHENTICATIONS = 64;

type Location = Pick<JwtAuthentication, 'fromHeaders' | 'fromParams'>;

/** Istio's default would also take a token from `?access_token=`, which Ory never did. */
function bearerHeader(): Location {
  return { fromHeaders: [{ name: 'Authorization', prefix: 'Bearer ' }] };
}

function locationOf(tokenFrom: unknown): Location | undefined {
  if (tokenFrom == null) return bearerHeader();
  if (!isRecord(tokenFrom) || Object.keys(tokenFrom).length !== 1) return undefined;
  const { header, query_parameter: parameter } = tokenFrom;
  if (typeof header === 'string' && header !== '')
    return header === 'Authorization' ? bearerHeader() : { fromHeaders: [{ name: header }] };
  return typeof parameter === 'string' && parameter !== '' ? { fromParams: [parameter] } : undefined;
}

/** The Istio config that demands what an Ory config does, or `undefined` once the obstacles are reported. */
export function migrateOryJwt(
  ory: JwtHandlerConfig,
  config: JsonObject | undefined,
  at: FieldPath,
  migration: Migration,
): JwtConfig | undefined {
  const { report } = migration;
  const location = locationOf(valueAt(config, ['token_from']));
  if (location === undefined) {
    report.error(
      'access-unmigratable',
      [...at, 'token_from'],
      'An APIRule can take a token only from one header or one query parameter.',
      ACCESS_HINT,
    );
  }
  const pairs = pairIssuers(ory, at, migration);
  const authorization = authorizationOf(ory, config, at, migration);
  if (!location || !pairs || !authorization) return undefined;
  const authentications = pairs.map((pair) => ({ ...pair, ...structuredClone(location) }));
  return Object.keys(authorization).length > 0
    ? { authentications, authorizations: [authorization] }
    : { authentications };
}

function pairIssuers(
  { trustedIssuers, jwksUrls }: JwtHandlerConfig,
  at: FieldPath,
  { options, report }: Migration,
): JwtAuthentication[] | undefined {
  const trusted = [...new Set(trustedIssuers)];
  const urls =
    jwksUrls.length > 0 ? [...new Set(jwksUrls)] : options.jwksUri === undefined ? [] : [options.jwksUri];
  if (urls.length * Math.max(trusted.length, 1) > MAX_AUTHENTICATIONS) {
    report.error(
      'access-unmigratable',
      at,
      `The issuers and key sets make more than ${MAX_AUTHENTICATIONS} pairs.`,
      ACCESS_HINT,
    );
    return undefined;
  }
  const forAll = typeof options.issuer === 'string' ? options.issuer : undefined;
  const namedFor = (url: string): string | undefined =>
    getOwn(options.issuers, url) ??
    (typeof options.issuer === 'object' ? getOwn(options.issuer, url) : undefined);
  const issuersOf = (url: string): string[] => {
    const named = namedFor(url);
    if (trusted.length > 0) return named !== undefined && trusted.includes(named) ? [named] : trusted;
    return [named ?? forAll ?? []].flat();
  };
  const hasIssuers =
    urls.length > 0
      ? urls.every((url) => issuersOf(url).length > 0)
      : trusted.length > 0 || options.issuer !== undefined;
  if (urls.length === 0)
    report.error(
      'jwks-uri-required',
      [...at, 'jwks_urls'],
      'Istio needs the URL of the issuer’s keys.',
      hint`Give it with ${option('jwksUri')}.`,
    );
  if (!hasIssuers) {
    report.error(
      'issuer-required',
      [...at, 'trusted_issuers'],
      'Ory accepted any issuer, and Istio needs to know it.',
      hint`Give the iss claim of your tokens with ${option('issuer')}.`,
    );
  }
  if (urls.length === 0 || !hasIssuers) return undefined;
  for (const url of urls.filter((each) => trusted.length === 0 && namedFor(each) === undefined)) {
    const message = `The keys at ${quote(url)} are taken to be those of the issuer ${quote(forAll ?? '')}.`;
    report.info(
      'issuer-assumed',
      [...at, 'jwks_urls'],
      message,
      'If they are another’s, name the issuer of each key set.',
    );
  }
  const pairs = urls.flatMap((jwksUri) => issuersOf(jwksUri).map((issuer) => ({ issuer, jwksUri })));
  if (urls.length > 1 && pairs.length > urls.length) {
    report.warning(
      'issuers-crossed',
      at,
      'Ory accepted any of the keys for any of the issuers, so each key set is listed with each issuer.',
      hint`Give each key set its issuer with ${option('issuer')}.`,
    );
  }
  return pairs;
}

function authorizationOf(
  { requiredScope, targetAudience }: JwtHandlerConfig,
  config: JsonObject | undefined,
  at: FieldPath,
  { report }: Migration,
): JwtAuthorization | undefined {
  const starred = [...requiredScope, ...targetAudience].find(
    (value) => value.startsWith('*') || value.endsWith('*'),
  );
  if (starred !== undefined) {
    report.error(
      'access-unmigratable',
      at,
      `Ory took the star in ${quote(starred)} literally; Istio would take it for a wildcard.`,
      ACCESS_HINT,
    );
    return undefined;
  }
  if (requiredScope.length > 0 && valueAt(config, ['scope_strategy']) === 'none') {
    report.error(
      'access-unmigratable',
      [...at, 'scope_strategy'],
      'With the strategy none, Ory never judged these scopes by the token.',
      ACCESS_HINT,
    );
    return undefined;
  }
  // One entry, since Ory demands all scopes and all audiences, and entries are alternatives.
  return {
    ...(requiredScope.length > 0 && { requiredScopes: requiredScope }),
    ...(targetAudience.length > 0 && { audiences: targetAudience }),
  };
}
