import type { ApiRule, ApiRuleService } from '../schema/types.js';
import { namespaceOf } from './ownership.js';

/** The Service that a rule's requests go to. */
export interface RuleService {
  name: string;
  namespace: string;
  port: number;
}

/** A rule's Service. One that names no namespace inherits that of `spec.service`, even if that is another Service. */
export function serviceOf(
  apiRule: ApiRule,
  rule: { readonly service?: ApiRuleService },
): RuleService | undefined {
  const shared = apiRule.spec?.service;
  const service = rule.service ?? shared;
  if (service === undefined) return undefined;
  const namespace = service.namespace || shared?.namespace || namespaceOf(apiRule);
  return { name: service.name, namespace, port: service.port };
}
