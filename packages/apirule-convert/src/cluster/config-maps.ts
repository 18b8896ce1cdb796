import { type ClusterObject, isRecord, valueAt } from '@pureplane/core/internal';
import { parseAllDocuments } from 'yaml';
import type { Cluster } from './cluster.js';

/** The first document of a setting in a ConfigMap, or `undefined` if it is not YAML. */
export function readYaml(text: unknown): unknown {
  if (typeof text !== 'string') return undefined;
  try {
    const [first] = parseAllDocuments(text, { merge: true, uniqueKeys: false, logLevel: 'silent' });
    return first?.errors.length ? undefined : (first?.toJS() ?? {});
  } catch {
    return undefined; // An alias that has no anchor, or too many of them.
  }
}

function readToggle(configMap: ClusterObject): string {
  const text = valueAt(configMap, ['data', 'api-gateway-config']);
  const handler = valueAt(readYaml(text), ['jwtHandler']);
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
export type Providers = ReadonlyMap<string, boolean> | 'no-config-map' | 'no-mesh-key' | 'malformed';

function readProviders(configMap: ClusterObject): Providers {
  const text = valueAt(configMap, ['data', 'mesh']);
  if (text == null) return 'no-mesh-key';
  const mesh = readYaml(text);
  const providers = isRecord(mesh) && (mesh.extensionProviders ?? []);
  if (!Array.isArray(providers)) return 'malformed';
  return new Map(
    providers
      .toReversed()
      .map((provider) => [
        String(valueAt(provider, ['name']) ?? ''),
        valueAt(provider, ['envoyExtAuthzHttp']) != null,
      ]),
  );
}

/** The extension providers of Istio's mesh configuration. */
export function providersOf(cluster: Cluster): Providers {
  const configMap = cluster.get('ConfigMap', 'istio-system', 'istio');
  return configMap === undefined ? 'no-config-map' : cluster.derive(configMap, readProviders);
}
