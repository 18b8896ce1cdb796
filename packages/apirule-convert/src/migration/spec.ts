import { hint, option, quote } from '@pureplane/core/internal';
import { buildRule } from '../conversion/rules.js';
import { toGatewayReference } from '../model/gateway-name.js';
import { isGlob } from '../model/path-regex.js';
import { HOST } from '../schema/patterns.js';
import type { RuleV2, SpecV1beta1, SpecV2 } from '../schema/types.js';
import { addPreflights, migrateCorsPolicy } from './cors.js';
import type { Migration } from './options.js';
import { checkUpstreamOrder, orderEntries } from './order.js';
import { checkKeyPooling, checkOverlaps } from './overlaps.js';
import type { Source } from './sources.js';
import { checkWidening } from './widening.js';

const DEFAULT_GATEWAY = 'kyma-system/kyma-gateway';

/** The v2 rules for v1beta1 rules that have each been migrated, with the index of the rule that each comes from. */
export function migrateRules(
  sources: readonly Source[],
  migration: Migration,
): [rule: RuleV2, source: number][] {
  const { options, report } = migration;
  checkKeyPooling(sources, migration);
  const entries = orderEntries(sources, checkOverlaps(sources, migration), migration);
  checkWidening(entries, sources, migration);
  if (options.keepCors) addPreflights(entries, sources, migration);
  if (!options.exactRuleOrder) checkUpstreamOrder(entries, migration);
  const hadPolicies = sources.some(({ rule }) =>
    rule.accessStrategies.some(({ handler }) => handler === 'jwt' || handler === 'no_auth'),
  );
  for (const { rule, templates, at } of migration.jwtHandler === 'istio' ? sources : []) {
    if (['/.*', '/*', templates.join()].includes(rule.path) || !(hadPolicies || isGlob(rule.path))) continue;
    report.warning(
      'access-widened',
      [...at, 'path'],
      'Upstream’s v1beta1 policies took this expression literally, so the rule may never have applied. In v2 it does.',
      'Check that the rule says what you want.',
    );
  }
  return entries.map(({ source, path, methods }) => [
    buildRule({ ...source.rule, path, methods }, source.access, source.request),
    source.index,
  ]);
}

/** All of a v2 spec but its rules. */
export function migrateSettings(
  spec: SpecV1beta1,
  namespace: string | undefined,
  migration: Migration,
): SpecV2 {
  const gateway = migrateGateway(spec.gateway ?? '', namespace, migration);
  const host = migrateHost(spec.host ?? '', gateway, migration);
  const corsPolicy = migrateCorsPolicy(spec.corsPolicy, migration);
  return {
    hosts: [host],
    ...(gateway !== undefined && { gateway }),
    ...(spec.service && { service: spec.service }),
    ...(corsPolicy && { corsPolicy }),
    ...(spec.timeout !== undefined && { timeout: spec.timeout }),
  };
}

function migrateGateway(
  written: string,
  namespace: string | undefined,
  { options, report }: Migration,
): string | undefined {
  // A bare name is in the APIRule's namespace, which a manifest without one leaves to whoever applies it.
  const gateway = toGatewayReference(written, namespace ?? '') ?? options.gateway;
  if (gateway === undefined) {
    report.error(
      'gateway-unconvertible',
      ['spec', 'gateway'],
      `${quote(written)} cannot be rewritten as namespace/name.`,
      hint`Name the gateway with ${option('gateway')}.`,
    );
  }
  return gateway;
}

function migrateHost(written: string, gateway: string | undefined, { options, report }: Migration): string {
  const host = written.toLowerCase();
  const isValid = host.length <= 255 && HOST.test(host) && !host.startsWith('*');
  if (isValid && (host.includes('.') || gateway === DEFAULT_GATEWAY)) return host;
  if (options.host !== undefined) return options.host;
  const message = isValid
    ? `v1beta1 gives a short host the domain of ${DEFAULT_GATEWAY}, and v2 that of its own gateway.`
    : `${quote(written)} is not a valid host in v2.`;
  report.error('host-unmigratable', ['spec', 'host'], message, hint`Give the host with ${option('host')}.`);
  return host;
}
