import type { Handler } from '@pureplane/apirule-convert';
import { clusterHost } from '../../istio/kyma.js';
import type { OathkeeperHandler, OathkeeperRule } from '../../istio/resources.js';
import type { Context } from '../context.js';
import { type Exposure, rulePath } from '../exposure/exposure.js';
import { policyPathsToRegex } from '../paths/route-path.js';
import { DROPPED_AUTHENTICATOR, MISMATCHED_RULE_PATH } from '../upstream/routes.js';
import type { Labeller } from './labels.js';
import { routeUri } from './routing.js';

/** One Rule for each rule that goes through Oathkeeper. It matches the paths that the rule's route does. */
export function buildOathkeeperRules(
  exposure: Exposure,
  labeller: Labeller,
  context: Context,
): OathkeeperRule[] {
  const built: OathkeeperRule[] = [];
  for (const rule of exposure.rules) {
    const { access, service, methods } = rule;
    if (access.via !== 'oathkeeper') continue;
    const authenticators = context.settle(
      DROPPED_AUTHENTICATOR,
      rulePath(rule, 'accessStrategies'),
      access.authenticators,
      exposure,
    );
    if (authenticators.length === 0) continue;
    const uri = routeUri(rule, exposure, context);
    const path = context.settle(
      MISMATCHED_RULE_PATH,
      rulePath(rule, 'path'),
      'regex' in uri ? uri.regex : policyPathsToRegex([rule.path]),
      rule,
    );
    built.push({
      apiVersion: 'oathkeeper.ory.sh/v1alpha1',
      kind: 'Rule',
      metadata: labeller.metadataIn(exposure.namespace),
      spec: {
        upstream: { url: `http://${clusterHost(service)}:${service.port}` },
        match: { url: `<http|https>://${exposure.hosts[0]}<${path}>`, methods: [...methods] },
        authenticators: authenticators.map(toHandler),
        authorizer: { handler: 'allow' },
        ...(access.mutators.length > 0 && { mutators: access.mutators.map(toHandler) }),
      },
    });
  }
  return built;
}

function toHandler({ handler, config }: Handler): OathkeeperHandler {
  return config === undefined ? { handler } : { handler, config };
}
