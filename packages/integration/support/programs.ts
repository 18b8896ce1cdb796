import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';

/** Finds a program as envtest does: in `KUBEBUILDER_ASSETS`, then on the `PATH`. */
export function findProgram(name: string): string | undefined {
  const folders = [process.env.KUBEBUILDER_ASSETS ?? '', ...(process.env.PATH ?? '').split(delimiter)];
  return folders
    .filter(Boolean)
    .map((folder) => join(folder, name))
    .find((path) => existsSync(path));
}

/** Like {@link findProgram}, for a suite that cannot do without it. */
export function requireProgram(name: string): string {
  const path = findProgram(name);
  if (path === undefined)
    throw new Error(`${name} was not found. Put it on the PATH or in KUBEBUILDER_ASSETS.`);
  return path;
}
