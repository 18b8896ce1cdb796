import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { dirname, join, relative, sep } from 'node:path';
import { promisify } from 'node:util';
import type { SourceFile } from '@pureplane/apirule-convert/edit';
import { parseManifests, stringifyManifests } from '@pureplane/core/manifests';
import {
  type MigrateApiRulesOptions,
  migrateApiRules,
  migrateRepository,
} from '@pureplane/jwt-istio-translate/repository';
import { createTwoFilesPatch, FILE_HEADERS_ONLY } from 'diff';
import type { Invocation } from '../../command.js';
import { EmptyInputError, UsageError } from '../../exit-codes.js';
import { KUSTOMIZATION_NAMES } from '../../io/kustomize.js';
import { chartOf, listTree, objectsOf, readManifests } from '../../io/manifests.js';
import { readSource, replaceSources, type Source } from '../../io/sources.js';
import { flags, readMigrateOptions, requireOne } from './migrate-flags.js';
import { isRenumbered, type Outcome, summarize } from './migrate-summary.js';

/** `pureplane migrate --write`, and `--check`. */
export async function migrateInPlace(invocation: Invocation): Promise<void> {
  const { flag, json, operands, report, terminal } = invocation;
  if (operands.length === 0 || operands.includes('-'))
    throw new UsageError('Give the files or folders to edit.');
  const tree = await listTree(invocation, operands);
  const sources = new Map<string, Source>();
  for (const path of [...tree.files, ...tree.kustomizations, ...tree.patches]) {
    const source = await readSource(invocation, path);
    if (source) sources.set(path, source);
  }
  if (sources.size === 0) throw new EmptyInputError();
  // What could not be read may be a patch, which would then land on the wrong rule.
  if (sources.size < tree.files.length + tree.kustomizations.length + tree.patches.length) return;
  const objects = objectsOf(await readManifests(invocation, flag(flags.objects)));
  const options = { ...(await readMigrateOptions(invocation)), objects };
  const migration = report.take(migrateRepository([...sources.values()], options));
  if (!migration) return;
  const { files, apiRules, patches } = migration;
  requireOne(invocation, apiRules.filter(({ status }) => status !== 'unchanged').length);
  if (apiRules.length === 0)
    report.add({
      code: 'apirule-missing',
      severity: 'warning',
      path: [],
      message: 'The input has no APIRule.',
      hint: 'Check the paths.',
    });

  const isCheck = flag(flags.check);
  if (!isCheck && !(await replaceSources(invocation, sources, files))) return;
  const outcomes = apiRules.map(
    (each): Outcome => ({
      ...each,
      diagnostics: [...each.diagnostics, ...warnOfOverlays(invocation, each)].map((found) => ({
        position: each.position,
        ...found,
        file: each.file,
      })),
    }),
  );
  if (json) {
    for (const found of outcomes.flatMap(({ diagnostics }) => diagnostics)) report.add(found);
    const results = apiRules.map(({ file, position, object, status, ruleMap, needSidecar, comparison }) => ({
      file,
      position,
      object,
      status,
      ruleMap,
      needSidecar,
      comparison,
    }));
    terminal.printJson({ files: files.map(({ path }) => path), results });
  } else {
    for (const file of isCheck ? files : []) terminal.print(diffOf(file, sources.get(file.path)?.text ?? ''));
    summarize(invocation, outcomes, (line) => (isCheck ? terminal.note(line) : terminal.print(line)));
  }
  for (const found of patches) report.add(found);
  const templates = apiRules.filter(({ diagnostics }) =>
    diagnostics.some(({ code }) => code === 'template-unmigratable'),
  );
  for (const file of json ? [] : new Set(templates.map((each) => each.file)))
    await showRendered(invocation, file, options);
}

function diffOf({ path, text }: SourceFile, before: string): string {
  const lines = (content: string): string => content.replace(/^\ufeff/, '').replaceAll('\r\n', '\n');
  const patch = createTwoFilesPatch(
    `a/${path}`,
    `b/${path}`,
    lines(before),
    lines(text),
    undefined,
    undefined,
    { context: 3, headerOptions: FILE_HEADERS_ONLY },
  );
  return patch.slice(0, -1);
}

/** The overlays of a base lie beside its folder, where a run on the base alone does not look. */
function warnOfOverlays(
  { files, operands }: Invocation,
  { file, object, status, ...rest }: Outcome & { file: string },
): Outcome['diagnostics'] {
  const folder = dirname(files.resolve(file));
  const isBase = KUSTOMIZATION_NAMES.some((name) => existsSync(join(folder, name)));
  const isSeen = operands.some((operand) => folder.startsWith(files.resolve(operand) + sep));
  if (status !== 'migrated' || !isRenumbered(rest) || !isBase || isSeen || existsSync(join(folder, '.git')))
    return [];
  const message =
    'Its rules have new indices, and overlays outside these paths were not read. A patch there may now change another rule.';
  return [
    {
      code: 'overlays-unread',
      severity: 'warning',
      object,
      path: [],
      message,
      hint: 'If there are any, undo this and migrate the folder that holds them all.',
    },
  ];
}

/** Shows what a chart's template must come to render, if helm is there to render it. */
async function showRendered(
  { env, files, terminal }: Invocation,
  file: string,
  options: MigrateApiRulesOptions,
): Promise<void> {
  const chart = chartOf(files.resolve(file));
  if (chart === undefined) return;
  const args = ['template', chart, '--show-only', relative(chart, files.resolve(file))];
  const rendered = await promisify(execFile)('helm', args, { env }).catch(() => undefined);
  const manifests = rendered && parseManifests(rendered.stdout);
  const legacy = manifests?.ok ? manifests.value.filter(({ kind }) => kind === 'APIRule') : [];
  const migrated = migrateApiRules(legacy, { ...options, onProgress: undefined, noCompare: true });
  const text = stringifyManifests(migrated.ok ? migrated.value.flatMap(({ after }) => after ?? []) : []);
  terminal.note(
    text.ok && text.value
      ? `\nWith the chart’s default values, ${file} must come to render this:\n${text.value}`
      : `\nTo see the v2 form of ${file}: helm ${args.join(' ')} | pureplane migrate`,
  );
}
