import type { Diagnostic, JsonObject, NewObjectMeta, Result } from '@pureplane/core';
import { checkOptions, createReporter, encodeBase64, fail, succeed, valueAt } from '@pureplane/core/internal';
import type { ApiRuleCode } from '../codes.js';
import { DEFINITIONS } from '../schema/definitions.js';
import type { ObjectField } from '../schema/field.js';
import { CRD_NAME, WEBHOOK_SERVICE } from '../schema/names.js';
import { toSchema } from '../schema/openapi.js';
import type { ApiRuleVersion } from '../schema/types.js';
import { API_GROUP, API_RULE_VERSIONS, KIND, parseVersion } from '../schema/versions.js';

/** How the API server reaches a webhook. */
export type WebhookAddress =
  { url: string } | { service: { namespace: string; name: string; path?: string; port?: number } };

/** Options of {@link buildApiRuleCrd}. */
export interface BuildApiRuleCrdOptions {
  /** The versions that clients may use. By default v1beta1, v2alpha1 and v2. */
  readonly served?: readonly ApiRuleVersion[] | undefined;
  /** The version that is stored, which need not be served. By default v2alpha1 if that is served, else the oldest. */
  readonly storage?: ApiRuleVersion | undefined;
  /** The conversion webhook. By default upstream's Service, on port 9443 at `/convert`. */
  readonly webhook?: WebhookAddress | undefined;
  /** The PEM certificates that sign the webhook's. Leave it out if `planWebhookCertificate` maintains it. */
  readonly caBundle?: string | undefined;
}

type CrdVersion = {
  name: ApiRuleVersion;
  served: boolean;
  storage: boolean;
  deprecated?: boolean;
  deprecationWarning?: string;
  additionalPrinterColumns: { name: string; type: string; jsonPath: string }[];
  schema: { openAPIV3Schema: JsonObject };
  subresources: { status: JsonObject };
};

/** APIRule's CustomResourceDefinition. */
export type ApiRuleCrd = {
  apiVersion: 'apiextensions.k8s.io/v1';
  kind: 'CustomResourceDefinition';
  metadata: NewObjectMeta;
  spec: {
    group: string;
    scope: 'Namespaced';
    names: { kind: string; listKind: string; plural: string; singular: string; categories: string[] };
    versions: CrdVersion[];
    conversion: {
      strategy: 'Webhook';
      webhook: { conversionReviewVersions: string[]; clientConfig: WebhookAddress & { caBundle?: string } };
    };
  };
};

/**
 * The CustomResourceDefinition for a choice of versions, with their CEL rules and the conversion stanza.
 *
 * @example
 * buildApiRuleCrd({ served: ['v1beta1', 'v1beta2'], storage: 'v1beta1', webhook: { url } });
 */
export function buildApiRuleCrd(options: BuildApiRuleCrdOptions = {}): Result<ApiRuleCrd, ApiRuleCode> {
  // Versions often come from a CRD or a flag, so a wrong one is bad data and gets a diagnostic.
  checkOptions<object>(options, {});
  const {
    served = ['v1beta1', 'v2alpha1', 'v2'],
    webhook = { service: { ...WEBHOOK_SERVICE, path: '/convert', port: 9443 } },
    caBundle,
  } = options;
  const known = Array.isArray(served) ? API_RULE_VERSIONS.filter((version) => served.includes(version)) : [];
  const { storage = known.includes('v2alpha1') ? 'v2alpha1' : known[0] } = options;
  if (known.length === 0 || ![...served, storage].every(parseVersion)) {
    const diagnostics: Diagnostic<ApiRuleCode>[] = [];
    createReporter(diagnostics).error(
      'version-unsupported',
      [],
      'served and storage must name versions of APIRule.',
      `Choose from ${API_RULE_VERSIONS.join(', ')}.`,
    );
    return fail(diagnostics);
  }
  const versions = API_RULE_VERSIONS.filter((version) => version === storage || known.includes(version));
  return succeed({
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: CRD_NAME },
    spec: {
      group: API_GROUP,
      scope: 'Namespaced',
      names: {
        kind: KIND,
        listKind: `${KIND}List`,
        plural: 'apirules',
        singular: 'apirule',
        categories: ['kyma-api-gateway'],
      },
      versions: versions.map((version) =>
        buildVersion(version, known.includes(version), version === storage, known.at(-1)),
      ),
      conversion: {
        strategy: 'Webhook',
        webhook: {
          // These are versions of the review, where upstream lists those of APIRule.
          conversionReviewVersions: ['v1', 'v1beta1'],
          clientConfig: {
            ...structuredClone(webhook),
            ...(typeof caBundle === 'string' && { caBundle: encodeBase64(caBundle) }),
          },
        },
      },
    },
  });
}

/**
 * The version that APIRule's CRD stores, for the option `storageVersion` of `handleConversionReview`.
 * It is `undefined` for anything that marks no version of APIRule as stored.
 *
 * @example
 * handleConversionReview(review, { storageVersion: storageVersionOf(liveCrd) });
 */
export function storageVersionOf(crd: unknown): ApiRuleVersion | undefined {
  const versions = valueAt(crd, ['spec', 'versions']);
  if (!Array.isArray(versions)) return undefined;
  const stored: unknown = versions.find((version) => valueAt(version, ['storage']) === true);
  return parseVersion(valueAt(stored, ['name']));
}

function buildVersion(
  name: ApiRuleVersion,
  served: boolean,
  storage: boolean,
  newest: ApiRuleVersion | undefined,
): CrdVersion {
  const definition = DEFINITIONS[name];
  const root: ObjectField = {
    ...definition,
    description: 'Exposes a workload through an Istio gateway, with access rules for its paths.',
    properties: {
      apiVersion: { type: 'string' },
      kind: { type: 'string' },
      metadata: { type: 'object', properties: {} },
      ...definition.properties,
    },
  };
  const isOldest = name === 'v1beta1';
  return {
    name,
    served,
    storage,
    ...(isOldest &&
      newest !== name && {
        deprecated: true,
        deprecationWarning: `Version v1beta1 of APIRule is deprecated. Migrate to ${newest}.`,
      }),
    additionalPrinterColumns: [
      { name: 'Status', type: 'string', jsonPath: isOldest ? '.status.APIRuleStatus.code' : '.status.state' },
      isOldest
        ? { name: 'Host', type: 'string', jsonPath: '.spec.host' }
        : { name: 'Hosts', type: 'string', jsonPath: '.spec.hosts' },
    ],
    schema: { openAPIV3Schema: toSchema(root, 'crd') },
    subresources: { status: {} },
  };
}
