import { DEFAULT_LIMITS, type LimitOptions, type Result } from '@pureplane/core';
import {
  conclude,
  createReporter,
  decodeUtf8,
  isRecord,
  limitExceeded,
  resolveLimits,
} from '@pureplane/core/internal';
import type { VcapCode } from '../codes.js';
import { VCAP_SERVICES_FILE } from '../files/cf.js';
import type { Reading, Service } from './service.js';
import { readTree } from './tree.js';
import { readVariable } from './variable.js';

/** The content of VCAP_SERVICES or its file, or the files under SERVICE_BINDING_ROOT by relative path. */
export type ServicesSource =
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
 * Reads an app's services from the variable, the file or the tree. Services that share a name all stay.
 *
 * @example
 * const services = unwrap(parseServices(process.env.VCAP_SERVICES ?? '{}'));
 * unwrap(findService(services, { tag: 'postgres' })).credentials;
 */
export function parseServices(
  source: ServicesSource,
  options: LimitOptions = {},
): Result<Service[], VcapCode> {
  const reading: Reading = { limits: resolveLimits(DEFAULT_LIMITS, options.limits), diagnostics: [] };
  return conclude(readSource(source, reading), reading.diagnostics);
}

function readSource(source: unknown, reading: Reading): Service[] {
  const { limits, diagnostics } = reading;
  const isText = typeof source === 'string' || source instanceof Uint8Array;
  if (!isText && !isRecord(source)) {
    const hint = 'Pass the text of VCAP_SERVICES, or file contents by path.';
    createReporter(diagnostics).error('input-invalid', [], 'Expected a text or a map of files.', hint);
    return [];
  }
  if (isText) return readVariable(textOf(source), reading);
  const given: [unknown, unknown][] = source instanceof Map ? [...source] : Object.entries(source);
  if (given.length > limits.maxObjects) {
    diagnostics.push(limitExceeded('The number of files', 'maxObjects', limits));
    return [];
  }
  const files = decodeFiles(given, reading);
  const file = files.get(VCAP_SERVICES_FILE);
  return file === undefined ? readTree(files, reading) : readVariable(file, reading);
}

function textOf(content: string | Uint8Array): string {
  return typeof content === 'string' ? content : (decodeUtf8(content) ?? '');
}

function decodeFiles(
  given: readonly [unknown, unknown][],
  { limits, diagnostics }: Reading,
): Map<string, string> {
  const report = createReporter(diagnostics);
  const files = new Map<string, string>();
  for (const [key, content] of given) {
    const path = String(key);
    if (typeof content !== 'string' && !(content instanceof Uint8Array)) {
      const hint = 'Pass file contents by path. VCAP_SERVICES goes in as text, not parsed.';
      report.error('input-invalid', [path], 'Expected the content of a file.', hint);
    } else if (content.length > limits.maxInputBytes) {
      diagnostics.push(limitExceeded('The file', 'maxInputBytes', limits, [path]));
    } else {
      const text = typeof content === 'string' ? content : decodeUtf8(content);
      if (text !== undefined) files.set(path, text);
      else
        report.warning(
          'value-not-text',
          [path],
          'The file is not UTF-8, and is left out.',
          'Use its bytes as they are.',
        );
    }
  }
  return files;
}
