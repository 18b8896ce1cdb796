import { decodeUnreserved } from '../../istio/text-forms.js';
import type { Settings } from '../model/settings.js';
import type { Call } from './call.js';
import { answer, type MeshStage, type Outcome } from './outcome.js';

/** The methods that Envoy's HTTP/1 parser knows, the usual ones first. `CONNECT` needs an upgrade that Istio does not set up. */
export const METHODS: readonly string[] = /* @__PURE__ */ (
  'GET POST PUT PATCH DELETE HEAD OPTIONS TRACE ACL BIND CHECKOUT COPY LINK LOCK M-SEARCH MERGE MKACTIVITY ' +
  'MKCALENDAR MKCOL MOVE NOTIFY PROPFIND PROPPATCH PURGE REBIND REPORT SEARCH SOURCE SUBSCRIBE UNBIND UNLINK ' +
  'UNLOCK UNSUBSCRIBE'
).split(' ');

type Mode = Pick<Settings, 'pathNormalization' | 'hasDotParameters'>;

/** The request as a proxy's later stages see it, or `undefined` for one that Envoy refuses. */
export function normalizeCall(call: Call, mode: Mode): Call | undefined {
  if (!METHODS.includes(call.method) || /[\p{Cc} ]/u.test(call.query)) return undefined;
  const [raw = '', fragment] = call.path.split('#');
  const path = normalizePath(raw, mode);
  const [query = ''] = fragment === undefined ? call.query.split('#') : [];
  if (path === undefined) return undefined;
  return path === call.path && query === call.query ? call : { ...call, path, query };
}

/** A proxy's answer to a request that it cannot normalize. */
export function malformed(stage: MeshStage): Outcome {
  const reason = (): string =>
    'Envoy refuses the request as malformed. It needs a method that it knows, in upper case, and a path from "/" with no space or %00.';
  return answer(stage, 400, reason, undefined, 'Bad Request');
}

/** The path that routes, policies and the workload see, or `undefined` for one that Envoy refuses. */
export function normalizePath(
  raw: string,
  { pathNormalization: mode, hasDotParameters }: Mode,
): string | undefined {
  if (/^(?:\/[\w~-]+)+\/?$/.test(raw)) return raw;
  if (!raw.startsWith('/') || /[\p{Cc}\p{Cs} ]/u.test(raw)) return undefined;
  if (mode === 'NONE') return raw;
  if (raw.includes('%00')) return undefined;
  const decoded = mode === 'DECODE_AND_MERGE_SLASHES' ? raw.replace(/%2f|%5c/gi, '/') : raw;
  const encoded = decodeUnreserved(decoded)
    .replaceAll('\\', '/')
    .replace(/["<>^`{|}]|[^\0-\x7f]/gu, encodeURIComponent);
  const path = removeDotSegments(encoded, hasDotParameters);
  return mode === 'BASE' ? path : path.replace(/\/{2,}/g, '/');
}

function removeDotSegments(path: string, hasDotParameters: boolean): string {
  if (!path.includes('/.')) return path;
  const segments = path.slice(1).split('/');
  const kept: string[] = [];
  for (const [index, written] of segments.entries()) {
    const segment = hasDotParameters ? written.replace(/^(\.\.?);.*/, '$1') : written;
    if (segment === '..') kept.pop();
    if (segment !== '.' && segment !== '..') kept.push(segment);
    else if (index === segments.length - 1) kept.push('');
  }
  return `/${kept.join('/')}`;
}
