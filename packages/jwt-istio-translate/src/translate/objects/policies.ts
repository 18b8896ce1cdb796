import type { JwtAuthorization } from '@pureplane/apirule-convert';
import { apiRuleKeyOf } from '@pureplane/apirule-convert/internal';
import { labelsKey } from '../../cluster/selector-index.js';
import { hasOther } from '../../cluster/tenancy.js';
import { merge } from '../../collections.js';
import { INGRESS_PRINCIPAL, OATHKEEPER_PRINCIPAL, SCOPE_CLAIMS } from '../../istio/kyma.js';
import type { AuthorizationPolicy, PolicyRule, PolicySource } from '../../istio/resources.js';
import type { Context } from '../context.js';
import { type ExposedRule, type Exposure, rulePath } from '../exposure/exposure.js';
import { COLLIDING_POLICIES, MISSING_POLICY, MISSING_POLICY_IN_ERA } from '../upstream/policies.js';
import { FirstMatch } from './first-match.js';
import { createOperationHasher, hashSelector } from './hash.js';
import { createHostScoper } from './host-scope.js';
import { HASH_LABEL, INDEX_LABEL, type Labeller } from './labels.js';
import type { Workload } from './workloads.js';

type PolicySpec = Omit<AuthorizationPolicy['spec'], 'selector'>;
type To = NonNullable<PolicyRule['to']>;

const AUDIENCE_KEY = 'request.auth.claims[aud]';
const SCOPE_KEYS = /* @__PURE__ */ SCOPE_CLAIMS.map((claim) => `request.auth.claims[${claim}]`);

/** Whether an APIRule gets policies. It is all of its rules or none, since one policy denies all that it does not list. */
export function needsPolicies(
  exposure: Exposure,
  workloads: readonly Workload[],
  { settle }: Context,
): boolean {
  const { translator, rules, apiRule } = exposure;
  if (translator !== 'istio-classic') return translator === 'v2';
  const isCalledFor = rules.some(({ access, isAllow }) => access.via === 'direct' && !isAllow);
  const isRestrictedByOther = (): boolean =>
    workloads.some(({ tenancies }) =>
      tenancies.some(({ restricting }) => hasOther(restricting, apiRuleKeyOf(apiRule))),
    );
  const at = ['spec', 'rules'];
  return settle(
    MISSING_POLICY_IN_ERA,
    at,
    settle(MISSING_POLICY, at, isCalledFor || isRestrictedByOther(), isCalledFor),
    exposure,
  );
}

/** The policies of all rules: for each, one per external authorizer and then one per alternative set of claims. */
export function buildPolicies(
  exposure: Exposure,
  workloads: readonly Workload[],
  labeller: Labeller,
  context: Context,
): AuthorizationPolicy[] {
  const { migrationStep = 3, inClusterCallers = [] } = context.options;
  const isPassThrough = exposure.translator === 'v2' && migrationStep < 3;
  const [firstMatch, hashOperations] = [new FirstMatch(exposure, context), createOperationHasher()];
  const policies: AuthorizationPolicy[] = [];
  for (const workload of workloads) {
    const { selector, service } = workload;
    const prefix = `${labeller.hashPrefix(service.namespace)}.${hashSelector(selector)}.`;
    const add = (spec: PolicySpec, hash: string, index: number): void => {
      // Validation has bounded all else in a policy.
      const neighbours = spec.rules[0]?.to?.[0]?.operation.notHosts;
      if (neighbours)
        context.budget.chargeOutput([neighbours], spec.rules.length * (spec.rules[0]?.to?.length ?? 1));
      const metadata = labeller.metadataIn(service.namespace);
      metadata.labels[HASH_LABEL] = prefix + hash;
      metadata.labels[INDEX_LABEL] = String(index);
      policies.push({
        apiVersion: 'security.istio.io/v1beta1',
        kind: 'AuthorizationPolicy',
        metadata,
        spec: selector ? { selector, ...spec } : spec,
      });
    };
    const hostScopeOf = createHostScoper(workload, exposure, context);
    for (const rule of workload.rules) {
      if (context.budget.isExhausted) return [];
      const operations = firstMatch.operationsOf(rule);
      const scoped = (passThrough: boolean): To => {
        const scope = hostScopeOf(rule, passThrough);
        return operations.map((operation) => ({ operation: merge(scope, operation) }));
      };
      const { authorizers = [], jwt } = rule.access.via === 'direct' ? rule.access : {};
      let index = 0;
      if (authorizers.length > 0) {
        // These keep their hosts during a migration, so they pass over what still comes through Oathkeeper.
        const to = scoped(false);
        const hash = hashOperations(to);
        for (const name of authorizers)
          add({ action: 'CUSTOM', provider: { name }, rules: [{ to }] }, hash, index++);
      }
      const [from, to] = [
        sourcesOf(rule, exposure, isPassThrough).map((source) => ({ source })),
        scoped(isPassThrough),
      ];
      const hash = hashOperations(to);
      for (const authorization of jwt?.authorizations?.length ? jwt.authorizations : [{}]) {
        add({ rules: policyRules(from, to, authorization) }, hash, index++);
      }
    }
    if (inClusterCallers.length > 0)
      add({ rules: [{ from: [{ source: { principals: [...inClusterCallers] } }] }] }, hashOperations(), 0);
  }
  const overwriting =
    exposure.translator === 'v2' || exposure.rules.length < 2 ? undefined : findOverwriting(workloads);
  if (!overwriting || !context.settle(COLLIDING_POLICIES, rulePath(overwriting), false, undefined))
    return policies;
  const identityOf = ({ metadata: { labels } }: AuthorizationPolicy): string =>
    `${labels[HASH_LABEL]}:${labels[INDEX_LABEL]}`;
  return [...new Map(policies.map((policy) => [identityOf(policy), policy])).values()];
}

/** A rule whose policy upstream would hash as it does an earlier rule's: same Pods, same methods, same path in a policy. */
function findOverwriting(workloads: readonly Workload[]): ExposedRule | undefined {
  const seen = new Set<string>();
  for (const { service, selector, rules } of workloads) {
    const pods = labelsKey(service.namespace, selector?.matchLabels ?? {});
    for (const rule of rules) {
      const key = `${pods} ${rule.methods.toSorted()} ${rule.path === '/.*' ? '/*' : rule.path}`;
      if (seen.has(key)) return rule;
      seen.add(key);
    }
  }
  return undefined;
}

/** Who a rule's policies admit. During a migration that is also whatever Oathkeeper passes on. */
function sourcesOf(
  { access }: ExposedRule,
  { translator }: Exposure,
  isPassThrough: boolean,
): PolicySource[] {
  if (access.via === 'oathkeeper') return [{ principals: [OATHKEEPER_PRINCIPAL] }];
  const principals = [INGRESS_PRINCIPAL];
  if (access.jwt === undefined)
    return isPassThrough ? [{ principals: [OATHKEEPER_PRINCIPAL] }, { principals }] : [{ principals }];
  const requestPrincipals = (access.jwt.authentications ?? []).map(({ issuer }) => `${issuer}/*`);
  if (translator === 'v2' && !isPassThrough) return [{ principals, requestPrincipals }];
  return access.authorizers.length > 0
    ? [{ requestPrincipals }, { principals, requestPrincipals }]
    : [{ requestPrincipals }];
}

/** A condition holds if any of its values does, so each scope and audience gets its own. */
function policyRules(
  from: { source: PolicySource }[],
  to: To,
  { requiredScopes = [], audiences = [] }: JwtAuthorization,
): PolicyRule[] {
  const conditions = (key: string, values: readonly string[]) =>
    values.map((value) => ({ key, values: [value] }));
  const audience = conditions(AUDIENCE_KEY, audiences);
  if (requiredScopes.length === 0) return [audience.length > 0 ? { from, to, when: audience } : { from, to }];
  return SCOPE_KEYS.map((key) => ({ from, to, when: conditions(key, requiredScopes).concat(audience) }));
}
