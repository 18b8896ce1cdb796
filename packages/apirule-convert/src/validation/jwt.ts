import type { FieldPath } from '@pureplane/core';
import { jsonEqual } from '@pureplane/core/internal';
import type { ApiRuleVersion, JwtAuthentication, JwtConfig } from '../schema/types.js';
import { below, type Findings, type Place } from './findings.js';
import { findUriFault } from './request-uri.js';

/** Whose checks and wording apply. v2alpha1 is checked as v2. */
export type Dialect = Exclude<ApiRuleVersion, 'v2alpha1'>;

/** Checks that a value is a URI. */
export function checkUri(text: string, place: Place, dialect: Dialect, findings: Findings): void {
  const cause = findUriFault(text);
  if (cause === undefined) return;
  const message = `value is empty or not a valid ${dialect === 'v1beta2' ? 'url' : 'uri'} err=${cause}`;
  findings.fail(
    'jwt-uri-invalid',
    place,
    message,
    'Write a full URL, such as https://issuer.example.com.',
    text === ''
      ? 'The URL is empty.'
      : `This is not a URL${cause.startsWith('invalid URI') ? '' : ` (${cause})`}.`,
  );
}

/** Checks the authorizations of an Istio JWT config. `nulls` are the entries that were null in a v1beta1 config. */
export function checkAuthorizations(
  { authorizations }: JwtConfig,
  at: Place,
  dialect: Dialect,
  findings: Findings,
  nulls: readonly FieldPath[] = [],
): void {
  if (authorizations === undefined) return;
  const refuse = (steps: FieldPath, message: string): void =>
    findings.fail(
      'jwt-authorization-empty',
      below(at, 'authorizations', ...steps),
      message,
      'Fill it in, or remove it.',
    );
  // Upstream drops an empty list on its way to storage, except from the raw config of v1beta1.
  const reportEmpty = (steps: FieldPath): void =>
    dialect === 'v1beta1'
      ? refuse(steps, 'value is empty')
      : findings.report.warning(
          'jwt-authorization-empty',
          [...at.path, 'authorizations', ...steps],
          'The list is empty, so it asks for nothing: any valid token meets it.',
          'Fill it in, or remove it.',
        );
  if (authorizations.length === 0) reportEmpty([]);
  const nullEntries = new Set(
    nulls.filter(([list]) => String(list).toLowerCase() === 'authorizations').map(([, index]) => index),
  );
  authorizations.forEach(({ requiredScopes, audiences }, index) => {
    if (nullEntries.has(index)) refuse([index], 'authorization is empty');
    if (requiredScopes?.length === 0) reportEmpty([index, 'requiredScopes']);
    if (requiredScopes?.includes('')) refuse([index, 'requiredScopes'], 'scope value is empty');
    if (audiences?.length === 0) reportEmpty([index, 'audiences']);
    if (audiences?.includes('')) refuse([index, 'audiences'], 'audience value is empty');
  });
}

/** Checks the authentications of an Istio JWT config. `ifMissing` is where upstream reports that there are none. */
export function checkAuthentications(
  { authentications = [] }: JwtConfig,
  at: Place,
  dialect: Dialect,
  findings: Findings,
  ifMissing?: Place,
): void {
  if (authentications.length === 0) {
    const message =
      dialect === 'v2'
        ? 'A JWT config must have at least one authentication'
        : 'Authentications are required when using JWT access handler';
    findings.fail(
      'jwt-authentication-missing',
      ifMissing ?? below(at, 'authentications'),
      message,
      'Add an entry with issuer and jwksUri to authentications.',
    );
  }
  let [usesHeaders, usesParams] = [false, false];
  authentications.forEach(({ issuer, jwksUri, fromHeaders = [], fromParams = [] }, index) => {
    const entry = (field: string): Place => below(at, 'authentications', index, field);
    const refuse = (field: string, message: string): void =>
      findings.fail(
        'jwt-location-invalid',
        entry(field),
        message,
        'Give each issuer one location, and use either headers or parameters in one rule.',
      );
    // An issuer may be any name; only one with a colon must be a URI.
    if (issuer === '' || issuer.includes(':')) checkUri(issuer, entry('issuer'), dialect, findings);
    checkUri(jwksUri, entry('jwksUri'), dialect, findings);
    const mixture = 'mixture of multiple fromHeaders and fromParams is not supported';
    if (fromHeaders.length > 0 && usesParams) refuse('fromHeaders', mixture);
    usesHeaders ||= fromHeaders.length > 0;
    if (fromParams.length > 0 && usesHeaders) refuse('fromParams', mixture);
    usesParams ||= fromParams.length > 0;
    if (fromHeaders.length > 1) refuse('fromHeaders', 'multiple fromHeaders are not supported');
    if (fromParams.length > 1) refuse('fromParams', 'multiple fromParams are not supported');
  });
}

function locationsOf({ fromHeaders = [], fromParams = [] }: JwtAuthentication): unknown {
  return [fromHeaders.map(({ name, prefix = '' }) => [name, prefix]), fromParams];
}

/** Checks that, across rules, one issuer's tokens are always looked for in the same place. */
export function checkConsistency(
  configs: readonly { jwt: JwtConfig; at: Place }[],
  findings: Findings,
): void {
  const first = new Map<string, JwtAuthentication>();
  for (const { jwt, at } of configs) {
    jwt.authentications?.forEach((authentication, index) => {
      const key = `${authentication.issuer}\n${authentication.jwksUri}`;
      const earlier = first.get(key);
      if (earlier === undefined) {
        first.set(key, authentication);
      } else if (!jsonEqual(locationsOf(earlier), locationsOf(authentication))) {
        findings.fail(
          'jwt-issuer-inconsistent',
          below(at, 'authentications', index),
          'multiple jwt configurations that differ for the same issuer',
          'Give this issuer the same fromHeaders and fromParams in every rule.',
        );
      }
    });
  }
}
