import { type Diagnostic, refOf } from '@pureplane/core';
import { type ClusterObject, jsonBytes, limitExceeded, type WorkBudget } from '@pureplane/core/internal';
import { type Cluster, selectorOf } from '../cluster/cluster.js';
import type { ApiRuleLimits } from '../limits.js';
import { readJwtConfig } from '../model/handler-config.js';
import { serviceOf } from '../model/service.js';
import type {
  ApiRule,
  CorsPolicy,
  JwtAuthorization,
  JwtConfig,
  RuleV1beta1,
  RuleV2,
} from '../schema/types.js';
import { comparingWork, expressionCosts, templateCosts } from './path-cost.js';

// A small APIRule can ask for objects of any size: its CORS policy is copied into every route, its issuers into
// every policy, and each rule's policies list the paths before it. The sizes are worked out here, before any
// object is built and erring upwards, so that admission refuses what a translation would.

type Rule = RuleV1beta1 | RuleV2;

/** The bytes that do not depend on the APIRule: an object's metadata, a route, a rule of a policy, and so on. */
const FIXED = {
  object: 900,
  route: 560,
  policyRule: 280,
  operation: 120,
  method: 10,
  condition: 50,
  issuer: 30,
  origin: 12,
  domain: 255,
};
/** What a translation spends on each of these, with its result serialized, in the units of `maxWork`. */
const WORK = { comparison: 2, spelledByte: 1, object: 400, condition: 30, label: 15, outputByte: 1 / 10 };
const ANY_TOKEN: readonly JwtAuthorization[] = [{}];

/** What an APIRule's objects come to, by the limit that bounds each figure. */
type Estimate = Pick<
  ApiRuleLimits,
  'maxOutputObjects' | 'maxObjectBytes' | 'maxOutputBytes' | 'maxPathComparisons' | 'maxWork'
>;

const SUBJECTS: readonly [keyof Estimate, string][] = [
  ['maxOutputObjects', 'The number of objects that the APIRule needs'],
  ['maxObjectBytes', 'The size of the largest object that the APIRule needs'],
  ['maxOutputBytes', 'The size of all the objects that the APIRule needs'],
  ['maxPathComparisons', 'Ordering the rules'],
];

function jwtOf(rule: Rule): JwtConfig | undefined {
  if (!('accessStrategies' in rule)) return rule.jwt ?? rule.extAuth?.restrictions;
  const [strategy] = rule.accessStrategies;
  return strategy?.handler === 'jwt' ? readJwtConfig(strategy.config).value : undefined;
}

function measureSelector(service: ClusterObject): { bytes: number; labels: number } {
  const selector = selectorOf(service);
  return { bytes: jsonBytes(selector), labels: Object.keys(selector ?? {}).length };
}

function hostBytes({ spec = {} }: ApiRule): number {
  const hosts = 'hosts' in spec ? spec.hosts : 'host' in spec ? [spec.host ?? ''] : [];
  return (hosts ?? []).reduce(
    (sum, host) => sum + jsonBytes(host) + 1 + (host.includes('.') ? 0 : FIXED.domain),
    0,
  );
}

/** Each key of an entry of `allowOrigins` becomes an entry of its own. */
function corsBytes(policy: CorsPolicy<unknown> | undefined): number {
  if (policy === undefined) return 0;
  const { allowOrigins = [], ...rest } = policy;
  const origins = allowOrigins.flatMap((entry) => Object.values(entry));
  return origins.reduce((sum, origin) => sum + FIXED.origin + jsonBytes(origin), jsonBytes(rest));
}

function conditionBytes(values: readonly string[] = []): number {
  return values.reduce((sum, value) => sum + FIXED.condition + jsonBytes(value), 0);
}

function estimate(apiRule: ApiRule, cluster: Cluster): Estimate {
  const { apiVersion, spec } = apiRule;
  const rules: readonly Rule[] = spec?.rules ?? [];
  const size = {
    maxOutputObjects: 0,
    maxObjectBytes: 0,
    maxOutputBytes: 0,
    maxPathComparisons: 0,
    maxWork: 0,
  };
  function add(content: number): void {
    size.maxOutputObjects++;
    size.maxObjectBytes = Math.max(size.maxObjectBytes, FIXED.object + content);
    size.maxOutputBytes += FIXED.object + content;
    size.maxWork += WORK.object + WORK.outputByte * content;
  }
  const costs = apiVersion.includes('/v1beta') ? expressionCosts(rules) : templateCosts(rules);
  const host = hostBytes(apiRule);
  const cors = corsBytes(spec?.corsPolicy);
  let routes = host + jsonBytes(spec?.gateway);
  for (const [index, rule] of rules.entries()) {
    const {
      operations = 1,
      bytes = 0,
      routeBytes = 0,
      spelledBytes = 0,
      comparisons = 0,
    } = costs[index] ?? {};
    size.maxPathComparisons += comparisons;
    size.maxWork += WORK.comparison * comparisons + WORK.spelledByte * spelledBytes;
    const { name = '', namespace = '' } = serviceOf(apiRule, rule) ?? {};
    const service = cluster.get('Service', namespace, name);
    const { bytes: selector, labels } = service
      ? cluster.derive(service, measureSelector)
      : { bytes: 0, labels: 0 };
    const objectsBefore = size.maxOutputObjects;
    const address = jsonBytes(name) + namespace.length;
    const methods = FIXED.method * rule.methods.length;
    const match = host + address + methods + routeBytes;
    // A percent sign in a header is doubled.
    const headers = 2 * jsonBytes('accessStrategies' in rule ? rule.mutators : rule.request);
    routes += FIXED.route + match + cors + headers;
    if ('accessStrategies' in rule) add(match + headers + jsonBytes(rule.accessStrategies));

    const { authentications = [], authorizations = [] } = jwtOf(rule) ?? {};
    if (authentications.length > 0)
      add(selector + jsonBytes(authentications) + FIXED.issuer * authentications.length);
    const to = FIXED.policyRule + methods + operations * (FIXED.operation + 2 * host + address + bytes);
    const authorizers = ('extAuth' in rule && rule.extAuth?.authorizers) || [];
    for (const authorizer of authorizers) add(selector + to + jsonBytes(authorizer));
    // During a migration, a rule with an authorizer names its issuers twice.
    const from =
      authentications.reduce((sum, { issuer }) => sum + jsonBytes(issuer) + 3, 0) *
      (authorizers.length > 0 ? 2 : 1);
    for (const { requiredScopes, audiences } of authorizations.length > 0 ? authorizations : ANY_TOKEN) {
      const when = conditionBytes(requiredScopes) + conditionBytes(audiences);
      // Scopes are looked for in three claims, each with a rule of its own.
      const copies = requiredScopes?.length ? 3 : 1;
      add(selector + (from + to + when) * copies);
      size.maxWork += WORK.condition * copies * ((requiredScopes?.length ?? 0) + (audiences?.length ?? 0));
    }
    size.maxWork += WORK.label * labels * (size.maxOutputObjects - objectsBefore);
  }
  add(routes);
  return size;
}

/**
 * The refusal for an APIRule whose objects would be too many or too large, or take too long to work out. It
 * charges all the work that validation and translation spend on comparing its rules.
 */
export function findOutputLimitFault(
  apiRule: ApiRule,
  cluster: Cluster,
  limits: ApiRuleLimits,
  budget: WorkBudget,
): Diagnostic<'limit-exceeded'> | undefined {
  const at = ['spec', 'rules'];
  if (budget.charge(comparingWork(apiRule.spec?.rules ?? [], !apiRule.apiVersion.includes('/v1beta')))) {
    const size = estimate(apiRule, cluster);
    for (const [limit, what] of SUBJECTS) {
      if (size[limit] <= limits[limit]) continue;
      const path = limit === 'maxPathComparisons' ? at : ['spec'];
      return { ...limitExceeded(what, limit, limits, path), object: refOf(apiRule) };
    }
    if (budget.charge(size.maxWork)) return undefined;
  }
  return { ...budget.refusal('Translating the rules', at), object: refOf(apiRule) };
}
