import type { Diagnostic, LimitOptions, NewObject, Result } from '@pureplane/core';
import {
  capDiagnostics,
  checkOptions,
  conclude,
  createReporter,
  fail,
  isRecord,
  oneOf,
  type Reporter,
  required,
} from '@pureplane/core/internal';
import type { VcapCode } from '../codes.js';
import { Budget, limitsOf, type VcapLimits } from '../limits.js';
import type { Service } from '../reader/service.js';
import { toDirectories } from './directory.js';
import { type Entry, toEntry } from './entry.js';
import { type SecretOptions, writeSecrets } from './secrets.js';
import { writeText } from './text.js';

/** What {@link convertServices} gives for each form. */
export interface ConvertedServices {
  /** The value of VCAP_SERVICES. */
  vcap: { text: string };
  /** The content of default-env.json. */
  'default-env': { text: string };
  /** One line of a .env file. */
  dotenv: { text: string };
  /** Content by path, relative to SERVICE_BINDING_ROOT. */
  tree: { files: Record<string, string> };
  secrets: { objects: NewObject[] };
}

/** A form in which services can be written. */
export type ServicesForm = keyof ConvertedServices;

/** Options of {@link convertServices}. */
export interface ConvertServicesOptions<Form extends ServicesForm = ServicesForm>
  extends SecretOptions,
    LimitOptions<VcapLimits> {
  readonly to: Form;
  /** For a tree or Secrets, the binding's `type` by label. These come before `DEFAULT_BINDING_TYPES`. */
  readonly types?: Readonly<Record<string, string>> | undefined;
}

const isText = (value: unknown): boolean => typeof value === 'string' && value.trim() !== '';

/**
 * Writes services in another form. `parseServices` reads each form back, with the names, labels, tags, plans,
 * instances and credentials as they were. Whatever a form cannot hold is reported.
 *
 * @example
 * const services = unwrap(parseServices(outputOfCfEnv));
 * unwrap(convertServices(services, { to: 'secrets' })).objects; // [{ kind: 'Secret', … }]
 */
export function convertServices<Form extends ServicesForm>(
  services: readonly Service[],
  options: ConvertServicesOptions<Form>,
): Result<ConvertedServices[Form], VcapCode>;
export function convertServices(
  services: readonly Service[],
  options: ConvertServicesOptions,
): Result<ConvertedServices[ServicesForm], VcapCode> {
  checkOptions(options, {
    to: required(oneOf('vcap', 'default-env', 'dotenv', 'tree', 'secrets')),
    bindingVersion: oneOf('v1', 'v1beta1'),
    types: {
      expected: 'an object of non-empty strings',
      accepts: (types) => isRecord(types) && Object.values(types).every(isText),
    },
    workload: {
      expected: 'an object with apiVersion, kind and name',
      accepts: (ref) => isRecord(ref) && [ref.apiVersion, ref.kind, ref.name].every(isText),
    },
  });
  const [limits, diagnostics]: [VcapLimits, Diagnostic<VcapCode>[]] = [limitsOf(options), []];
  const report = createReporter(diagnostics);
  if (!Array.isArray(services)) {
    report.error(
      'input-invalid',
      [],
      'Expected an array of services.',
      'Pass the value that parseServices gives.',
    );
    return fail(diagnostics);
  }
  const budget = new Budget(limits);
  const entries: Entry[] = [];
  for (let index = 0; index < services.length; index++) {
    const entry = toEntry(services[index], index, budget, diagnostics);
    if (budget.refusal) return fail([{ ...budget.refusal, path: [index] }]);
    if (entry) entries.push(entry);
  }
  const value = write(entries, options, report);
  return conclude(value, capDiagnostics(diagnostics, limits));
}

function write(
  entries: readonly Entry[],
  options: ConvertServicesOptions,
  report: Reporter<VcapCode>,
): ConvertedServices[ServicesForm] {
  const { to, types = {} } = options;
  if (to !== 'tree' && to !== 'secrets') return { text: writeText(entries, to, report) };
  const directories = toDirectories(entries, types, report);
  if (to === 'secrets') return { objects: writeSecrets(directories, options, report) };
  const files: Record<string, string> = {};
  for (const directory of directories)
    for (const [key, content] of directory.files) files[`${directory.name}/${key}`] = content;
  return { files };
}
