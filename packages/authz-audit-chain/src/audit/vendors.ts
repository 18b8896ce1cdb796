import type { Limits, Result } from '@pureplane/core';
import { isRecord, parseJson, succeed, valueAt } from '@pureplane/core/internal';
import { asAuthenticated, NO_USER } from '../model/attributes.js';
import { parseRequest } from '../request/parse.js';

/** The members under which exports keep their entries: an EventList, CloudWatch's two forms, and Azure's Event Hubs. */
export const LIST_KEYS = ['items', 'events', 'logEvents', 'records'];

/** The entries of a list, or the value itself. */
export function entriesOf(value: unknown): readonly unknown[] {
  if (Array.isArray(value)) return value;
  if (!isRecord(value) || value.auditID !== undefined) return [value];
  return (
    LIST_KEYS.map((key) => value[key]).find(Array.isArray) ??
    (value.kind === 'EventList' && value.items == null ? [] : [value])
  );
}

/** Cloud Logging keeps a gRPC status in place of the HTTP one. */
const HTTP_CODES: Readonly<Record<number, number>> = {
  0: 200,
  3: 400,
  5: 404,
  6: 409,
  7: 403,
  8: 429,
  10: 409,
  16: 401,
};

/** The audit event that GKE has rewritten as a log entry. The entry has no groups, selectors or URL. */
function fromGke(
  entry: Readonly<Record<string, unknown>>,
  payload: Readonly<Record<string, unknown>>,
): object {
  const text = (...path: string[]): string => {
    const value = valueAt(entry, path);
    return typeof value === 'string' ? value : '';
  };
  const [method, name] = [text('protoPayload', 'methodName'), text('protoPayload', 'resourceName')];
  const verb = method.slice(method.lastIndexOf('.') + 1);
  const isResource = method !== `io.k8s.${verb}`;
  const url = isResource
    ? name.startsWith('core/')
      ? `/api/${name.slice('core/'.length)}`
      : `/apis/${name}`
    : `/${name}`;
  const action = parseRequest({ method: 'GET', url });
  const [caller, acting] = ['principalEmail', 'authoritySelector'].map((key) =>
    text('protoPayload', 'authenticationInfo', key),
  );
  const userOf = (username = ''): object => ({
    username,
    groups: asAuthenticated({ ...NO_USER, name: username }).groups,
  });
  const [code, callerIp] = [
    valueAt(payload, ['status', 'code']) ?? 0,
    text('protoPayload', 'requestMetadata', 'callerIp'),
  ];
  const isOpen =
    valueAt(entry, ['operation', 'first']) === true && valueAt(entry, ['operation', 'last']) !== true;
  // For a create, the entry's name comes from the body, as an event's objectRef does.
  const objectRef = action.ok && action.value.resourceRequest ? action.value : undefined;
  const isNamespace = objectRef?.resource === 'namespaces' && verb === 'create';
  return {
    auditID: text('operation', 'id') || text('insertId'),
    stage: isOpen ? 'ResponseStarted' : 'ResponseComplete',
    verb,
    ...(objectRef
      ? { objectRef: isNamespace ? { ...objectRef, namespace: '' } : objectRef }
      : { requestURI: url }),
    user: userOf(caller),
    ...(acting && { impersonatedUser: userOf(acting) }),
    ...(callerIp && { sourceIPs: [callerIp] }),
    userAgent: text('protoPayload', 'requestMetadata', 'callerSuppliedUserAgent'),
    responseStatus: {
      code: HTTP_CODES[Number(code)] ?? 500,
      message: text('protoPayload', 'status', 'message'),
    },
    requestObject: payload.request,
    responseObject: payload.response,
    requestReceivedTimestamp: text('timestamp'),
    annotations: entry.labels,
    lacksGroups: true,
  };
}

/** The audit event in an entry that EKS, AKS or GKE exported. Anything else is given back as it is. */
export function unwrapEntry(entry: unknown, limits: Limits): Result<unknown, 'limit-exceeded'> {
  if (!isRecord(entry) || entry.auditID !== undefined || entry.verb !== undefined) return succeed(entry);
  const { protoPayload, message } = entry;
  if (isRecord(protoPayload) && protoPayload.serviceName === 'k8s.io')
    return succeed(fromGke(entry, protoPayload));
  const inner = valueAt(entry, ['properties', 'log']) ?? message;
  if (typeof inner !== 'string') return succeed(inner ?? entry);
  return inner.startsWith('{') ? parseJson(inner, limits) : succeed(inner);
}
