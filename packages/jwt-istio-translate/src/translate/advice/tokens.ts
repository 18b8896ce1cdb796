import { quote } from '@pureplane/core/internal';
import { groupBy } from '../../collections.js';
import { readValueForm } from '../../istio/text-forms.js';
import type { Context } from '../context.js';
import { rulePath } from '../exposure/exposure.js';
import type { Workload } from '../objects/workloads.js';

/** Warns where a sidecar will accept more tokens than a workload's rules appear to. */
export function adviseOnTokens({ rules }: Workload, { report }: Context): void {
  const keySets = new Map<string, { uris: string; index: number }>();
  for (const rule of rules) {
    const jwt = rule.access.via === 'direct' ? rule.access.jwt : undefined;
    if (jwt === undefined) continue;
    const { authentications = [], authorizations = [] } = jwt;
    const warnOfWildcard = (value: string): void => {
      if (readValueForm(value).form === 'exact') return;
      report.warning(
        'value-wildcard',
        rulePath(rule),
        `Istio reads the star in ${quote(value)} as a wildcard, and has no way to escape it.`,
        'Use a value that neither starts nor ends with a star, unless a wildcard is meant.',
      );
    };
    for (const { requiredScopes, audiences } of authorizations) {
      requiredScopes?.forEach(warnOfWildcard);
      audiences?.forEach(warnOfWildcard);
    }
    for (const [issuer, entries] of groupBy(authentications, (entry) => entry.issuer)) {
      if (issuer.startsWith('*')) warnOfWildcard(issuer);
      const uris = entries
        .map(({ jwksUri }) => jwksUri)
        .sort()
        .join(' ');
      const earlier = keySets.get(issuer);
      keySets.set(issuer, { uris, index: rule.index });
      if (earlier === undefined || earlier.uris === uris) continue;
      const message = `rules[${earlier.index}] gives the issuer ${quote(issuer)} other keys. A sidecar trusts them all on every path.`;
      report.warning('issuer-ambiguous', rulePath(rule), message, 'Give each key set its own issuer.');
    }
  }
}
