/** The metadata of a generated object. The server names it, and its labels say whose it is. */
export type GeneratedMeta = { generateName: string; namespace: string; labels: Record<string, string> };

/** How a route or a CORS policy tests a text. */
export type StringMatch = { exact: string } | { prefix: string } | { regex: string };

/** The CORS settings of a route. */
export type CorsPolicy = {
  allowOrigins: StringMatch[];
  allowMethods?: string[];
  allowHeaders?: string[];
  exposeHeaders?: string[];
  maxAge?: string;
  allowCredentials?: boolean;
};

/** One route of a VirtualService. */
export type HttpRoute = {
  match: { uri: StringMatch; method?: StringMatch }[];
  route: { destination: { host: string; port: { number: number } }; weight: number }[];
  timeout: string;
  corsPolicy?: CorsPolicy;
  headers: { request: { set: Record<string, string> }; response: { remove?: string[] } };
};

/** Routes an APIRule's host at the gateway. */
export type VirtualService = {
  apiVersion: 'networking.istio.io/v1beta1';
  kind: 'VirtualService';
  metadata: GeneratedMeta;
  spec: { hosts: string[]; gateways: string[]; http: HttpRoute[] };
};

/** Picks the Pods that enforce a policy. Only emulated output can lack one. */
export type WorkloadSelector = { matchLabels: Record<string, string> };

/** An issuer that a workload trusts, and where its tokens are found. */
export type JwtRule = {
  issuer: string;
  jwksUri: string;
  fromHeaders?: { name: string; prefix?: string }[];
  fromParams?: string[];
  forwardOriginalToken: true;
};

/** Makes a workload's sidecar verify tokens. It never demands one; policies do. */
export type RequestAuthentication = {
  apiVersion: 'security.istio.io/v1beta1';
  kind: 'RequestAuthentication';
  metadata: GeneratedMeta;
  spec: { selector?: WorkloadSelector; jwtRules: JwtRule[] };
};

/** Who is calling: the peer, and the subject of the token. */
export type PolicySource = { principals?: string[]; requestPrincipals?: string[] };

/** What is being called. */
export type PolicyOperation = {
  hosts?: string[];
  notHosts?: string[];
  methods: string[];
  paths: string[];
  notPaths?: string[];
};

/** One way for a request to match a policy. */
export type PolicyRule = {
  from?: { source: PolicySource }[];
  to?: { operation: PolicyOperation }[];
  when?: { key: string; values: string[] }[];
};

/** Lets requests through a workload's sidecar or, with `CUSTOM`, has an external authorizer see them first. */
export type AuthorizationPolicy = {
  apiVersion: 'security.istio.io/v1beta1';
  kind: 'AuthorizationPolicy';
  metadata: GeneratedMeta;
  spec: { selector?: WorkloadSelector; action?: 'CUSTOM'; provider?: { name: string }; rules: PolicyRule[] };
};

/** An Oathkeeper authenticator or mutator. */
export type OathkeeperHandler = { handler: string; config?: Record<string, unknown> };

/** Tells Oathkeeper how to check the requests of one v1beta1 rule. */
export type OathkeeperRule = {
  apiVersion: 'oathkeeper.ory.sh/v1alpha1';
  kind: 'Rule';
  metadata: GeneratedMeta;
  spec: {
    upstream: { url: string };
    match: { url: string; methods: string[] };
    authenticators: OathkeeperHandler[];
    authorizer: { handler: 'allow' };
    mutators?: OathkeeperHandler[];
  };
};

/** Any object that an APIRule turns into. */
export type GeneratedObject = VirtualService | RequestAuthentication | AuthorizationPolicy | OathkeeperRule;
