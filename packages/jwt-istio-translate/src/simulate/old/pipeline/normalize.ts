import { decodeUnreserved } from '../../../istio/text-forms.js';
import type { PathNormalization } from './call.js';

/** The path that routes, policies and the workload see, or `undefined` for one that Envoy refuses. */
export function normalizePath(raw: string, mode: PathNormalization): string | undefined {
  if (!raw.startsWith('/') || /[\p{Cc} #]/u.test(raw)) return undefined;
  if (mode === 'NONE') return raw;
  if (raw.includes('%00')) return undefined;
  const decoded = mode === 'DECODE_AND_MERGE_SLASHES' ? raw.replace(/%2f|%5c/gi, '/') : raw;
  const path = removeDotSegments(decodeUnreserved(decoded).replaceAll('\\', '/'));
  return mode === 'BASE' ? path : path.replace(/\/{2,}/g, '/');
}

function removeDotSegments(path: string): string {
  if (!path.includes('/.')) return path;
  const segments = path.slice(1).split('/');
  const kept: string[] = [];
  for (const [index, segment] of segments.entries()) {
    if (segment === '..') kept.pop();
    if (segment !== '.' && segment !== '..') kept.push(segment);
    else if (index === segments.length - 1) kept.push('');
  }
  return `/${kept.join('/')}`;
}
