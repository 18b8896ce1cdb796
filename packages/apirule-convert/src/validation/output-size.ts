import { type Diagnostic, refOf } from '@pureplane/core';
import { encodeUtf8, limitExceeded } from '@pureplane/core/internal';
import type { ApiRuleLimits } from '../limits.js';
import { readJwtConfig } from '../model/handler-config.js';
import { expandRegex } from '../model/path-regex.js';
import { PathSieve } from '../model/path-sieve.js';
import { parsePathTemplate } from '../model/path-template.js';
import type { ApiRule, JwtConfig, RuleV1beta1, RuleV2 } from '../schema/types.js';

// A small APIRule can ask for objects of any size: its CORS policy is copied into every route, its issuers into
// every policy, and each rule's policies list the paths before it. The sizes are worked out here, from the
// APIRule alone and erring upwards, so that admission refuses what a translation would.

type Rule = RuleV1beta1 | RuleV2;

/** The bytes that do not depend on the APIRule: an object's metadata, a route, a rule of a policy, and so on. */
const FIXED = {
  object: 900,
  route: 620,
  operator: 50,
  policyRule: 260,
  operation: 90,
  condition: 60,
  issuer: 40,
};

/** What an APIRule's objects come to. */
export interface OutputSize {
  objects: number;
  largestBytes: number;
  totalBytes: number;
}

function bytesOf(value: unknown): number {
  const text = JSON.stringify(value) ?? '';
  return /[^\0-\x7f]/.test(text) ? encodeUtf8(text).length : text.length;
}

function sum<T>(items: readonly T[], size: (item: T) => number): number {
  return items.reduce((total, item) => total + size(item), 0);
}

function areApart(first: string, second: string): boolean {
  return first.slice(0, second.length) !== second.slice(0, first.length);
}

function jwtOf(rule: Rule): JwtConfig | undefined {
  if (!('accessStrategies' in rule)) return rule.jwt ?? rule.extAuth?.restrictions;
  const [strategy] = rule.accessStrategies;
  return strategy?.handler === 'jwt' ? readJwtConfig(strategy.config).value : undefined;
}

/** For each rule, the bytes of the paths that its policies name, its own and those that they leave out. */
function pathBytes(rules: readonly Rule[], areTemplates: boolean): number[] {
  const own = rules.map(({ path }) =>
    sum<{ length: number }>(
      (areTemplates ? undefined : expandRegex(path, 'istio')) ?? [path],
      (each) => each.length + 6,
    ),
  );
  const bits = new Map<string, number>();
  const masks = rules.map(({ methods }) =>
    methods.reduce(
      (mask, method) => mask | (1 << (bits.get(method) ?? bits.set(method, bits.size).size - 1)),
      0,
    ),
  );
  const sieve =
    areTemplates && bits.size > 1
      ? new PathSieve(rules.map(({ path }) => parsePathTemplate(path)))
      : undefined;
  // Two expressions are apart if their plain starts are.
  const starts = areTemplates
    ? []
    : rules.map(({ path }) => (path.includes('|') ? '' : path.replace(/.?[^\w/-].*/s, '')));
  return rules.map(({ path, methods }, index) => {
    const [mask = 0, start = ''] = [masks[index], starts[index]];
    const shared = (other: number): number => mask & (masks[other] ?? 0);
    // These three are never listed, and list the rules after them too.
    const end = areTemplates && ['/', '/*', '/{**}'].includes(path) ? rules.length : index;
    let [bytes, isSplit] = [FIXED.operation + 12 * methods.length + (own[index] ?? 0), false];
    for (let other = 0; other < end; other++) {
      if (shared(other) === 0) continue;
      if (!areTemplates && areApart(start, starts[other] ?? '')) continue;
      bytes += own[other] ?? 0;
      isSplit ||= (!areTemplates || end > index) && shared(other) !== mask;
    }
    // Where an earlier rule takes only some of the methods, each method may get its own list.
    isSplit ||=
      methods.length > 1 && sieve?.before(index).some((other) => ![0, mask].includes(shared(other))) === true;
    return bytes * (isSplit ? methods.length : 1);
  });
}

/** An upper bound on the objects of an APIRule in the version that it really is, but for what its Services add. */
export function estimateOutput({ apiVersion, spec }: ApiRule): OutputSize {
  const rules: readonly Rule[] = spec?.rules ?? [];
  const size: OutputSize = { objects: 0, largestBytes: 0, totalBytes: 0 };
  function add(content: number): void {
    size.objects++;
    size.largestBytes = Math.max(size.largestBytes, FIXED.object + content);
    size.totalBytes += FIXED.object + content;
  }
  const host = bytesOf(spec && 'host' in spec ? spec.host : spec && 'hosts' in spec && spec.hosts);
  const eachRoute = FIXED.route + host + bytesOf(spec?.service) + bytesOf(spec?.corsPolicy);
  // A percent sign in a header is doubled, and a sign in a path may be escaped.
  const routeOf = (rule: Rule): number =>
    2 * (rule.path.length + bytesOf('mutators' in rule ? rule.mutators : 'request' in rule && rule.request)) +
    FIXED.operator * (rule.path.split('{').length - 1) +
    bytesOf(rule.service) +
    8 * rule.methods.length;
  add(eachRoute * rules.length + sum(rules, routeOf));
  const paths = pathBytes(rules, !apiVersion.includes('/v1beta'));
  for (const [index, rule] of rules.entries()) {
    const { authentications = [], authorizations = [] } = jwtOf(rule) ?? {};
    const authorizers = ('extAuth' in rule && rule.extAuth?.authorizers) || [];
    // During a migration, a rule with an authorizer names its issuers twice.
    const issuers =
      sum(authentications, ({ issuer }) => bytesOf(issuer) + 3) * (authorizers.length > 0 ? 2 : 1);
    const common = FIXED.policyRule + host * rule.methods.length + (paths[index] ?? 0);
    if ('accessStrategies' in rule) add(bytesOf(rule));
    if (authentications.length > 0) add(bytesOf(authentications) + FIXED.issuer * authentications.length);
    for (const name of authorizers) add(common + bytesOf(name));
    for (const { requiredScopes = [], audiences = [] } of authorizations.length > 0 ? authorizations : [{}]) {
      const conditions = sum([...requiredScopes, ...audiences], (value) => FIXED.condition + bytesOf(value));
      // Scopes are looked for in three claims, each with a rule of its own.
      add((common + issuers + conditions) * (requiredScopes.length > 0 ? 3 : 1));
    }
  }
  return size;
}

/** The refusal for an APIRule whose objects would be too many or too large. */
export function findOutputLimitFault(
  apiRule: ApiRule,
  limits: ApiRuleLimits,
): Diagnostic<'limit-exceeded'> | undefined {
  const { objects, largestBytes, totalBytes } = estimateOutput(apiRule);
  const [what, limit] =
    (
      [
        ['The number of objects that the APIRule needs', 'maxOutputObjects', objects],
        ['The size of the largest object that the APIRule needs', 'maxObjectBytes', largestBytes],
        ['The size of all the objects that the APIRule needs', 'maxOutputBytes', totalBytes],
      ] as const
    ).find(([, name, value]) => value > limits[name]) ?? [];
  return what && limit && { ...limitExceeded(what, limit, limits, ['spec']), object: refOf(apiRule) };
}
