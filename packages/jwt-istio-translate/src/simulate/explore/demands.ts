import { quote } from '@pureplane/core/internal';
import { distinct } from '../../collections.js';
import { SCOPE_CLAIMS } from '../../istio/kyma.js';
import { readValueForm } from '../../istio/text-forms.js';
import type { TokenAuthenticator } from '../old/model/oathkeeper-rules.js';
import { type Pattern, requestPrincipalPatterns } from '../old/model/pattern.js';
import type { PolicyRuleSpec } from '../old/model/schemas.js';
import type { TokenLocation } from '../old/model/token-location.js';
import type { Provider, Workload } from '../old/model/workloads.js';
import type { Itinerary } from '../old/pipeline/itinerary.js';
import { isOutcome } from '../old/pipeline/outcome.js';
import { type Condition, claimPathOf } from '../old/pipeline/policy-match.js';

/** A value that a check looks for in a claim. All three scope claims go by `['scope']`. */
export interface ClaimValue {
  readonly claim: readonly string[];
  readonly value: string;
}

/** Who vouches for a token. */
export interface Signer {
  readonly issuer: string | undefined;
  readonly jwksUri?: string | undefined;
  readonly introspectionUrl?: string | undefined;
}

/** All that the checks on a request's way can tell about its credentials. */
export class Demands {
  readonly locations: TokenLocation[] = [];
  /** Signers that some check on this way accepts. */
  readonly signers: Signer[] = [];
  /** Signers that a workload trusts, though no policy on this way names them. */
  readonly bystanders: Signer[] = [];
  /** Each list is needed whole by some check. */
  readonly requirements: ClaimValue[][] = [];
  readonly subjects: Pattern[] = [];
  readonly algorithms: string[] = [];
  readonly authorizers: string[] = [];
  usesOathkeeper = false;
  private readonly issuers: Pattern[] = [];
  private readonly conditions: readonly Condition[];

  /** The itineraries must have only the policy rules that cover the request. */
  constructor(
    itineraries: readonly Itinerary[],
    private readonly reportGap: (gap: string) => void,
  ) {
    const workloads = itineraries.flatMap(({ end }) => (isOutcome(end) ? [] : end.workloads));
    this.conditions = workloads
      .flatMap(({ custom, deny, allow }) => [...custom, ...deny, ...allow])
      .flatMap(({ spec }) => spec.rules.flatMap(({ when }) => when));
    for (const authenticator of itineraries.flatMap(({ rule }) => rule?.authenticators ?? [])) {
      this.usesOathkeeper = true;
      if (authenticator.config) this.addAuthenticator(authenticator);
      if (authenticator.handler === 'oauth2_client_credentials')
        reportGap('A Rule exchanges client credentials, which cannot be judged offline.');
    }
    for (const workload of workloads) this.addPolicies(workload);
    this.addProviders(workloads);
    const written = itineraries.flatMap(({ route }) =>
      Object.entries({ ...route?.spec.headers.request.add, ...route?.spec.headers.request.set }),
    );
    for (const [name, value] of written) {
      const isRead = this.locations.some(
        (location) => 'header' in location && location.header === name.toLowerCase(),
      );
      if (isRead && value.includes('%REQ('))
        reportGap(`The gateway copies a token into the header ${quote(name)}.`);
    }
  }

  /** Adds a check for scopes and audiences, all of which are needed. */
  require(scopes: readonly string[], audiences: readonly string[]): void {
    this.requirements.push([
      ...scopes.map((value) => ({ claim: ['scope'], value })),
      ...audiences.map((value) => ({ claim: ['aud'], value })),
    ]);
  }

  private addAuthenticator({ handler, config, location }: TokenAuthenticator): void {
    this.locations.push(location);
    this.require(config.required_scope, config.target_audience);
    for (const algorithm of config.allowed_algorithms)
      if (/^[RPEH]S(?:256|384|512)$/.test(algorithm)) this.algorithms.push(algorithm);
    for (const issuer of config.trusted_issuers.length > 0 ? config.trusted_issuers : [undefined]) {
      if (handler === 'jwt') for (const jwksUri of config.jwks_urls) this.signers.push({ issuer, jwksUri });
      else this.signers.push({ issuer, introspectionUrl: config.introspection_url ?? '' });
    }
  }

  private addPolicies({ custom, deny, allow }: Workload): void {
    for (const { spec } of [...custom, ...deny, ...allow]) {
      if (spec.provider && spec.rules.length > 0) this.authorizers.push(spec.provider.name);
      for (const rule of spec.rules) this.addRule(rule, spec.action === 'ALLOW');
    }
  }

  private addRule({ from, when }: PolicyRuleSpec, grants: boolean): void {
    for (const { source } of from)
      this.addPrincipals([...source.requestPrincipals, ...source.notRequestPrincipals]);
    if (
      SCOPE_CLAIMS.filter((name) => when.some(({ key }) => key === `request.auth.claims[${name}]`)).length > 1
    )
      this.reportGap('A policy rule reads several scope claims, and not every spread over them is tried.');
    const needed: ClaimValue[] = [];
    for (const condition of when) {
      const values = this.valuesOf(condition);
      const isSimple = values.length === 1 && condition.notValues.length === 0;
      if (isSimple) needed.push(...values);
      else for (const value of values) this.requirements.push([value]);
      if (values[0]?.claim[0] === 'scope' && (!grants || condition.notValues.length > 0)) {
        this.reportGap(
          'A policy refuses by scope, and not every spread of scopes over their three claims is tried.',
        );
      }
    }
    this.requirements.push(needed);
  }

  private addPrincipals(principals: readonly { issuer: Pattern; subject: Pattern }[]): void {
    for (const { issuer, subject } of principals) {
      this.issuers.push(issuer);
      this.subjects.push(subject);
    }
  }

  /** The claim values that a condition looks for. Conditions on the issuer and the subject go to those lists. */
  private valuesOf({ key, values, notValues }: Condition): ClaimValue[] {
    const patterns = [...values, ...notValues];
    const claim = claimPathOf(key);
    const name = claim?.join('.');
    if (name === 'iss' || name === 'sub') {
      for (const pattern of patterns) (name === 'iss' ? this.issuers : this.subjects).push(pattern);
    } else if (claim) {
      const isScope = SCOPE_CLAIMS.some((scopeClaim) => scopeClaim === name);
      return patterns.map(({ source }) => ({
        claim: isScope ? ['scope'] : claim,
        value: instanceOf(source, this.conditions),
      }));
    } else if (key === 'request.auth.principal') {
      this.addPrincipals(patterns.map(({ source }) => requestPrincipalPatterns(source)));
    } else if (key.startsWith('request.headers[')) {
      this.reportGap(`A policy has a condition on ${quote(key)}, and headers are not varied.`);
    }
    return [];
  }

  private addProviders(workloads: readonly Workload[]): void {
    const named = new Set(this.signers.flatMap(({ issuer, jwksUri }) => [issuer, jwksUri]));
    const others = new Map<string, { signer: Signer; knownTo: string }>();
    const isNamed = ({ rule, keySet }: Provider): boolean =>
      named.has(rule.issuer) ||
      (keySet !== undefined && named.has(keySet)) ||
      this.issuers.some(({ test }) => test(rule.issuer) === true);
    const splits = workloads.flatMap(({ providers }) =>
      providers.map(({ rule }) => rule.spaceDelimitedClaims.join()),
    );
    if (distinct(splits).length > 1)
      this.reportGap(
        'RequestAuthentications differ in spaceDelimitedClaims, and such claims are tried only as lists.',
      );
    for (const [index, { providers }] of workloads.entries()) {
      for (const provider of providers) {
        const { rule, locations } = provider;
        if (rule.jwks !== undefined)
          this.reportGap('No example can be signed for a key set that is written inline.');
        const signer = { issuer: rule.issuer, jwksUri: rule.jwksUri };
        const key = JSON.stringify(signer);
        if (isNamed(provider)) this.signers.push(signer);
        else
          others.set(key, {
            signer,
            knownTo: `${others.get(key)?.knownTo}${JSON.stringify([index, locations])}`,
          });
        for (const location of locations) this.locations.push(location);
        for (const audience of rule.audiences) this.require([], [audience]);
      }
    }
    // Issuers that no policy here names differ only in which workloads trust them, and where.
    for (const { signer } of distinct(others.values(), ({ knownTo }) => knownTo))
      this.bystanders.push(signer);
  }
}

/** A text that a policy's value matches, and no narrower value among the conditions does. */
function instanceOf(value: string, conditions: readonly Condition[]): string {
  const read = readValueForm(value);
  if (read.form === 'exact') return read.text;
  const taken = new Set(
    conditions
      .flatMap(({ values, notValues }) => [...values, ...notValues])
      .flatMap(({ source }) => [...source]),
  );
  let code = 'x'.charCodeAt(0);
  while (taken.has(String.fromCodePoint(code))) code++;
  const filler = String.fromCodePoint(code);
  if (read.form === 'any') return filler;
  return read.form === 'prefix' ? read.text + filler : filler + read.text;
}
