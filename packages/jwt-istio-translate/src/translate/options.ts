import type { ApiRuleLimits, JwtHandler } from '@pureplane/apirule-convert';
import type { LimitOptions, Objects } from '@pureplane/core';
import { FLAG, type OptionRules, oneOf } from '@pureplane/core/internal';
import { REVISIONS, type UpstreamRevision } from './upstream/revisions.js';

export type { UpstreamRevision };

/** A step of the staged move from Oathkeeper to Istio. */
export type MigrationStep = 1 | 2 | 3;

/** The options that translation and planning share. */
export interface ExposeOptions extends LimitOptions<ApiRuleLimits> {
  /**
   * The cluster's Services and Gateways, and for the checks its Pods, Namespaces, Deployments, ConfigMaps,
   * other APIRules and their objects. Or an index of them, from `indexObjects`.
   */
  readonly objects: Objects;
  /** Says that `objects` is all there is, so that a check runs even if none of the kind that it needs is given. */
  readonly complete?: boolean | undefined;
  /** Who checks v1beta1 tokens. By default what the ConfigMap kyma-system/api-gateway-config says, else `ory`. */
  readonly jwtHandler?: JwtHandler | undefined;
  /**
   * Peers that keep their access to the workloads, on every path and without a token, such as
   * `cluster.local/ns/shop/sa/billing` or `cluster.local/ns/shop/*`.
   */
  readonly inClusterCallers?: readonly string[] | undefined;
  /** Have every policy name the APIRule's host, even when `objects` shows no other APIRule on its workload. */
  readonly isolateHost?: boolean | undefined;
  /** Let Envoy expand `%REQ(name)%` and its other variables in header values. By default only those that describe the client's certificate do. */
  readonly envoyVariables?: boolean | undefined;
}

/** Options of `translateApiRule`. */
export interface TranslateApiRuleOptions extends ExposeOptions {
  /** Give the objects of one step of the move from Oathkeeper, for a v2 or v2alpha1 APIRule. */
  readonly migrationStep?: MigrationStep | undefined;
  /** Give what that revision of upstream's controller gives, defects included, to predict a cluster that runs it. */
  readonly emulate?: UpstreamRevision | undefined;
}

/** What the shared options may be. */
export const EXPOSE_OPTIONS: OptionRules<ExposeOptions> = /* @__PURE__ */ (() => ({
  complete: FLAG,
  jwtHandler: oneOf('ory', 'istio'),
  isolateHost: FLAG,
  envoyVariables: FLAG,
}))();

/** What the options of a translation may be. */
export const TRANSLATE_OPTIONS: OptionRules<TranslateApiRuleOptions> = /* @__PURE__ */ (() => ({
  ...EXPOSE_OPTIONS,
  migrationStep: oneOf(1, 2, 3),
  emulate: oneOf(...Object.keys(REVISIONS)),
}))();
