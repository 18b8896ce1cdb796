import {
  type ApiRuleV2,
  detectJwtHandler,
  type JwtHandler,
  migrateApiRule,
} from '@pureplane/apirule-convert';
import {
  type Diagnostic,
  formatRef,
  type KubernetesObject,
  type ObjectRef,
  type Result,
  refOf,
} from '@pureplane/core';
import { type AccessComparison, compareApiRules } from '@pureplane/jwt-istio-translate/simulate';
import { makeServicesFor } from '@pureplane/jwt-istio-translate/testing';
import { eachApiRule, makeDefaultGateway, readApiRules } from '../../apirule-input.js';
import type { Command, Invocation } from '../../command.js';
import { type Manifest, placeIn, printManifests } from '../../io/manifests.js';
import type { Place } from '../../io/report.js';
import { summarizeChanges } from '../access/access-changes.js';
import { formatChanges } from '../access/changes.js';
import { flags, readMigrateOptions } from './migrate-flags.js';

/** `pureplane migrate`. */
export const migrate: Command = {
  name: 'migrate',
  usage: '[FLAG...] [PATH...]',
  summary: 'Rewrite APIRules as native v2, and show every request whose outcome changes',
  description:
    'Writes v2 manifests that are fit to commit. Other objects, and APIRules that fail, are written as they ' +
    'came. The comparison of access goes to standard error, or with --json into the List as "comparisons". ' +
    'Wider access is a warning, so --strict stops at it.',
  example: 'shop.yaml > shop-v2.yaml',
  flags,
  async run(invocation) {
    const { flag, json, quiet, terminal } = invocation;
    const input = await readApiRules(invocation, 'warning');
    const options = readMigrateOptions(invocation, input.apiRules.length);
    const toggles = input.objects.filter(({ metadata }) => metadata?.name === 'api-gateway-config');
    const migrated = new Map<Manifest, ApiRuleV2>();
    const comparisons: (Place & AccessComparison & { object: ObjectRef })[] = [];

    for (const [manifest, take] of eachApiRule(invocation, input)) {
      const before = manifest.object;
      const jwtHandler = flag(flags.jwtHandler) ?? detectJwtHandler(before, toggles);
      const after = take(migrateApiRule(before, { ...options, jwtHandler }));
      if (after) migrated.set(manifest, after);
      if (!after || flag(flags.noCompare)) continue;
      const comparison = take(compare(invocation, { before, after, jwtHandler }, input.objects));
      if (!comparison) continue;
      if (json) comparisons.push({ ...placeIn(manifest), object: refOf(before), ...comparison });
      if (json || quiet) continue;
      terminal.note(`${formatRef(refOf(before))}: ${summarizeChanges(comparison)}`, 'bold');
      for (const [line, style] of formatChanges(comparison.groups)) terminal.note(`  ${line}`, style);
    }
    const items = input.manifests.map((manifest) => migrated.get(manifest) ?? manifest.object);
    printManifests(invocation, items, { comparisons });
  },
};

interface Migration {
  readonly before: KubernetesObject;
  readonly after: ApiRuleV2;
  readonly jwtHandler: JwtHandler;
}

/** Compares one APIRule on its own: with its Services, real or made up, and the Gateways. */
function compare(
  { flag, limits }: Invocation,
  { before, after, jwtHandler }: Migration,
  cluster: readonly KubernetesObject[],
): Result<AccessComparison> {
  const services = makeServicesFor(after);
  const isShort = after.spec.hosts?.some((host) => !host.includes('.'));
  const isNeeded = ({ kind, metadata }: KubernetesObject): boolean =>
    kind === 'Service'
      ? services.some((made) => made.metadata?.name === metadata?.name)
      : kind.endsWith('Gateway');
  const gateway = makeDefaultGateway(flag(flags.domain) ?? (isShort ? 'example.com' : undefined));
  const objects = [...gateway, ...services, ...cluster.filter(isNeeded)];
  const result = compareApiRules(before, after, {
    objects,
    jwtHandler,
    emulate: flag(flags.emulate),
    limits,
  });

  const warning = { severity: 'warning', object: refOf(before), path: [] } satisfies Partial<Diagnostic>;
  if (!result.ok) {
    const causes = result.diagnostics.filter(({ severity }) => severity === 'error');
    const diagnostics = causes.map(({ message, ...cause }) => ({
      ...cause,
      ...warning,
      code: 'comparison-not-run',
      message: `Access was not compared: ${message}`,
    }));
    return { ok: false, diagnostics };
  }
  const wider = result.value.groups.filter(({ kind }) => kind === 'wider').length;
  if (wider === 0) return result;
  const message = `In v2, ${wider === 1 ? 'one kind of request gets' : `${wider} kinds of request get`} through that did not before.`;
  const hint = 'Read the changes marked "wider" in the comparison.';
  return {
    ...result,
    diagnostics: [...result.diagnostics, { ...warning, code: 'access-wider', message, hint }],
  };
}
