import { quote } from '@pureplane/core/internal';
import { SCOPE_CLAIMS } from '../../../istio/kyma.js';
import type { TokenAuthenticator } from '../model/oathkeeper-rules.js';
import type { TokenAuthenticatorConfig } from '../model/schemas.js';
import { BEARER } from '../model/token-location.js';
import { isUnknown, type Unknown } from '../model/truth.js';
import { type Call, textAt } from './call.js';
import { type Claims, type Steps, settled, type World } from './world.js';

/** A token's claims, or why Oathkeeper refuses it, which completes "… refuses the token: ". */
export type TokenVerdict = { claims: Claims } | { status: 401 | 403 | 500; fault: string } | Unknown;

/** The token that an authenticator finds. Unlike Envoy, Oathkeeper takes the scheme in any case. */
export function findToken({ location }: TokenAuthenticator, call: Call): string | undefined {
  const text = textAt(call, location);
  if (location !== BEARER) return text || undefined;
  return text?.slice(0, 7).toLowerCase() === 'bearer ' ? text.slice(7) || undefined : undefined;
}

/** The `jwt` authenticator. Every failure is a 401. */
export function* checkJwt(
  config: TokenAuthenticatorConfig,
  token: string,
  world: World,
): Steps<TokenVerdict> {
  const refuse = (fault: string): TokenVerdict => ({ status: 401, fault });
  const jwt = world.decode(token);
  if (typeof jwt === 'string') return refuse('it is not a JWT');
  const { alg, kid } = jwt.header;
  const algorithms = config.allowed_algorithms.length > 0 ? config.allowed_algorithms : ['RS256'];
  if (typeof alg !== 'string' || !/^[RPEH]S\d+$/.test(alg) || !algorithms.includes(alg)) {
    return refuse(`its algorithm is not among allowed_algorithms (${algorithms.map(quote).join(', ')})`);
  }
  if (typeof kid !== 'string' || kid === '') return refuse('it has no `kid`');
  const keys = config.jwks_urls.flatMap((url) => world.keysOf(url) ?? []);
  const key = keys.find((candidate) => candidate.kid === kid && candidate.use === 'sig');
  if (key === undefined) return refuse(`jwks_urls has no key ${quote(kid)} with use "sig"`);
  const verified = yield* settled(world.verify(jwt, key));
  if (isUnknown(verified)) return verified;
  if (!verified) return refuse('its signature is wrong');

  const { claims } = jwt;
  const strategy = config.scope_strategy ?? 'wildcard';
  const scopes = SCOPE_CLAIMS.map((name) => claims[name]).find((claim) => claim !== undefined);
  const fault = findTimeFault(claims, world.now) ?? findClaimFault(config, claims, scopes, strategy);
  return fault === undefined ? { claims } : refuse(fault);
}

/** The `oauth2_introspection` authenticator. A live token that does not qualify is a 403. */
export function* introspect(
  config: TokenAuthenticatorConfig,
  token: string,
  world: World,
): Steps<TokenVerdict> {
  const answer = yield* settled(world.introspect(token, config.introspection_url ?? ''));
  if (answer === 'failed') return { status: 500, fault: 'the introspection endpoint failed' };
  if (isUnknown(answer)) return answer;
  if (answer === 'inactive' || answer.claims.active === false)
    return { status: 401, fault: 'it is not active' };
  const { claims } = answer;
  if (typeof claims.exp === 'number' && claims.exp > 0 && world.now > claims.exp) {
    return { status: 401, fault: 'it has expired' };
  }
  if ((claims.token_use || 'access_token') !== 'access_token')
    return { status: 403, fault: 'it is no access token' };
  const strategy = config.scope_strategy ?? 'exact';
  if (strategy === 'none' && config.required_scope.length > 0) {
    return {
      unknown: 'how the introspection endpoint judges the scopes, which scope_strategy "none" leaves to it',
    };
  }
  const fault = findClaimFault(config, claims, claims.scope, strategy);
  return fault === undefined ? { claims } : { status: 403, fault };
}

function findTimeFault({ exp, nbf, iat }: Claims, now: number): string | undefined {
  if (typeof exp === 'number' && exp !== 0 && now > exp) return 'it has expired';
  if (typeof nbf === 'number' && now < nbf) return 'it is not valid yet';
  return typeof iat === 'number' && now < iat ? 'its `iat` is in the future' : undefined;
}

type Strategy = NonNullable<TokenAuthenticatorConfig['scope_strategy']>;

function findClaimFault(
  config: TokenAuthenticatorConfig,
  claims: Claims,
  scopes: unknown,
  strategy: Strategy,
): string | undefined {
  const audiences = [claims.aud].flat();
  const audience = config.target_audience.find((required) => !audiences.includes(required));
  if (audience !== undefined) return `it lacks the audience ${quote(audience)}`;
  if (config.trusted_issuers.length > 0 && !config.trusted_issuers.some((issuer) => issuer === claims.iss)) {
    return 'its issuer is not among trusted_issuers';
  }
  const granted = (typeof scopes === 'string' ? scopes.split(' ') : [scopes].flat()).filter(
    (scope) => typeof scope === 'string',
  );
  const scope = config.required_scope.find(
    (required) => !granted.some((has) => covers(has, required, strategy)),
  );
  return scope === undefined ? undefined : `it lacks the scope ${quote(scope)}`;
}

function covers(granted: string, required: string, strategy: Strategy): boolean {
  if (strategy === 'none') return false;
  if (granted === required) return true;
  if (strategy !== 'wildcard') return strategy === 'hierarchic' && required.startsWith(`${granted}.`);
  const [has, needs] = [granted.split('.'), required.split('.')];
  const fits = has.length === needs.length || (has.length < needs.length && has.at(-1) === '*');
  return fits && has.every((part, index) => (part === '*' ? needs[index] !== '' : part === needs[index]));
}
