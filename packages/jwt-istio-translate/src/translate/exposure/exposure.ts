import type { ApiRule, Handler, HttpMethod, JwtConfig } from '@pureplane/apirule-convert';
import type { LiteralStart, Relation } from '@pureplane/apirule-convert/internal';
import type { ServiceAddress } from '../../istio/kyma.js';
import type { CorsPolicy } from '../../istio/resources.js';
import type { PolicyPath } from '../paths/policy-path.js';

/**
 * Which set of rules turns an APIRule into objects. `ory` sends protected v1beta1 rules through Oathkeeper,
 * `istio-classic` has the sidecar check v1beta1 and v1beta2 tokens, and `v2` serves v2alpha1 and v2.
 */
export type Translator = 'ory' | 'istio-classic' | 'v2';

/** The gateway sends a request straight to the Service, whose sidecar may ask for a token or an approval. */
export interface DirectAccess {
  readonly via: 'direct';
  readonly jwt: JwtConfig | undefined;
  readonly authorizers: readonly string[];
}

/** The gateway sends a request to Oathkeeper. */
export interface OathkeeperAccess {
  readonly via: 'oathkeeper';
  readonly authenticators: readonly Handler[];
  readonly mutators: readonly Handler[];
}

/** A rule of any version, with its defaults filled in. */
export interface ExposedRule {
  readonly index: number;
  /** A template in v2, else a regular expression. */
  readonly path: string;
  /** How the paths start that a regular expression matches. */
  readonly start: LiteralStart;
  /** What a policy must list to match as a regular expression does, if it can. */
  readonly policyPaths: readonly PolicyPath[] | undefined;
  readonly methods: readonly HttpMethod[];
  readonly methodBits: number;
  readonly service: ServiceAddress;
  readonly timeout: number;
  readonly access: DirectAccess | OathkeeperAccess;
  /** Whether its route leaves the method to Oathkeeper or, for `allow`, to nobody. */
  readonly routesAnyMethod: boolean;
  /** Whether it is v1beta1's `allow`, which by itself calls for no policy. */
  readonly isAllow: boolean;
  /** What the gateway sets, in order. A later entry replaces an earlier one. */
  readonly headers: readonly (readonly [name: string, value: string])[];
}

/** What an APIRule asks for, in one shape for all versions. */
export interface Exposure {
  /** In the version that it really is. */
  readonly apiRule: ApiRule;
  readonly name: string;
  readonly namespace: string;
  readonly translator: Translator;
  /** Short hosts are expanded. */
  readonly hosts: readonly string[];
  readonly gateway: string;
  readonly cors: CorsPolicy | undefined;
  /** Whether the workload's own CORS headers are removed. */
  readonly ownsCors: boolean;
  readonly rules: readonly ExposedRule[];
  /** For two regular expressions, by their rules' indexes. It is false only if no path matches both. */
  readonly startsMayOverlap: Relation;
}

/** False only if no request matches both rules, whose paths are regular expressions. */
export function mayShareRequests(a: ExposedRule, b: ExposedRule, { startsMayOverlap }: Exposure): boolean {
  return (a.methodBits & b.methodBits) !== 0 && startsMayOverlap(a.index, b.index);
}

/** The access of a rule that anyone may call. */
export const OPEN: DirectAccess = { via: 'direct', jwt: undefined, authorizers: [] };

/** Whether a rule asks nothing of a caller that comes through the gateway. */
export function isOpen({ access }: ExposedRule): boolean {
  return access.via === 'direct' && access.jwt === undefined && access.authorizers.length === 0;
}

/** The path of a rule, or of one of its fields, in the APIRule. */
export function rulePath(
  { index }: Pick<ExposedRule, 'index'>,
  ...fields: (string | number)[]
): (string | number)[] {
  return ['spec', 'rules', index, ...fields];
}
