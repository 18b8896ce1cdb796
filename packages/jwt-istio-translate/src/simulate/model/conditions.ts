import type { AddressPattern } from './addresses.js';
import type { Pattern } from './pattern.js';
import type { Unknown } from './truth.js';

/** Istio splits a request principal at its last slash, and tests the two claims apart. */
export interface RequestPrincipal {
  readonly source: string;
  readonly issuer: Pattern;
  readonly subject: Pattern;
}

interface Lists<Value> {
  /** The field as the object spells it, for explanations. */
  readonly field: string;
  /** One of these must match, unless there are none. */
  readonly values: readonly Value[];
  /** None of these may match. */
  readonly notValues: readonly Value[];
}

/** One thing that a route or a policy asks of a request. */
export type Condition =
  | (Lists<Pattern> & {
      readonly on: 'method' | 'host' | 'scheme' | 'path' | 'port' | 'principal' | 'serverName';
    })
  | (Lists<AddressPattern> & { readonly on: 'peerAddress' | 'clientAddress' })
  | (Lists<RequestPrincipal> & { readonly on: 'requestPrincipal' })
  | (Lists<Pattern> & { readonly on: 'claim'; readonly claim: readonly string[] })
  | (Lists<Pattern> & { readonly on: 'query'; readonly name: string })
  | (Lists<Pattern> & {
      readonly on: 'header';
      readonly name: string;
      /** Whether a header that is missing counts as an empty one. Each value of a repeated one is tested by itself. */
      readonly isEmptyIfMissing: boolean;
    })
  | { readonly on: 'unread'; readonly field: string; readonly doubt: Unknown };

/** Whether a proxy can judge a condition on a port that it does not read as HTTP. */
export function holdsForTcp({ on }: Condition): boolean {
  return ['port', 'principal', 'serverName', 'peerAddress', 'clientAddress', 'unread'].includes(on);
}
