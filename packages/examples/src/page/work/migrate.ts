import type { MigrateApiRuleOptions } from '@pureplane/apirule-convert';
import { migrateFiles, type SourceFile } from '@pureplane/apirule-convert/edit';
import {
  type Diagnostic,
  type KubernetesObject,
  type ObjectRef,
  type Position,
  unwrap,
} from '@pureplane/core';
import { parseManifests, stringifyManifests } from '@pureplane/core/manifests';
import { listObjects } from '@pureplane/jwt-istio-translate';
import { migrateRepository, translateApiRules } from '@pureplane/jwt-istio-translate/repository';
import { type AccessComparison, formatAccessSummary } from '@pureplane/jwt-istio-translate/simulate';

/** What the user has said, by the `subject` that it was said about. */
export type Answers = Readonly<Record<string, MigrateApiRuleOptions>>;

/** All that the page shows about one APIRule. */
export interface Card {
  readonly object: ObjectRef;
  /** Stands for the APIRule's name and all its strategies, so that no answer outlives what it was given for. */
  readonly subject: string;
  readonly status: 'migrated' | 'unchanged' | 'held-back' | 'failed';
  readonly before: KubernetesObject | undefined;
  readonly diagnostics: Diagnostic[];
  readonly comparison: (AccessComparison & { summary: string }) | undefined;
  readonly assumptions: readonly string[];
  /** The Istio objects, as YAML. */
  readonly generated: string;
}

/** The migration of a pasted text. */
export interface Migration {
  /** The whole text, with the APIRules that could be migrated. */
  readonly text: string;
  readonly cards: Card[];
  /** What could not be read. */
  readonly faults: Diagnostic[];
}

const nameOf = ({ namespace = 'default', name }: ObjectRef): string => `${namespace}/${name}`;

/** Migrates a pasted text, and works out what that means. */
export function migrate({ text, answers }: { text: string; answers: Answers }): Migration {
  // Each document counts as a file, so that one that fails does not hold the others back. Its name is its first line.
  let lines = 0;
  const documents = text.split(/(?<=\n)(?=---(?:\s|$))/).map((document): SourceFile => {
    const path = String(lines);
    lines += document.split('\n').length - 1;
    return { path, text: document };
  });
  const subjects = new Map<string, string>();
  for (const { object, before } of unwrap(migrateFiles(documents)).apiRules) {
    const rules: unknown = Reflect.get(Object(before?.spec), 'rules');
    subjects.set(
      nameOf(object),
      `${subjects.get(nameOf(object)) ?? nameOf(object)} ${JSON.stringify(rules)}`,
    );
  }
  const byApiRule = Object.fromEntries(
    [...subjects].map(([name, subject]) => [name, answers[subject] ?? {}]),
  );
  const { files, apiRules } = unwrap(migrateRepository(documents, { byApiRule }));
  const read = parseManifests(text, { skipInvalid: true });
  const objects = read.ok ? read.value.filter(({ kind }) => kind !== 'APIRule') : [];
  const translations = translateApiRules(
    apiRules.map(({ after }) => after),
    { objects, assumeServices: true, domain: 'example.com' },
  );
  const cards = apiRules.map(
    ({ file, object, status, before, diagnostics, comparison, assumptions = [] }, index): Card => {
      const inText = ({ line, column }: Position): Position => ({ line: Number(file) + line, column });
      const translation = translations.ok ? translations.value[index] : undefined;
      const generated = stringifyManifests(translation?.ok ? listObjects(translation.value) : []);
      return {
        object,
        subject: subjects.get(nameOf(object)) ?? '',
        status,
        before,
        diagnostics: diagnostics.map((found) => ({
          ...found,
          ...(found.position && { position: inText(found.position) }),
        })),
        comparison: comparison && { ...comparison, summary: formatAccessSummary(comparison) },
        assumptions,
        generated: generated.ok ? generated.value : '',
      };
    },
  );
  const told = new Set(cards.flatMap(({ diagnostics }) => diagnostics.map(({ position }) => position?.line)));
  const edited = new Map(files.map((file) => [file.path, file.text]));
  // A template is no YAML, and is migrated all the same.
  const isApiRule = (line: number): boolean =>
    apiRules.some(
      ({ file, status }) =>
        status !== 'failed' && file === documents.findLast(({ path }) => Number(path) < line)?.path,
    );
  return {
    text: documents.map((document) => edited.get(document.path) ?? document.text).join(''),
    cards,
    faults: read.diagnostics.filter(
      ({ severity, position }) =>
        severity === 'error' && !told.has(position?.line) && !isApiRule(position?.line ?? 0),
    ),
  };
}
