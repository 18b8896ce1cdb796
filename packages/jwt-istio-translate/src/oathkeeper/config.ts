import { getOwn, isRecord, quote } from '@pureplane/core/internal';

/** The settings of the `jwt` and `oauth2_introspection` authenticators that decide a request. */
export interface TokenConfig {
  readonly trusted_issuers?: readonly string[];
  readonly target_audience?: readonly string[];
  readonly required_scope?: readonly string[];
  readonly scope_strategy?: 'exact' | 'hierarchic' | 'wildcard' | 'none';
  readonly token_from?: {
    readonly header?: string;
    readonly query_parameter?: string;
    readonly cookie?: string;
  };
  readonly jwks_urls?: readonly string[];
  readonly allowed_algorithms?: readonly string[];
  readonly introspection_url?: string;
}

type Setting = readonly [expected: string, accepts: (value: unknown) => boolean];

/** An object of which each member has one of the names, and text that fits. */
function hasTexts(value: unknown, names: readonly string[], pattern = /^/): value is object {
  return (
    isRecord(value) &&
    Object.entries(value).every(
      ([name, text]) => names.includes(name) && typeof text === 'string' && pattern.test(text),
    )
  );
}

/** Oathkeeper's schemas of the two. */
const SETTINGS = /* @__PURE__ */ (() => {
  const text: Setting = ['a string', (value) => typeof value === 'string'];
  const texts: Setting = ['a list of strings', (value) => Array.isArray(value) && value.every(text[1])];
  const anything: Setting = ['', () => true];
  const common: Record<string, Setting> = {
    trusted_issuers: texts,
    target_audience: texts,
    required_scope: texts,
    scope_strategy: [
      'exact, hierarchic, wildcard or none',
      (value) => text[1](value) && /^(?:exact|hierarchic|wildcard|none)$/.test(`${value}`),
    ],
    token_from: [
      'exactly one of header, query_parameter and cookie',
      (value) => hasTexts(value, ['header', 'query_parameter', 'cookie']) && Object.keys(value).length === 1,
    ],
  };
  const retry: Setting = [
    'max_delay and give_up_after, as durations such as 2s',
    (value) => hasTexts(value, ['max_delay', 'give_up_after'], /^\d+(?:ns|us|ms|s|m|h)$/),
  ];
  return {
    jwt: { ...common, jwks_urls: texts, allowed_algorithms: texts, jwks_max_wait: text, jwks_ttl: text },
    oauth2_introspection: {
      ...common,
      introspection_url: text,
      introspection_request_headers: anything,
      pre_authorization: anything,
      retry,
      cache: anything,
    },
  };
})();

/** An authenticator that reads a token. */
export type TokenHandler = keyof typeof SETTINGS;

/** Whether an authenticator reads a token. */
export function isTokenHandler(handler: string): handler is TokenHandler {
  return Object.hasOwn(SETTINGS, handler);
}

/** An authenticator's settings, or why Oathkeeper answers 500 under them. */
export function readTokenConfig(
  handler: TokenHandler,
  given: unknown,
): { config: TokenConfig } | { fault: string } {
  if (!isRecord(given)) return { fault: 'its config is not an object' };
  // The server prunes null members before Oathkeeper sees them.
  const entries = Object.entries(given).filter(([, value]) => value !== null);
  for (const [name, value] of entries) {
    const setting = getOwn<Setting>(SETTINGS[handler], name);
    if (setting === undefined) return { fault: `${handler} has no setting ${quote(name)}` };
    if (!setting[1](value)) return { fault: `${name} must be ${setting[0]}` };
  }
  return { config: Object.fromEntries(entries) };
}
