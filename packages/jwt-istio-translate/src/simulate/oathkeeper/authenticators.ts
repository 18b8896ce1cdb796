import { isRecord, quote } from '@pureplane/core/internal';
import type { JWK } from 'jose';
import { SCOPE_CLAIMS } from '../../istio/kyma.js';
import type { TokenConfig } from '../../oathkeeper/config.js';
import type { TokenAuthenticator } from '../model/oathkeeper-rules.js';
import { exactPattern, type Pattern, PRESENT } from '../model/pattern.js';
import { BEARER } from '../model/token-location.js';
import { isUnknown, some, type Unknown } from '../model/truth.js';
import type { Call } from '../pipeline/call.js';
import { hasClaim, readClaim, tokenAt } from '../pipeline/facts.js';
import type { Explanation } from '../pipeline/outcome.js';
import { type Claims, type Steps, settled, type Watcher, type World } from '../pipeline/world.js';
import type { Session } from './templates.js';

/** Why Oathkeeper refuses a token. `fault` completes "… refuses the token: ". */
export type Fault = { readonly fault: string } & Pick<Explanation, 'lack' | 'without'>;

/** The session of a token, or its refusal. */
export type TokenVerdict = Session | (Fault & { readonly status: 401 | 403 | 500 }) | Unknown;

type Strategy = NonNullable<TokenConfig['scope_strategy']>;

/** The token that an authenticator finds. Unlike Envoy, Oathkeeper takes the scheme in any case. */
export function findToken(
  { location }: TokenAuthenticator,
  call: Call,
  watcher: Watcher | undefined,
): string | undefined | Unknown {
  return location === BEARER
    ? tokenAt(call, location, 'bearer in any case', (text) => /^bearer (.+)/is.exec(text)?.[1], watcher)
    : tokenAt(call, location, 'not empty', (text) => text || undefined, watcher);
}

/** The `jwt` authenticator. Every failure is a 401. */
export function* checkJwt(config: TokenConfig, token: string, world: World): Steps<TokenVerdict> {
  const refuse = (fault: string, lack?: Fault['lack']): TokenVerdict => ({ status: 401, fault, lack });
  const { watcher } = world;
  const jwt = world.decode(token);
  if (typeof jwt === 'string' || /\s/.test(token)) return refuse('it is not a JWT');
  const { alg, kid } = jwt.header;
  const algorithms = config.allowed_algorithms?.length ? config.allowed_algorithms : ['RS256'];
  const supported = algorithms.filter((name) => /^[RPEH]S(?:256|384|512)$/.test(name));
  for (const name of supported) watcher?.text('algorithm', exactPattern(name));
  if (!supported.includes(String(alg)))
    return refuse(`its algorithm is not among allowed_algorithms (${algorithms.map(quote).join(', ')})`);
  watcher?.fact('token-kid-missing');
  if (typeof kid !== 'string' || kid === '') return refuse('it has no `kid`');
  const keys = (config.jwks_urls ?? [])
    .map((url) => world.keysOf(url) ?? [])
    .filter((set) => set.every(isReadable));
  const key = keys.flat().find((candidate) => candidate.kid === kid && candidate.use === 'sig');
  if (key === undefined)
    return refuse(
      `jwks_urls has no key ${quote(kid)} with use "sig", in a set of which Go can read every key`,
      'token-key-other',
    );
  const verified = yield* settled(world.verify(jwt, key));
  if (isUnknown(verified)) return verified;
  if (!verified) return refuse('its signature is wrong', 'token-key-other');

  const { claims } = jwt;
  const late = findTimeFault(claims, world);
  if (late) return refuse(late);
  const needsScopes = Boolean(config.required_scope?.length);
  const scopeClaim =
    SCOPE_CLAIMS.find((name) => {
      if (needsScopes) watcher?.claim([name], 'items', PRESENT);
      return claims[name] !== undefined;
    }) ?? 'scp';
  // Go gives up on a list of audiences that has anything but strings.
  const isMixed = Array.isArray(claims.aud) && claims.aud.some((audience) => typeof audience !== 'string');
  const fault = findClaimFault(
    config,
    isMixed ? { ...claims, aud: [] } : claims,
    scopeClaim,
    config.scope_strategy ?? 'wildcard',
    watcher,
  );
  if (fault) return { status: 401, ...fault };
  const { [scopeClaim]: scopes, ...others } = claims;
  const subject = typeof claims.sub === 'string' ? claims.sub : '';
  return { subject, extra: { ...others, scp: readClaim(scopes, 'words') }, hasToken: true };
}

/** One key that Go's library cannot read makes it give up on the whole set. */
function isReadable({ kty, crv = '', x5c = [] }: JWK): boolean {
  const isKnown =
    kty === 'EC'
      ? /^P-(?:256|384|521)$/.test(crv)
      : kty === 'OKP'
        ? crv === 'Ed25519'
        : kty === 'RSA' || kty === 'oct';
  // A certificate in DER starts with a sequence and its length.
  return (
    isKnown &&
    Array.isArray(x5c) &&
    x5c.every((text) => /^MI[A-Za-z\d+/]{100,}={0,2}$/.test(String(text).replace(/[\r\n]/g, '')))
  );
}

function findTimeFault(claims: Claims, { now, watcher }: World): string | undefined {
  const mistyped = ['exp', 'nbf', 'iat'].find(
    (name) => claims[name] !== undefined && typeof claims[name] !== 'number',
  );
  if (mistyped) return `its \`${mistyped}\` is not a number`;
  const [exp, nbf, iat] = [claims.exp, claims.nbf, claims.iat].map((time) => Math.trunc(Number(time ?? 0)));
  watcher?.fact('token-expired');
  watcher?.fact('token-just-expired');
  if (exp && now > exp) return 'it has expired';
  if (nbf && now < nbf) return 'it is not valid yet';
  watcher?.fact('token-issued-in-future');
  return iat && now < iat ? 'its `iat` is in the future' : undefined;
}

/** The `oauth2_introspection` authenticator. A live token that does not qualify is a 403. */
export function* introspect(config: TokenConfig, token: string, world: World): Steps<TokenVerdict> {
  const answer = yield* settled(world.introspect(token, config.introspection_url ?? ''));
  if (answer === 'failed') return { status: 500, fault: 'the introspection endpoint failed' };
  if (isUnknown(answer)) return answer;
  const claims: Claims = answer === 'inactive' ? { active: false } : answer.claims;
  const mistyped = findMistyped(claims);
  if (mistyped)
    return { status: 500, fault: `it cannot read the member \`${mistyped}\` of the endpoint's answer` };
  if ((claims.token_use || 'access_token') !== 'access_token')
    return { status: 403, fault: 'it is no access token' };
  if (claims.active === false || claims.active === null)
    return { status: 401, fault: 'it is not active', lack: 'token-key-other' };
  world.watcher?.fact('token-expired');
  world.watcher?.fact('token-just-expired');
  if (typeof claims.exp === 'number' && claims.exp > 0 && world.now > claims.exp)
    return { status: 401, fault: 'it has expired' };
  const strategy = config.scope_strategy ?? 'exact';
  // Under `none` the endpoint is told the scopes, and its answer stands.
  const fault = findClaimFault(
    strategy === 'none' ? { ...config, required_scope: [] } : config,
    claims,
    'scope',
    strategy,
    world.watcher,
  );
  if (fault) return { status: 403, ...fault };
  const [subject = '', username, clientId, scope] = ['sub', 'username', 'client_id', 'scope'].map((name) =>
    String(claims[name] ?? ''),
  );
  const audiences = readClaim(claims.aud, 'items');
  const extra = {
    ...(isRecord(claims.ext) && claims.ext),
    username,
    client_id: clientId,
    scope,
    ...(audiences.length > 0 && { aud: audiences }),
  };
  return { subject, extra, hasToken: true };
}

/** The member of an introspection answer that does not fit Oathkeeper's Go type. */
function findMistyped(claims: Claims): string | undefined {
  const isText = (value: unknown): boolean => typeof value === 'string';
  const types: Record<string, (value: unknown) => boolean> = {
    ...Object.fromEntries(
      ['sub', 'username', 'token_type', 'iss', 'client_id', 'scope', 'token_use'].map((name) => [
        name,
        isText,
      ]),
    ),
    active: (value) => typeof value === 'boolean',
    exp: Number.isInteger,
    ext: isRecord,
  };
  if (claims.aud !== undefined && ![claims.aud].flat().every(isText)) return 'aud';
  return Object.entries(types).find(
    ([name, fits]) => (claims[name] ?? undefined) !== undefined && !fits(claims[name]),
  )?.[0];
}

function findClaimFault(
  config: TokenConfig,
  claims: Claims,
  scopeClaim: string,
  strategy: Strategy,
  watcher: Watcher | undefined,
): Fault | undefined {
  const {
    target_audience: audiences = [],
    trusted_issuers: issuers = [],
    required_scope: scopes = [],
  } = config;
  const lacking = (without: string): Fault => ({
    fault: `it lacks ${without}`,
    lack: 'claim-missing',
    without,
  });
  if (
    issuers.length > 0 &&
    !some(issuers, (issuer) => hasClaim(claims, ['iss'], 'text', exactPattern(issuer), watcher))
  )
    return { fault: 'its issuer is not among trusted_issuers', lack: 'token-issuer-other' };
  const audience = audiences.find(
    (required) => !hasClaim(claims, ['aud'], 'items', exactPattern(required), watcher),
  );
  if (audience !== undefined) return lacking(`the audience ${quote(audience)}`);
  const scope = scopes.find(
    (required) => !hasClaim(claims, [scopeClaim], 'words', scopePattern(required, strategy), watcher),
  );
  return scope === undefined ? undefined : lacking(`the scope ${quote(scope)}`);
}

/** The granted scopes that cover a required one. */
function scopePattern(required: string, strategy: Strategy): Pattern {
  const needs = required.split('.');
  const parents = needs.slice(1, 16).map((_, index) => needs.slice(0, index + 1).join('.'));
  return {
    source: required,
    key: `scope ${strategy} ${required}`,
    hints: [required, ...parents.flatMap((parent) => [`${parent}.*`, parent]), '*'],
    test(granted) {
      if (strategy === 'none') return false;
      if (granted === required) return true;
      if (strategy !== 'wildcard') return strategy === 'hierarchic' && required.startsWith(`${granted}.`);
      const has = granted.split('.');
      const fits = has.length === needs.length || (has.length < needs.length && has.at(-1) === '*');
      return fits && has.every((part, index) => (part === '*' ? needs[index] !== '' : part === needs[index]));
    },
  };
}
