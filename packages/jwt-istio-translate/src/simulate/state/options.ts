import type { JwtHandler } from '@pureplane/apirule-convert';
import { FLAG, isRecord, listOf, type OptionRules, oneOf } from '@pureplane/core/internal';
import type { UpstreamRevision } from '../../translate/options.js';
import type { MeshSettingsOptions } from '../model/settings.js';

/** An object by its kind and name, in one namespace or in any. An `ObjectRef` fits. */
export interface ObjectName {
  readonly kind: string;
  readonly namespace?: string | undefined;
  readonly name: string;
}

/** How objects are read as a cluster. */
export interface ClusterOptions extends MeshSettingsOptions {
  /** Translate APIRules as that revision of Kyma's controller does, defects included. */
  readonly emulate?: UpstreamRevision | undefined;
  /** Who checks v1beta1 tokens. By default what the ConfigMap kyma-system/api-gateway-config says, else `ory`. */
  readonly jwtHandler?: JwtHandler | undefined;
  /** Translate every APIRule, and put that in the place of the objects that were made from it. By default those stand. */
  readonly retranslate?: boolean | undefined;
  /** Objects that you have reviewed. What is not modelled about them is taken to change no answer. */
  readonly harmless?: readonly ObjectName[] | undefined;
  /** Says that the objects are all there is, so that no Gateway or Service is assumed. */
  readonly complete?: boolean | undefined;
}

const TEXT = { expected: 'a string', accepts: (value: unknown) => typeof value === 'string' };

/** What those options may be. */
export const CLUSTER_OPTIONS: OptionRules<ClusterOptions> = {
  emulate: /* @__PURE__ */ oneOf('v1beta2-era', '3.10'),
  jwtHandler: /* @__PURE__ */ oneOf('ory', 'istio'),
  complete: FLAG,
  retranslate: FLAG,
  harmless: /* @__PURE__ */ listOf({
    expected: 'an object with a kind and a name',
    accepts: (value) => isRecord(value) && TEXT.accepts(value.kind) && TEXT.accepts(value.name),
  }),
  pathNormalization: /* @__PURE__ */ oneOf('NONE', 'BASE', 'MERGE_SLASHES', 'DECODE_AND_MERGE_SLASHES'),
  envoyVersion: /* @__PURE__ */ oneOf('1.38', '1.40'),
  trustDomain: TEXT,
  trustDomainAliases: /* @__PURE__ */ listOf(TEXT),
  rootNamespace: TEXT,
  numTrustedProxies: {
    expected: 'a whole number',
    accepts: (value) => Number.isInteger(value) && Number(value) >= 0,
  },
};
