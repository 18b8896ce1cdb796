import type { RequestAttributes } from './attributes.js';
import { goQuote } from './go-quote.js';

/** The body with which the API server turns a request down. */
export type Status = {
  apiVersion: 'v1';
  kind: 'Status';
  metadata: Record<string, never>;
  status: 'Failure';
  message: string;
  reason: string;
  details?: {
    name?: string;
    group?: string;
    kind?: string;
    causes?: { reason: string; message: string; field: string }[];
  };
  code: number;
};

const REASONS = {
  400: 'BadRequest',
  403: 'Forbidden',
  404: 'NotFound',
  405: 'MethodNotAllowed',
  409: 'AlreadyExists',
  422: 'Invalid',
  500: 'InternalError',
  501: 'NotImplemented',
};

/** A Status for an HTTP code. */
export function failureStatus(
  code: keyof typeof REASONS,
  message: string,
  details?: Status['details'],
): Status {
  return {
    apiVersion: 'v1',
    kind: 'Status',
    metadata: {},
    status: 'Failure',
    message,
    reason: REASONS[code],
    ...(details && { details }),
    code,
  };
}

/** The 403 for an object, or with no resource for a request that names none. */
export function forbiddenStatus(
  { apiGroup: group, resource: kind, name }: Pick<RequestAttributes, 'apiGroup' | 'resource' | 'name'>,
  cause: string,
): Status {
  const resource = group === '' ? kind : `${kind}.${group}`;
  const head = resource === '' ? 'forbidden' : `${resource}${name && ` ${goQuote(name)}`} is forbidden`;
  return failureStatus(403, `${head}: ${cause}`, {
    ...(name && { name }),
    ...(group && { group }),
    ...(kind && { kind }),
  });
}
