import type { JsonObject, JsonValue } from '@pureplane/core';
import type { Token } from '../../../jwt-istio-translate/test/recorded-tokens.js';
import { type Manifest, ofKind } from '../harness/objects.js';
import { GATEWAY_IP } from '../harness/trial.js';
import type { RecordedRequest } from '../recording.js';
import type { Dice } from './dice.js';
import { CALLERS, ISSUER, METHODS, ORIGINS, PARTNER, PATHS, ROLES } from './names.js';

/** The time of every generated mesh, in Unix seconds. */
export const NOW = 1_800_000_000;

const ODD_PATHS = [
  ...[
    '/ADMIN',
    '/adminx',
    '/orders/1/items',
    '//admin',
    '/admin/',
    '/public/../admin',
    '/%61dmin',
    '/admin%2Fusers',
  ],
  ...[
    '/public/%2e%2e/admin',
    '/public/..;/admin',
    '/orders//1',
    '/a|b',
    '/orders/[1]',
    '/admin#x',
    '/public\\..\\admin',
  ],
  ...[
    '/orders/%C3%A9',
    '/admin;v=1',
    '/./admin',
    '/public/..%2Fadmin',
    '/admin%5cusers',
    '/orders/%00',
    '/orders/a%20b',
    '/orders/*',
  ],
];
const QUERIES = [
  'v=2',
  'debug',
  'v=a+b',
  'v=3&v=2',
  'v=%32',
  '',
  'access_token=junk',
  'debug=admin&v=',
  'next=/../admin',
];
const BEARER = { header: 'Authorization', prefix: 'Bearer ' };
const LOCATIONS: Token['location'][] = [
  ...[BEARER, BEARER, BEARER, BEARER, BEARER, BEARER],
  ...[
    { query: 'access_token' },
    { header: 'x-token', prefix: 'Key ' },
    { query: 'jwt' },
    { header: 'x-token' },
  ],
  ...[
    { header: 'Cookie', prefix: 'a=b; session=' },
    { ...BEARER, prefix: 'bearer ' },
    { header: 'Authorization' },
    { ...BEARER, suffix: ' x' },
  ],
];
const CLAIMS: [name: string, chance: number, values: JsonValue[]][] = [
  ['sub', 0.92, ['alice', 'bob', 'team/bob', '']],
  // A mesh is asked within a minute or two of signing, so no time is near an edge.
  ['exp', 0.9, [...Array(8).fill(NOW + 86_400), NOW - 3600]],
  ['nbf', 0.08, [NOW - 3600, NOW + 3600]],
  ['aud', 0.6, ['shop', ['shop', 'billing'], 'billing', 'http://shop', []]],
  ['role', 0.6, [...ROLES, ['guest', 'admin'], 'admin guest', '']],
  ['scope', 0.5, ['read', 'read write', ['read'], 'write']],
  ['scp', 0.3, [['read', 'write'], 'read write', 'read']],
  ['org', 0.35, [{ id: 'acme', teams: ['blue'] }, { teams: 'blue red' }, { id: 7 }, 'acme']],
  ['verified', 0.3, [true, 'true', false]],
  ['level', 0.2, [3, 1.5]],
  ['azp', 0.2, ['web', 'cli']],
];

function makeToken(dice: Dice): Omit<Token, 'location'> {
  const [iss, key] = dice.pick([
    ...Array(5).fill([ISSUER, 'rsa-1']),
    ...[
      [PARTNER, 'rsa-2'],
      [ISSUER, 'ec-1'],
      [PARTNER, 'rsa-2'],
      [ISSUER, 'rsa-2'],
      ['https://else.example', 'rsa-1'],
    ],
  ]);
  const claims: JsonObject = { iss };
  for (const [name, chance, values] of CLAIMS) if (dice.chance(chance)) claims[name] = dice.pick(values);
  return { claims, key, ...(dice.chance(0.08) && { header: { kid: dice.pick([null, 'rsa-1']) } }) };
}

function makeHeaders(dice: Dice, method: string): Record<string, string | string[]> {
  const isPreflight = method === 'OPTIONS' && dice.chance(0.8);
  const choices: [name: string, chance: number, values: (string | string[])[]][] = [
    ['x-role', 0.35, [...ROLES, ['admin', 'guest'], '', 'admin,guest']],
    ['x-ext-authz', 0.4, ['allow']],
    ['x-claim', 0.05, ROLES],
    ['origin', isPreflight ? 1 : 0.15, ORIGINS],
    ['access-control-request-method', isPreflight ? 0.95 : 0, METHODS],
    ['access-control-request-headers', isPreflight ? 0.4 : 0, ['x-role']],
    ['x-forwarded-for', 0.15, ['127.9.0.7', '10.0.0.1, 127.9.0.7', '127.9.0.7, 10.0.0.1', 'unknown']],
    ['x-forwarded-proto', 0.04, ['http', 'https']],
  ];
  return Object.fromEntries(
    choices.flatMap(([name, chance, values]) => dice.maybe(chance, () => [name, dice.pick(values)])),
  );
}

type Origin = Omit<RecordedRequest, 'method' | 'path'>;

function fromOutside(dice: Dice, objects: readonly Manifest[]): Origin {
  const text = JSON.stringify(objects.filter(({ kind }) => kind === 'Gateway'));
  const hosts = [
    ...(text.includes('.api.test') ? ['shop.api.test', 'shop.api.test', 'admin.api.test'] : []),
    ...['shop.example.com', 'shop.example.com', 'shop.example.com'],
    ...(text.includes('.internal.test') ? ['shop.internal.test', 'shop.internal.test'] : []),
    ...['admin.example.com', 'shop.example.com', 'a.shop.example.com'],
  ];
  const name = dice.pick(hosts);
  const host = dice.chance(0.9) ? name : dice.pick([`${name}:443`, name.toUpperCase(), 'shop.example.org']);
  const ports = [8443, 8080].filter((port) => text.includes(`:${port},`));
  const port = ports.length > 0 && dice.chance(0.3) ? dice.pick(ports) : undefined;
  const isPlain = port === undefined ? dice.chance(text.includes('"HTTP"') ? 0.35 : 0.01) : port === 8080;
  const own = name.endsWith('.api.test') && !text.includes('"addresses"') ? 'demo/api' : undefined;
  const gateway = name.endsWith('.internal.test')
    ? 'edge/internal-0'
    : (own ?? 'istio-system/istio-ingressgateway');
  // Where several gateways could take a host, DNS decides, and the objects do not say how.
  const isAmbiguous =
    /\*"/.test(text) || ofKind(objects, 'networking.istio.io/Gateway').some(({ spec }) => !spec.selector);
  return {
    host,
    ...(isAmbiguous && { gateway }),
    ...(isPlain && { scheme: 'http' }),
    ...(port && { port }),
    ...(!isPlain && dice.chance(text.includes('MUTUAL') ? 0.7 : 0.02) && { clientCertificate: true }),
    ...(!isPlain &&
      host.includes('.example.com') &&
      dice.chance(0.03) && { serverName: 'admin.example.com' }),
    sourceIp: dice.pick(['127.9.0.7', '127.7.0.1', '127.9.0.8']),
    gatewayIp: GATEWAY_IP,
  };
}

/** Requests that have a fair chance to meet the objects' routes and policies. */
export function makeRequests(dice: Dice, objects: readonly Manifest[], count: number): RecordedRequest[] {
  const tokens = Array.from({ length: 6 }, () => makeToken(dice));
  const settings = JSON.parse(objects.find(({ data }) => data)?.data?.mesh ?? '{}');
  const domains: string[] = [settings.trustDomain ?? 'cluster.local', ...(settings.trustDomainAliases ?? [])];
  // Each caller with a principal is one more proxy to start, so a mesh has few.
  const callers = [...dice.some(1, 2, () => `${dice.pick(domains)}/${dice.pick(CALLERS)}`), ''].map(
    (sourcePrincipal) => ({ sourcePrincipal, sourceIp: dice.pick(['127.9.0.7', '127.7.0.1']) }),
  );
  const services = ofKind(objects, 'Service').filter(({ spec }) => spec.selector);
  function fromInside(): Origin {
    const { metadata, spec } = dice.pick(services);
    const ports = spec.ports ?? [];
    const host = `${metadata.name}.${metadata.namespace}.svc.cluster.local`;
    return { host, ...(ports.length > 1 && { port: dice.pick(ports).port }), ...dice.pick(callers) };
  }
  return Array.from({ length: count }, () => {
    const method = dice.chance(0.99) ? dice.pick(METHODS) : dice.pick(['PURGE', 'get', 'FETCH']);
    const path = dice.pick(dice.chance(0.8) ? PATHS : ODD_PATHS);
    const token = dice.chance(0.05) ? 'malformed' : { ...dice.pick(tokens), location: dice.pick(LOCATIONS) };
    return {
      method,
      path: dice.chance(0.2) ? `${path}?${dice.pick(QUERIES)}` : path,
      ...(dice.chance(0.8) ? fromOutside(dice, objects) : fromInside()),
      headers: makeHeaders(dice, method),
      ...(dice.chance(0.55) && { token }),
    };
  });
}
