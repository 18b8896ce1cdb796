import type { LimitOptions, Result } from '@pureplane/core';
import { hasErrors, type Objects } from '@pureplane/core';
import {
  capDiagnostics,
  conclude,
  createReporter,
  decodeUtf8,
  isRecord,
  limitExceeded,
  quote,
} from '@pureplane/core/internal';
import type { VcapCode } from '../codes.js';
import { VCAP_SERVICES_FILE } from '../files/cf.js';
import { Budget, limitsOf, type VcapLimits } from '../limits.js';
import { readSecrets } from './secrets.js';
import type { Reading, Service } from './service.js';
import { readTree, stepsOf } from './tree.js';
import { readText } from './variable.js';

/** The kubelet's `..data` and its timestamped directories hold the same files once more. */
const KUBELET_COPY = /(?:^|[/\\])\.\./;

/** A text that holds VCAP_SERVICES, the files under SERVICE_BINDING_ROOT by relative path, or Secrets. */
export type ServicesSource =
  | Objects
  | string
  | Uint8Array
  | Readonly<Record<string, string | Uint8Array>>
  | ReadonlyMap<string, string | Uint8Array>;

/** Where an app's services are. */
export type ServicesLocation =
  { kind: 'variable'; text: string } | { kind: 'file'; path: string } | { kind: 'tree'; path: string };

/**
 * Tells from an environment what to read and pass to {@link parseServices}. JSON is preferred to the
 * tree, which loses types and tags.
 *
 * @example
 * locateServices(process.env); // { kind: 'file', path: '/etc/cf-service-bindings/vcap_services' }
 */
export function locateServices(
  env: Readonly<Record<string, string | undefined>>,
): ServicesLocation | undefined {
  if (env.VCAP_SERVICES_FILE_PATH) return { kind: 'file', path: env.VCAP_SERVICES_FILE_PATH };
  if (env.VCAP_SERVICES) return { kind: 'variable', text: env.VCAP_SERVICES };
  return env.SERVICE_BINDING_ROOT ? { kind: 'tree', path: env.SERVICE_BINDING_ROOT } : undefined;
}

/**
 * Reads an app's services from the variable, default-env.json, a .env file, the output of `cf env`, the answer
 * of `/v3/apps/:guid/env`, a tree of files or Secrets. Services that share a name all stay.
 *
 * @example
 * const services = unwrap(parseServices(process.env.VCAP_SERVICES ?? '{}'));
 * unwrap(findService(services, { tag: 'postgres' })).credentials;
 */
export function parseServices(
  source: ServicesSource,
  options: LimitOptions<VcapLimits> = {},
): Result<Service[], VcapCode> {
  const limits = limitsOf(options);
  const reading: Reading = { limits, budget: new Budget(limits), diagnostics: [] };
  const services = readSource(source, reading);
  return conclude(services, capDiagnostics(reading.diagnostics, limits));
}

function readSource(source: unknown, reading: Reading): Service[] {
  const { limits, diagnostics } = reading;
  if (Array.isArray(source) || (isRecord(source) && source.kind === 'ClusterIndex'))
    return unlessNone(
      readSecrets(source, reading),
      'the objects',
      'Give Secrets with a type entry, or with VCAP_SERVICES.',
      reading,
    );
  const isText = typeof source === 'string' || source instanceof Uint8Array;
  if (!isText && !isRecord(source)) {
    const hint = 'Pass the text of VCAP_SERVICES, or file contents by path.';
    createReporter(diagnostics).error('input-invalid', [], 'Expected a text or a map of files.', hint);
    return [];
  }
  if (isText) {
    const oversize = new Budget(limits).spend(source.length, 0);
    if (!oversize) return readText(textOf(source) ?? '', reading);
    diagnostics.push(oversize);
    return [];
  }
  const paths: unknown[] = source instanceof Map ? [...source.keys()] : Object.keys(source);
  if (paths.length > limits.maxObjects) {
    diagnostics.push(limitExceeded('The number of files', 'maxObjects', limits));
    return [];
  }
  const files = decodeFiles(
    paths,
    (path) => (source instanceof Map ? source.get(path) : source[String(path)]),
    reading,
  );
  const file = files.get(VCAP_SERVICES_FILE);
  if (file !== undefined) return readText(file, reading);
  if (paths.length === 0) {
    const hint = 'If the app has bindings, check the path, and follow symbolic links.';
    createReporter(diagnostics).warning('services-missing', [], 'The tree has no files.', hint);
    return [];
  }
  reportUnfollowedLinks(paths.map(String), reading);
  return unlessNone(
    readTree(files, reading),
    'the files',
    'Give paths of the form <binding>/<key>, with a type file in each directory.',
    reading,
  );
}

/** Input in which nothing was found is a mistake, and not an app without services. */
function unlessNone(services: Service[], where: string, hint: string, { diagnostics }: Reading): Service[] {
  if (services.length === 0 && !hasErrors(diagnostics))
    createReporter(diagnostics).error('services-missing', [], `No service was found in ${where}.`, hint);
  return services;
}

/** In a kubelet's volume each entry is a symbolic link, so a walk that skips those finds only the copies. */
function reportUnfollowedLinks(paths: readonly string[], { diagnostics }: Reading): void {
  const copies = paths.filter((path) => KUBELET_COPY.test(path));
  const hidden = new Set(copies.map((path) => stepsOf(path.slice(0, path.search(KUBELET_COPY))).join('/')));
  for (const path of hidden.size > 0 ? paths : [])
    if (!KUBELET_COPY.test(path)) hidden.delete(stepsOf(path).slice(0, -1).join('/'));
  for (const directory of hidden) {
    const message = `Of the directory ${quote(directory)} only the kubelet's hidden copies were given.`;
    createReporter(diagnostics).error(
      'services-missing',
      [directory],
      message,
      'Follow symbolic links, as loadServices does.',
    );
  }
}

function textOf(content: string | Uint8Array): string | undefined {
  return typeof content === 'string' ? content : decodeUtf8(content);
}

/** The files as text, or none if together they are past a limit. */
function decodeFiles(
  paths: readonly unknown[],
  contentOf: (path: unknown) => unknown,
  { limits, diagnostics }: Reading,
): Map<string, string> {
  const report = createReporter(diagnostics);
  const budget = new Budget(limits);
  const files = new Map<string, string>();
  for (const key of paths) {
    const [path, content] = [String(key), contentOf(key)];
    if (KUBELET_COPY.test(path)) continue;
    const isContent = typeof content === 'string' || content instanceof Uint8Array;
    const excess = budget.spend(path.length + (isContent ? content.length : 0), 1);
    if (excess) {
      diagnostics.push({ ...excess, path: [path] });
      return new Map();
    }
    const text = isContent ? textOf(content) : undefined;
    if (text !== undefined) {
      files.set(path, text);
    } else if (isContent) {
      report.warning(
        'value-not-text',
        [path],
        'The file is not UTF-8, and is left out.',
        'Use its bytes as they are.',
      );
    } else {
      const hint = 'Pass file contents by path. VCAP_SERVICES goes in as text, not parsed.';
      report.error('input-invalid', [path], 'Expected the content of a file.', hint);
    }
  }
  return files;
}
