import * as z from 'zod/mini';
import {
  formPattern,
  type Pattern,
  pathPattern,
  regexPattern,
  requestPrincipalPatterns,
  valuePattern,
} from './pattern.js';

/** Whether a field says what leaving it out would. */
function isDefault(key: string, value: unknown): boolean {
  return Array.isArray(value) && (value.length === 0 || (key === 'exportTo' && value.includes('*')));
}

/** An object whose other fields are listed as `unmodelled`, so that no answer silently passes over them. */
function modelled<Shape extends z.core.$ZodShape>(shape: Shape, irrelevant: readonly string[] = []) {
  return z.pipe(
    z.looseObject(shape),
    z.transform((value) => ({
      ...value,
      unmodelled: Object.entries(value).flatMap(([key, member]) =>
        Object.hasOwn(shape, key) || irrelevant.includes(key) || isDefault(key, member) ? [] : [key],
      ),
    })),
  );
}

function list<Item extends z.core.SomeType>(item: Item) {
  return z._default(z.array(item), () => []);
}

function listOf<T>(read: (text: string) => T) {
  return list(z.pipe(z.string(), z.transform(read)));
}

function toPattern({
  exact,
  prefix,
  regex,
}: Partial<Record<'exact' | 'prefix' | 'regex', string | undefined>>): Pattern {
  if (regex !== undefined) return regexPattern(regex);
  return formPattern(
    exact === undefined ? { form: 'prefix', text: prefix ?? '' } : { form: 'exact', text: exact },
  );
}

const text = z.optional(z.string());
const flag = z.optional(z.boolean());
const texts = list(z.string());
const textMap = z._default(z.record(z.string(), z.string()), () => ({}));
const stringMatch = z.pipe(z.object({ exact: text, prefix: text, regex: text }), z.transform(toPattern));
const matchMap = z._default(z.record(z.string(), stringMatch), () => ({}));
const headerChanges = z.prefault(z.object({ set: textMap, add: textMap, remove: texts }), {});

const route = modelled(
  {
    match: list(
      modelled(
        {
          uri: z.optional(stringMatch),
          method: z.optional(stringMatch),
          headers: matchMap,
          withoutHeaders: matchMap,
          queryParams: matchMap,
        },
        ['name', 'statPrefix'],
      ),
    ),
    route: list(
      modelled({
        destination: modelled({ host: z.string(), port: z.optional(z.object({ number: z.number() })) }),
        weight: z.optional(z.number()),
      }),
    ),
    directResponse: z.optional(
      z.object({ status: z.number(), body: z.optional(z.object({ string: text })) }),
    ),
    corsPolicy: z.optional(
      modelled({
        allowOrigins: list(stringMatch),
        allowMethods: texts,
        allowHeaders: texts,
        exposeHeaders: texts,
        maxAge: text,
        allowCredentials: flag,
      }),
    ),
    headers: z.prefault(z.object({ request: headerChanges, response: headerChanges }), {}),
  },
  // The workload is taken to answer, and in time.
  ['name', 'timeout', 'retries', 'mirror', 'mirrors', 'mirrorPercent', 'mirrorPercentage'],
);

/** The spec of a VirtualService. */
export const virtualServiceSpec = modelled({ hosts: texts, gateways: texts, http: list(route) }, [
  'tcp',
  'tls',
]);

/** The spec of a Gateway. */
export const gatewaySpec = z.object({ servers: list(z.object({ hosts: texts })) });

const selector = z.prefault(z.object({ matchLabels: textMap }), {});

const jwtRule = modelled(
  {
    issuer: z._default(z.string(), ''),
    jwksUri: text,
    jwks: text,
    audiences: texts,
    fromHeaders: list(z.object({ name: z.string(), prefix: text })),
    fromParams: texts,
    fromCookies: texts,
    forwardOriginalToken: flag,
    spaceDelimitedClaims: texts,
    outputPayloadToHeader: text,
    outputClaimToHeaders: list(z.object({ header: z.string(), claim: z.string() })),
  },
  ['timeout'],
);

/** The spec of a RequestAuthentication. */
export const authenticationSpec = modelled({ selector, jwtRules: list(jwtRule) });

const values = listOf(valuePattern);
const hosts = listOf((host) => valuePattern(host.toLowerCase()));

const source = modelled({
  principals: values,
  notPrincipals: values,
  namespaces: values,
  notNamespaces: values,
  requestPrincipals: listOf(requestPrincipalPatterns),
  notRequestPrincipals: listOf(requestPrincipalPatterns),
});

const operation = modelled({
  hosts,
  notHosts: hosts,
  ports: values,
  notPorts: values,
  methods: values,
  notMethods: values,
  paths: listOf(pathPattern),
  notPaths: listOf(pathPattern),
});

const policyRule = modelled({
  from: list(z.object({ source: z.prefault(source, {}) })),
  to: list(z.object({ operation: z.prefault(operation, {}) })),
  when: list(modelled({ key: z.string(), values, notValues: values })),
});

/** The spec of an AuthorizationPolicy. */
export const policySpec = modelled({
  selector,
  action: z._default(z.enum(['ALLOW', 'DENY', 'AUDIT', 'CUSTOM']), 'ALLOW'),
  provider: z.optional(z.object({ name: z.string() })),
  rules: list(policyRule),
});

const handler = z.object({
  handler: z.string(),
  config: z._default(z.record(z.string(), z.unknown()), () => ({})),
});

/** The spec of an Oathkeeper Rule. */
export const oathkeeperRuleSpec = z.object({
  upstream: z.prefault(modelled({ url: z._default(z.string(), ''), preserveHost: flag }), {}),
  match: z.object({ url: z.string(), methods: texts }),
  authenticators: list(handler),
  authorizer: z.optional(handler),
  mutators: list(handler),
});

/** The settings of Oathkeeper's `jwt` and `oauth2_introspection` authenticators. */
export const tokenAuthenticatorConfig = modelled(
  {
    jwks_urls: texts,
    introspection_url: text,
    trusted_issuers: texts,
    target_audience: texts,
    required_scope: texts,
    allowed_algorithms: texts,
    scope_strategy: z.optional(z.enum(['exact', 'hierarchic', 'wildcard', 'none'])),
    token_from: z.optional(z.object({ header: text, query_parameter: text, cookie: text })),
  },
  ['jwks_max_wait', 'jwks_ttl', 'introspection_request_headers', 'pre_authorization', 'retry', 'cache'],
);

/** The spec of a Service. */
export const serviceSpec = z.object({
  selector: textMap,
  ports: list(z.object({ port: z.number(), targetPort: z.optional(z.union([z.number(), z.string()])) })),
});

const containers = list(z.object({ name: text }));

/** The spec of a Pod. */
export const podSpec = z.object({ containers, initContainers: containers });

/** The part of an EnvoyFilter, a WasmPlugin or a PeerAuthentication that says where it applies. */
export const extensionSpec = z.pipe(
  z.object({ selector, workloadSelector: z.optional(z.object({ labels: textMap })) }),
  z.transform((spec) => ({
    selector: { matchLabels: spec.workloadSelector?.labels ?? spec.selector.matchLabels },
  })),
);

/** A route as read. */
export type RouteSpec = z.output<typeof route>;
/** One trusted issuer as read. */
export type JwtRuleSpec = z.output<typeof jwtRule>;
/** One rule of a policy as read. */
export type PolicyRuleSpec = z.output<typeof policyRule>;
/** The `from` of a policy rule as read. */
export type SourceSpec = z.output<typeof source>;
/** The `to` of a policy rule as read. */
export type OperationSpec = z.output<typeof operation>;
/** An authenticator's settings as read. */
export type TokenAuthenticatorConfig = z.output<typeof tokenAuthenticatorConfig>;
