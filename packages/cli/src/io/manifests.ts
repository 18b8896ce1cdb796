import type { Diagnostic, KubernetesObject, ObjectLike, ObjectRef } from '@pureplane/core';
import { refOf } from '@pureplane/core';
import { type LocatedManifest, locateManifests, stringifyManifests } from '@pureplane/core/manifests';
import type { Invocation } from '../command.js';
import { nameOf } from './files.js';
import type { Locate, Place } from './report.js';

const EXTENSIONS = ['.yaml', '.yml', '.json', '.jsonl'];
const SLOW_BYTES = 256 * 1024;

/** An object, and where it was read. */
export interface Manifest extends LocatedManifest {
  readonly file: string;
}

/** Reads the manifests under some paths. A document that cannot be read is reported, and the others are kept. */
export async function readManifests(invocation: Invocation, paths: readonly string[]): Promise<Manifest[]> {
  const { files, limits, report, terminal } = invocation;
  const manifests: Manifest[] = [];
  for await (const path of files.list(paths, EXTENSIONS)) {
    const [file, bytes] = [nameOf(path), await files.read(path, limits.maxInputBytes)];
    if (bytes === undefined) continue;
    terminal.progress(`Reading ${file}`, bytes.length > SLOW_BYTES);
    const located = report.takeInput(locateManifests(bytes, { limits, skipInvalid: true }), file);
    for (const manifest of located ?? []) manifests.push({ ...manifest, file });
  }
  return manifests;
}

/** Reads the manifests that the operands name, or standard input. */
export function readInput(invocation: Invocation, paths = invocation.operands): Promise<Manifest[]> {
  return readManifests(invocation, invocation.files.orStdin(paths));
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
