import { type ClusterObject, isRecord, valueAt } from '@pureplane/core/internal';
import type { Cluster } from './cluster.js';
import { readYaml, type YamlFault } from './yaml.js';

function readToggle(configMap: ClusterObject): string {
  const text = valueAt(configMap, ['data', 'api-gateway-config']);
  const handler = typeof text === 'string' ? valueAt(readYaml(text), ['node', 'jwtHandler']) : undefined;
  return typeof handler === 'string' ? handler : '';
}

/**
 * The cluster's choice of JWT handler for v1beta1: `ory` without the ConfigMap, and the empty string if that is
 * unreadable. Any value but `ory` and `istio` fails every APIRule.
 */
export function jwtToggleOf(cluster: Cluster): string {
  const configMap = cluster.get('ConfigMap', 'kyma-system', 'api-gateway-config');
  return configMap === undefined ? 'ory' : cluster.derive(configMap, readToggle);
}

/** For each of Istio's extension providers, whether it is an HTTP authorizer; or why they cannot be read. */
export type Providers = ReadonlyMap<unknown, boolean> | 'no-config-map' | 'no-mesh-key' | YamlFault;

function readProviders(configMap: ClusterObject): Providers {
  const text = valueAt(configMap, ['data', 'mesh']);
  if (text == null) return 'no-mesh-key';
  const read = typeof text === 'string' ? readYaml(text) : 'malformed';
  if (typeof read === 'string') return read;
  const mesh = read.node ?? {};
  const providers = isRecord(mesh) && (mesh.extensionProviders ?? []);
  if (!Array.isArray(providers)) return 'malformed';
  return new Map(
    providers
      .toReversed()
      .map((provider) => [valueAt(provider, ['name']), valueAt(provider, ['envoyExtAuthzHttp']) != null]),
  );
}

/** The extension providers of Istio's mesh configuration. */
export function providersOf(cluster: Cluster): Providers {
  const configMap = cluster.get('ConfigMap', 'istio-system', 'istio');
  return configMap === undefined ? 'no-config-map' : cluster.derive(configMap, readProviders);
}
