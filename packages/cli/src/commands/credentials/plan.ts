import {
  buildMigrationReport,
  checkKorifiUpgrade,
  formatCredentialsPlan,
  formatMigrationReport,
  formatUpgradeCheck,
  type ListedKind,
  planCredentialsMigration,
} from '@pureplane/credentials-migrate';
import { KORIFI_VERSIONS } from '@pureplane/vcap-services-builder';
import type { Command } from '../../command.js';
import { EXIT, UsageError } from '../../exit-codes.js';
import { choice, list, refine, toggle } from '../../flags.js';
import { locateAmong, objectsOf, readInput } from '../../io/manifests.js';
import { KORIFI_FLAG, outline, SHARED_FLAGS } from './input.js';

const LISTED_KINDS: readonly ListedKind[] = [
  'Pod',
  'StatefulSet',
  'CFServiceInstance',
  'CFServiceBinding',
  'ServiceBinding',
];

function readKind(given: string): ListedKind {
  const kind = LISTED_KINDS.find((known) => known === given);
  if (kind === undefined) throw new UsageError(`--listed takes one of ${LISTED_KINDS.join(', ')}.`);
  return kind;
}

const flags = {
  phase: choice(
    'phase',
    ['copy', 'switch', 'cleanup'],
    'The phase to plan. By default copy, which restarts nothing.',
  ),
  korifi: KORIFI_FLAG,
  upgradeTo: choice(
    'upgrade-to',
    KORIFI_VERSIONS,
    'Plan nothing, and say what an upgrade to this release would break.',
  ),
  binaryValues: choice(
    'binary-values',
    ['block', 'base64', 'replace'],
    'What becomes of a value that is not UTF-8.',
  ),
  ambiguousSecrets: choice(
    'ambiguous-secrets',
    ['block', 'legacy', 'document'],
    'How to read a Secret that has "credentials" and other keys too.',
  ),
  dropAddedType: toggle('drop-added-type', 'Leave "type":"user-provided" out of the copy.'),
  listed: refine(list('listed', 'KIND', 'A kind that you listed and found none of.'), (kinds) =>
    kinds.map(readKind),
  ),
  ...SHARED_FLAGS,
};

/** `pureplane plan-credentials`. */
export const planCredentials: Command = {
  name: 'plan-credentials',
  usage: '[FLAG...] [PATH...]',
  summary: 'Plan the migration of Korifi’s legacy Secrets, and say which apps restart',
  description:
    'Shows where each instance stands and the writes of one phase, for review: it applies nothing and shows no ' +
    'value. Give the CFServiceInstances, CFServiceBindings, CFApps, ServiceBindings and Secrets, and for ' +
    'cleanup also the Pods and StatefulSets. Add Korifi’s CRDs, which tell its release.',
  example: '--phase switch cluster.json',
  flags,
  async run(invocation) {
    const { flag, json, limits, now, report, terminal } = invocation;
    const manifests = await readInput(invocation);
    const [objects, phase] = [objectsOf(manifests), flag(flags.phase)];
    const isPartial = report.exitCode === EXIT.unreadable;
    if (isPartial && phase === 'cleanup') {
      const message = 'No cleanup is planned, since what could not be read may still use a Secret.';
      report.add({
        code: 'input-incomplete',
        severity: 'error',
        path: [],
        message,
        hint: 'Correct the input first.',
      });
      return;
    }
    const options = {
      korifi: flag(flags.korifi),
      binaryValues: flag(flags.binaryValues),
      ambiguousSecrets: flag(flags.ambiguousSecrets),
      dropAddedType: flag(flags.dropAddedType),
      listed: flag(flags.listed),
      encoding: flag(flags.encoding),
      skipInvalidKeys: flag(flags.skipInvalidKeys),
      limits,
    };
    const upgradeTo = flag(flags.upgradeTo);
    if (upgradeTo) {
      const found = report.take(
        checkKorifiUpgrade(objects, { ...options, upgradeTo }),
        locateAmong(manifests),
      );
      if (!found) return;
      const check = { ...found, isSafe: found.isSafe && !isPartial };
      if (!check.isSafe) report.raise(EXIT.no);
      if (json) terminal.printJson(check);
      else terminal.print(formatUpgradeCheck(check));
      return;
    }
    const plan = report.take(
      planCredentialsMigration(objects, { ...options, now, phase }),
      locateAmong(manifests),
    );
    // The report's other diagnostics repeat the plan's.
    const built = buildMigrationReport(objects, options);
    if (!plan || !built.ok) return;
    for (const found of built.diagnostics)
      if (found.code === 'objects-incomplete' && built.value.instances.length > 0) report.add(found);
    if (built.value.instances.length === 0) {
      const message = 'The input has no user-provided CFServiceInstance.';
      report.add({
        code: 'instance-missing',
        severity: 'warning',
        path: [],
        message,
        hint: 'Check the paths.',
      });
    }
    const standing = { ...built.value, canRetire: built.value.canRetire && !isPartial };
    if (json) terminal.printJson({ ...standing, ...plan, actions: plan.actions.map(outline) });
    else terminal.print(`${formatMigrationReport(standing)}\n\n${formatCredentialsPlan(plan)}`);
  },
};
