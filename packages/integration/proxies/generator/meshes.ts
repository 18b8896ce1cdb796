import type { JsonObject } from '@pureplane/core';
import { findAll, isObject, objectsIn } from '../harness/json.js';
import type { Manifest } from '../harness/objects.js';
import type { Pilot } from '../harness/pilot.js';
import type { Recording } from '../recording.js';
import { Dice } from './dice.js';
import { fill, type Vocabulary } from './fill.js';
import { GATEWAY_API_WORDS } from './gateway-api-words.js';
import { JWKS } from './names.js';
import { DESTINATION_WORDS, GATEWAY_WORDS, ROUTE_WORDS } from './networking-words.js';
import { makeRequests, NOW } from './requests.js';
import { AUTHENTICATION_WORDS, PEER_WORDS, POLICY_WORDS, SETTINGS_WORDS } from './security-words.js';
import { makeGatewayPod, makeNamespace, makeWorkload, manifest } from './workloads.js';

const KINDS = {
  Gateway: ['networking.istio.io/Gateway', GATEWAY_WORDS],
  VirtualService: ['networking.istio.io/VirtualService', ROUTE_WORDS],
  DestinationRule: ['networking.istio.io/DestinationRule', DESTINATION_WORDS],
  AuthorizationPolicy: ['security.istio.io/AuthorizationPolicy', POLICY_WORDS],
  RequestAuthentication: ['security.istio.io/RequestAuthentication', AUTHENTICATION_WORDS],
  PeerAuthentication: ['security.istio.io/PeerAuthentication', PEER_WORDS],
  ApiGateway: ['gateway.networking.k8s.io/Gateway', GATEWAY_API_WORDS],
  HTTPRoute: ['gateway.networking.k8s.io/HTTPRoute', GATEWAY_API_WORDS],
  ReferenceGrant: ['gateway.networking.k8s.io/ReferenceGrant', GATEWAY_API_WORDS],
} as const satisfies Record<string, [type: string, Vocabulary]>;

const NAMESPACES = ['demo', 'demo', 'demo', 'istio-system', 'other'];
const SHOP = { destination: { host: 'shop.demo.svc.cluster.local', port: { number: 80 } } };
const ADMIN = { destination: { host: 'admin.demo.svc.cluster.local', port: { number: 80 } } };
const https = (host: string): JsonObject => ({
  hosts: [host],
  port: { number: 443, name: 'https', protocol: 'HTTPS' },
  tls: { mode: 'SIMPLE', credentialName: 'certs' },
});

/** Makes an object, and makes it anew if it turns out to be invalid. */
export type Draft = () => Manifest;

const ATTEMPTS = 5;

function draft(
  dice: Dice,
  kind: keyof typeof KINDS,
  namespace: string,
  name: string,
  start?: JsonObject,
  finish?: (spec: JsonObject) => void,
): Draft {
  const [type, vocabulary] = KINDS[kind];
  return () => {
    const spec = fill(dice, vocabulary, type, start);
    finish?.(spec);
    const object = manifest(type, namespace, name, spec);
    // Age orders some objects, and the name breaks a tie.
    object.metadata.creationTimestamp = `2025-01-0${dice.pick([1, 2, 3])}T00:00:00Z`;
    return object;
  };
}

function draftGateways(dice: Dice): Draft[] {
  const usual = https('*.example.com');
  const taken = new Set(['443 *.example.com']);
  /** Two TLS servers for one name can keep a whole port from coming up, which leaves little else to test. */
  function tidy(spec: JsonObject): void {
    const servers = objectsIn(spec.servers).filter(({ port, tls, hosts }) => {
      const [number] = findAll(port, 'number');
      const keys = [hosts].flat().map((host) => `${number} ${tls ? `${host}`.replace(/.*\//, '') : '*'}`);
      const isRepeat = number !== 80 && keys.some((key) => taken.has(key));
      for (const key of keys) taken.add(key);
      return !isRepeat || dice.chance(0.05);
    });
    for (const [index, { port }] of servers.entries()) if (isObject(port)) port.name = `port-${index}`;
    spec.servers = servers;
  }
  const selector = { istio: 'ingressgateway' };
  const hosts = dice.pick([
    ...Array(12).fill(['*.example.com']),
    ['demo/*.example.com'],
    ['./*.example.com'],
  ]);
  const tls = { mode: dice.chance(0.1) ? 'MUTUAL' : 'SIMPLE', credentialName: 'certs' };
  return [
    draft(dice, 'Gateway', 'kyma-system', 'kyma-gateway', { selector }, (spec) => {
      tidy(spec);
      const others = dice.chance(0.45) ? [] : objectsIn(spec.servers);
      spec.servers = others.toSpliced(dice.pick([0, 0, 1, 3]), 0, { ...usual, hosts, tls });
    }),
    ...dice.maybe(0.25, () => draft(dice, 'Gateway', 'demo', 'extra', {}, tidy)),
    ...dice
      .maybe(0.12, () => [
        makeGatewayPod,
        draft(dice, 'Gateway', 'edge', 'internal', {
          selector: { istio: 'internal' },
          servers: [https('*.internal.test')],
        }),
        draft(dice, 'VirtualService', 'demo', 'inside', {
          hosts: ['shop.internal.test'],
          gateways: ['edge/internal'],
        }),
      ])
      .flat(),
  ];
}

function draftRoutes(dice: Dice): Draft[] {
  // Most requests should get as far as the policies.
  function addCatchAll({ http }: JsonObject): void {
    const weighted = [
      { ...SHOP, weight: dice.pick([50, 100, 0]) },
      { ...ADMIN, weight: dice.pick([50, 0]) },
    ];
    if (Array.isArray(http) && dice.chance(0.85)) http.push({ route: dice.chance(0.1) ? weighted : [SHOP] });
  }
  const outside = { hosts: ['shop.example.com'], gateways: ['kyma-system/kyma-gateway'] };
  const inside = { hosts: [SHOP.destination.host], gateways: ['mesh'] };
  return [
    draft(dice, 'VirtualService', 'demo', 'shop', outside, addCatchAll),
    ...dice.some(0, 3, (index) =>
      draft(
        dice,
        'VirtualService',
        dice.pick(['demo', 'other', 'kyma-system']),
        `${dice.pick(['route', 'zone'])}-${index}`,
      ),
    ),
    ...dice.maybe(0.1, () => draft(dice, 'VirtualService', dice.pick(['demo', 'other']), 'mesh', inside)),
    ...dice
      .maybe(0.3, () =>
        dice.some(1, 2, (index) => draft(dice, 'DestinationRule', dice.pick(NAMESPACES), `rule-${index}`)),
      )
      .flat(),
  ];
}

function draftGatewayApi(dice: Dice): Draft[] {
  const addresses = [{ type: 'Hostname', value: 'istio-ingressgateway.istio-system.svc.cluster.local' }];
  const isDeployed = dice.chance(0.7);
  const home = isDeployed || dice.chance(0.1) ? 'demo' : 'istio-system';
  function tidy({ rules, parentRefs }: JsonObject): void {
    for (const rule of objectsIn(rules))
      if (findAll(rule, 'requestRedirect').length > 0) delete rule.backendRefs;
    for (const parent of objectsIn(parentRefs)) if (parent.namespace) parent.namespace = home;
  }
  const onService = { parentRefs: [{ group: '', kind: 'Service', name: 'shop', namespace: 'demo' }] };
  const anywhere = (): string => dice.pick(['demo', 'demo', 'other']);
  return [
    draft(dice, 'ApiGateway', home, 'api', isDeployed ? {} : { addresses }),
    ...dice.some(1, 4, (index) => draft(dice, 'HTTPRoute', anywhere(), `route-${index}`, {}, tidy)),
    ...dice.maybe(0.15, () =>
      draft(dice, 'HTTPRoute', anywhere(), 'inside', onService, (spec) => tidy({ rules: spec.rules ?? [] })),
    ),
    ...dice.maybe(0.6, () => draft(dice, 'ReferenceGrant', dice.pick(['other', 'demo']), 'grant')),
    ...dice.maybe(0.1, () => () => ({
      apiVersion: 'gateway.networking.k8s.io/v1',
      kind: 'GatewayClass',
      metadata: { name: 'istio' },
      spec: { controllerName: 'istio.io/gateway-controller' },
    })),
  ];
}

/** A policy or an authentication, for a workload, a namespace, the mesh or a gateway. */
function draftGuard(dice: Dice, kind: keyof typeof KINDS, name: string, start: JsonObject = {}): Draft {
  if (dice.chance(0.8)) return draft(dice, kind, dice.pick(NAMESPACES), name, start);
  const [namespace, istio] = dice.pick([
    ['istio-system', 'ingressgateway'],
    ['istio-system', 'ingressgateway'],
    ['edge', 'internal'],
  ] as const);
  return draft(dice, kind, namespace, name, { ...start, selector: { matchLabels: { istio } } });
}

function draftPolicy(dice: Dice, name: string): Draft {
  const custom = { action: 'CUSTOM', provider: { name: dice.pick(['authz', 'authz', 'authz', 'second']) } };
  const make = draftGuard(dice, 'AuthorizationPolicy', name, dice.chance(0.15) ? custom : {});
  return () => {
    const policy = make();
    if (dice.chance(0.04))
      policy.metadata.annotations = { 'istio.io/dry-run': dice.pick(['true', 'false', 'T']) };
    return policy;
  };
}

function makeSettings(dice: Dice): Manifest[] {
  const envoyExtAuthzHttp = {
    service: 'authorizer.istio-system.svc.cluster.local',
    port: 80,
    includeRequestHeadersInCheck: ['x-ext-authz'],
    failOpen: dice.chance(0.3),
  };
  const start = { extensionProviders: [{ name: dice.chance(0.85) ? 'authz' : 'second', envoyExtAuthzHttp }] };
  const mesh = JSON.stringify(fill(dice, SETTINGS_WORDS, 'mesh.istio.io/MeshConfig', start));
  return [
    {
      apiVersion: 'v1',
      kind: 'ConfigMap',
      metadata: { name: 'istio', namespace: 'istio-system' },
      data: { mesh },
    },
    manifest('/Service', 'istio-system', 'authorizer', { ports: [{ name: 'http', port: 80 }] }),
  ];
}

/** The parts of a random mesh. */
export function draftMesh(dice: Dice): Draft[] {
  // Gateway API's listeners select namespaces by their labels.
  const hasGatewayApi = dice.chance(0.3);
  const valid = [
    ...['demo', 'other'].flatMap((name) =>
      dice.maybe(hasGatewayApi ? 0.85 : 0.2, () => makeNamespace(dice, name)),
    ),
    ...makeWorkload(dice, 'demo', 'shop'),
    ...makeWorkload(dice, 'demo', 'admin'),
    ...makeWorkload(dice, 'other', 'cart'),
    ...dice.maybe(0.25, () => makeSettings(dice)).flat(),
  ];
  return [
    ...valid.map((object) => () => object),
    ...draftGateways(dice),
    ...draftRoutes(dice),
    ...(hasGatewayApi ? draftGatewayApi(dice) : []),
    ...dice.some(0, 4, (index) => draftPolicy(dice, `policy-${index}`)),
    ...dice.some(0, 3, (index) => draftGuard(dice, 'RequestAuthentication', `jwt-${index}`)),
    ...dice
      .maybe(0.3, () =>
        dice.some(1, 3, (index) =>
          draft(dice, 'PeerAuthentication', dice.pick(NAMESPACES), `peers-${index}`),
        ),
      )
      .flat(),
  ];
}

/** Objects that a cluster would accept. A draft that stays invalid is left out. */
export async function admitted(pilot: Pilot, drafts: Draft[], attempts = ATTEMPTS): Promise<Manifest[]> {
  if (drafts.length === 0 || attempts === 0) return [];
  const objects = drafts.map((make) => make());
  const refusals = await pilot.validate(objects);
  const again = drafts.filter((_, index) => refusals[index] !== '');
  return [
    ...objects.filter((_, index) => refusals[index] === ''),
    ...(await admitted(pilot, again, attempts - 1)),
  ];
}

/** The mesh of a seed, with requests for it. */
export async function generateMesh(pilot: Pilot, seed: number, requestCount: number): Promise<Recording> {
  const dice = new Dice(seed);
  const objects = await admitted(pilot, draftMesh(dice));
  return {
    name: `seed-${seed}`,
    now: NOW,
    objects,
    jwks: JWKS,
    requests: makeRequests(dice, objects, requestCount),
  };
}
