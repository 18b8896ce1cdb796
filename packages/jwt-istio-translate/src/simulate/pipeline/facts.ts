import { valueAt } from '@pureplane/core/internal';
import { type AddressPattern, isAddress } from '../model/addresses.js';
import type { Condition } from '../model/conditions.js';
import { NOT_EMPTY, type Pattern, PRESENT } from '../model/pattern.js';
import type { Envoy, Provider } from '../model/proxies.js';
import type { TokenLocation } from '../model/token-location.js';
import { and, isUnknown, not, some, type Truth, type Unknown } from '../model/truth.js';
import { type Call, cookieValue, headerOf, queryValue, rawQueryValue } from './call.js';
import type { Journey } from './outcome.js';
import type { ClaimReading, Claims, Jwt, Watcher } from './world.js';

/** The connection that a request reaches a proxy on. */
export interface Peer {
  /** Empty without mutual TLS. */
  readonly principal: string;
  /** The client itself, the gateway that it went through, or another Pod on its way. */
  readonly sender: 'client' | 'gateway' | 'other';
  readonly port: number | undefined;
  readonly serverName: string | Unknown;
  /** Whether the client showed a certificate, if the server asked for one. */
  readonly hasCertificate?: boolean | undefined;
}

/** A verified token, with the provider that accepted it. */
export interface Identity {
  readonly provider: Provider;
  readonly jwt: Jwt;
}

/** What a proxy knows of a request at one stage. */
export interface Facts {
  readonly journey: Journey;
  /** Absent for a caller's own sidecar, which only routes. */
  readonly proxy: Envoy | undefined;
  readonly peer: Peer;
  readonly call: Call;
  readonly identity: Identity | undefined;
}

/** A client's certificate is taken to have a name that is no identity of the mesh, so only `*` matches it. */
const CLIENT_NAME = 'client.invalid';

/** Headers whose value the proxies choose. */
const PROXY_HEADER = /^x-(?:request-id|forwarded-client-cert|b3-.*|envoy-(?!external-address$).*)$/;

/** Whether a condition holds: some listed value matches, or none is listed, and no excluded value does. */
export function holds(condition: Condition, facts: Facts): Truth {
  const { call, peer, journey, identity } = facts;
  const { watcher } = journey.world;
  switch (condition.on) {
    case 'unread':
      return condition.doubt;
    case 'path':
    case 'scheme':
      return judge(condition, (pattern) => pattern.test(call[condition.on === 'path' ? 'path' : 'scheme']));
    case 'method': {
      const takes = (method: string): Truth => judge(condition, (pattern) => pattern.test(method));
      watcher?.methods(condition, takes);
      return takes(call.method);
    }
    case 'host':
      return judge(condition, (pattern) => {
        watcher?.text('host', pattern);
        return pattern.test(call.host);
      });
    case 'port':
      if (peer.port === undefined) return { unknown: "the container's port, which the objects do not give" };
      return judge(condition, (pattern) => pattern.test(String(peer.port)));
    case 'serverName': {
      const { serverName } = peer;
      if (isUnknown(serverName)) return serverName;
      if (serverName)
        watcher?.blind({ unknown: 'connection.sni, which is tried with one name for each server' });
      return judge(condition, (pattern) => pattern.test(serverName));
    }
    case 'principal':
      if (peer.hasCertificate !== undefined) watcher?.fact('client-certificate');
      if (peer.hasCertificate) return judge(condition, (pattern) => pattern.test(CLIENT_NAME));
      if (peer.principal === '') return condition.values.length === 0;
      return judge(condition, (pattern) => {
        if (peer.sender === 'client') watcher?.text('principal', pattern);
        return pattern.test(peer.principal);
      });
    case 'peerAddress':
      return judge(condition, (block) => isFrom(block, peer.sender, journey));
    case 'clientAddress':
      return judge(condition, (block) => isForwardedFor(block, facts));
    case 'requestPrincipal':
      return judge(condition, ({ issuer, subject }) =>
        and(hasClaim(identity?.jwt.claims, ['iss'], 'text', issuer, watcher), () =>
          hasClaim(identity?.jwt.claims, ['sub'], 'text', subject, watcher),
        ),
      );
    case 'claim': {
      const reading = identity && isSplit(condition.claim, identity.provider) ? 'words' : 'items';
      return judge(condition, (pattern) =>
        hasClaim(identity?.jwt.claims, condition.claim, reading, pattern, watcher),
      );
    }
    case 'query':
      return judge(condition, (pattern) => {
        watcher?.text(`query ${condition.name}`, pattern);
        const value = rawQueryValue(call, condition.name);
        return value !== undefined && pattern.test(value);
      });
    case 'header':
      return judge(condition, (pattern) => hasHeader(condition, pattern, facts));
  }
}

function judge<Value>(
  lists: { values: readonly Value[]; notValues: readonly Value[] },
  test: (value: Value) => Truth,
): Truth {
  const isListed = lists.values.length === 0 || some(lists.values, test);
  return lists.notValues.length === 0 ? isListed : and(isListed, () => not(some(lists.notValues, test)));
}

/** Istio splits `scope` and `permission` at spaces, but not `scp`, `scopes` or `aud`. */
function isSplit(claim: readonly string[], { rule }: Provider): boolean {
  const name = claim.join('.');
  return name === 'scope' || name === 'permission' || rule.spaceDelimitedClaims?.includes(name) === true;
}

/** The strings that a claim has, read one way. Numbers and booleans are none. */
export function readClaim(claim: unknown, reading: ClaimReading): string[] {
  if (typeof claim === 'string') return reading === 'words' ? claim.split(' ').filter(Boolean) : [claim];
  return Array.isArray(claim) && reading !== 'text' ? claim.filter((item) => typeof item === 'string') : [];
}

/** Whether a token has a claim with a value that matches. */
export function hasClaim(
  claims: Claims | undefined,
  path: readonly string[],
  reading: ClaimReading,
  pattern: Pattern,
  watcher: Watcher | undefined,
): Truth {
  if (claims === undefined) return false;
  watcher?.claim(path, reading, pattern);
  return some(readClaim(valueAt(claims, path), reading), pattern.test);
}

function hasHeader(
  { name, isEmptyIfMissing }: Extract<Condition, { on: 'header' }>,
  pattern: Pattern,
  facts: Facts,
): Truth {
  const { call, journey } = facts;
  const { watcher } = journey.world;
  if (name === 'host' || name.startsWith(':')) {
    const on = name === ':method' ? 'method' : name === ':scheme' ? 'scheme' : 'host';
    if (name !== ':path') return holds({ on, field: name, values: [pattern], notValues: [] }, facts);
    watcher?.blind({ unknown: 'a condition on the header :path' });
    return pattern.test(call.path + call.query);
  }
  if (PROXY_HEADER.test(name) && call.headers.get(name)?.from !== 'constant')
    return { unknown: `what the proxies write to the header ${name}` };
  watchHeader(call, name, pattern, watcher);
  const value = headerOf(call, name);
  if (value === undefined) {
    // Where no gateway has set the protocol, the first sidecar does.
    const standIn = name === 'x-forwarded-proto' ? 'http' : isEmptyIfMissing ? '' : undefined;
    if (standIn === undefined || pattern.test(standIn) !== true) return false;
    watchHeader(call, name, PRESENT, watcher);
    return true;
  }
  if (isUnknown(value)) return call.headers.get(name)?.from === 'address' ? UNKNOWN_ADDRESS.client : value;
  return some(call.headers.get(name)?.values ?? [], pattern.test);
}

/** Announces a question about a header as one about what the header came from. */
export function watchHeader(call: Call, name: string, pattern: Pattern, watcher: Watcher | undefined): void {
  if (watcher === undefined) return;
  const from = call.headers.get(name)?.from ?? 'client';
  if (from === 'client') watcher.text(`header ${name}`, pattern);
  else if (from === 'address') watcher.text('sourceIp', pattern);
  else if (from === 'request')
    watcher.blind({ unknown: `the header ${name}, which is made from other parts of the request` });
  else if (from !== 'constant') watcher.claim(from, pattern === PRESENT ? 'items' : 'text', pattern);
}

/** Whether a request is a CORS preflight. */
export function isPreflight(call: Call, watcher: Watcher | undefined): boolean {
  const has = (name: string): boolean => {
    watchHeader(call, name, NOT_EMPTY, watcher);
    return Boolean(headerOf(call, name));
  };
  watcher?.text('method', OPTIONS);
  return call.method === 'OPTIONS' && has('access-control-request-method') && has('origin');
}

const OPTIONS: Pattern = { source: 'OPTIONS', key: 'OPTIONS', test: (method) => method === 'OPTIONS' };

/** The token at a location, as `find` takes it from the text there. */
export function tokenAt(
  call: Call,
  location: TokenLocation,
  key: string,
  find: (text: string) => string | undefined,
  watcher: Watcher | undefined,
): string | undefined | Unknown {
  const name = 'header' in location ? location.header : 'cookie';
  const from = 'query' in location ? 'client' : (call.headers.get(name)?.from ?? 'client');
  if (from === 'client') watcher?.token(location, key, find);
  else if (from !== 'constant')
    watcher?.blind({ unknown: `the token that an earlier stage writes to the header ${name}` });
  const whole = 'query' in location ? queryValue(call, location.query) : headerOf(call, name);
  const text =
    'cookie' in location && typeof whole === 'string' ? cookieValue(whole, location.cookie) : whole;
  return typeof text === 'string' ? find(text) : text;
}

const UNKNOWN_ADDRESS = {
  client: { unknown: "the client's address: pass `sourceIp`" },
  gateway: { unknown: "the address of the gateway's Pod: pass `gatewayIp`" },
  other: { unknown: "the address of Oathkeeper's Pod" },
};

function isFrom(block: AddressPattern, sender: Peer['sender'], journey: Journey): Truth {
  const subject = sender === 'client' ? 'sourceIp' : sender === 'gateway' ? 'gatewayIp' : undefined;
  // A Pod's address is never one of loopback, so it would only make a false example.
  if (subject === 'sourceIp' || (subject && block.ofAnyPeer === undefined))
    journey.world.watcher?.text(subject, block);
  const address = subject && journey[subject];
  return address === undefined ? (block.ofAnyPeer ?? UNKNOWN_ADDRESS[sender]) : block.test(address);
}

/** The entry of `X-Forwarded-For` that a proxy believes, counted from the end, if it is an address. */
export function forwardedFor(list: string, position: number): string | undefined {
  const entry = position > 0 ? list.split(',').at(-position)?.trim() : undefined;
  return entry !== undefined && isAddress(entry) ? entry : undefined;
}

/** A sidecar believes the last entry, which is the gateway's peer. A gateway believes only the proxies that it is told of. */
function isForwardedFor(block: AddressPattern, { call, peer, proxy, journey }: Facts): Truth {
  const isGateway = proxy?.workload.isGateway === true;
  const position = isGateway ? journey.model.settings.numTrustedProxies : 1;
  const name = 'x-forwarded-for';
  if (position === 0 || (!isGateway && call.headers.get(name)?.from === 'address'))
    return isFrom(block, 'client', journey);
  const { watcher } = journey.world;
  const about = (key: string, hints: readonly string[], test: (entry: string) => Truth): Pattern => ({
    source: block.source,
    key: `${key} at ${position}`,
    hints: hints.map((hint) => Array.from({ length: Math.min(position, 16) }, () => hint).join(',')),
    test: (list) => {
      const entry = forwardedFor(list, position);
      return entry !== undefined && test(entry);
    },
  });
  watchHeader(
    call,
    name,
    about('address', ['198.51.100.1'], () => true),
    watcher,
  );
  const list = headerOf(call, name) ?? '';
  if (isUnknown(list)) return block.ofAnyPeer ?? list;
  const entry = forwardedFor(list, position);
  if (entry === undefined) return isFrom(block, peer.sender, journey);
  watchHeader(call, name, about(block.key, block.hints ?? [], block.test), watcher);
  return block.test(entry);
}
