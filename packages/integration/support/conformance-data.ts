import { existsSync, readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { type KubernetesObject, unwrap } from '@pureplane/core';
import { parseManifests } from '@pureplane/core/manifests';
import { DATA_FOLDER } from './data-folder.js';

/** The path of a file that comes from another project, and so is kept outside this repository. */
export function dataPath(file: string): string {
  const path = resolve(DATA_FOLDER, file);
  if (!existsSync(path)) {
    throw new Error(`The conformance data is missing: no ${path}. Set CONFORMANCE_DATA to its folder.`);
  }
  return path;
}

/** The text of a conformance file. */
export function readData(file: string): string {
  return readFileSync(dataPath(file), 'utf8');
}

/** The objects of a conformance file. */
export function readDataManifests(file: string): KubernetesObject[] {
  return unwrap(parseManifests(readData(file)));
}
