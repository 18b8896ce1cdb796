import type { Diagnostic, FieldPath, JsonObject, Result } from '@pureplane/core';
import { capDiagnostics, createReporter, fail, quote, succeed } from '@pureplane/core/internal';
import type { StandardSchemaV1 } from '@standard-schema/spec';
import type { VcapCode } from '../codes.js';
import { DEFAULT_VCAP_LIMITS } from '../limits.js';
import type { Service } from './service.js';

const NAMES_SHOWN = 10;
const REDACTED = '[redacted]';

/** Which services are meant. All that is given must match. */
export interface ServiceQuery {
  readonly name?: string | undefined;
  readonly label?: string | undefined;
  readonly tag?: string | undefined;
}

/** A service without its secrets. */
export type RedactedService = Omit<Service, 'credentialsJson'>;

/**
 * All the services that match.
 *
 * @example
 * filterServices(services, { label: 'user-provided', tag: 'sql' });
 */
export function filterServices(services: readonly Service[], { name, label, tag }: ServiceQuery): Service[] {
  return services.filter(
    (service) =>
      (name === undefined || service.name === name) &&
      (label === undefined || service.label === label) &&
      (tag === undefined || service.tags.includes(tag)),
  );
}

/**
 * The one service that matches. Several matches fail, since names are not unique on either platform.
 *
 * @example
 * unwrap(findService(services, { name: 'orders-db' })).credentials;
 */
export function findService(services: readonly Service[], query: ServiceQuery): Result<Service, VcapCode> {
  const matches = filterServices(services, query);
  const [match] = matches;
  if (match && matches.length === 1) return succeed(match);
  const diagnostics: Diagnostic<VcapCode>[] = [];
  const report = createReporter(diagnostics);
  const wanted = Object.entries(query)
    .flatMap(([field, value]) => (typeof value === 'string' ? `${field} ${quote(value)}` : []))
    .join(' and ');
  if (match) {
    const message = `${matches.length} services match ${wanted || 'an empty query'}: ${list(matches)}.`;
    report.error('service-ambiguous', [], message, 'Narrow the query, or take them all with filterServices.');
  } else {
    const message = `No service matches ${wanted || 'an empty query'}. Bound services: ${list(services)}.`;
    report.error('service-not-found', [], message, 'Bind the service and restart the app.');
  }
  return fail(diagnostics);
}

/**
 * The credentials of the one service that matches, checked and typed by a Standard Schema, such as one of
 * zod, Valibot or ArkType. Only the paths of the schema's issues are reported: its messages may quote a secret.
 *
 * @throws A `TypeError` if the schema is asynchronous.
 * @example
 * const { uri } = unwrap(findCredentials(services, { name: 'db' }, z.object({ uri: z.url() })));
 */
export function findCredentials<Output>(
  services: readonly Service[],
  query: ServiceQuery,
  schema: StandardSchemaV1<unknown, Output>,
): Result<Output, VcapCode> {
  const found = findService(services, query);
  if (!found.ok) return found;
  // A fresh copy, since a schema may write to its input.
  const checked = schema['~standard'].validate(JSON.parse(found.value.credentialsJson));
  if ('then' in checked) throw new TypeError('The schema must be synchronous.');
  if (!checked.issues) return succeed(checked.value);
  const diagnostics: Diagnostic<VcapCode>[] = [];
  for (const issue of checked.issues) {
    createReporter(diagnostics).error(
      'credentials-mismatch',
      ['credentials', ...pathOf(issue)],
      `The credentials of ${quote(found.value.name)} do not fit the schema here.`,
      'Correct them or the schema. Values from files are strings.',
    );
  }
  return fail(capDiagnostics(diagnostics, DEFAULT_VCAP_LIMITS));
}

/**
 * The services as they can be logged. The top-level keys of credentials stay; their values go, as does
 * the drain URL, which often holds a token.
 *
 * @example
 * redactServices(services)[0].credentials; // { user: '[redacted]', password: '[redacted]' }
 */
export function redactServices(services: readonly Service[]): RedactedService[] {
  return services.map(({ credentialsJson: _, ...service }) => ({
    ...service,
    credentials: redact(service.credentials),
    syslogDrainUrl: service.syslogDrainUrl && REDACTED,
    volumeMounts: service.volumeMounts.map(redact),
  }));
}

function redact(object: JsonObject): JsonObject {
  return Object.fromEntries(Object.keys(object).map((key) => [key, REDACTED]));
}

function pathOf({ path = [] }: StandardSchemaV1.Issue): FieldPath {
  return Array.from(path, (step) => {
    const key = typeof step === 'object' ? step.key : step;
    return typeof key === 'number' ? key : String(key);
  });
}

function list(services: readonly Service[]): string {
  const names = services
    .slice(0, NAMES_SHOWN)
    .map(({ name, label, instanceName }) => `${quote(name)} (${quote(instanceName ?? label)})`);
  if (services.length > names.length) names.push(`and ${services.length - names.length} more`);
  return names.join(', ') || 'none';
}
