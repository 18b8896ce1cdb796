import { quote, valueAt } from '@pureplane/core/internal';
import type { Pattern } from '../model/pattern.js';
import type { OperationSpec, PolicyRuleSpec, SourceSpec } from '../model/schemas.js';
import { and, every, isUnknown, not, some, type Truth, type Unknown } from '../model/truth.js';
import type { Call } from './call.js';
import { unmodelledField } from './outcome.js';
import type { Identity } from './sidecar-jwt.js';

/** What a sidecar knows of a request. */
export interface Facts {
  readonly call: Call;
  /** Empty for a caller without mutual TLS. */
  readonly principal: string;
  readonly port: string | Unknown;
  readonly identity: Identity | undefined;
}

/** A `when` of a policy rule. */
export type Condition = PolicyRuleSpec['when'][number];

const CLAIM_ALIASES: ReadonlyMap<string, string> = new Map([
  ['request.auth.audiences', 'aud'],
  ['request.auth.presenter', 'azp'],
]);

/** A field holds if some listed value matches, or none is listed, and no excluded value does. */
function field<T>(listed: readonly T[], excluded: readonly T[], test: (value: T) => Truth): Truth {
  const isListed = listed.length === 0 || some(listed, test);
  return excluded.length === 0 ? isListed : and(isListed, () => not(some(excluded, test)));
}

function textField(listed: readonly Pattern[], excluded: readonly Pattern[], text: string | Unknown): Truth {
  if (listed.length + excluded.length === 0) return true;
  return typeof text === 'string' ? field(listed, excluded, (pattern) => pattern.test(text)) : text;
}

function known({ unmodelled }: { unmodelled: readonly string[] }): Truth {
  return unmodelledField(unmodelled[0], 'an AuthorizationPolicy') ?? true;
}

/** Whether a rule is about this method, path, host and port. */
export function coversOperation({ to }: PolicyRuleSpec, facts: Facts): Truth {
  return to.length === 0 || some(to, ({ operation }) => matchesOperation(operation, facts));
}

function matchesOperation(operation: OperationSpec, { call, port }: Facts): Truth {
  const method = textField(operation.methods, operation.notMethods, call.method);
  const path = method && textField(operation.paths, operation.notPaths, call.path);
  if (path === false) return false;
  const host = textField(operation.hosts, operation.notHosts, call.host.toLowerCase());
  return every(
    [method, path, host, textField(operation.ports, operation.notPorts, port), known(operation)],
    (truth) => truth,
  );
}

/** Whether the peer is one that a source names. */
export function matchesPeer(source: SourceSpec, { principal }: Facts): Truth {
  return and(textField(source.principals, source.notPrincipals, principal), () =>
    textField(source.namespaces, source.notNamespaces, namespaceOf(principal)),
  );
}

function namespaceOf(principal: string): string {
  return principal.split('/')[2] ?? '';
}

function matchesRequestPrincipal(
  { issuer, subject }: SourceSpec['requestPrincipals'][number],
  facts: Facts,
): Truth {
  const { iss, sub } = facts.identity?.jwt.claims ?? {};
  return typeof iss === 'string' && typeof sub === 'string' && and(issuer.test(iss), () => subject.test(sub));
}

/** Whether the peer and the token's subject are ones that a source names. */
export function matchesSource(source: SourceSpec, facts: Facts): Truth {
  const subject = (): Truth =>
    field(source.requestPrincipals, source.notRequestPrincipals, (value) =>
      matchesRequestPrincipal(value, facts),
    );
  return and(and(matchesPeer(source, facts), subject), () => known(source));
}

/** The claim that a condition's key names, as a path, or `undefined` for a key of another kind. */
export function claimPathOf(key: string): string[] | undefined {
  const alias = CLAIM_ALIASES.get(key);
  if (alias !== undefined) return [alias];
  const prefix = 'request.auth.claims[';
  return key.startsWith(prefix) && key.endsWith(']') ? key.slice(prefix.length, -1).split('][') : undefined;
}

/** Whether a condition holds. */
export function matchesCondition(condition: Condition, facts: Facts): Truth {
  const actual = valuesOf(condition.key, facts);
  const holds = field(condition.values, condition.notValues, (pattern) =>
    isUnknown(actual) ? actual : some(actual, pattern.test),
  );
  return and(holds, () => known(condition));
}

function valuesOf(key: string, { call, principal, port, identity }: Facts): readonly string[] | Unknown {
  const path = claimPathOf(key);
  if (path !== undefined) return identity ? claimValues(identity, path) : [];
  const header = /^request\.headers\[(.+)\]$/.exec(key)?.[1]?.toLowerCase();
  if (header !== undefined) {
    if (call.unknownHeaders.includes(header))
      return { unknown: `what an earlier stage writes to the header ${header}` };
    const value = header === 'host' || header === ':authority' ? call.host : call.headers.get(header);
    return value === undefined ? [] : [value];
  }
  const { iss, sub } = identity?.jwt.claims ?? {};
  if (key === 'request.auth.principal') return iss && sub ? [`${iss}/${sub}`] : [];
  if (key === 'source.principal') return [principal];
  if (key === 'source.namespace') return [namespaceOf(principal)];
  if (key === 'destination.port') return isUnknown(port) ? port : [port];
  return { unknown: `the condition ${quote(key)}, which is not modelled` };
}

/** Only strings match. Istio splits `scope` and `permission` at spaces, but not `scp`, `scopes` or `aud`. */
function claimValues({ jwt, provider }: Identity, path: readonly string[]): string[] {
  const claim = valueAt(jwt.claims, path);
  if (Array.isArray(claim)) return claim.filter((item) => typeof item === 'string');
  if (typeof claim !== 'string') return [];
  const name = path.join('.');
  const isSplit =
    name === 'scope' || name === 'permission' || provider.rule.spaceDelimitedClaims.includes(name);
  return isSplit ? claim.split(' ') : [claim];
}

/** Whether a request matches a rule: some `to`, some `from`, and every `when`. */
export function matchesRule(rule: PolicyRuleSpec, facts: Facts): Truth {
  const covered = coversOperation(rule, facts);
  if (covered === false) return false;
  const caller = rule.from.length === 0 || some(rule.from, ({ source }) => matchesSource(source, facts));
  const conditions = caller && every(rule.when, (condition) => matchesCondition(condition, facts));
  return every([covered, caller, conditions, known(rule)], (truth) => truth);
}
