import type { ApiRule } from '@pureplane/apirule-convert';
import {
  literalStartOf,
  methodBitsOf,
  namespaceOf,
  relateStarts,
  resolveHosts,
  serviceOf,
} from '@pureplane/apirule-convert/internal';
import { hint, OBJECTS } from '@pureplane/core/internal';
import type { Context } from '../context.js';
import { readPolicyPath } from '../paths/policy-path.js';
import { toPolicyPaths } from '../paths/regex-path.js';
import { readCors } from './cors.js';
import type { ExposedRule, Exposure, Translator } from './exposure.js';
import { readPath } from './paths.js';
import { readAccess, readLegacyAccess } from './rules.js';

const DEFAULT_TIMEOUT_SECONDS = 180;

/** What a valid APIRule asks for, with hosts, Services and defaults resolved. */
export function expose(apiRule: ApiRule, translator: Translator, context: Context): Exposure {
  const { gateway, hosts } = resolveHosts(apiRule, context.snapshot.cluster);
  if (hosts.includes(undefined)) {
    const path =
      apiRule.apiVersion === 'gateway.kyma-project.io/v1beta1' ? ['spec', 'host'] : ['spec', 'hosts', 0];
    const source = translator === 'v2' ? gateway : 'kyma-system/kyma-gateway';
    context.report.error(
      'host-domain-unknown',
      path,
      'The host is short, and its domain is not known.',
      hint`Pass the Gateway ${source} in ${OBJECTS}, or write the host in full.`,
    );
  }
  const rules: ExposedRule[] = [];
  for (const [index, rule] of (apiRule.spec?.rules ?? []).entries()) {
    const service = serviceOf(apiRule, rule);
    if (service === undefined) throw new Error('Validation lets no rule pass without a Service.');
    const path = readPath(rule.path, index, translator, context);
    const { access, routesAnyMethod, isAllow, headers } =
      'accessStrategies' in rule
        ? readLegacyAccess(rule, index, translator, context)
        : readAccess(rule, index, context);
    rules.push({
      index,
      path,
      start: literalStartOf(path),
      policyPaths: translator === 'v2' ? undefined : toPolicyPaths(path)?.map(readPolicyPath),
      methods: rule.methods,
      methodBits: methodBitsOf(rule.methods),
      service,
      timeout: rule.timeout ?? apiRule.spec?.timeout ?? DEFAULT_TIMEOUT_SECONDS,
      access,
      routesAnyMethod,
      isAllow,
      headers,
    });
  }
  const { cors, ownsCors } = readCors(apiRule, translator, context);
  const name = apiRule.metadata.name ?? '';
  return {
    apiRule,
    name,
    namespace: namespaceOf(apiRule),
    translator,
    hosts: hosts.filter((host) => host !== undefined),
    gateway,
    cors,
    ownsCors,
    rules,
    startsMayOverlap: translator === 'v2' ? () => true : relateStarts(rules.map(({ start }) => start)),
  };
}
