import type { Shape } from './shape.js';
import { LABEL_SELECTOR } from './workloads.js';

const reference = { group: 'text', kind: 'text', namespace: 'text', name: 'text' } as const;
const pairs = [{ name: 'text', value: 'text' }] as const;
const headerModifier = { set: pairs, add: pairs, remove: 'texts' } as const;
const valueMatches = [{ type: 'one of Exact|RegularExpression', name: 'text', value: 'text' }] as const;
const pathModifier = {
  type: 'one of ReplaceFullPath|ReplacePrefixMatch',
  replaceFullPath: 'text',
  replacePrefixMatch: 'text',
} as const;

const backendFilter = {
  type: 'text',
  requestHeaderModifier: headerModifier,
  responseHeaderModifier: headerModifier,
  requestRedirect: 'unread',
  urlRewrite: 'unread',
  cors: 'unread',
  requestMirror: 'unread',
  extensionRef: 'unread',
  externalAuth: 'unread',
} as const;

const ruleFilter = {
  ...backendFilter,
  requestRedirect: {
    scheme: 'text',
    hostname: 'text',
    path: pathModifier,
    port: 'number',
    statusCode: 'number',
  },
  urlRewrite: { hostname: 'text', path: pathModifier },
  cors: {
    allowOrigins: 'texts',
    allowMethods: 'texts',
    allowHeaders: 'texts',
    exposeHeaders: 'texts',
    allowCredentials: 'flag',
    maxAge: 'number',
  },
} as const;

/** The specs of Gateway API and of Ingress. */
export const GATEWAY_API_FIELDS = {
  'gateway.networking.k8s.io/GatewayClass': {
    controllerName: 'text',
    description: 'harmless',
    parametersRef: 'unread',
  },
  'gateway.networking.k8s.io/Gateway': {
    gatewayClassName: 'text',
    addresses: [{ type: 'text', value: 'text' }],
    infrastructure: { labels: 'labels', annotations: 'harmless', parametersRef: 'unread' },
    listeners: [
      {
        name: 'text',
        hostname: 'text',
        port: 'number',
        protocol: 'text',
        tls: { mode: 'one of Terminate|Passthrough', options: 'labels', certificateRefs: 'harmless' },
        allowedRoutes: {
          kinds: [{ group: 'text', kind: 'text' }],
          namespaces: { from: 'one of All|Selector|Same|None', selector: LABEL_SELECTOR },
        },
      },
    ],
    allowedListeners: 'harmless',
    defaultScope: 'unread',
    tls: 'unread',
  },
  'gateway.networking.k8s.io/HTTPRoute': {
    parentRefs: [{ ...reference, sectionName: 'text', port: 'number' }],
    hostnames: 'texts',
    useDefaultGateways: 'unread',
    rules: [
      {
        name: 'harmless',
        matches: [
          {
            path: { type: 'one of Exact|PathPrefix|RegularExpression', value: 'text' },
            method: 'text',
            headers: valueMatches,
            queryParams: valueMatches,
          },
        ],
        filters: [ruleFilter],
        backendRefs: [{ ...reference, port: 'number', weight: 'number', filters: [backendFilter] }],
        retry: 'harmless',
        sessionPersistence: 'harmless',
        timeouts: 'harmless',
      },
    ],
  },
  'gateway.networking.k8s.io/ReferenceGrant': {
    from: [{ group: 'text', kind: 'text', namespace: 'text' }],
    to: [{ group: 'text', kind: 'text', name: 'text' }],
  },
  'gateway.networking.k8s.io/BackendTLSPolicy': 'unread',
  'gateway.networking.k8s.io/GRPCRoute': 'unread',
  'gateway.networking.k8s.io/ListenerSet': 'unread',
  'gateway.networking.k8s.io/TCPRoute': 'unread',
  'gateway.networking.k8s.io/TLSRoute': 'unread',
  'gateway.networking.k8s.io/UDPRoute': 'unread',
  'gateway.networking.x-k8s.io/XBackend': 'unread',
  'gateway.networking.x-k8s.io/XBackendTrafficPolicy': 'harmless',
  'gateway.networking.x-k8s.io/XMesh': 'harmless',
  'networking.k8s.io/Ingress': 'unread',
  'networking.k8s.io/IngressClass': 'harmless',
  'networking.k8s.io/NetworkPolicy': 'unread',
} as const satisfies Record<string, Shape>;
