import {
  type Attributes,
  combinedResource,
  NO_ATTRIBUTES,
  type RequestAttributes,
  readAttributes,
} from '../model/attributes.js';
import { goQuote } from '../model/go-quote.js';
import { forbiddenStatus, type Status } from '../model/status.js';

function describeRefusal(attributes: RequestAttributes): string {
  const { user, verb, resourceRequest, apiGroup, namespace, path } = attributes;
  const start = `User ${goQuote(user.name)} cannot ${verb}`;
  if (!resourceRequest) return `${start} path ${goQuote(path)}`;
  const scope = namespace === '' ? 'at the cluster scope' : `in the namespace ${goQuote(namespace)}`;
  return `${start} resource ${goQuote(combinedResource(attributes))} in API group ${goQuote(apiGroup)} ${scope}`;
}

/**
 * The body of the 403 with which the API server refuses a request. `reason` is shown to the caller.
 *
 * @example
 * buildForbiddenStatus({ user: { name: 'ada' }, verb: 'get', path: '/metrics' }).message;
 * // 'forbidden: User "ada" cannot get path "/metrics"'
 */
export function buildForbiddenStatus(attributes: Attributes, reason = ''): Status {
  const read = readAttributes(attributes);
  const request = typeof read === 'string' ? NO_ATTRIBUTES : read;
  const sentence = describeRefusal(request)
    .replaceAll('&', '&amp;')
    .replaceAll('<', '&lt;')
    .replaceAll('>', '&gt;');
  return forbiddenStatus(
    request.resourceRequest ? request : NO_ATTRIBUTES,
    sentence + (reason && `: ${reason}`),
  );
}
