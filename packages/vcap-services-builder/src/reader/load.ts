import type { LimitOptions, Result } from '@pureplane/core';
import { checkOptions, fail, type Hint, hint, hintMembers, option, quote } from '@pureplane/core/internal';
import type { VcapCode } from '../codes.js';
import { Budget, limitsOf, type VcapLimits } from '../limits.js';
import { locateServices, parseServices, type ServicesSource } from './parse.js';
import type { Service } from './service.js';

/** SAP's `<service>/<instance>/<key>` is the deepest layout. The bound also ends a loop of links. */
const MAX_FOLDERS = 2;

/** The reading functions that {@link loadServices} needs. The module `node:fs` has them. */
export interface FileSystem {
  readFileSync(path: string): Uint8Array | string;
  readdirSync(path: string): string[];
  /** It has to follow symbolic links. */
  statSync(path: string): { isDirectory(): boolean; isFile(): boolean; size: number };
}

/** Options of {@link loadServices}. */
export interface LoadServicesOptions extends LimitOptions<VcapLimits> {
  /** A file to read if the environment has no services, such as `default-env.json` on a developer's machine. */
  readonly fallback?: string | undefined;
}

/**
 * Loads an app's services from wherever its platform put them: the variable, the file or the tree.
 *
 * @example
 * import fs from 'node:fs';
 * const services = unwrap(loadServices(process.env, fs, { fallback: 'default-env.json' }));
 */
export function loadServices(
  env: Readonly<Record<string, string | undefined>>,
  fs: FileSystem,
  options: LoadServicesOptions = {},
): Result<Service[], VcapCode> {
  checkOptions(options, {});
  const refuse = (message: string, remedy: Hint): Result<never, VcapCode> =>
    fail([{ code: 'services-missing', severity: 'error', message, path: [], ...hintMembers(remedy) }]);
  const { fallback } = options;
  const location =
    locateServices(env) ?? (fallback ? ({ kind: 'file', path: fallback } as const) : undefined);
  if (!location) {
    return refuse(
      'None of VCAP_SERVICES, VCAP_SERVICES_FILE_PATH and SERVICE_BINDING_ROOT is set.',
      hint`Bind a service and restart the app, or name a file in ${option('fallback')}.`,
    );
  }
  if (location.kind === 'variable') return parseServices(location.text, options);
  const budget = new Budget(limitsOf(options));
  const files = new Map<string, Uint8Array | string>();
  let current = location.path;
  const walk = (folder: string, depth: number): void => {
    for (const name of fs.readdirSync(`${location.path}/${folder}`)) {
      if (name.startsWith(depth === 0 ? '.' : '..')) continue;
      current = `${location.path}/${folder}${name}`;
      const stats = fs.statSync(current);
      if (budget.spend(stats.isFile() ? stats.size : 0, 1)) return;
      if (stats.isFile()) files.set(folder + name, fs.readFileSync(current));
      else if (stats.isDirectory() && depth < MAX_FOLDERS) walk(`${folder}${name}/`, depth + 1);
    }
  };
  let source: ServicesSource = files;
  try {
    if (location.kind === 'tree') walk('', 0);
    else if (!budget.spend(fs.statSync(current).size, 0)) source = fs.readFileSync(current);
  } catch (error) {
    // Only the file system's errors have a code. Any other is a fault in the caller's functions.
    if (typeof error !== 'object' || error === null || !('code' in error)) throw error;
    return refuse(
      `${quote(current)} cannot be read (${String(error.code)}).`,
      'Check the path and its permissions.',
    );
  }
  return budget.refusal ? fail([budget.refusal]) : parseServices(source, options);
}
