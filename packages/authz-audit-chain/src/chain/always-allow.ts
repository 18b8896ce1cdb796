import { NO_USER, type RequestAttributes } from '../model/attributes.js';
import type { AuthorizationContext, Authorizer } from '../model/authorizer.js';
import { goQuote } from '../model/go-quote.js';
import { MASTERS } from '../model/names.js';
import { closeStep, openStep } from '../model/trace.js';
import { type Verdict, verdictOf } from '../model/verdict.js';
import { authorizeWith } from './guard.js';

/** An authorizer that asks no other. It shows in a trace under `key`, and writes no annotation. */
export function leafAuthorizer(
  key: string,
  decide: (attributes: RequestAttributes, context: AuthorizationContext) => Verdict,
): Authorizer {
  const step = (attributes: RequestAttributes, context: AuthorizationContext): Verdict => {
    const verdict = decide(attributes, context);
    context.recorder?.steps.push(closeStep(openStep(key, false), verdict));
    return verdict;
  };
  return { authorize: authorizeWith(step) };
}

/**
 * Allows the members of some groups everything, with no reason, as the API server does ahead of RBAC.
 *
 * @example
 * union(alwaysAllowGroups(), rbac); // system:masters
 */
export function alwaysAllowGroups(groups: readonly string[] = [MASTERS]): Authorizer {
  const privileged = new Set(groups);
  return leafAuthorizer('always-allow-groups', ({ user }) => {
    if (user === NO_USER) return verdictOf('NoOpinion', 'Error', 'no user on request.');
    return verdictOf(user.groups.some((group) => privileged.has(group)) ? 'Allowed' : 'NoOpinion', '');
  });
}

/**
 * Allows anyone any verb on some non-resource paths. A pattern that ends in `*` is a prefix.
 *
 * @throws A `TypeError` for a `*` anywhere else.
 * @example
 * union(alwaysAllowPaths(['/healthz', '/docs/*']), rbac);
 */
export function alwaysAllowPaths(
  patterns: readonly string[] = ['/healthz', '/readyz', '/livez'],
): Authorizer {
  const exact = new Set<string>();
  const prefixes: string[] = [];
  for (const pattern of patterns.map(withoutSlash)) {
    if (pattern.slice(0, -1).includes('*'))
      throw new TypeError(`only trailing * allowed in ${goQuote(pattern)}`);
    if (pattern.endsWith('*')) prefixes.push(pattern.slice(0, -1));
    else exact.add(pattern);
  }
  const isOpen = (path: string): boolean =>
    exact.has(path) || prefixes.some((start) => path.startsWith(start));
  return leafAuthorizer('always-allow-paths', ({ resourceRequest, path }) =>
    verdictOf(!resourceRequest && isOpen(withoutSlash(path)) ? 'Allowed' : 'NoOpinion', ''),
  );
}

function withoutSlash(path: string): string {
  return path.startsWith('/') ? path.slice(1) : path;
}
