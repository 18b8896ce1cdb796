import {
  type Diagnostic,
  hasErrors,
  type KubernetesObject,
  type ObjectRef,
  type Position,
  type Result,
} from '@pureplane/core';
import { checkOptions, conclude, getOwn, jsonEqual, quote, succeed } from '@pureplane/core/internal';
import type { ManifestCode } from '@pureplane/core/manifests';
import { MIGRATE_OPTIONS, type MigrateApiRuleOptions } from '../migration/options.js';
import { attempt, type EditCode, type OptionsFor } from './draft.js';
import { OverlayRewriter, type Subject } from './kustomize.js';
import { type FoundApiRule, type ManifestFile, migrateManifestFile } from './manifest-file.js';
import { findOverlays, isKustomization, resolvePath, Sheets } from './overlays.js';
import { isMasked, Templates } from './templates.js';

/** A file of a repository. */
export interface SourceFile {
  readonly path: string;
  readonly text: string;
}

/** Options of {@link migrateText} and {@link migrateFiles}. */
export interface MigrateFilesOptions extends MigrateApiRuleOptions {
  /** More options for single APIRules, by `namespace/name` or by name alone. They go before the others. */
  readonly byApiRule?: Readonly<Record<string, MigrateApiRuleOptions>> | undefined;
}

/** A finding about a file. */
export interface FileDiagnostic extends Diagnostic<EditCode | ManifestCode> {
  file: string;
}

/** What became of one APIRule. */
export interface ApiRuleOutcome {
  readonly file: string;
  readonly position: Position;
  readonly object: ObjectRef;
  /** One that is `held-back` could be migrated, but its file, a patch for it or a companion could not. */
  readonly status: 'migrated' | 'unchanged' | 'held-back' | 'failed';
  /** For each old rule, the indices of the new rules that it became. */
  readonly ruleMap?: readonly (readonly number[])[];
  /** Its two forms. The values that a template supplies are made up in them. */
  readonly before?: KubernetesObject;
  readonly after?: KubernetesObject;
  readonly isTemplate: boolean;
  readonly diagnostics: readonly FileDiagnostic[];
}

/** The outcome of {@link migrateFiles}. */
export interface FilesMigration {
  /** The files that change, with their new text. Write all of them, or none. */
  readonly files: SourceFile[];
  readonly apiRules: ApiRuleOutcome[];
  /** The given files that were read as manifests, and not as kustomizations or patches. */
  readonly manifests: SourceFile[];
  /** The findings about patches. Those about an APIRule are with its outcome. */
  readonly patches: FileDiagnostic[];
}

/** The options for one APIRule: its own, over those for all. */
export function optionsFor(
  { name, namespace }: ObjectRef,
  { byApiRule, ...shared }: MigrateFilesOptions,
): MigrateApiRuleOptions {
  const own = getOwn(byApiRule, `${namespace ?? 'default'}/${name}`) ?? getOwn(byApiRule, name);
  return own ? { ...shared, ...own, issuers: { ...shared.issuers, ...own.issuers } } : shared;
}

/**
 * Migrates the APIRules in a file's text to v2. Only their changed lines differ: other documents, comments, key
 * order, quoting, indentation and line endings stay. Values from templates, such as `{{ .Values.host }}` and
 * `${HOST}`, pass through where the migration only moves them. If one APIRule fails, all does.
 *
 * @example
 * const result = migrateText(editor.getText(), { issuer: 'https://login.example.com' });
 * if (result.ok) editor.setText(result.value.text);
 */
export function migrateText(
  text: string,
  options: MigrateFilesOptions = {},
): Result<{ text: string; apiRules: ApiRuleOutcome[] }, EditCode | ManifestCode> {
  const migrated = migrateFiles([{ path: '', text }], options);
  if (!migrated.ok) return migrated;
  const { files, apiRules } = migrated.value;
  return conclude({ text: files[0]?.text ?? text, apiRules }, migrated.diagnostics);
}

/**
 * Migrates a repository's files as {@link migrateText} does, and rewrites the kustomize patches for their APIRules.
 * A file changes whole or not at all, and only together with its patches, so the result is `ok` even if some cannot.
 * To compare access too, use `migrateRepository` from jwt-istio-translate.
 *
 * @example
 * const { files } = unwrap(migrateFiles([{ path: 'base/shop.yaml', text }, { path: 'prod/kustomization.yaml', text: overlay }]));
 */
export function migrateFiles(
  given: readonly SourceFile[],
  options: MigrateFilesOptions = {},
): Result<FilesMigration, EditCode | ManifestCode> {
  for (const each of [options, ...Object.values(options?.byApiRule ?? {})])
    checkOptions<MigrateApiRuleOptions>(each, MIGRATE_OPTIONS);
  if (
    !Array.isArray(given) ||
    !given.every((file) => typeof file?.path === 'string' && typeof file.text === 'string')
  ) {
    const [message, hint] = ['Expected a list of files.', 'Give each as { path, text }.'];
    return {
      ok: false,
      diagnostics: [{ code: 'input-invalid', severity: 'error', path: [], message, hint }],
    };
  }
  const sources: ReadonlyMap<string, SourceFile> = new Map(
    given.map((file) => [resolvePath('', file.path), file]),
  );
  const pathOf = (file: string): string => sources.get(file)?.path ?? file;
  const templates = new Templates();
  const sheets = new Sheets(new Map([...sources].map(([file, { text }]) => [file, text])), templates);
  const overlays = findOverlays(sheets);
  const bodies = overlays
    .flatMap(({ uses }) => uses)
    .flatMap((use) => (use.type === 'patch' ? use.bodies : []));
  const patchFiles = new Set(bodies.filter(({ path }) => path.length === 0).map(({ sheet }) => sheet.file));
  const own: OptionsFor = (ref) => optionsFor(ref, options);
  const manifests = new Map<string, ManifestFile>();
  for (const [file, text] of sheets.files)
    if (!isKustomization(file) && !patchFiles.has(file))
      manifests.set(file, migrateManifestFile(text, templates, own));

  // Holding one file back can leave a patch that it shares unwritable, and so hold back another.
  const heldBack = new Set([...manifests].flatMap(([file, { text }]) => (text === undefined ? [file] : [])));
  const patches = new Map<string, FileDiagnostic>();
  let texts: Map<string, string>;
  let held: number;
  do {
    held = heldBack.size;
    const subjects = [...manifests].map(([file, { apiRules }]): [string, Subject[]] => [
      file,
      apiRules.flatMap((found) => subjectOf(file, found, heldBack.has(file), templates, own)),
    ]);
    const rewriter = new OverlayRewriter(overlays, new Map(subjects));
    texts = rewriter.rewrite(sheets, templates);
    for (const { file, position, message, heldBack: files } of rewriter.obstacles) {
      for (const each of files) heldBack.add(each);
      const waiting = `${message} So ${[...new Set(files)].map((each) => quote(pathOf(each))).join(', ')} is not migrated.`;
      const hint = 'Take the patch out, migrate, and write it anew for the v2 APIRule.';
      patches.set(`${file}:${position.line}`, {
        code: 'patch-unmigratable',
        severity: 'error',
        path: [],
        message: waiting,
        hint,
        file: pathOf(file),
        position,
      });
    }
  } while (held < heldBack.size);

  for (const [file, { text }] of manifests) {
    const patched = texts.get(file);
    // Another tool's patches can share a file with APIRules.
    const both =
      patched !== undefined && !heldBack.has(file) ? migrateManifestFile(patched, templates, own).text : text;
    if (both !== undefined && !heldBack.has(file)) texts.set(file, both);
  }
  const files = [...sources].flatMap(([file, { path, text }]) =>
    (texts.get(file) ?? text) === text ? [] : [{ path, text: texts.get(file) ?? text }],
  );
  const apiRules = [...manifests].flatMap(([file, manifest]) =>
    manifest.apiRules.map((found) => outcomeOf(pathOf(file), found, heldBack.has(file))),
  );
  return succeed(
    {
      files,
      apiRules,
      manifests: [...manifests.keys()].flatMap((file) => sources.get(file) ?? []),
      patches: [...patches.values()],
    },
    [...apiRules.flatMap(({ diagnostics }) => diagnostics), ...patches.values()],
  );
}

function subjectOf(
  file: string,
  { object, written, draft }: FoundApiRule,
  isHeldBack: boolean,
  templates: Templates,
  own: OptionsFor,
): Subject[] {
  if (written === undefined) return [];
  const redraft: Subject['redraft'] = (patched) =>
    attempt(patched, isMasked(JSON.stringify(patched)), templates, own(object)).draft;
  const stays = isHeldBack || !draft || jsonEqual(draft.before, draft.after);
  const { name = '' } = written.metadata ?? {};
  return [
    {
      file,
      name,
      names: new Set([name]),
      draft: stays ? { before: written, after: written, ruleMap: [] } : draft,
      redraft,
    },
  ];
}

function outcomeOf(file: string, found: FoundApiRule, isHeldBack: boolean): ApiRuleOutcome {
  const { object, position, draft, objects } = found;
  const diagnostics = found.diagnostics.map((diagnostic) => ({ ...diagnostic, file }));
  const base = { file, position, object, isTemplate: objects?.before !== found.written, diagnostics };
  if (!draft || hasErrors(diagnostics))
    return { ...base, status: 'failed', ...(found.written && { before: found.written }) };
  const status = jsonEqual(draft.before, draft.after) ? 'unchanged' : isHeldBack ? 'held-back' : 'migrated';
  return { ...base, ...objects, status, ruleMap: draft.ruleMap };
}
