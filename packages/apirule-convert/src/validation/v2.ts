import { hint, isDnsLabel, OBJECTS, option, quote } from '@pureplane/core/internal';
import { providersOf } from '../cluster/config-maps.js';
import { expandHost, findGateway, type GatewayLookup, hasSoleDomain } from '../cluster/gateways.js';
import { namespaceOf } from '../model/ownership.js';
import {
  ANY_SEGMENTS,
  expandPathTemplate,
  findMisplacedOperator,
  parsePathTemplate,
} from '../model/path-template.js';
import { serviceOf } from '../model/service.js';
import { HOST } from '../schema/patterns.js';
import type { ApiRuleV2, ApiRuleV2alpha1, JwtConfig, RuleV2 } from '../schema/types.js';
import { attributeOf, below, type Findings, type Place } from './findings.js';
import { checkAuthentications, checkAuthorizations, checkConsistency } from './jwt.js';
import { findShadowedRules, findUpstreamConflicts, type PathConflict } from './path-conflicts.js';
import { checkHostIsFree, checkPort, checkWorkload } from './workload.js';

type Subject = ApiRuleV2 | ApiRuleV2alpha1;

/** Which test of path conflicts decides. The other one's extra findings are warnings. */
export type PathConflictTest = 'exact' | 'upstream';

/** The controller's checks of v2alpha1 and v2. */
export function checkV2(apiRule: Subject, pathConflicts: PathConflictTest, findings: Findings): void {
  const spec = apiRule.spec ?? {};
  const lookup = findGateway(spec, namespaceOf(apiRule), findings.cluster);
  checkGateway(lookup, findings);
  if (Object.keys(spec).length === 0) {
    findings.fail(
      'spec-empty',
      { path: ['spec'] },
      'APIRule in version v2alpha1 contains an empty spec.',
      'Apply the whole manifest again.',
    );
    return;
  }
  const { rules = [], hosts = [] } = spec;
  if (rules.length === 0)
    findings.fail('rules-missing', { path: ['spec', 'rules'] }, 'No rules defined', 'Add a rule.');
  for (const [index, rule] of rules.entries())
    checkRule(apiRule, rule, { path: ['spec', 'rules', index] }, findings);
  if (rules.length > 1 || rules.some(({ methods }) => methods.length > 1))
    checkPathConflicts(rules, pathConflicts, findings);
  checkConsistency(
    rules.flatMap(({ jwt }, index) => (jwt ? [{ jwt, at: { path: ['spec', 'rules', index, 'jwt'] } }] : [])),
    findings,
  );
  if (hosts.length === 0)
    findings.fail('host-missing', { path: ['spec', 'hosts'] }, 'No hosts defined', 'Add the host to expose.');
  for (const [index, host] of hosts.entries())
    checkHost(apiRule, host, { path: ['spec', 'hosts', index] }, lookup, findings);
}

function checkGateway(lookup: GatewayLookup | undefined, findings: Findings): void {
  if (lookup === undefined) {
    findings.fail(
      'gateway-ambiguous',
      { path: ['spec'], attribute: 'spec' },
      'Either gateway or externalGateway must be specified',
      'Set exactly one of the two.',
    );
    return;
  }
  const { field, isFound } = lookup;
  const kind = field === 'gateway' ? 'Gateway' : 'ExternalGateway';
  if (!isFound && findings.canCheck('gateway', kind, ['spec', field])) {
    findings.fail(
      'gateway-not-found',
      { path: ['spec', field], attribute: `spec.${field}` },
      `Could not get specified ${kind}`,
      `Create the ${kind}, or correct its namespace and name.`,
    );
  } else if (
    isFound &&
    lookup.gateway === undefined &&
    findings.canCheck('gateway', 'Gateway', ['spec', field])
  ) {
    findings.fail(
      'gateway-not-found',
      { path: ['spec', field], attribute: `spec.${field}` },
      'Could not get the Gateway that is generated for the ExternalGateway',
      'Wait until the ExternalGateway is ready, or read its status.',
    );
  }
}

function checkJwt(jwt: JwtConfig, at: Place, findings: Findings): void {
  checkAuthorizations(jwt, at, 'v2', findings);
  checkAuthentications(jwt, at, 'v2', findings);
}

function checkRule(apiRule: Subject, rule: RuleV2, at: Place, findings: Findings): void {
  const { jwt, extAuth } = rule;
  const service = serviceOf(apiRule, rule);
  const remedy = 'Set service on the rule or on the spec.';
  if (service === undefined)
    findings.fail(
      'service-missing',
      below(at, 'service'),
      'The rule must define a service, because no service is defined on spec level',
      remedy,
    );
  if (jwt) checkJwt(jwt, below(at, 'jwt'), findings);
  if (extAuth?.restrictions) {
    checkJwt(
      extAuth.restrictions,
      { path: [...at.path, 'extAuth', 'restrictions'], attribute: `${attributeOf(at)}.extAuth` },
      findings,
    );
  }
  if (service) checkPort(service, [...(rule.service ? at.path : ['spec']), 'service'], findings);
  if (service) checkWorkload(service, at, 'v2', findings);
  else
    findings.fail(
      'service-missing',
      at,
      'Failed to execute sidecar injection validation, err: service name is required but missing',
      remedy,
      'The sidecar cannot be checked, since the rule has no Service.',
    );
  if (extAuth) checkAuthorizers(extAuth.authorizers, below(at, 'extAuth'), findings);
  const misplaced = rule.path.includes(ANY_SEGMENTS) && findMisplacedOperator(parsePathTemplate(rule.path));
  if (misplaced) {
    const message =
      misplaced === ANY_SEGMENTS
        ? 'Only one {**} operator is allowed in the path.'
        : 'The {**} operator must be the last operator in the path.';
    findings.fail(
      'path-operator-misplaced',
      below(at, 'path'),
      message,
      'Let only plain segments follow {**}.',
    );
  }
}

function checkAuthorizers(authorizers: readonly string[], at: Place, findings: Findings): void {
  const providers = providersOf(findings.cluster);
  // ConfigMaps are fetched by name, so having another one says nothing about this one.
  if (providers === 'no-config-map' && !findings.cluster.objects.isComplete) {
    const remedy = hint`Pass it in ${OBJECTS}, or set ${option('complete')} if the cluster has none.`;
    findings.skip('authorizer', at.path, 'the ConfigMap istio-system/istio was not given', remedy);
    return;
  }
  const list = { path: [...at.path, 'authorizers'], attribute: `${attributeOf(at)}.externalAuthorizers` };
  if (typeof providers === 'string') {
    const messages = {
      'no-config-map': 'Failed to get Istio ConfigMap',
      'no-mesh-key': 'Istio ConfigMap does not contain mesh key',
      malformed: 'Failed to unmarshal mesh data',
    };
    findings.fail(
      'mesh-config-invalid',
      providers === 'no-config-map' ? at : list,
      messages[providers],
      'The ConfigMap istio-system/istio must hold Istio’s mesh configuration under the key mesh.',
      providers === 'malformed' ? 'Istio’s mesh configuration is not valid YAML.' : messages[providers],
    );
    return;
  }
  authorizers.forEach((name, index) => {
    const isHttp = providers.get(name);
    if (isHttp) return;
    const message =
      isHttp === undefined
        ? 'Authorizer not found in Istio ConfigMap mesh data'
        : 'EnvoyExtAuthzHttp not found in Istio ConfigMap mesh data for authorizer';
    findings.fail(
      'authorizer-not-found',
      { path: [...list.path, index], attribute: `${list.attribute}.${name}` },
      message,
      `Add ${quote(name)} to Istio’s extensionProviders, with envoyExtAuthzHttp.`,
    );
  });
}

function checkPathConflicts(rules: readonly RuleV2[], test: PathConflictTest, findings: Findings): void {
  const [exact, upstream] = [findShadowedRules(rules), findUpstreamConflicts(rules)];
  if (exact.length + upstream.length === 0) return;
  const [deciding, other] = test === 'exact' ? [exact, upstream] : [upstream, exact];
  const keyOf = ({ rule, method }: PathConflict): string => `${rule} ${method}`;
  const hint = 'Put the more specific path first, and list each method of a path once.';
  for (const { rule, method, earlier } of deciding) {
    const message = `Path ${expandPathTemplate(rules[rule]?.path ?? '')} with method ${method} conflicts with at least one of the previous rule paths`;
    findings.fail(
      'path-conflict',
      { path: ['spec', 'rules', rule, 'path'], attribute: '.spec.rules' },
      message,
      hint,
      `${message}: rules[${earlier}] takes the requests of rules[${rule}].`,
    );
  }
  if (other.length === 0) return;
  const reported = new Set(deciding.map(keyOf));
  for (const { rule, method, earlier } of other.filter((conflict) => !reported.has(keyOf(conflict)))) {
    const message =
      test === 'exact'
        ? `${method} of rules[${rule}] can be reached, but upstream’s controller refuses it as a conflict with rules[${earlier}].`
        : `${method} of rules[${rule}] is never reached, since rules[${earlier}] takes its requests. Upstream’s controller misses this.`;
    findings.report.warning('path-conflict-disputed', ['spec', 'rules', rule, 'path'], message, hint);
  }
}

function checkHost(
  apiRule: Subject,
  host: string,
  at: Place,
  lookup: GatewayLookup | undefined,
  findings: Findings,
): void {
  if (host.length > 255 || !HOST.test(host)) {
    findings.fail(
      'host-invalid',
      at,
      'Host must be a valid FQDN or short host name',
      `Write ${HOST.expected}.`,
    );
  } else if (isDnsLabel(host)) {
    // Without a gateway field there is no domain to look for, and that has been reported.
    if (lookup === undefined) return;
    if (lookup.gateway === undefined) {
      if (!findings.canCheck('short host', 'Gateway', at.path)) return;
      findings.fail(
        'host-domain-unknown',
        at,
        `Unable to find Gateway "${lookup.namespace}/${lookup.name}"`,
        'Create the Gateway, or write the host in full.',
      );
    } else if (!hasSoleDomain(lookup.gateway)) {
      findings.fail(
        'host-domain-unknown',
        at,
        'Lowercase RFC 1123 label (short host) is only supported as the APIRule host when selected Gateway has a single host definition matching *.<fqdn> format',
        'Write the host in full.',
      );
      return;
    }
  }
  const full = expandHost(host, lookup?.gateway);
  if (full !== undefined)
    checkHostIsFree(apiRule, full, at.path, 'Host is occupied by another Virtual Service', findings);
}
