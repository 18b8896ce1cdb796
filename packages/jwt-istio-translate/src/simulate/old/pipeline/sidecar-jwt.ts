import { formatRef } from '@pureplane/core';
import { quote, valueAt } from '@pureplane/core/internal';
import { distinct } from '../../../collections.js';
import { describeLocation, type TokenLocation } from '../model/token-location.js';
import { isUnknown, type Unknown } from '../model/truth.js';
import type { Provider, Workload } from '../model/workloads.js';
import { type Call, isPreflight, isUnknownAt, textAt, withHeaders } from './call.js';
import { MINTED_TOKEN } from './oathkeeper-mutators.js';
import { type Outcome, undetermined, unmodelledField } from './outcome.js';
import { type Claims, type Jwt, type Steps, settled, type World } from './world.js';

/** A verified token, with the provider that accepted it. */
export interface Identity {
  readonly provider: Provider;
  readonly location: TokenLocation;
  readonly jwt: Jwt;
}

interface Failure {
  /** Envoy's words. */
  readonly body: string;
  readonly why?: string;
  readonly status?: 403;
}

const LEEWAY_SECONDS = 60;
const UNKNOWN_ISSUER = 'Jwt issuer is not configured';
const SUPPORTED_ALGORITHM = /^(?:[RPEH]S(?:256|384|512)|EdDSA)$/;

/**
 * The identities that a request may go on with, or its 401. There is none without a token, since
 * authentication never demands one, and there are several where Istio does not say which token counts.
 */
export function* authenticate(
  { providers }: Workload,
  call: Call,
  world: World,
): Steps<Identity[] | Outcome> {
  if (isPreflight(call)) return [];
  let worst: { provider: Provider; location: TokenLocation; failure: Failure } | undefined;
  for (const provider of providers) {
    const identities: Identity[] = [];
    let failed = false;
    for (const location of provider.locations) {
      if (isUnknownAt(call, location)) {
        return undetermined(
          { unknown: `what an earlier stage writes to ${describeLocation(location)}` },
          provider.object,
        );
      }
      const token = findToken(call, location);
      if (token === undefined) continue;
      const checked = yield* checkToken(provider, token, world);
      if (isUnknown(checked)) return undetermined(checked, provider.object);
      if ('claims' in checked) {
        identities.push({ provider, location, jwt: checked });
        continue;
      }
      failed = true;
      if (!worst || (worst.failure.body === UNKNOWN_ISSUER && checked.body !== UNKNOWN_ISSUER)) {
        worst = { provider, location, failure: checked };
      }
    }
    if (!failed && identities.length > 0) return distinct(identities, ({ jwt }) => jwt.text);
  }
  if (worst === undefined) return [];
  const { provider, location, failure } = worst;
  const explain = (): string => {
    const trusted = distinct(providers.map(({ rule }) => quote(rule.issuer))).join(', ');
    const why = failure.why ?? (failure.body === UNKNOWN_ISSUER ? `The workload trusts ${trusted}.` : '');
    const refusal = `The sidecar refuses the token in ${describeLocation(location)}: ${failure.body}.`;
    return [refusal, why, 'A bad token is refused on every path, open ones too.'].filter(Boolean).join(' ');
  };
  return {
    decidedBy: 'sidecar-jwt',
    status: failure.status ?? 401,
    body: failure.body,
    object: provider.object,
    explain,
  };
}

/** Envoy looks for a prefix anywhere in the value, and minds its case. */
function findToken(call: Call, location: TokenLocation): string | undefined {
  const text = textAt(call, location);
  if (text === undefined || !('header' in location) || !location.prefix) return text;
  const start = text.indexOf(location.prefix);
  if (start < 0) return undefined;
  const rest = text.slice(start + location.prefix.length);
  return /[\w.-]+/.exec(rest)?.[0] ?? rest;
}

function* checkToken(
  { rule, keySet, object }: Provider,
  token: string,
  world: World,
): Steps<Jwt | Failure | Unknown> {
  if (token === MINTED_TOKEN) {
    if (/oathkeeper/i.test(`${rule.issuer} ${keySet}`))
      return { unknown: "the token that Oathkeeper's id_token mutator signs" };
    return {
      body: UNKNOWN_ISSUER,
      why: "Oathkeeper's id_token mutator has replaced the caller's token with its own.",
    };
  }
  const jwt = world.decode(token);
  if (typeof jwt === 'string') return { body: jwt };
  const { header, claims } = jwt;
  const malformed = findHeaderFault(header) ?? findClaimTypeFault(claims);
  if (malformed) return { body: malformed };
  if ((claims.iss ?? '') !== rule.issuer) return { body: UNKNOWN_ISSUER };
  if (typeof claims.nbf === 'number' && world.now + LEEWAY_SECONDS < claims.nbf)
    return { body: 'Jwt not yet valid' };
  if (typeof claims.exp === 'number' && claims.exp !== 0 && world.now > claims.exp + LEEWAY_SECONDS) {
    return { body: 'Jwt is expired' };
  }
  if (
    rule.audiences.length > 0 &&
    !rule.audiences.some((audience) => [claims.aud].flat().includes(audience))
  ) {
    return { body: 'Audiences in Jwt are not allowed', status: 403 };
  }
  const unknown = rule.unmodelled.length > 0 && unmodelledField(rule.unmodelled[0], formatRef(object));
  if (unknown) return unknown;
  if (keySet === undefined) return { unknown: `the keys that discovery finds for ${quote(rule.issuer)}` };
  return yield* checkSignature(jwt, keySet, world);
}

function* checkSignature(jwt: Jwt, keySet: string, world: World): Steps<Jwt | Failure | Unknown> {
  const keys = world.keysOf(keySet);
  // Istio installs a placeholder key for a set that it could never fetch.
  if (keys === undefined)
    return {
      body: 'Jwt verification fails',
      why: 'Its key set is unreachable: none was given for that URI.',
    };
  const { alg, kid } = jwt.header;
  const candidates = keys.filter(
    (key) => !(kid && key.kid && kid !== key.kid) && (!key.alg || key.alg === alg),
  );
  if (candidates.length === 0) return { body: "Jwks doesn't have key to match kid or alg from Jwt" };
  let unknown: Unknown | undefined;
  for (const key of candidates) {
    const verified = yield* settled(world.verify(jwt, key));
    if (verified === true) return jwt;
    if (verified !== false) unknown = verified;
  }
  return unknown ?? { body: 'Jwt verification fails' };
}

/** What Envoy says of a token's header, if it minds anything. */
export function findHeaderFault({ alg, kid }: Claims): string | undefined {
  if (typeof alg !== 'string') return 'Jwt header [alg] field is required and must be a string';
  if (!SUPPORTED_ALGORITHM.test(alg)) return 'Jwt header [alg] is not supported';
  return kid === undefined || typeof kid === 'string' ? undefined : 'Jwt header [kid] field is not a string';
}

function findClaimTypeFault(claims: Claims): string | undefined {
  for (const name of ['iss', 'sub', 'jti']) {
    if (claims[name] !== undefined && typeof claims[name] !== 'string')
      return `Jwt payload [${name}] field is not a string`;
  }
  for (const name of ['iat', 'nbf', 'exp']) {
    const time = claims[name];
    if (time === undefined) continue;
    if (typeof time !== 'number') return `Jwt payload [${name}] field is not an integer`;
    if (time < 0 || time >= 2 ** 64) return `Jwt payload [${name}] field is not a positive 64 bit integer`;
  }
  const { aud = [] } = claims;
  const isValid = (Array.isArray(aud) ? aud : [aud]).every((audience) => typeof audience === 'string');
  return isValid ? undefined : 'Jwt payload [aud] field is not a string or string list';
}

/** The request as the sidecar passes it on: the token kept or removed, and claims copied to headers. */
export function afterAuthentication(call: Call, identity: Identity | undefined): Call {
  if (identity === undefined) return call;
  const { provider, location, jwt } = identity;
  const { forwardOriginalToken, outputPayloadToHeader, outputClaimToHeaders } = provider.rule;
  const changes: [string, string | null | undefined][] = outputClaimToHeaders.map(({ header, claim }) => {
    const value = valueAt(jwt.claims, claim.split('.'));
    return [header, value === undefined ? null : typeof value === 'object' ? undefined : String(value)];
  });
  if (outputPayloadToHeader) changes.push([outputPayloadToHeader, jwt.text.split('.')[1]]);
  if (!forwardOriginalToken && 'header' in location) changes.push([location.header, null]);
  return changes.length > 0 ? withHeaders(call, changes) : call;
}
