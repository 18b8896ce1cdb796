import type { JwtConfig } from '@pureplane/apirule-convert';
import { expandPathTemplate } from '@pureplane/apirule-convert/internal';
import { jsonEqual } from '@pureplane/core/internal';
import { SCOPE_CLAIMS } from '../../istio/kyma.js';
import { hasForm, readValueForm } from '../../istio/text-forms.js';
import type { ExposedRule, Exposure } from '../../translate/exposure/exposure.js';
import { toPolicyPaths } from '../../translate/paths/regex-path.js';
import { policyPathsToRegex, templateToRegex } from '../../translate/paths/route-path.js';
import type { ExampleRequest, ExampleToken } from '../explore/example.js';
import type { Focus } from '../explore/explore.js';
import { type Pattern, regexPattern, valuePattern } from '../old/model/pattern.js';
import { istioLocations } from '../old/model/token-location.js';
import { decodePath } from '../old/pipeline/oathkeeper.js';

// What an APIRule says, read without its translation: the first rule whose path and method match decides.

function patternOf({ path }: ExposedRule, { translator }: Exposure): Pattern {
  if (translator === 'v2') return regexPattern(templateToRegex(expandPathTemplate(path)), path);
  const paths = translator === 'istio-classic' || path === '/*' ? toPolicyPaths(path) : undefined;
  return regexPattern(paths ? policyPathsToRegex(paths) : path, path);
}

/** Has an exploration label each request with the index of its rule, and note the rules that it meets. */
export function focusOn(exposure: Exposure, met: Set<number>): Focus {
  const { rules, hosts } = exposure;
  const paths = rules.map((rule) => patternOf(rule, exposure));
  return {
    hosts: hosts.map((host) => host.toLowerCase()),
    paths,
    methods: rules.flatMap(({ methods }) => methods.map(valuePattern)),
    labelOf({ method, path }) {
      const matches = ({ index }: ExposedRule, text = ''): boolean => paths[index]?.test(text) === true;
      const rule = rules.find((candidate) => candidate.methods.includes(method) && matches(candidate, path));
      // Oathkeeper matches the decoded path, and `.` does not match the line feed in `%0A`.
      if (!rule || (rule.access.via === 'oathkeeper' && !matches(rule, decodePath(path)))) return undefined;
      met.add(rule.index);
      return rule.index;
    },
    addDemands(index, demands) {
      const access = rules[index]?.access;
      if (access?.via !== 'direct') return;
      for (const name of access.authorizers) demands.authorizers.push(name);
      for (const { requiredScopes = [], audiences = [] } of access.jwt?.authorizations ?? [])
        demands.require(requiredScopes, audiences);
      for (const authentication of access.jwt?.authentications ?? []) {
        demands.signers.push({ issuer: authentication.issuer, jwksUri: authentication.jwksUri });
        for (const location of istioLocations(authentication)) demands.locations.push(location);
      }
    },
  };
}

/** Whether a rule is meant to let a request in, is meant to keep it out, or does not say. */
export function intentOf(
  { access }: ExposedRule,
  { token, approvedBy = [] }: ExampleRequest,
): 'admit' | 'refuse' | 'unsaid' {
  if (access.via === 'oathkeeper') {
    // The Rule has the strategies as they were written, so only the way to it is in question.
    if (token) return 'unsaid';
    return ['noop', 'anonymous'].includes(access.authenticators[0]?.handler ?? '') ? 'admit' : 'refuse';
  }
  if (!access.authorizers.every((name) => approvedBy.includes(name))) return 'refuse';
  if (access.jwt === undefined) return token ? 'unsaid' : 'admit';
  return token ? intentForToken(access.jwt, token) : 'refuse';
}

function intentForToken(
  { authentications = [], authorizations = [] }: JwtConfig,
  { claims, jwksUri, location }: ExampleToken,
): 'admit' | 'refuse' | 'unsaid' {
  const trusting = authentications.filter(
    (entry) => entry.issuer === claims.iss && entry.jwksUri === jwksUri,
  );
  const has = (names: readonly string[], required: readonly string[] = []): boolean => {
    const values = names
      .flatMap((name) => [claims[name] ?? []].flat())
      .flatMap((value) => [String(value), ...String(value).split(' ')]);
    return required.every((needed) => values.some((value) => hasForm(readValueForm(needed), value)));
  };
  const isAuthorized =
    authorizations.length === 0 ||
    authorizations.some(
      ({ requiredScopes, audiences }) => has(SCOPE_CLAIMS, requiredScopes) && has(['aud'], audiences),
    );
  if (trusting.length === 0 || !isAuthorized) return 'refuse';
  return trusting.some((entry) => istioLocations(entry).some((place) => jsonEqual(place, location)))
    ? 'admit'
    : 'unsaid';
}
