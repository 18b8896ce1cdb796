import type { JwtAuthentication } from '@pureplane/apirule-convert';
import { quote } from '@pureplane/core/internal';
import { groupBy } from '../../collections.js';
import { readValueForm } from '../../istio/text-forms.js';
import { type Context, reportRefused } from '../context.js';
import { rulePath } from '../exposure/exposure.js';
import type { Workload } from '../objects/workloads.js';

const MAX_URI_LENGTH = 2048;

function findAuthenticationFault({
  jwksUri,
  fromHeaders,
  fromParams,
}: JwtAuthentication): string | undefined {
  if (!/^https?:/i.test(jwksUri)) return 'a jwksUri that is neither http nor https';
  if (jwksUri.length > MAX_URI_LENGTH) return `a jwksUri of more than ${MAX_URI_LENGTH} characters`;
  const isUnnamed = fromParams?.includes('') || fromHeaders?.some(({ name }) => name === '');
  return isUnnamed ? 'a header or a parameter that has no name' : undefined;
}

/** Refuses what Istio would, and warns where a sidecar will accept more tokens than a workload's rules appear to. */
export function adviseOnTokens({ rules }: Workload, context: Context): void {
  const { report } = context;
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
    const fault = authentications.map(findAuthenticationFault).find(Boolean);
    if (fault) {
      const message = `Istio refuses a RequestAuthentication with ${fault}, and without one every token gets a 403.`;
      reportRefused(
        context,
        'authentication-invalid',
        rulePath(rule),
        message,
        'Correct the entry of authentications.',
      );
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
