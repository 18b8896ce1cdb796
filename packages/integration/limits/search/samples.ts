// The inputs that the search starts from. A string or a key with § can grow, and so can every list.

const object = (apiVersion: string, kind: string, rest: object, name = 'shop§') => ({
  apiVersion,
  kind,
  metadata: { name, namespace: 'demo', labels: { 'app§': 'shop' } },
  ...rest,
});
const exposed = { gateway: 'kyma-system/kyma-gateway', service: { name: 'shop', port: 8080 } };
const corsPolicy = { allowOrigins: [{ regex: 'https://a§' }], allowHeaders: ['x-a§'] };
const jwt = {
  authentications: [{ issuer: 'https://id.example/§', jwksUri: 'https://id.example/keys§' }],
  authorizations: [{ requiredScopes: ['read§'], audiences: ['shop§'] }],
};
const ory = {
  trusted_issuers: ['https://id.example/§'],
  jwks_urls: ['https://id.example/keys'],
  required_scope: ['read§'],
};
const modern = (version: string, wildcard: string) =>
  object(`gateway.kyma-project.io/${version}`, 'APIRule', {
    spec: {
      ...exposed,
      hosts: ['shop§.example.com'],
      corsPolicy,
      rules: [
        { path: '/a§', methods: ['GET'], jwt },
        {
          path: `/b§/${wildcard}`,
          methods: ['GET', 'POST'],
          noAuth: true,
          request: { headers: { 'x-a§': 'b§' } },
        },
        { path: `/${wildcard}/c§`, methods: ['GET'], noAuth: true },
      ],
    },
  });

const legacy = (...strategies: object[]) =>
  object('gateway.kyma-project.io/v1beta1', 'APIRule', {
    spec: {
      ...exposed,
      host: 'shop§.example.com',
      corsPolicy,
      rules: ['/a§', '/b§/.*', '/.*c§'].slice(0, strategies.length).map((path, index) => ({
        path,
        methods: ['GET', 'POST'].slice(0, 1 + (index % 2)),
        accessStrategies: [strategies[index]],
        mutators: [{ handler: 'header', config: { headers: { 'x-a§': 'b§' } } }].slice(index),
      })),
    },
  });
const [underOry, underIstio, open] = [
  { handler: 'jwt', config: ory },
  { handler: 'jwt', config: jwt },
  { handler: 'no_auth' },
];

/** An APIRule as v2, and two as v1beta1: one under Oathkeeper, and one without it. */
export const API_RULES = [modern('v2', '{**}'), legacy(underOry, underOry), legacy(open, open)];

/** Two whose rules overlap and differ in access, for the `istio` handler. */
export const OVERLAPPING = [
  object('gateway.kyma-project.io/v2', 'APIRule', {
    spec: {
      ...exposed,
      hosts: ['*.example.com'],
      rules: [
        { path: '/{*}/a§', methods: ['GET'], jwt },
        { path: '/b§/{*}', methods: ['GET', 'POST'], extAuth: { authorizers: ['sso§'], restrictions: jwt } },
      ],
    },
  }),
  legacy(underIstio, open, underIstio),
];

/** A Service and a Pod for those. */
export const WORKLOAD = [
  object(
    'v1',
    'Service',
    { spec: { selector: { 'app§': 'shop' }, ports: [{ name: 'http§', port: 8080 }] } },
    'shop',
  ),
  object('v1', 'Pod', { spec: { containers: [{ name: 'istio-proxy' }, { name: 'a§' }] } }),
];

/** Istio's objects, with no APIRule behind them. */
export const MESH = [
  object('networking.istio.io/v1', 'VirtualService', {
    spec: {
      hosts: ['shop§.example.com'],
      gateways: ['kyma-system/kyma-gateway'],
      http: [
        {
          match: [
            { uri: { regex: '/a§.*' }, headers: { 'x-a§': { prefix: 'a§' } } },
            { uri: { prefix: '/b§' } },
          ],
          rewrite: { uri: '/c§' },
          route: [{ destination: { host: 'shop' }, weight: 1 }],
        },
      ],
    },
  }),
  object('security.istio.io/v1', 'RequestAuthentication', { spec: { jwtRules: jwt.authentications } }),
  object('security.istio.io/v1', 'AuthorizationPolicy', {
    spec: {
      rules: [
        {
          from: [{ source: { notNamespaces: ['a§'] } }],
          to: [{ operation: { paths: ['/c§*'], notPaths: ['/d§/{*}'] } }],
          when: [{ key: 'request.auth.claims[a§]', notValues: ['b§'] }],
        },
      ],
    },
  }),
  object('apps/v1', 'Deployment', {
    spec: { template: { metadata: { labels: { app: 'shop', version: 'v§' } } } },
  }),
];

/** A request for those APIRules and objects. */
export const REQUEST = {
  method: 'GET',
  host: 'shop0.example.com',
  path: '/b0/§?a=§',
  headers: { 'x-a§': ['a§'], origin: 'https://a§' },
};

/** YAML files, in pieces to join. The second has what the quick parser leaves to the other. */
export const YAML = [
  [
    [
      '---\napiVersion: v1\nkind: A\nmetadata: {name: a§}\nlist:\n',
      ['- {}\n', '- a§\n', '- "b§"\n'],
      'map:\n',
      ['  a§: [1]\n'],
      ['# §\n'],
    ],
  ],
  [
    [
      '---\napiVersion: v1\nkind: A\nmetadata: &a {name: a§}\nlist: &b\n',
      ['- *a\n', '- !!str a§\n'],
      'map:\n',
      ['  a§: *b\n', '  b§: {<<: *a}\n'],
    ],
  ],
];

const rbac = (kind: string, rest: object, name?: string) =>
  object('rbac.authorization.k8s.io/v1', kind, rest, name);
const rules = [
  { apiGroups: ['', 'a§'], resources: ['pods', 'b§'], verbs: ['create', 'c§'], resourceNames: ['d§'] },
];
const subjects = [
  { kind: 'ServiceAccount', name: 'a§', namespace: 'demo' },
  { kind: 'Group', name: 'team§' },
];

/** Roles, one of them aggregated, and their bindings. */
export const RBAC = [
  rbac('Role', { rules }),
  rbac('ClusterRole', { rules }),
  rbac(
    'ClusterRole',
    { aggregationRule: { clusterRoleSelectors: [{ matchLabels: { app0: 'shop' } }] } },
    'all§',
  ),
  rbac('RoleBinding', { roleRef: { kind: 'Role', name: 'shop0' }, subjects }),
  rbac('ClusterRoleBinding', { roleRef: { kind: 'ClusterRole', name: 'all0' }, subjects }),
];

/** A question that those roles nearly allow. */
export const QUESTION = {
  user: { name: 'ada§', groups: ['team§'] },
  resourceRequest: true,
  verb: 'create',
  apiGroup: '',
  resource: 'pods',
  namespace: 'demo',
  name: 'other§',
};

/** A write of one of those roles, by a user with kcp's scopes. */
export const WRITE = {
  cluster: 'team',
  user: { ...QUESTION.user, extra: { 'authentication.kcp.io/scopes': ['cluster:team,cluster:a§'] } },
  method: 'POST',
  url: '/apis/rbac.authorization.k8s.io/v1/namespaces/demo/roles?a=§',
  headers: { 'Impersonate-Group': ['a§'], 'Impersonate-User': 'bob§' },
  body: rbac('Role', { rules }, 'new§'),
};

/** An event of an audit log. */
export const EVENT = {
  auditID: 'a§',
  verb: 'get',
  requestURI: '/api/v1/namespaces/demo/pods/a§?labelSelector=a§',
  user: { username: 'ada§', groups: ['team§'] },
  objectRef: { resource: 'pods§', namespace: 'demo§', name: 'a§' },
  annotations: { 'authorization.k8s.io/decision': 'allow', 'request.auth.kcp.io/1§-a-decision': 'Allowed' },
};

/** The credentials of a service. */
export const CREDENTIALS = { type: 'db', 'password§': 'a§', 'tls§': { 'keys§': ['b§', 1.5, [{}]] } };
