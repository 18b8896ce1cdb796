import type { ObjectRef } from '@pureplane/core';
import { groupBy } from '../../../collections.js';
import { escapeRegex } from '../../../istio/text-forms.js';
import { type Pattern, regexPattern } from './pattern.js';
import { type TokenAuthenticatorConfig, tokenAuthenticatorConfig } from './schemas.js';
import type { Specs } from './specs.js';
import { BEARER, type TokenLocation } from './token-location.js';

/** An authenticator that reads a token. */
export interface TokenAuthenticator {
  readonly handler: 'jwt' | 'oauth2_introspection';
  readonly config: TokenAuthenticatorConfig;
  readonly location: TokenLocation;
}

/** An authenticator. One that reads tokens but has no `config` here is misconfigured. */
export type Authenticator = TokenAuthenticator | { readonly handler: string; readonly config?: undefined };

/** An Oathkeeper Rule, ready to match. */
export interface AccessRule {
  readonly object: ObjectRef;
  readonly spec: Specs['oathkeeperRules'][number]['spec'];
  /** Over `<scheme>://<host><decoded path>`. */
  readonly url: Pattern;
  /** Unless the URL gives it as an expression. */
  readonly host: string | undefined;
  readonly methods: readonly string[];
  readonly authenticators: readonly Authenticator[];
}

// An expression that opens right after the host is taken for the path, as it is in every generated Rule.
const LITERAL_HOST = /^(?:<http\|https>|<https\?>|https?):\/\/([^<>/]+)(?:\/|<[(?:i)]*\/)/;

/** Oathkeeper's Rules, which it tries all together and in no order. */
export class OathkeeperRules {
  /** Rules whose host is an expression are under `undefined`. */
  private readonly byHost: ReadonlyMap<string | undefined, AccessRule[]>;
  private readonly spellings: ReadonlyMap<string, string[]>;

  constructor({ oathkeeperRules }: Specs) {
    const rules = oathkeeperRules.map(({ ref, spec }) => ({
      object: ref,
      spec,
      url: regexPattern(urlRegex(spec.match.url), spec.match.url),
      host: literalHostOf(spec.match.url),
      methods: spec.match.methods.map((method) => method.toUpperCase()),
      authenticators: spec.authenticators.map(toAuthenticator),
    }));
    this.byHost = groupBy(rules, ({ host }) => host);
    this.spellings = groupBy(this.hosts(), (host) => host.toLowerCase().replace(/:\d+$/, ''));
  }

  /** The hosts that Rules name. */
  hosts(): string[] {
    return [...this.byHost.keys()].filter((host) => host !== undefined);
  }

  /** The ways in which Rules write a host: in any case, and with any port. */
  spellingsOf(name: string): readonly string[] {
    return this.spellings.get(name) ?? [];
  }

  /** The Rules that can match a Host header. */
  candidates(host: string): readonly AccessRule[] {
    const [named = [], open] = [this.byHost.get(host), this.byHost.get(undefined)];
    return open ? [...named, ...open] : named;
  }
}

function literalHostOf(url: string): string | undefined {
  return LITERAL_HOST.exec(url)?.[1];
}

/** Between `<` and `>` stands an expression; the rest is literal. */
function urlRegex(url: string): string {
  let regex = '';
  let depth = 0;
  for (const character of url) {
    if (character === '<') regex += depth++ === 0 ? '(' : character;
    else if (character === '>') regex += --depth === 0 ? ')' : character;
    else regex += depth === 0 ? escapeRegex(character) : character;
  }
  return regex;
}

function toAuthenticator({ handler, config: given }: { handler: string; config: unknown }): Authenticator {
  if (handler !== 'jwt' && handler !== 'oauth2_introspection') return { handler };
  const { data: config } = tokenAuthenticatorConfig.safeParse(given);
  if (config === undefined) return { handler };
  const { header, query_parameter: query, cookie } = config.token_from ?? {};
  let location = BEARER;
  if (header && header !== 'Authorization') location = { header: header.toLowerCase() };
  else if (query) location = { query };
  else if (cookie) location = { cookie };
  return { handler, config, location };
}
