import type { LimitOptions, Objects } from '@pureplane/core';
import type { Reporter, WorkBudget } from '@pureplane/core/internal';
import { FLAG, type OptionRules, oneOf } from '@pureplane/core/internal';
import type { ApiRuleCode } from '../codes.js';
import type { ApiRuleLimits } from '../limits.js';
import type { JwtHandler, RuleV2 } from '../schema/types.js';

/** Options of `migrateApiRule`: what only the owner of an APIRule knows. Each is used only where it is needed. */
export interface MigrateApiRuleOptions extends LimitOptions<ApiRuleLimits> {
  /** The cluster's other APIRules, Services and ConfigMaps, to tell which APIRules the migration shuts out. */
  readonly objects?: Objects | undefined;
  /** The cluster's toggle. By default what `objects` say, else `istio` if a `jwt` config is written for Istio, else `ory`. */
  readonly jwtHandler?: JwtHandler | undefined;
  /** The issuer for an Ory config that names none: one for all, or one for each JWKS URL. */
  readonly issuer?: string | Readonly<Record<string, string>> | undefined;
  /** The issuer of each JWKS URL. It is used for that key set only, and goes before `issuer`. */
  readonly issuers?: Readonly<Record<string, string>> | undefined;
  /** The keys for an Ory config that names none. */
  readonly jwksUri?: string | undefined;
  /** The Istio extension provider that takes over introspection, other Ory authenticators and token mutators. */
  readonly authorizer?: string | undefined;
  /** Confirms that `authorizer` itself checks the scopes, audiences and issuers that each rule demanded. */
  readonly authorizerChecksClaims?: boolean | undefined;
  /** Leaves out the mutators, and the header and cookie values, that v2 cannot express. */
  readonly dropMutators?: boolean | undefined;
  /** The templates for a v1beta1 path, in place of those worked out from it. */
  readonly paths?: Readonly<Record<string, string | readonly string[]>> | undefined;
  /** The access for the rule with this index, in place of that worked out from its strategies. */
  readonly access?: Readonly<Record<number, Pick<RuleV2, 'noAuth' | 'jwt' | 'extAuth'>>> | undefined;
  /**
   * Settles a rule that lies inside a more protected one. `specific` lets the inner rule decide, as v2 users
   * expect. `protected` lets the outer one decide, and so drops the inner rule.
   */
  readonly overlaps?: 'specific' | 'protected' | undefined;
  /** Confirms that the controller enforces rule order exactly, which upstream's does not in two cases. */
  readonly exactRuleOrder?: boolean | undefined;
  /** Keeps browsers working: writes out v1beta1's allow-all CORS default, and adds `OPTIONS` for preflights. */
  readonly keepCors?: boolean | undefined;
  /** The gateway, as `namespace/name`, if the manifest's cannot be rewritten. */
  readonly gateway?: string | undefined;
  /** The host, if the manifest's is invalid in v2 or would get another domain there. */
  readonly host?: string | undefined;
}

/** What the options of a migration may be. */
export const MIGRATE_OPTIONS: OptionRules<MigrateApiRuleOptions> = /* @__PURE__ */ (() => ({
  jwtHandler: oneOf('ory', 'istio'),
  authorizerChecksClaims: FLAG,
  dropMutators: FLAG,
  overlaps: oneOf('specific', 'protected'),
  exactRuleOrder: FLAG,
  keepCors: FLAG,
}))();

/** What the steps of one migration share. */
export interface Migration {
  readonly options: MigrateApiRuleOptions;
  readonly jwtHandler: JwtHandler;
  readonly report: Reporter<ApiRuleCode>;
  readonly budget: WorkBudget;
  readonly ruleCount: number;
}
