import type { Client } from '../../examples/src/kubernetes/client.js';
import { installCrds, schemalessCrd } from './cluster-objects.js';
import { readDataManifests } from './conformance-data.js';

const CRDS = [
  'gateways.networking.istio.io',
  'virtualservices.networking.istio.io',
  'authorizationpolicies.security.istio.io',
  'requestauthentications.security.istio.io',
  'rules.oathkeeper.ory.sh',
];

/** The kinds that translation makes. */
export const GENERATED = [
  { group: 'networking.istio.io', kind: 'VirtualService' },
  { group: 'security.istio.io', kind: 'RequestAuthentication' },
  { group: 'security.istio.io', kind: 'AuthorizationPolicy' },
  { group: 'oathkeeper.ory.sh', kind: 'Rule' },
];

/** Installs Istio's and Oathkeeper's own CRDs. */
export function installIstioCrds(client: Client): Promise<void> {
  return installCrds(
    client,
    CRDS.flatMap((name) => readDataManifests(`istio/crds/${name}.yaml`)),
  );
}

/** Makes the same kinds exist, without their schemas. */
export function installIstioKinds(client: Client): Promise<void> {
  const kinds = [...GENERATED, { group: 'networking.istio.io', kind: 'Gateway' }];
  return installCrds(
    client,
    kinds.map(({ group, kind }) =>
      schemalessCrd(group, kind, kind === 'Rule' ? ['v1alpha1'] : ['v1', 'v1beta1']),
    ),
  );
}
