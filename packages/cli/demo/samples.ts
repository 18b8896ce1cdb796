import { readFileSync } from 'node:fs';
import { type KubernetesObject, unwrap } from '@pureplane/core';
import { parseManifests } from '@pureplane/core/manifests';

/** The text of a bundled sample. */
export function readSample(path: string): string {
  return readFileSync(new URL(`../../examples/samples/${path}`, import.meta.url), 'utf8').trimEnd();
}

/** The objects of a bundled sample. */
export function loadSample(path: string): [KubernetesObject, ...KubernetesObject[]] {
  const [first, ...rest] = unwrap(parseManifests(readSample(path)));
  if (first === undefined) throw new Error(`The sample ${path} is empty.`);
  return [first, ...rest];
}
