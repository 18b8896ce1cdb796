import type { JwtAuthentication } from '@pureplane/apirule-convert';
import { labelsKey } from '../../cluster/selector-index.js';
import type { JwtRule, RequestAuthentication } from '../../istio/resources.js';
import type { Context } from '../context.js';
import { type Exposure, rulePath } from '../exposure/exposure.js';
import { LOST_AUTHENTICATION, LOST_AUTHENTICATION_IN_ERA, UNSTABLE_SELECTOR } from '../upstream/policies.js';
import type { Labeller } from './labels.js';
import type { Workload } from './workloads.js';

/** One RequestAuthentication for each distinct list of issuers on each workload. */
export function buildAuthentications(
  { rules }: Exposure,
  workloads: readonly Workload[],
  labeller: Labeller,
  context: Context,
): RequestAuthentication[] {
  const { settle } = context;
  const built: RequestAuthentication[] = [];
  const byRule: RequestAuthentication[] = [];
  const known = new Map<string, RequestAuthentication>();
  const selectors: (Workload['selector'] | undefined)[] = [];
  for (const { rules: own, selector } of workloads) for (const { index } of own) selectors[index] = selector;
  for (const rule of rules) {
    const authentications = rule.access.via === 'direct' ? rule.access.jwt?.authentications : undefined;
    if (authentications === undefined) continue;
    const [{ namespace }, selector] = [rule.service, selectors[rule.index]];
    const jwtRules = authentications.map(toJwtRule);
    const key =
      rules.length > 1 ? labelsKey(namespace, selector?.matchLabels ?? {}) + JSON.stringify(jwtRules) : '';
    let authentication = known.get(key);
    if (authentication === undefined) {
      authentication = {
        apiVersion: 'security.istio.io/v1beta1',
        kind: 'RequestAuthentication',
        metadata: labeller.metadataIn(namespace),
        spec: selector ? { selector, jwtRules } : { jwtRules },
      };
      known.set(key, authentication);
      built.push(authentication);
      if (Object.keys(selector?.matchLabels ?? {}).length > 1)
        settle(UNSTABLE_SELECTOR, rulePath(rule), false, undefined);
    }
    byRule.push(authentication);
  }
  const at = ['spec', 'rules'];
  return settle(LOST_AUTHENTICATION, at, settle(LOST_AUTHENTICATION_IN_ERA, at, built, byRule), byRule);
}

/** The token is forwarded, so that the workload still sees it as it did behind Oathkeeper. */
function toJwtRule({ issuer, jwksUri, fromHeaders = [], fromParams = [] }: JwtAuthentication): JwtRule {
  const rule: JwtRule = { issuer, jwksUri, forwardOriginalToken: true };
  if (fromHeaders.length > 0)
    rule.fromHeaders = fromHeaders.map(({ name, prefix }) => (prefix ? { name, prefix } : { name }));
  if (fromParams.length > 0) rule.fromParams = fromParams;
  return rule;
}
