import type { Diagnostic, FieldPath, JsonObject, Result } from '@pureplane/core';
import { capDiagnostics, createReporter, fail, isRecord, quote, succeed } from '@pureplane/core/internal';
import type { StandardSchemaV1 } from '@standard-schema/spec';
import type { VcapCode } from '../codes.js';
import { DEFAULT_VCAP_LIMITS } from '../limits.js';
import type { Service } from './service.js';

const NAMES_SHOWN = 10;
const REDACTED = '[redacted]';

const QUERY_FIELDS = ['name', 'label', 'tag', 'plan', 'instanceName'] as const;

/** Which services are meant. All that is given must match: a string exactly, and a pattern anywhere in the value. */
export interface ServiceQuery {
  readonly name?: string | RegExp | undefined;
  readonly label?: string | RegExp | undefined;
  readonly tag?: string | RegExp | undefined;
  readonly plan?: string | RegExp | undefined;
  readonly instanceName?: string | RegExp | undefined;
}

/** A query, or only the name. */
export type ServiceSelector = ServiceQuery | string | RegExp;

/** A service without its secrets. */
export type RedactedService = Omit<Service, 'credentialsJson'>;

/**
 * All the services that match. Here a field that is `undefined` does not filter.
 *
 * @throws A `TypeError` for a query that it does not understand.
 * @example
 * filterServices(services, { label: 'user-provided', tag: 'sql' });
 */
export function filterServices(services: readonly Service[], selector: ServiceSelector): Service[] {
  const fault = findQueryFault(selector, true);
  if (fault) throw new TypeError(fault);
  const query = toQuery(selector);
  return services.filter((service) =>
    QUERY_FIELDS.every((field) => {
      const wanted = query[field];
      const values = field === 'tag' ? service.tags : [service[field]];
      // `search` ignores the state that a global pattern keeps between calls.
      return (
        wanted === undefined ||
        values.some((value) =>
          typeof wanted === 'string' ? value === wanted : value !== null && value.search(wanted) >= 0,
        )
      );
    }),
  );
}

function isMatcher(value: unknown): value is string | RegExp {
  return typeof value === 'string' || value instanceof RegExp;
}

function toQuery(selector: ServiceSelector): ServiceQuery {
  return isMatcher(selector) ? { name: selector } : selector;
}

function findQueryFault(selector: unknown, allowsUndefined: boolean): string | undefined {
  if (isMatcher(selector)) return undefined;
  if (Object.prototype.toString.call(selector) !== '[object Object]' || !isRecord(selector))
    return 'The query is not a name, a pattern or an object.';
  for (const [field, value] of Object.entries(selector)) {
    if (!QUERY_FIELDS.some((known) => known === field)) return `A query has no field ${quote(field)}.`;
    if (!isMatcher(value) && !(allowsUndefined && value === undefined))
      return `The query's ${field} is ${value === undefined ? 'undefined' : 'not a string or a pattern'}.`;
  }
  return undefined;
}

/**
 * The one service that matches. Several matches fail, since names are not unique on either platform.
 * So does a query with an unknown or `undefined` field, which could otherwise give another service's password.
 *
 * @example
 * unwrap(findService(services, { name: 'orders-db' })).credentials;
 */
export function findService(
  services: readonly Service[],
  selector: ServiceSelector,
): Result<Service, VcapCode> {
  const fault = findQueryFault(selector, false);
  if (fault) {
    const hint = `Give a name, or any of ${QUERY_FIELDS.join(', ')}. If it comes from a variable, check that it is set.`;
    return fail([{ code: 'query-invalid', severity: 'error', message: fault, path: [], hint }]);
  }
  const query = toQuery(selector);
  const matches = filterServices(services, query);
  const [match] = matches;
  if (match && matches.length === 1) return succeed(match);
  const diagnostics: Diagnostic<VcapCode>[] = [];
  const report = createReporter(diagnostics);
  const wanted = Object.entries(query)
    .map(([field, value]) => `${field} ${quote(String(value))}`)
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
  query: ServiceSelector,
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
    ...(service.otherFields && { otherFields: redact(service.otherFields) }),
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
