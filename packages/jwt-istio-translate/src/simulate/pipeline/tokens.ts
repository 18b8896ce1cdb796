import { quote } from '@pureplane/core/internal';
import { distinct } from '../../collections.js';
import type { Pattern } from '../model/pattern.js';
import type { Provider } from '../model/proxies.js';
import { describeLocation, type TokenLocation } from '../model/token-location.js';
import { isUnknown, some, type Unknown } from '../model/truth.js';
import type { Call } from './call.js';
import { type Facts, hasClaim, type Identity, isPreflight, tokenAt } from './facts.js';
import { type Lack, type Outcome, undetermined } from './outcome.js';
import { afterSuccess, withoutForgedClaims } from './token-effects.js';
import { type Claims, type Jwt, type Steps, settled, type World } from './world.js';

/** Stands in the Authorization header for the JWT that Oathkeeper's `id_token` mutator signs with its own key. */
export const MINTED_TOKEN = 'signed.by.oathkeeper';

interface Failure {
  /** Envoy's words. */
  readonly body: string;
  readonly why?: string;
  readonly status?: 403;
  readonly lack?: Lack;
}

interface Refusal {
  readonly provider: Provider;
  readonly location: TokenLocation;
  readonly failure: Failure;
}

/** The request after the token filter, and who it may be from. */
export interface Authenticated {
  readonly call: Call;
  /** None without a token, since authentication never demands one; several where Istio does not say which counts. */
  readonly identities: readonly Identity[];
}

const LEEWAY_SECONDS = 60;
const UNKNOWN_ISSUER: Failure = { body: 'Jwt issuer is not configured', lack: 'token-issuer-other' };
const SUPPORTED_ALGORITHM = /^(?:[RPEH]S(?:256|384|512)|EdDSA)$/;

/** What one provider makes of a request: the good tokens that it finds before the first bad one. */
interface Look {
  readonly found: readonly { location: TokenLocation; jwt: Jwt }[];
  readonly refusal?: Refusal;
}

/** Envoy's token filter. The first provider that finds tokens, all of them good, wins. */
export function* authenticate(providers: readonly Provider[], facts: Facts): Steps<Authenticated | Outcome> {
  const { world, doubts, trail } = facts.journey;
  const sent = withoutForgedClaims(providers, facts.call);
  if (isPreflight(facts.call, world.watcher)) return { call: sent, identities: [] };
  let call = sent;
  const refusals: Refusal[] = [];
  for (const provider of providers) {
    const look = yield* lookFor(provider, call, world);
    if (isUnknown(look)) return undetermined(look, provider.source);
    const { found, refusal } = look;
    if (
      refusal &&
      providers.length > 1 &&
      found.some((good) => isSameHeader(good.location, refusal.location))
    )
      return undetermined(
        { unknown: 'what Envoy makes of a header that it reads twice, with a good token and a bad one' },
        provider.source,
      );
    doubts.push(...provider.doubts);
    const last = found.at(-1);
    // Envoy removes a good token at once, so the next provider misses it even if this one goes on to refuse.
    if (last) call = afterSuccess(call, provider, last.jwt, found);
    if (refusal) refusals.push(refusal);
    else if (last) {
      trail.push(provider.source);
      const tokens = distinct(found.toReversed(), ({ jwt }) => jwt.text);
      return { call, identities: tokens.map(({ jwt }) => ({ provider, jwt })) };
    }
  }
  let [first] = refusals;
  if (first === undefined) return { call, identities: [] };
  // With several providers Envoy looks once more, at the tokens that are left, and stops at the first refusal.
  for (const provider of call !== sent && providers.length > 1 ? providers : []) {
    const look = yield* lookFor(provider, call, world);
    if (isUnknown(look)) return undetermined(look, provider.source);
    if (!look.refusal) continue;
    first = look.refusal;
    break;
  }
  const isTelling = ({ failure }: Refusal): boolean => failure.body !== UNKNOWN_ISSUER.body;
  return refuse(isTelling(first) ? first : (refusals.findLast(isTelling) ?? first), providers, facts);
}

function* lookFor(provider: Provider, call: Call, world: World): Steps<Look | Unknown> {
  const found: Look['found'][number][] = [];
  for (const location of provider.checkOrder) {
    const prefix = 'header' in location ? (location.prefix ?? '') : '';
    const token = tokenAt(call, location, prefix, (text) => afterPrefix(text, prefix), world.watcher);
    if (token === undefined) continue;
    const checked = isUnknown(token) ? token : yield* checkToken(provider, token, world);
    if (isUnknown(checked)) return checked;
    if ('body' in checked) return { found, refusal: { provider, location, failure: checked } };
    found.push({ location, jwt: checked });
  }
  return { found };
}

function isSameHeader(one: TokenLocation, other: TokenLocation): boolean {
  return 'header' in one && 'header' in other && one.header === other.header;
}

function refuse(
  { provider, location, failure }: Refusal,
  providers: readonly Provider[],
  { proxy, journey }: Facts,
): Outcome {
  const isGateway = proxy?.workload.isGateway === true;
  journey.trail.push(provider.source);
  const explain = () => {
    const trusted = distinct(providers.map(({ rule }) => quote(rule.issuer ?? ''))).join(', ');
    const why =
      failure.body === UNKNOWN_ISSUER.body && `The ${isGateway ? 'gateway' : 'workload'} trusts ${trusted}.`;
    const refusal = `The ${isGateway ? 'gateway' : 'sidecar'} refuses the token in ${describeLocation(location)}: ${failure.body}.`;
    const reason = [refusal, why, failure.why, 'A bad token is refused on every path, open ones too.']
      .filter(Boolean)
      .join(' ');
    return { reason, source: provider.source, lack: failure.lack };
  };
  return {
    decidedBy: isGateway ? 'gateway' : 'sidecar-jwt',
    status: failure.status ?? 401,
    body: failure.body,
    explain,
  };
}

/** Envoy looks for a prefix anywhere in the value, minds its case, and takes all that follows the token for part of it. */
function afterPrefix(text: string, prefix: string): string | undefined {
  if (prefix === '') return text;
  const start = text.indexOf(prefix);
  if (start < 0) return undefined;
  const rest = text.slice(start + prefix.length);
  const first = rest.search(/[\w.-]/);
  return first < 0 ? text : rest.slice(first);
}

function* checkToken(provider: Provider, token: string, world: World): Steps<Jwt | Failure | Unknown> {
  const { rule, keySet, issuer } = provider;
  const { watcher } = world;
  if (token === MINTED_TOKEN) {
    if (!issuer || /oathkeeper/i.test(`${rule.issuer} ${keySet}`))
      return { unknown: "the token that Oathkeeper's id_token mutator signs" };
    return {
      body: UNKNOWN_ISSUER.body,
      why: "Oathkeeper's id_token mutator has replaced the caller's token with its own.",
    };
  }
  const jwt = world.decode(token);
  if (typeof jwt === 'string') return { body: jwt };
  const { claims } = jwt;
  const malformed = findHeaderFault(jwt.header) ?? findClaimTypeFault(claims) ?? findSignatureFault(token);
  if (malformed) return { body: malformed };
  if (issuer && hasClaim(claims, ['iss'], 'text', issuer, watcher) !== true) {
    const isNear = String(claims.iss).replace(/\/$/, '') === issuer.source.replace(/\/$/, '');
    return isNear
      ? { ...UNKNOWN_ISSUER, why: "The token's `iss` differs from that only by a final slash." }
      : UNKNOWN_ISSUER;
  }
  if (typeof claims.nbf === 'number' && world.now + LEEWAY_SECONDS < claims.nbf)
    return { body: 'Jwt not yet valid' };
  watcher?.fact('token-expired');
  if (
    typeof claims.exp === 'number' &&
    claims.exp >= 1 &&
    world.now > Math.floor(claims.exp) + LEEWAY_SECONDS
  )
    return { body: 'Jwt is expired' };
  const { audiences = [] } = rule;
  if (
    audiences.length > 0 &&
    !some(audiences, (each) => hasClaim(claims, ['aud'], 'items', audiencePattern(each), watcher))
  ) {
    const why = `It needs one of the audiences ${audiences.map(quote).join(', ')}.`;
    return { body: 'Audiences in Jwt are not allowed', status: 403, why, lack: 'claim-missing' };
  }
  return yield* checkSignature(jwt, provider, world);
}

/** Envoy compares audiences without `http://`, `https://` and a final slash. */
function audiencePattern(source: string): Pattern {
  const bare = (audience: string): string => audience.replace(/^https?:\/\//, '').replace(/\/$/, '');
  const wanted = bare(source);
  const hints = [source, wanted, `${wanted}/`, `https://${wanted}`];
  return { source, key: `audience ${wanted}`, hints, test: (audience) => bare(audience) === wanted };
}

function* checkSignature(
  jwt: Jwt,
  { keySet, isDiscovered, rule }: Provider,
  world: World,
): Steps<Jwt | Failure | Unknown> {
  const keys = world.keysOf(keySet);
  if (keys === undefined && isDiscovered)
    return { unknown: `the keys that discovery finds for ${quote(rule.issuer ?? '')}` };
  const wrong: Failure = { body: 'Jwt verification fails', lack: 'token-key-other' };
  // Istio installs a placeholder key for a set that it could never fetch.
  if (keys === undefined)
    return { ...wrong, why: 'Its key set is unreachable: none was given for that URI.' };
  const { alg, kid } = jwt.header;
  const candidates = keys.filter(
    (key) => !(kid && key.kid && kid !== key.kid) && (!key.alg || key.alg === alg),
  );
  if (candidates.length === 0)
    return { ...wrong, body: "Jwks doesn't have key to match kid or alg from Jwt" };
  let unknown: Unknown | undefined;
  for (const key of candidates) {
    const verified = yield* settled(world.verify(asEnvoyReads(jwt), key));
    if (verified === true) return jwt;
    if (verified !== false) unknown = verified;
  }
  return unknown ?? wrong;
}

/** The length of an ECDSA signature in Base64, by that of one with a byte too many. */
const ECDSA_LENGTHS: Readonly<Record<number, number>> = { 87: 86, 130: 128, 178: 176 };

/** Envoy passes over spaces in a signature, and cuts one of ECDSA in halves, which loses an odd last byte. */
function asEnvoyReads(jwt: Jwt): Jwt {
  const start = jwt.text.lastIndexOf('.') + 1;
  const written = jwt.text.slice(start);
  const signature = written.replace(/\s/g, '');
  const kept = signature.slice(
    0,
    String(jwt.header.alg).startsWith('ES') ? ECDSA_LENGTHS[signature.length] : undefined,
  );
  return kept === written ? jwt : { ...jwt, text: jwt.text.slice(0, start) + kept };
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

/** Envoy's decoder passes over spaces. */
function findSignatureFault(token: string): string | undefined {
  const signature = token.slice(token.lastIndexOf('.') + 1).replace(/\s|={1,2}$/g, '');
  const isValid = /^[\w-]*$/.test(signature) && signature.length % 4 !== 1;
  return isValid ? undefined : 'Jwt signature is an invalid Base64url encoded';
}
