import type { Shape } from './shape.js';

const stringMatch = { exact: 'text', prefix: 'text', regex: 'text' } as const;
const headerChanges = { set: 'labels', add: 'labels', remove: 'texts' } as const;
const headers = { request: headerChanges, response: headerChanges } as const;
const port = { number: 'number' } as const;
const selector = { matchLabels: 'labels' } as const;
const targetRef = { group: 'text', kind: 'text', name: 'text', namespace: 'text' } as const;

const httpRoute = {
  name: 'harmless',
  match: [
    {
      name: 'harmless',
      statPrefix: 'harmless',
      uri: stringMatch,
      ignoreUriCase: 'flag',
      method: stringMatch,
      authority: stringMatch,
      scheme: stringMatch,
      port: 'number',
      headers: { '*': stringMatch },
      withoutHeaders: { '*': stringMatch },
      queryParams: { '*': stringMatch },
      gateways: 'texts',
      sourceLabels: 'labels',
      sourceNamespace: 'text',
    },
  ],
  route: [{ destination: { host: 'text', port, subset: 'text' }, weight: 'number', headers }],
  redirect: {
    uri: 'text',
    prefixRewrite: 'text',
    authority: 'text',
    scheme: 'text',
    port: 'number',
    derivePort: 'one of FROM_PROTOCOL_DEFAULT|FROM_REQUEST_PORT',
    redirectCode: 'number',
  },
  directResponse: { status: 'number', body: { string: 'text', bytes: 'text' } },
  rewrite: { uri: 'text', authority: 'text', uriRegexRewrite: { match: 'text', rewrite: 'text' } },
  headers,
  corsPolicy: {
    allowOrigin: 'texts',
    allowOrigins: [stringMatch],
    allowMethods: 'texts',
    allowHeaders: 'texts',
    exposeHeaders: 'texts',
    maxAge: 'text',
    allowCredentials: 'flag',
    unmatchedPreflights: 'one of UNSPECIFIED|FORWARD|IGNORE',
  },
  delegate: 'unread',
  // The workload is taken to answer, and in time.
  fault: { abort: 'unread', delay: 'harmless' },
  timeout: 'harmless',
  retries: 'harmless',
  // A mirror gets a copy of the request, though its answer is dropped.
  mirror: 'unread',
  mirrors: 'unread',
  mirror_percent: 'harmless',
  mirrorPercent: 'harmless',
  mirrorPercentage: 'harmless',
} as const;

const clientTls = {
  mode: 'one of DISABLE|SIMPLE|MUTUAL|ISTIO_MUTUAL',
  subjectAltNames: 'unread',
  sni: 'harmless',
  caCertificates: 'harmless',
  caCrl: 'harmless',
  clientCertificate: 'harmless',
  credentialName: 'harmless',
  insecureSkipVerify: 'harmless',
  privateKey: 'harmless',
} as const;

const balancing = {
  connectionPool: 'harmless',
  loadBalancer: 'harmless',
  outlierDetection: 'harmless',
} as const;

const trafficPolicy = {
  ...balancing,
  tls: clientTls,
  portLevelSettings: [{ ...balancing, port, tls: clientTls }],
  retryBudget: 'harmless',
  proxyProtocol: 'unread',
  tunnel: 'unread',
} as const;

const mtls = { mode: 'one of UNSET|DISABLE|PERMISSIVE|STRICT' } as const;

/** The specs of Istio's networking, security and extensions APIs. */
export const ISTIO_FIELDS = {
  'networking.istio.io/VirtualService': {
    hosts: 'texts',
    gateways: 'texts',
    exportTo: 'texts',
    http: [httpRoute],
    tcp: 'unread',
    tls: 'unread',
  },
  'networking.istio.io/Gateway': {
    selector: 'labels',
    servers: [
      {
        name: 'harmless',
        hosts: 'texts',
        port: { number: 'number', protocol: 'text', name: 'text', targetPort: 'harmless' },
        bind: 'unread',
        defaultEndpoint: 'harmless',
        tls: {
          mode: 'one of PASSTHROUGH|SIMPLE|MUTUAL|AUTO_PASSTHROUGH|ISTIO_MUTUAL|OPTIONAL_MUTUAL',
          httpsRedirect: 'flag',
          // The certificates are taken to exist, and a client to speak the versions and ciphers on offer.
          credentialName: 'harmless',
          credentialNames: 'harmless',
          caCertCredentialName: 'harmless',
          caCertificates: 'harmless',
          caCrl: 'harmless',
          serverCertificate: 'harmless',
          privateKey: 'harmless',
          tlsCertificates: 'harmless',
          cipherSuites: 'harmless',
          minProtocolVersion: 'harmless',
          maxProtocolVersion: 'harmless',
          insecureSkipVerify: 'unread',
          subjectAltNames: 'unread',
          verifyCertificateHash: 'unread',
          verifyCertificateSpki: 'unread',
        },
      },
    ],
  },
  'networking.istio.io/DestinationRule': {
    host: 'text',
    exportTo: 'texts',
    workloadSelector: selector,
    trafficPolicy,
    subsets: [{ name: 'text', labels: 'labels', trafficPolicy }],
  },
  'networking.istio.io/EnvoyFilter': 'unread',
  'networking.istio.io/ProxyConfig': 'unread',
  'networking.istio.io/ServiceEntry': 'unread',
  'networking.istio.io/Sidecar': 'unread',
  'networking.istio.io/WorkloadEntry': 'unread',
  'networking.istio.io/WorkloadGroup': 'harmless',
  'extensions.istio.io/TrafficExtension': 'unread',
  'extensions.istio.io/WasmPlugin': 'unread',
  'security.istio.io/PeerAuthentication': { selector, mtls, portLevelMtls: { '*': mtls } },
  'security.istio.io/RequestAuthentication': {
    selector,
    targetRef,
    targetRefs: [targetRef],
    jwtRules: [
      {
        issuer: 'text',
        audiences: 'texts',
        jwks: 'text',
        jwksUri: 'text',
        jwks_uri: 'text',
        fromHeaders: [{ name: 'text', prefix: 'text' }],
        fromParams: 'texts',
        fromCookies: 'texts',
        forwardOriginalToken: 'flag',
        outputPayloadToHeader: 'text',
        outputClaimToHeaders: [{ header: 'text', claim: 'text' }],
        spaceDelimitedClaims: 'texts',
        timeout: 'harmless',
      },
    ],
  },
  'security.istio.io/AuthorizationPolicy': {
    selector,
    targetRef,
    targetRefs: [targetRef],
    action: 'one of ALLOW|DENY|AUDIT|CUSTOM',
    provider: { name: 'text' },
    rules: [
      {
        from: [
          {
            source: {
              principals: 'texts',
              notPrincipals: 'texts',
              namespaces: 'texts',
              notNamespaces: 'texts',
              serviceAccounts: 'texts',
              notServiceAccounts: 'texts',
              trustDomains: 'texts',
              notTrustDomains: 'texts',
              ipBlocks: 'texts',
              notIpBlocks: 'texts',
              remoteIpBlocks: 'texts',
              notRemoteIpBlocks: 'texts',
              requestPrincipals: 'texts',
              notRequestPrincipals: 'texts',
            },
          },
        ],
        to: [
          {
            operation: {
              hosts: 'texts',
              notHosts: 'texts',
              ports: 'texts',
              notPorts: 'texts',
              methods: 'texts',
              notMethods: 'texts',
              paths: 'texts',
              notPaths: 'texts',
            },
          },
        ],
        when: [{ key: 'text', values: 'texts', notValues: 'texts' }],
      },
    ],
  },
} as const satisfies Record<string, Shape>;

/** Istio's MeshConfig, which is the key `mesh` of the ConfigMap istio-system/istio. */
export const MESH_CONFIG_FIELDS = {
  trustDomain: 'text',
  trustDomainAliases: 'texts',
  rootNamespace: 'text',
  enableAutoMtls: 'flag',
  pathNormalization: { normalization: 'one of DEFAULT|NONE|BASE|MERGE_SLASHES|DECODE_AND_MERGE_SLASHES' },
  extensionProviders: [
    {
      name: 'text',
      envoyExtAuthzHttp: { failOpen: 'flag', '*': 'harmless' },
      envoyExtAuthzGrpc: { failOpen: 'flag', '*': 'harmless' },
      '*': 'harmless',
    },
  ],
  defaultConfig: {
    gatewayTopology: {
      numTrustedProxies: 'number',
      proxyProtocol: 'harmless',
      forwardClientCertDetails: 'harmless',
    },
    interceptionMode: 'unread',
    runtimeValues: 'unread',
    '*': 'harmless',
  },
  defaultServiceExportTo: 'texts',
  defaultVirtualServiceExportTo: 'texts',
  defaultDestinationRuleExportTo: 'texts',
  caCertificates: 'unread',
  configSources: 'unread',
  discoverySelectors: 'unread',
  accessLogEncoding: 'harmless',
  accessLogFile: 'harmless',
  accessLogFormat: 'harmless',
  ca: 'harmless',
  certificates: 'harmless',
  connectTimeout: 'harmless',
  defaultHttpRetryPolicy: 'harmless',
  defaultProviders: 'harmless',
  defaultTrafficPolicy: 'harmless',
  disableEnvoyListenerLog: 'harmless',
  dnsRefreshRate: 'harmless',
  enableEnvoyAccessLogService: 'harmless',
  enablePrometheusMerge: 'harmless',
  enableTracing: 'harmless',
  h2UpgradePolicy: 'harmless',
  hboneIdleTimeout: 'harmless',
  inboundClusterStatName: 'harmless',
  inboundTrafficPolicy: 'harmless',
  ingressClass: 'harmless',
  ingressControllerMode: 'harmless',
  ingressSelector: 'harmless',
  ingressService: 'harmless',
  localityLbSetting: 'harmless',
  meshMTLS: 'harmless',
  outboundClusterStatName: 'harmless',
  outboundTrafficPolicy: 'harmless',
  protocolDetectionTimeout: 'harmless',
  proxyHttpPort: 'harmless',
  proxyInboundListenPort: 'harmless',
  proxyListenPort: 'harmless',
  serviceEntryVisibility: 'harmless',
  serviceScopeConfigs: 'harmless',
  serviceSettings: 'harmless',
  tcpKeepalive: 'harmless',
  tlsDefaults: 'harmless',
  verifyCertificateAtClient: 'harmless',
  zoneAwareLbSetting: 'harmless',
} as const satisfies Shape;
