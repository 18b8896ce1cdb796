import { unwrap } from '@pureplane/core';
import { toJson } from '@pureplane/core/internal';
import type { ApiRuleOf, ApiRuleVersion } from '../schema/types.js';
import { apiVersionOf, KIND } from '../schema/versions.js';

type SpecOf<Version extends ApiRuleVersion> = NonNullable<ApiRuleOf<Version>['spec']>;

/** Options of {@link makeApiRule}. */
export interface MakeApiRuleOptions<Version extends ApiRuleVersion> {
  readonly name?: string;
  readonly namespace?: string;
  readonly labels?: Readonly<Record<string, string>>;
  readonly annotations?: Readonly<Record<string, string>>;
  /** Each member replaces the default one whole, and `undefined` removes it. */
  readonly spec?: { readonly [Key in keyof SpecOf<Version>]?: SpecOf<Version>[Key] | undefined };
}

/** An APIRule that is known to have a spec. */
export type MadeApiRule<Version extends ApiRuleVersion> = ApiRuleOf<Version> & { spec: SpecOf<Version> };

/**
 * A valid APIRule for tests. By default it is demo/shop, and opens `GET /orders` on shop.example.com,
 * through the gateway kyma-system/kyma-gateway, to the Service shop:8080.
 *
 * @example
 * makeApiRule('v2', { spec: { rules: [{ path: '/*', methods: ['GET'], noAuth: true }] } });
 */
export function makeApiRule<Version extends ApiRuleVersion>(
  version: Version,
  options?: MakeApiRuleOptions<Version>,
): MadeApiRule<Version>;
export function makeApiRule(
  version: ApiRuleVersion,
  options: MakeApiRuleOptions<ApiRuleVersion> = {},
): unknown {
  const { name = 'shop', namespace = 'demo', labels, annotations, spec } = options;
  const host = 'shop.example.com';
  const access = version === 'v1beta1' ? { accessStrategies: [{ handler: 'no_auth' }] } : { noAuth: true };
  const apiRule = {
    apiVersion: apiVersionOf(version),
    kind: KIND,
    metadata: { name, namespace, labels, annotations },
    spec: {
      ...(version === 'v1beta1' ? { host } : { hosts: [host] }),
      gateway: 'kyma-system/kyma-gateway',
      service: { name: 'shop', port: 8080 },
      rules: [{ path: '/orders', methods: ['GET'], ...access }],
      ...spec,
    },
  };
  // The copy shares nothing with the options and has no `undefined` members.
  return unwrap(toJson(apiRule));
}
