import type { Diagnostic, FieldPath, KubernetesObject, ObjectRef, Position } from '@pureplane/core';
import { isRecord, jsonEqual, valueAt } from '@pureplane/core/internal';
import { locateManifests, type ManifestCode, parseDocuments } from '@pureplane/core/manifests';
import { joinFile, type SourceDocument, splitFile } from './documents.js';
import {
  type Attempt,
  attempt,
  type Draft,
  type EditCode,
  isApiRule,
  type OptionsFor,
  originsOf,
  RENAMED,
  TEMPLATE_HINT,
  writtenRefOf,
} from './draft.js';
import { isMasked, type Templates } from './templates.js';
import { editYaml } from './yaml-edit.js';

/** One APIRule of a file. */
export interface FoundApiRule extends Omit<Attempt, 'diagnostics'> {
  readonly object: ObjectRef;
  readonly position: Position;
  /** As it is written, masked. It is absent if its document cannot be read. */
  readonly written?: KubernetesObject;
  readonly diagnostics: Diagnostic<EditCode | ManifestCode>[];
}

/** A file's APIRules, and its text once they are migrated. It has none if one of them failed. */
export interface ManifestFile {
  readonly apiRules: readonly FoundApiRule[];
  readonly text: string | undefined;
}

const MENTION = /(?:^|[{,])[ \t-]*["']?kind["']?\s*:\s*["']?APIRule(?:List)?\b/m;
const GROUP = /gateway\.kyma-project\.io|apiVersion["']?\s*:.*(?:\{\{|\$\{)/;

/** Migrates the APIRules in a file's text. */
export function migrateManifestFile(
  file: string,
  templates: Templates,
  optionsFor: OptionsFor,
): ManifestFile {
  if (!file.includes('APIRule')) return { apiRules: [], text: file };
  const documents = splitFile(file).map((document) =>
    MENTION.test(document.text) && GROUP.test(document.text)
      ? migrateDocument(document, templates, optionsFor)
      : { apiRules: [], text: document.text },
  );
  const texts = documents.map(({ text }) => text);
  return {
    apiRules: documents.flatMap(({ apiRules }) => apiRules),
    text: texts.every((text) => text !== undefined) ? joinFile(file, texts) : undefined,
  };
}

function migrateDocument(
  { text, lines }: SourceDocument,
  templates: Templates,
  optionsFor: OptionsFor,
): ManifestFile {
  const masked = templates.mask(text);
  const inFile = ({ line, column }: Position): Position => ({ line: lines + line, column });
  const refuse = (diagnostics: FoundApiRule['diagnostics']): ManifestFile => {
    const name = templates.unmask(/^ +name: *["']?([^"'\s#]+)/m.exec(masked)?.[1] ?? '');
    const object = {
      apiVersion: /gateway\.kyma-project\.io\/\w+/.exec(text)?.[0] ?? '',
      kind: 'APIRule',
      name,
    };
    const position = inFile({ line: 1, column: 1 });
    return {
      apiRules: [{ object, position, diagnostics: diagnostics.map((found) => ({ ...found, object })) }],
      text: undefined,
    };
  };
  const isV2 =
    !/gateway\.kyma-project\.io\/(?!v2\b)/.test(text) && text.includes('gateway.kyma-project.io/v2');
  const isLegacy = /gateway\.kyma-project\.io\/v1|apiVersion.*xtpl/.test(masked);
  const line = isLegacy && /^kind\W+APIRule/m.test(masked) ? templates.findControlFlow(masked) : undefined;
  if (line !== undefined) {
    const message = 'The template’s control flow decides which lines the spec has.';
    return refuse([
      {
        code: 'template-unmigratable',
        severity: 'error',
        path: ['spec'],
        message,
        hint: TEMPLATE_HINT,
        position: inFile({ line, column: 1 }),
      },
    ]);
  }
  const read = parseDocuments(masked);
  // Both branches of a condition may stand in a v2 template, which is no YAML then and needs nothing.
  if (!read.ok && isV2 && masked !== text) return { apiRules: [], text };
  if (!read.ok)
    return refuse(
      read.diagnostics.map((found) => ({
        ...found,
        message: found.message.replace(/^At line .*?: /, ''),
        ...(found.position && { position: inFile(found.position) }),
      })),
    );

  const located = locateManifests(masked, { skipInvalid: true });
  const manifests = (located.ok ? located.value : []).filter(({ object }) => isApiRule(object));
  const apiRules = manifests.map(({ object: written, locate }): FoundApiRule => {
    const object = writtenRefOf(written, templates);
    const isTemplate = isMasked(JSON.stringify(written)) || /^#xtpl/m.test(masked);
    const { diagnostics, ...result } = attempt(written, isTemplate, templates, optionsFor(object));
    const placed = diagnostics.map((found) => ({ ...found, position: inFile(locate(found.path)) }));
    return { ...result, object, written, position: inFile(locate()), diagnostics: placed };
  });
  const drafts = apiRules.map(({ draft }) => draft);
  if (!drafts.every((draft) => draft !== undefined)) return { apiRules, text: undefined };
  if (drafts.every(({ before, after }) => jsonEqual(before, after))) return { apiRules, text };
  const edited = read.value.length === 1 ? applyDrafts(masked, read.value[0], drafts) : undefined;
  for (const { diagnostics, object, position } of edited === undefined ? apiRules : []) {
    const message =
      'The text cannot be edited so that it reads back as the migrated APIRule with all its comments.';
    const hint =
      'Write out its anchors, merge keys or JSON Lines, or migrate it without writing and copy the result.';
    diagnostics.push({ code: 'edit-failed', severity: 'error', object, path: [], message, hint, position });
  }
  return { apiRules, text: edited && templates.unmask(edited) };
}

/** The document may be one APIRule or a list of objects, whose APIRules come in the order of the drafts. */
function applyDrafts(text: string, root: unknown, drafts: readonly Draft[]): string | undefined {
  const [pending, origins] = [drafts.toReversed(), new Map<string, number[]>()];
  const replace = (value: unknown, path: FieldPath): unknown => {
    if (Array.isArray(value)) return value.map((item, index) => replace(item, [...path, index]));
    if (isRecord(value) && Array.isArray(value.items))
      return { ...value, items: replace(value.items, [...path, 'items']) };
    const draft =
      jsonEqual(valueAt(value, ['spec']), pending.at(-1)?.before.spec) && isApiRule(value)
        ? pending.pop()
        : undefined;
    if (draft) origins.set([...path, 'spec', 'rules'].join(), originsOf(draft.ruleMap));
    return draft?.after ?? value;
  };
  const after = replace(root, []);
  return pending.length > 0
    ? undefined
    : editYaml(text, root, after, { renamed: RENAMED, originsAt: (path) => origins.get(path.join()) });
}
