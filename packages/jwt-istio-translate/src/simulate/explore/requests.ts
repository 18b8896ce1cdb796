import type { JsonObject, JsonValue } from '@pureplane/core';
import { getOwn, isRecord, remember, setOwn } from '@pureplane/core/internal';
import { distinct } from '../../collections.js';
import { escapeRegex } from '../../istio/text-forms.js';
import { isAddress } from '../model/addresses.js';
import { splitHost } from '../model/hosts.js';
import type { Model } from '../model/model.js';
import { exactPattern, regexPattern } from '../model/pattern.js';
import { type TokenLocation, withToken } from '../model/token-location.js';
import type { Truth } from '../model/truth.js';
import { METHODS } from '../pipeline/normalize.js';
import { claimDomain, flagDomain, type Texts, textDomain, textQuestion } from './domains.js';
import {
  type ExampleRequest,
  type ExampleToken,
  IMAGINED_TOKEN,
  MALFORMED_TOKEN,
  OTHER_ISSUER,
  USUAL_ADDRESSES,
} from './example.js';
import { type Cube, type Dimension, type Domain, type Question, Region, type Value } from './regions.js';
import { allNames, carriersOf, isLeftTo, type Site } from './sites.js';
import type { Splitter } from './splitter.js';

const NAME = '[a-z0-9][-a-z0-9]*';
const DOTTED_NAME = '[a-z0-9][-a-z0-9.]*';
const YEAR_2100 = 4_102_444_800;

/** A route sees a query's values as they were sent, escapes and all. */
const QUERY_TEXTS: Partial<Texts> = {
  regex: '[^\\s&#]*',
  adapt: (hint) => (/[\p{Cc} &#]/u.test(hint) ? undefined : hint),
};

/** The requests that can go to a site, but for their path. Each dimension comes to be when something first asks about it. */
export class RequestSpace {
  private readonly roots = new Map<string, Region>();
  private readonly bits = new Map<string, bigint>();
  private readonly methodSets = new Map<Region | undefined, bigint>();
  private readonly methodQuestions = new WeakMap<object, Question>();
  private readonly claimPaths = new Map<Dimension, readonly string[]>();

  constructor(
    readonly site: Site,
    private readonly models: readonly Model[],
    private readonly splitter: Splitter,
  ) {
    // The method cuts most cubes apart, so it is compared first.
    this.root('method');
  }

  /** All values of a dimension: a subject or a fact of the pipeline's, `dial`, `signer`, `endpoint` or `approval …`. */
  root(name: string): Region {
    return remember(this.roots, name, () => this.create(name, this.domainOf(name)));
  }

  /** All values of a claim. */
  claimRoot(path: readonly string[]): Region {
    const [first = ''] = path;
    const name = `claim ${path.length === 1 ? first : path.join('\n')}`;
    return remember(this.roots, name, () => {
      const texts =
        name === 'claim iss'
          ? { first: [OTHER_ISSUER] }
          : name === 'claim sub'
            ? { first: ['user'] }
            : undefined;
      const domain = texts
        ? textDomain(name, { ...texts, last: ['other', undefined], regex: '.+' }, this.splitter)
        : claimDomain(path.join('.'), this.splitter);
      const root = this.create(name, domain);
      this.claimPaths.set(root.dimension, path);
      return root;
    });
  }

  /** The region that a cube has of a dimension, if anything asked about it. */
  regionOf(cube: Cube, name: string): Region | undefined {
    const root = this.roots.get(name);
    return root && cube[root.dimension.id];
  }

  /** The claims that a cube has been asked about. */
  claimsOf(cube: Cube): { path: readonly string[]; region: Region }[] {
    return cube.flatMap((region) => {
      const path = region && this.claimPaths.get(region.dimension);
      return region && path ? [{ path, region }] : [];
    });
  }

  /** One question for a whole list, so that methods which always go together are tried once. */
  methodQuestion(list: object, takes: (method: string) => Truth): Question {
    let question = this.methodQuestions.get(list);
    if (question === undefined) {
      const taken = METHODS.filter((method) => takes(method) === true);
      question = { key: `among ${taken}`, test: (value) => taken.includes(String(value)) };
      this.methodQuestions.set(list, question);
    }
    return question;
  }

  /** The methods of a cube, as bits in the order of `METHODS`. */
  methodsOf([region]: Cube): bigint {
    return remember(this.methodSets, region, () =>
      METHODS.reduce(
        (bits, method, index) => (region?.has(method) === false ? bits : bits | (1n << BigInt(index))),
        0n,
      ),
    );
  }

  private create(name: string, domain: Domain): Region {
    const bitOf = (demand: string): bigint => remember(this.bits, demand, () => 1n << BigInt(this.bits.size));
    const solve: Domain['solve'] = (answers) =>
      // A region keeps its answers, so they cost memory as well as time.
      answers.length === 0 || this.splitter.spend(16 * answers.length) ? domain.solve(answers) : undefined;
    const dimension = { ...domain, solve, id: this.roots.size, name, bitOf };
    const all = new Region(dimension, [], domain.solve([])?.value);
    if (name !== 'principal') return all;
    return distinct(this.models.flatMap(carriersOf)).reduce(
      (region, proxy) =>
        region.where({ question: textQuestion(exactPattern(proxy)), isYes: false }) ?? region,
      all,
    );
  }

  private domainOf(name: string): Domain {
    const [kind = ''] = name.split(' ');
    if (/^(?:token-|client-|approval)/.test(kind)) return flagDomain(name);
    if (kind === 'header' || kind === 'query' || kind === 'cookie') {
      const texts = {
        first: name === 'header origin' ? [undefined, 'https://app.example'] : [undefined],
        last: ['x', ''],
        ...(kind === 'query' ? QUERY_TEXTS : { regex: '(?:\\S(?:.*\\S)?)?' }),
      };
      return textDomain(name, texts, this.splitter, (value) => tokenDemands(name, value));
    }
    return textDomain(name, this.textsOf(kind), this.splitter, kind === 'method' ? () => [] : undefined);
  }

  private textsOf(kind: string): Texts {
    const none = (): undefined => undefined;
    switch (kind) {
      case 'method':
        return { first: METHODS, adapt: none };
      case 'dial':
        return { first: this.site.dials.map((_, index) => String(index)), adapt: none };
      case 'host':
        return this.hostTexts();
      case 'algorithm':
        return { first: ['RS256'], last: ['ES256', 'PS256'] };
      case 'sourceIp':
      case 'gatewayIp':
        return {
          first: [USUAL_ADDRESSES[kind]],
          adapt: (hint) => (isAddress(hint) ? hint : undefined),
          regex: '[1-9]\\d?(?:\\.1?\\d?\\d){3}',
        };
      case 'principal':
        return this.principalTexts();
      default:
        return { first: [undefined] };
    }
  }

  /** Callers of the mesh's trust domains. One of any other gets no further than it would without mutual TLS. */
  private principalTexts(): Texts {
    const domains = distinct(this.models.toReversed().flatMap(({ settings }) => settings.trustDomains));
    const regex = `(?:${domains.map((domain) => domain.split('*').map(escapeRegex).join('[-a-z0-9.]*')).join('|')})/ns/${NAME}/sa/${DOTTED_NAME}`;
    const isOwn = regexPattern(regex).test;
    const named = domains.map((domain) => domain.replaceAll('*', 'x'));
    return {
      first: [...named.map((domain) => `${domain}/ns/other/sa/caller`), ''],
      last: named.map((domain) => `${domain}/ns/another/sa/someone`),
      adapt: (hint) =>
        [hint, hint.replace('cluster.local', () => named[0] ?? '')].find((text) => isOwn(text) === true),
      regex,
    };
  }

  /** The Host headers that lead to the site. */
  private hostTexts(): Texts {
    const { kind, name, host, port } = this.site;
    if (kind !== 'gateway') {
      const [service = '', namespace] = name.split('.');
      const names = [
        name,
        `${service}.${namespace}`,
        `${service}.${namespace}.svc`,
        ...(kind === 'cluster' ? [service] : []),
      ];
      return {
        first: [
          host,
          ...names.flatMap((each) => (host === name ? [each, `${each}:${port}`] : [`${each}:${port}`])),
        ],
        adapt: () => undefined,
      };
    }
    const names = name.startsWith('*') ? allNames(this.models) : [];
    const isOwn = (text: string): boolean => (name === host ? text === name : isLeftTo(name, text, names));
    const own = name === host ? escapeRegex(name) : `(?:${NAME}\\.)*${NAME}${escapeRegex(name.slice(1))}`;
    return {
      first: [host, `${host}:443`, host.toUpperCase(), `${host}:8443`],
      adapt: (hint) => (isOwn(splitHost(hint).name) ? hint : undefined),
      regex: `(?i:${own})(?::[1-9][0-9]{0,3})?`,
    };
  }

  /** The request of a cube that asks least of a caller. */
  exampleOf(cube: Cube, path: string): ExampleRequest {
    const { site } = this;
    let request: ExampleRequest = { method: 'GET', host: site.host, path, headers: {} };
    if (site.kind === 'cluster') request.sourcePrincipal = String(this.root('principal').sample);
    const token: Omit<ExampleToken, 'location'> = { claims: { iss: OTHER_ISSUER, sub: 'user' } };
    const places: TokenLocation[] = [];
    for (const region of cube) {
      if (region === undefined) continue;
      const { dimension, sample } = region;
      const claim = this.claimPaths.get(dimension);
      const location = claim ? undefined : locationOf(dimension.name);
      if (claim) setClaim(token.claims, claim, sample);
      else if (!location) this.apply(dimension.name, sample, request, token);
      else if (typeof sample !== 'string') continue;
      else if (sample.endsWith(IMAGINED_TOKEN)) {
        const prefix = sample.slice(0, -IMAGINED_TOKEN.length);
        places.push(prefix && 'header' in location ? { ...location, prefix } : location);
      } else if ('query' in location)
        request.path += `${request.path === path ? '?' : '&'}${location.query}=${sample}`;
      else if ('header' in location) setOwn(request.headers, location.header, sample);
      else request = withToken(request, location, sample);
    }
    const [location, ...alsoAt] =
      places.length > 1 ? places.sort((a, b) => Number('header' in b) - Number('header' in a)) : places;
    if (location)
      request.token = Object.assign(token, alsoAt.length > 0 ? { location, alsoAt } : { location });
    return request;
  }

  private apply(
    name: string,
    value: Value,
    request: ExampleRequest,
    token: Omit<ExampleToken, 'location'>,
  ): void {
    if (name.startsWith('approval '))
      request.approvedBy = [
        ...(request.approvedBy ?? []),
        ...(value ? [name.slice('approval '.length)] : []),
      ];
    else if (typeof value === 'string') {
      if (name === 'method' || name === 'host' || name === 'sourceIp' || name === 'gatewayIp')
        request[name] = value;
      else if (name === 'dial') Object.assign(request, this.site.dials[Number(value)]);
      else if (name === 'principal' && this.site.kind === 'cluster') request.sourcePrincipal = value;
      else if (name === 'signer') token.jwksUri = value;
      else if (name === 'endpoint') token.introspectionUrl = value;
      else if (name === 'algorithm' && value !== 'RS256') token.header = { ...token.header, alg: value };
    } else if (value === true) {
      if (name === 'client-certificate') request.clientCertificate = true;
      else if (name === 'token-opaque') token.opaque = true;
      else if (name === 'token-kid-missing') token.header = { ...token.header, kid: null };
      else if (name === 'token-issued-in-future') token.claims.iat = YEAR_2100;
      else token.expiresIn = Math.min(token.expiresIn ?? 0, name === 'token-expired' ? -3600 : -30);
    }
  }
}

/** The name of the dimension that a token's location is in. */
export function dimensionAt(location: TokenLocation): `${'header' | 'query' | 'cookie'} ${string}` {
  if ('header' in location) return `header ${location.header}`;
  return 'query' in location ? `query ${location.query}` : `cookie ${location.cookie}`;
}

function locationOf(name: string): TokenLocation | undefined {
  if (name.startsWith('header ')) return { header: name.slice('header '.length) };
  if (name.startsWith('query ')) return { query: name.slice('query '.length) };
  return name.startsWith('cookie ') ? { cookie: name.slice('cookie '.length) } : undefined;
}

/** A token in its usual place demands least, so that a token elsewhere, or junk, says nothing new beside it. */
function tokenDemands(name: string, value: Value): string[] | undefined {
  const text = [IMAGINED_TOKEN, MALFORMED_TOKEN].find(
    (ending) => typeof value === 'string' && value.endsWith(ending),
  );
  if (text === undefined) return undefined;
  const place = `${name} ${String(value).slice(0, -text.length)}`;
  return [
    'token',
    ...(text === MALFORMED_TOKEN ? ['junk'] : []),
    ...(place === 'header authorization Bearer ' ? [] : [`token at ${place}`]),
  ];
}

function setClaim(claims: JsonObject, path: readonly string[], value: Value): void {
  const name = path.at(-1) ?? '';
  if (value === undefined) {
    if (path.length === 1 && (name === 'iss' || name === 'sub')) delete claims[name];
    return;
  }
  let parent = claims;
  for (const step of path.slice(0, -1)) {
    const existing = getOwn(parent, step);
    const child = isRecord(existing) ? existing : {};
    setOwn<JsonValue>(parent, step, child);
    parent = child;
  }
  setOwn<JsonValue>(parent, name, typeof value === 'object' ? [...value] : value);
}

/** The methods that some bits stand for. */
export function methodNames(bits: bigint): string[] {
  const digits = bits.toString(2);
  return METHODS.filter((_, index) => digits.at(-1 - index) === '1');
}
