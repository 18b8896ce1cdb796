import { existsSync } from 'node:fs';
import { basename, sep } from 'node:path';
import type { Diagnostic, KubernetesObject, ObjectLike, ObjectRef } from '@pureplane/core';
import { refOf } from '@pureplane/core';
import { type LocatedManifest, locateManifests, stringifyManifests } from '@pureplane/core/manifests';
import type { Invocation } from '../command.js';
import { EmptyInputError } from '../exit-codes.js';
import { nameOf } from './files.js';
import { isKustomization, listAuxiliaryFiles } from './kustomize.js';
import type { Locate, Place } from './report.js';

const EXTENSIONS = ['.yaml', '.yml', '.json', '.jsonl', `${sep}kustomization`];
/** The files that tools keep beside manifests. A shell's `*.yaml` names them too. */
const COMPANIONS = /^(?:Chart\.yaml|package\.json|values([.-].*)?\.(?:ya?ml|json))$/;
const SLOW_BYTES = 256 * 1024;

/** An object, and where it was read. */
export interface Manifest extends LocatedManifest {
  readonly file: string;
}

/** The files under some paths, by what they are. */
export interface Tree {
  /** Those that may hold manifests. */
  readonly files: readonly string[];
  readonly kustomizations: readonly string[];
  /** What the kustomizations name as patches and the like. They say nothing until kustomize has built them. */
  readonly patches: readonly string[];
  /** Whether a file is among a Helm chart's templates. */
  isTemplate(path: string): boolean;
}

/** The folder of the Helm chart among whose templates a file is. */
export function chartOf(path: string): string | undefined {
  const at = path.lastIndexOf(`${sep}templates${sep}`);
  return at >= 0 && existsSync(`${path.slice(0, at)}${sep}Chart.yaml`) ? path.slice(0, at) : undefined;
}

/** Finds the files under some paths, and sorts them. */
export async function listTree({ files, limits }: Invocation, paths: readonly string[]): Promise<Tree> {
  const all: string[] = [];
  for await (const path of files.list(paths, EXTENSIONS)) all.push(path);
  const kustomizations = all.filter(isKustomization);
  const named = new Set<string>();
  for (const path of kustomizations) {
    const content = await files.read(path, limits.maxInputBytes);
    for (const file of content ? listAuxiliaryFiles(path, content) : []) named.add(files.resolve(file));
  }
  const isPatch = (path: string): boolean => named.has(files.resolve(path));
  const isTemplate = (path: string): boolean => chartOf(files.resolve(path)) !== undefined;
  return {
    files: all.filter((path) => !isKustomization(path) && !isPatch(path)),
    kustomizations,
    patches: all.filter(isPatch),
    isTemplate,
  };
}

/** Reads the manifests of a tree. A document that cannot be read is reported, and the others are kept. */
export async function readTree(
  invocation: Invocation,
  tree: Tree,
  named: readonly string[],
): Promise<Manifest[]> {
  const { files, limits, report, terminal } = invocation;
  const manifests: Manifest[] = [];
  for (const path of tree.files) {
    const [file, bytes] = [nameOf(path), await files.read(path, limits.maxInputBytes)];
    if (bytes === undefined) continue;
    if (tree.isTemplate(path) && Buffer.from(bytes).includes('{{')) {
      const hint =
        'Render the chart first: helm template CHART | pureplane … -. Or leave it out with --exclude.';
      report.unreadable(file, 'template-unrendered', 'This is a template of a Helm chart.', hint);
      continue;
    }
    terminal.progress(`Reading ${file}`, bytes.length > SLOW_BYTES);
    const skipForeign = !named.includes(path) || COMPANIONS.test(basename(path));
    const located = locateManifests(bytes, { limits, skipInvalid: true, skipForeign, keepEmptyLists: true });
    for (const manifest of report.takeInput(located, file) ?? []) manifests.push({ ...manifest, file });
  }
  for (const file of tree.patches) {
    const message = 'A kustomization uses this file, so it is not read as a manifest.';
    const hint = 'To see its effect, give the output of kustomize build.';
    report.add({ code: 'patch-skipped', severity: 'info', path: [], message, hint }, { file });
  }
  return manifests;
}

/** Reads the manifests under some paths, of which there may be none. */
export async function readManifests(invocation: Invocation, paths: readonly string[]): Promise<Manifest[]> {
  return readTree(invocation, await listTree(invocation, paths), paths);
}

/** Reads the manifests that the operands name, or standard input. No answer can be given about none at all. */
export async function readInput(invocation: Invocation, paths = invocation.operands): Promise<Manifest[]> {
  const manifests = await readManifests(invocation, invocation.files.orStdin(paths));
  if (manifests.length === 0) throw new EmptyInputError();
  return manifests;
}

/** The objects alone. */
export function objectsOf(manifests: readonly Manifest[]): KubernetesObject[] {
  return manifests.map(({ object }) => object);
}

function keyOf({ kind, namespace, name }: ObjectRef): string {
  return JSON.stringify([kind, namespace, name]);
}

/** Places a diagnostic in one manifest. */
export function placeIn({ file, locate }: Manifest, path: Diagnostic['path'] = []): Place {
  return { file, position: locate(path) };
}

/** Places a diagnostic at the object that it names. Of namesakes the last counts, as in a cluster. */
export function locateAmong(manifests: readonly Manifest[]): Locate {
  const byKey = new Map(manifests.map((manifest) => [keyOf(refOf(manifest.object)), manifest]));
  return ({ object, path }) => {
    const manifest = object && byKey.get(keyOf(object));
    return manifest ? placeIn(manifest, path) : {};
  };
}

/** Writes objects as kubectl takes them: YAML documents, or with `--json` a List that also has `extra`. */
export function printManifests(
  invocation: Invocation,
  items: readonly ObjectLike[],
  extra: object = {},
): void {
  const { json, limits, report, terminal } = invocation;
  if (json) {
    terminal.printJson({ apiVersion: 'v1', kind: 'List', items, ...extra });
    return;
  }
  const documents = items.flatMap((item) => report.take(stringifyManifests([item], { limits })) ?? []);
  if (documents.length > 0) terminal.print(documents.join('---\n').slice(0, -1));
}
