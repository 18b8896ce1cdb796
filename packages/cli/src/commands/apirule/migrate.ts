import { formatRef, type KubernetesObject, refOf } from '@pureplane/core';
import { migrateApiRules } from '@pureplane/jwt-istio-translate/repository';
import { formatAccessSummary } from '@pureplane/jwt-istio-translate/simulate';
import { placerOf, readApiRules } from '../../apirule-input.js';
import type { Command, Invocation } from '../../command.js';
import { type Manifest, objectsOf, placeIn, printManifests } from '../../io/manifests.js';
import { formatChanges } from '../access/changes.js';
import { flags, readMigrateOptions, requireOne } from './migrate-flags.js';
import { type Outcome, summarize } from './migrate-summary.js';

/** `pureplane migrate`. */
export const migrate: Command = {
  name: 'migrate',
  usage: '[--write | --check] [FLAG...] [PATH...]',
  summary: 'Rewrite APIRules as native v2, and show which requests change their outcome',
  description:
    'With --write it edits the files where they are, with their kustomize patches, and changes only the lines that ' +
    'must. Without it, the input goes to standard output with its APIRules migrated, and the report to standard ' +
    'error. It exits with 1 if an APIRule or a patch needs a person. Wider access is a warning, so --strict stops at it.',
  example: '--write manifests/',
  flags,
  async run(invocation) {
    const { flag } = invocation;
    if (flag(flags.write) || flag(flags.check))
      await (await import('./migrate-write.js')).migrateInPlace(invocation);
    else await migrateStream(invocation);
  },
};

async function migrateStream(invocation: Invocation): Promise<void> {
  const { json, quiet, report, terminal } = invocation;
  const input = await readApiRules(invocation, 'warning');
  requireOne(invocation, input.apiRules.length);
  const options = { ...(await readMigrateOptions(invocation)), objects: input.objects };
  const reviews = report.take(migrateApiRules(objectsOf(input.apiRules), options), input.locate) ?? [];
  const written = new Map<Manifest, KubernetesObject[]>();
  const outcomes = input.apiRules.flatMap((manifest, index): Outcome[] => {
    const review = reviews[index];
    if (review === undefined) return [];
    if (review.after) written.set(manifest, [review.after, ...(review.companions ?? [])]);
    const place = placerOf(manifest, input);
    const diagnostics = review.diagnostics.map((found) => ({ ...found, ...place(found) }));
    return [
      {
        ...review,
        ...placeIn(manifest),
        object: refOf(manifest.object),
        status: review.after ? 'migrated' : 'failed',
        diagnostics,
      },
    ];
  });
  if (!json && outcomes.length > 1) summarize(invocation, outcomes, (line) => terminal.note(line));
  for (const { object, comparison, diagnostics } of json || outcomes.length === 1 ? outcomes : []) {
    for (const found of diagnostics) report.add(found);
    if (json || quiet || !comparison) continue;
    terminal.note(`${formatRef(object)}: ${formatAccessSummary(comparison)}`, 'bold');
    for (const [line, style] of formatChanges(comparison.groups)) terminal.note(`  ${line}`, style);
  }
  const comparisons = outcomes.flatMap(({ file, position, object, comparison }) =>
    comparison ? [{ file, position, object, ...comparison }] : [],
  );
  const items = input.manifests.flatMap((manifest) => written.get(manifest) ?? [manifest.object]);
  printManifests(invocation, items, { comparisons });
}
