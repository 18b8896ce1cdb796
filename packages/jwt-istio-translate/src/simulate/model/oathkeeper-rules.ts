import { remember } from '@pureplane/core/internal';
import { distinct } from '../../collections.js';
import {
  isTokenHandler,
  readTokenConfig,
  type TokenConfig,
  type TokenHandler,
} from '../../oathkeeper/config.js';
import { urlRegex } from '../../oathkeeper/url-regex.js';
import { resolveInCluster, splitHost } from './hosts.js';
import { type Inventory, indexOf } from './inventory.js';
import { type RegularPattern, regexPattern } from './pattern.js';
import type { Source, Typed } from './resource.js';
import { BEARER, type TokenLocation } from './token-location.js';

/** An Oathkeeper Rule as it was read. */
export type RuleResource = Typed<'oathkeeper.ory.sh/Rule'>;

/** An authenticator that reads a token. */
export interface TokenAuthenticator {
  readonly handler: TokenHandler;
  readonly config: TokenConfig;
  readonly location: TokenLocation;
}

/** An authenticator. One that reads tokens but has no `config` here is misconfigured. */
export type Authenticator = TokenAuthenticator | { readonly handler: string; readonly config?: undefined };

/** An Oathkeeper Rule, ready to match. */
export interface AccessRule {
  readonly resource: RuleResource;
  readonly source: Source;
  /** Over `<scheme>://<host><decoded path>`. */
  readonly url: RegularPattern;
  readonly methods: readonly string[];
  readonly authenticators: readonly Authenticator[];
}

// An expression that opens right after the host is taken for the path, as it is in every generated Rule.
const LITERAL_HOST = /^(?:<http\|https>|<https\?>|https?):\/\/([^<>/]+)(?:\/|<[(?:i)^]*\/)/;

/** The host that a Rule names, or `undefined` if it gives an expression. */
export function literalHostOf({ spec }: RuleResource): string | undefined {
  return LITERAL_HOST.exec(spec.match?.url ?? '')?.[1];
}

/** The Host header that a Rule sends upstream, and the Service and port that it names, if it does. */
export function upstreamOf({ spec }: RuleResource): {
  authority: string;
  host: string | undefined;
  port: number;
} {
  const authority = /^http:\/\/([^/]+)\/?$/.exec(spec.upstream?.url ?? '')?.[1] ?? '';
  const { name, port = 80 } = splitHost(authority);
  return { authority, host: resolveInCluster(name, undefined), port };
}

const methodsOf = ({ spec }: RuleResource): string[] =>
  (spec.match?.methods ?? []).map((method) => method.toUpperCase());

const BY_HOST = /* @__PURE__ */ indexOf(['oathkeeper.ory.sh/Rule'], (rule) => [
  splitHost(literalHostOf(rule) ?? '*').name,
]);
const BROKEN = /* @__PURE__ */ indexOf(['oathkeeper.ory.sh/Rule'], (rule) =>
  urlRegex(rule.spec.match?.url ?? '') === undefined ? [''] : [],
);

/** Oathkeeper's Rules, which it tries all together and in no order. */
export class OathkeeperRules {
  private readonly compiled = new Map<RuleResource, AccessRule>();
  private readonly spellings = new Map<string, (string | undefined)[]>();
  private last: { url: string; rules: AccessRule[] } | undefined;

  constructor(private readonly inventory: Inventory) {}

  /** The Rules whose expression does not compile. Each fails its methods on every host. */
  broken(): AccessRule[] {
    return this.inventory.find(BROKEN, '').map((resource) => this.compile(resource));
  }

  /** The Rules that can match a host, in whichever case and with whichever port. */
  candidates(host: string): AccessRule[] {
    return [splitHost(host).name, '*'].flatMap((name) =>
      this.inventory.find(BY_HOST, name).map((rule) => this.compile(rule)),
    );
  }

  /** The ways in which those Rules write the host. One that gives an expression is `undefined`. */
  spellingsOf(host: string): readonly (string | undefined)[] {
    const { name } = splitHost(host);
    return remember(this.spellings, name, () =>
      distinct(this.candidates(name).map(({ resource }) => literalHostOf(resource))),
    );
  }

  /** The Rules that may match a URL. An analysis tries one many times in a row. */
  about(host: string, url: string): readonly AccessRule[] {
    if (this.last?.url !== url)
      this.last = { url, rules: this.candidates(host).filter((rule) => rule.url.test(url) !== false) };
    return this.last.rules;
  }

  private compile(resource: RuleResource): AccessRule {
    return remember(this.compiled, resource, () => {
      const { match: { url = '' } = {}, authenticators = [] } = resource.spec;
      return {
        resource,
        source: { resource, path: ['spec'] },
        url: urlPattern(url, literalHostOf(resource)),
        methods: methodsOf(resource),
        authenticators: authenticators.map(({ handler = '', config }) =>
          toAuthenticator(handler, config ?? {}),
        ),
      };
    });
  }
}

function urlPattern(source: string, host: string | undefined): RegularPattern {
  const pattern = regexPattern(urlRegex(source) ?? '[^\\s\\S]', source);
  // Most of a host's Rules are ruled out by the plain start of their path, without being compiled.
  const start = host && /^[^:]*:\/\/[^<]*<((?:[\w/-](?![?*{]|\(\?))*)[^|]*$/.exec(source)?.[1];
  const hasBoundary = /\\[bB]/.test(source);
  return {
    ...pattern,
    test(url) {
      if (start && !url.includes(start)) return false;
      const isForeign = hasBoundary && /[^\0-\x7f]/.test(url);
      // To RE2, a letter outside ASCII ends a word. To Oathkeeper it does not, just as `_` does not.
      return pattern.test(isForeign ? url.replace(/(?![\0-\x7f])[\p{L}\p{Mn}\p{Nd}\p{Pc}]/gu, '_') : url);
    },
  };
}

function toAuthenticator(handler: string, given: unknown): Authenticator {
  if (!isTokenHandler(handler)) return { handler };
  const read = readTokenConfig(handler, given);
  if ('fault' in read) return { handler };
  const { config } = read;
  const { header, query_parameter: query, cookie } = config.token_from ?? {};
  let location = BEARER;
  if (header && header !== 'Authorization') location = { header: header.toLowerCase() };
  else if (query) location = { query };
  else if (cookie) location = { cookie };
  return { handler, config, location };
}
