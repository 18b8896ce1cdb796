import { type BuildApiRuleCrdOptions, buildApiRuleCrd } from '@pureplane/apirule-convert';
import { type NewObject, unwrap } from '@pureplane/core';

/** Upstream's names, so that this server can take over from its controller's. */
export const NAMES = {
  namespace: 'kyma-system',
  secret: 'api-gateway-webhook-certificate',
  deployment: 'api-gateway-controller-manager',
  crd: 'apirules.gateway.kyma-project.io',
  mutating: 'api-gateway-mutating-webhook-configuration',
  validating: 'api-gateway-validating-webhook-configuration',
};

/**
 * The CRD and the admission configurations that send APIRules to the server at `url`. They have no `caBundle`:
 * the running server fills that in.
 */
export function buildRegistration(
  url: string,
  versions: Pick<BuildApiRuleCrdOptions, 'served' | 'storage'> = {},
): NewObject[] {
  const admission = (kind: string, name: string, route: string): NewObject => ({
    apiVersion: 'admissionregistration.k8s.io/v1',
    kind,
    metadata: { name },
    webhooks: [
      {
        name: `${route}.${NAMES.crd}`,
        clientConfig: { url: `${url}/${route}` },
        admissionReviewVersions: ['v1'],
        sideEffects: 'None',
        rules: [
          {
            apiGroups: ['gateway.kyma-project.io'],
            apiVersions: ['*'],
            resources: ['apirules'],
            operations: ['CREATE', 'UPDATE'],
          },
        ],
      },
    ],
  });
  return [
    unwrap(buildApiRuleCrd({ ...versions, webhook: { url: `${url}/convert` } })),
    admission('MutatingWebhookConfiguration', NAMES.mutating, 'mutate'),
    admission('ValidatingWebhookConfiguration', NAMES.validating, 'validate'),
  ];
}
