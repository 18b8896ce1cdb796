import type { JwtConfig } from '@pureplane/apirule-convert';
import { SCOPE_CLAIMS } from '../../istio/kyma.js';
import { hasForm, readValueForm } from '../../istio/text-forms.js';
import type { ExposedRule } from '../../translate/exposure/exposure.js';
import type { ExampleRequest, ExampleToken } from '../explore/example.js';
import { BEARER, istioLocations } from '../model/token-location.js';

// What an APIRule says, read without its translation: the first rule whose path and method match decides.

/** All that a caller shows. */
export type Credentials = Pick<ExampleRequest, 'token' | 'approvedBy'>;

/** The credentials with which a rule is meant to let a caller in: one for each of its alternatives. */
export function credentialsFor({ access }: ExposedRule): Credentials[] {
  // A Rule has the strategies as they were written, so only the way to it is in question.
  if (access.via === 'oathkeeper') return isOpenAtOathkeeper(access.authenticators) ? [{}] : [];
  const approval = access.authorizers.length > 0 ? { approvedBy: [...access.authorizers] } : {};
  if (access.jwt === undefined) return [approval];
  const { authentications = [], authorizations = [] } = access.jwt;
  return authentications.flatMap((authentication) =>
    (authorizations.length > 0 ? authorizations : [{}]).map(({ requiredScopes = [], audiences = [] }) => ({
      ...approval,
      token: {
        claims: {
          iss: authentication.issuer,
          sub: 'user',
          ...(requiredScopes.length > 0 && { scope: [...requiredScopes] }),
          ...(audiences.length > 0 && { aud: [...audiences] }),
        },
        jwksUri: authentication.jwksUri,
        location: istioLocations(authentication)[0] ?? BEARER,
      },
    })),
  );
}

function isOpenAtOathkeeper([first]: readonly { handler: string }[]): boolean {
  return first?.handler === 'noop' || first?.handler === 'anonymous';
}

/** Whether a rule is meant to keep a caller out. */
export function isMeantToRefuse({ access }: ExposedRule, { token, approvedBy = [] }: Credentials): boolean {
  if (access.via === 'oathkeeper') return !token && !isOpenAtOathkeeper(access.authenticators);
  if (!access.authorizers.every((name) => approvedBy.includes(name))) return true;
  return access.jwt !== undefined && !(token && satisfies(access.jwt, token));
}

function satisfies(
  { authentications = [], authorizations = [] }: JwtConfig,
  { claims, jwksUri }: ExampleToken,
): boolean {
  const has = (names: readonly string[], required: readonly string[] = []): boolean => {
    const values = names
      .flatMap((name) => [claims[name] ?? []].flat())
      .flatMap((value) => [String(value), ...String(value).split(' ')]);
    return required.every((needed) => values.some((value) => hasForm(readValueForm(needed), value)));
  };
  return (
    authentications.some((entry) => entry.issuer === claims.iss && entry.jwksUri === jwksUri) &&
    (authorizations.length === 0 ||
      authorizations.some(
        ({ requiredScopes, audiences }) => has(SCOPE_CLAIMS, requiredScopes) && has(['aud'], audiences),
      ))
  );
}
