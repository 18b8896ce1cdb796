import { quote } from '@pureplane/core/internal';
import { expandLegacyHost } from '../cluster/gateways.js';
import { serviceOf } from '../model/service.js';
import type { ApiRuleV1beta1, JwtConfig, RuleV1beta1 } from '../schema/types.js';
import { below, type Findings, type Place } from './findings.js';
import { checkConsistency } from './jwt.js';
import { checkMutators, checkStrategies, type LegacyChecks } from './strategies.js';
import { checkHostIsFree, checkPort } from './workload.js';

/** The controller's checks of v1beta1, which are also those of v1beta2. */
export function checkV1beta1(apiRule: ApiRuleV1beta1, checks: LegacyChecks): void {
  const { jwtHandler, findings } = checks;
  checkHost(apiRule, findings);
  const rules = apiRule.spec?.rules ?? [];
  if (rules.length === 0)
    findings.fail('rules-missing', { path: ['spec', 'rules'] }, 'No rules defined', 'Add a rule.');
  if (rules.length > 1) checkDuplicates(rules, findings);
  const configs: { jwt: JwtConfig; at: Place }[] = [];
  rules.forEach((rule, index) => {
    const at = { path: ['spec', 'rules', index] };
    const service = serviceOf(apiRule, rule);
    if (service) checkPort(service, [...(rule.service ? at.path : ['spec']), 'service'], findings);
    else {
      findings.fail(
        'service-missing',
        below(at, 'service'),
        'No service defined with no main service on spec level',
        'Set service on the rule or on the spec.',
      );
    }
    for (const [position, jwt] of service
      ? checkStrategies(rule.accessStrategies, service, below(at, 'accessStrategies'), checks)
      : []) {
      const attribute = `.spec.rules[${index}].accessStrategy[${position}].config`;
      configs.push({ jwt, at: { path: [...at.path, 'accessStrategies', position, 'config'], attribute } });
    }
    if (
      rule.mutators &&
      jwtHandler === 'istio' &&
      rule.accessStrategies.some(({ handler }) => handler === 'jwt')
    ) {
      checkMutators(rule.mutators, below(at, 'mutators'), findings);
    }
  });
  checkConsistency(configs, findings);
}

function checkHost(apiRule: ApiRuleV1beta1, findings: Findings): void {
  const path = ['spec', 'host'];
  const written = apiRule.spec?.host;
  const host = written && expandLegacyHost(written, findings.cluster);
  if (written === undefined) {
    findings.fail(
      'host-missing',
      { path },
      'Host was nil',
      'Add the host to expose.',
      'The APIRule has no host.',
    );
  } else if (host) {
    checkHostIsFree(apiRule, host, path, 'This host is occupied by another Virtual Service', findings);
  } else if (findings.canCheck('default domain', 'Gateway', path)) {
    findings.fail(
      'host-domain-unknown',
      { path },
      'Host does not contain a domain name and no default domain name is configured',
      'Write the host in full, or give kyma-system/kyma-gateway one HTTPS server for *.<domain>.',
    );
  }
}

function checkDuplicates(rules: readonly RuleV1beta1[], findings: Findings): void {
  const first = new Map<string, number>();
  for (const [index, { path, methods }] of rules.entries()) {
    for (const method of methods) {
      const earlier = first.get(`${method} ${path}`);
      if (earlier !== undefined) {
        const detail = `${method} ${quote(path)} is in rules[${earlier}] and in rules[${index}].`;
        findings.fail(
          'rule-duplicate',
          { path: ['spec', 'rules', index], attribute: '.spec.rules' },
          'multiple rules defined for the same path and method',
          'List each method of a path once.',
          detail,
        );
        return;
      }
      first.set(`${method} ${path}`, index);
    }
  }
}
