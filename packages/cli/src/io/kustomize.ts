import { basename, dirname, join } from 'node:path';
import { parseDocuments } from '@pureplane/core/manifests';

/** The names that kustomize looks for. */
export const KUSTOMIZATION_NAMES = ['kustomization.yaml', 'kustomization.yml', 'Kustomization'];

/** Whether a file is a kustomization, which says how to build manifests and is none itself. */
export function isKustomization(path: string): boolean {
  return KUSTOMIZATION_NAMES.includes(basename(path));
}

/** The files that a kustomization names as patches, or as input to its generators and replacements. */
export function listAuxiliaryFiles(path: string, content: Uint8Array): string[] {
  const read = parseDocuments(content);
  const [kustomization] = read.ok ? read.value : [];
  const member = (value: unknown, key: string): unknown[] => [Reflect.get(Object(value), key) ?? []].flat();
  const under = (field: string, key: string): unknown[] =>
    member(kustomization, field).flatMap((entry) => member(entry, key));
  return [
    ...member(kustomization, 'patchesStrategicMerge'),
    // The oldest form of `patches` is a list of paths.
    ...member(kustomization, 'patches'),
    ...['patches', 'patchesJson6902', 'replacements'].flatMap((field) => under(field, 'path')),
    ...['configMapGenerator', 'secretGenerator'].flatMap((field) => under(field, 'files')),
  ]
    .filter((name) => typeof name === 'string')
    .map((name) => join(dirname(path), name.replace(/^[\w.-]+=/, '')));
}
