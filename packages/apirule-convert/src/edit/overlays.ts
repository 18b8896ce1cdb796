import type { FieldPath } from '@pureplane/core';
import { isRecord, listAt, valueAt } from '@pureplane/core/internal';
import { parseDocuments } from '@pureplane/core/manifests';
import { splitFile } from './documents.js';
import type { Templates } from './templates.js';

/** A masked document of the repository. */
export interface Sheet {
  readonly file: string;
  readonly index: number;
  readonly text: string;
  readonly lines: number;
  /** Absent if the document is empty or cannot be read. */
  readonly value: unknown;
  readonly isBroken: boolean;
}

/** A value within a document. */
export interface Place {
  readonly sheet: Sheet;
  readonly path: FieldPath;
}

/** Something in a kustomization that reaches into the objects that it builds. */
export type Use =
  | {
      readonly type: 'patch';
      /** Where the patch is named, with its target if it has one. */
      readonly entry: Place;
      /** Its documents: a file's, or the text at a place. None if its file was not given. */
      readonly bodies: readonly Place[];
    }
  | {
      readonly type: 'field';
      readonly entry: Place;
      readonly selector: FieldPath;
      readonly fields: readonly FieldPath[];
    };

/** A kustomization, or the patches of another tool that runs kustomize, such as Flux. */
export interface Overlay {
  readonly file: string;
  /** The files and folders that it builds on. Another tool's overlay may apply to anything. */
  readonly resources: readonly string[] | undefined;
  readonly components: readonly string[];
  readonly isComponent: boolean;
  readonly namePrefix: string;
  readonly nameSuffix: string;
  readonly uses: readonly Use[];
}

const KUSTOMIZATION = /(?:^|\/)(?:kustomization\.ya?ml|Kustomization)$/;

/** A path with `/` between its names and without `.` and `..`, taken from a file's folder. */
export function resolvePath(file: string, relative: string): string {
  const names = file.split(/[\\/]/).slice(0, -1).concat(relative.split(/[\\/]/));
  const kept: string[] = [];
  for (const name of names) {
    if (name === '..' && kept.length > 0 && kept.at(-1) !== '..') kept.pop();
    else if (name !== '.' && (name !== '' || kept.length === 0)) kept.push(name);
  }
  return kept.join('/');
}

/** The repository's files as documents, each read when it is first asked for. */
export class Sheets {
  private readonly read = new Map<string, Sheet[]>();

  constructor(
    readonly files: ReadonlyMap<string, string>,
    private readonly templates: Templates,
  ) {}

  of(file: string): readonly Sheet[] {
    const known = this.read.get(file);
    if (known) return known;
    const content = this.files.get(file);
    const sheets = (content === undefined ? [] : splitFile(content)).map(
      ({ text: written, lines }, index) => {
        const text = this.templates.mask(written);
        const parsed = parseDocuments(text);
        return {
          file,
          index,
          text,
          lines,
          value: parsed.ok ? parsed.value[0] : undefined,
          isBroken: !parsed.ok,
        };
      },
    );
    this.read.set(file, sheets);
    return sheets;
  }
}

function usesIn(sheet: Sheet, root: FieldPath, sheets: Sheets): Use[] {
  const entriesAt = (from: Sheet, path: FieldPath): Place[] => {
    const list = valueAt(from.value, path);
    return Array.isArray(list) ? list.map((_, index) => ({ sheet: from, path: [...path, index] })) : [];
  };
  const fileAt = (name: unknown): Place[] =>
    sheets
      .of(resolvePath(sheet.file, String(name)))
      .flatMap((each) => (each.value === undefined && !each.isBroken ? [] : [{ sheet: each, path: [] }]));
  const patches = ['patchesStrategicMerge', 'patches', 'patchesJson6902'].flatMap((field) =>
    entriesAt(sheet, [...root, field]),
  );
  const replacements = entriesAt(sheet, [...root, 'replacements']).flatMap((entry) => {
    const name = valueAt(sheet.value, [...entry.path, 'path']);
    return name === undefined
      ? [entry]
      : fileAt(name).flatMap((body) =>
          Array.isArray(body.sheet.value) ? entriesAt(body.sheet, []) : [body],
        );
  });
  return [
    ...patches.map((entry): Use => {
      const value = valueAt(sheet.value, entry.path);
      if (typeof value === 'string')
        return { type: 'patch', entry, bodies: value.includes('\n') ? [entry] : fileAt(value) };
      const name = valueAt(value, ['path']);
      return {
        type: 'patch',
        entry,
        bodies: name === undefined ? [{ sheet, path: [...entry.path, 'patch'] }] : fileAt(name),
      };
    }),
    ...replacements.flatMap((entry): Use[] => [
      { type: 'field', entry, selector: ['source'], fields: [['source', 'fieldPath']] },
      ...entriesAt(entry.sheet, [...entry.path, 'targets']).map((target): Use => {
        const fields = entriesAt(entry.sheet, [...target.path, 'fieldPaths']).map(({ path }) =>
          path.slice(-2),
        );
        return { type: 'field', entry: target, selector: ['select'], fields };
      }),
    ]),
    ...entriesAt(sheet, [...root, 'vars']).map(
      (entry): Use => ({
        type: 'field',
        entry,
        selector: ['objref'],
        fields: [
          ['fieldref', 'fieldpath'],
          ['fieldref', 'fieldPath'],
        ],
      }),
    ),
  ];
}

/** The places in another tool's object that hold kustomize's patches. */
function findPatchHolders(value: unknown, path: FieldPath): FieldPath[] {
  if (typeof value !== 'object' || value === null) return [];
  if (isRecord(value) && (Array.isArray(value.patches) || Array.isArray(value.patchesJson6902)))
    return [path];
  return [...(Array.isArray(value) ? value.entries() : Object.entries(value))].flatMap(([step, member]) =>
    findPatchHolders(member, [...path, step]),
  );
}

/** Every overlay of the repository. */
export function findOverlays(sheets: Sheets): Overlay[] {
  return [...sheets.files].flatMap(([file, text]): Overlay[] => {
    if (!KUSTOMIZATION.test(file)) {
      if (!text.includes('APIRule') || !/\bpatches|PatchTransformer|PatchJson6902Transformer/.test(text))
        return [];
      const uses = sheets.of(file).flatMap((sheet): Use[] => {
        const root = { sheet, path: [] };
        if (!/^Patch(?:Json6902)?Transformer$/.test(String(valueAt(sheet.value, ['kind']))))
          return findPatchHolders(sheet.value, []).flatMap((path) => usesIn(sheet, path, sheets));
        const name = valueAt(sheet.value, ['path']);
        const [body] = name === undefined ? [] : sheets.of(resolvePath(file, String(name)));
        return [
          {
            type: 'patch',
            entry: root,
            bodies: [body ? { sheet: body, path: [] } : { sheet, path: ['patch'] }],
          },
        ];
      });
      return [
        {
          file,
          resources: undefined,
          components: [],
          isComponent: false,
          namePrefix: '',
          nameSuffix: '',
          uses,
        },
      ];
    }
    const sheet = sheets.of(file).find(({ value }) => value !== undefined);
    const pathsAt = (field: string): string[] =>
      listAt(sheet?.value, field).map((name) => resolvePath(file, String(name)));
    const resources = [...pathsAt('resources'), ...pathsAt('bases')];
    const isComponent = valueAt(sheet?.value, ['kind']) === 'Component';
    return [
      {
        file,
        resources,
        components: pathsAt('components'),
        namePrefix: String(valueAt(sheet?.value, ['namePrefix']) ?? ''),
        nameSuffix: String(valueAt(sheet?.value, ['nameSuffix']) ?? ''),
        isComponent,
        uses: sheet ? usesIn(sheet, [], sheets) : [],
      },
    ];
  });
}

/** Whether a file is a kustomization. */
export function isKustomization(file: string): boolean {
  return KUSTOMIZATION.test(file);
}
