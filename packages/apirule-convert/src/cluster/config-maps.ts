import { type ClusterObject, isRecord, valueAt } from '@pureplane/core/internal';
import { parseDocument } from 'yaml';
import type { Cluster } from './cluster.js';

/** No ConfigMap can hold more. */
const MAX_YAML_LENGTH = 1024 * 1024;

/** The map that a YAML text holds, or `undefined` if it holds something else or is not YAML. */
function parseYamlMap(text: unknown): Record<string, unknown> | undefined {
  if (typeof text !== 'string' || text.length > MAX_YAML_LENGTH) return undefined;
  try {
    const document = parseDocument(text, {
      version: '1.1',
      uniqueKeys: false,
      logLevel: 'error',
      prettyErrors: false,
    });
    const value: unknown = document.errors.length > 0 ? undefined : (document.toJS() ?? {});
    return isRecord(value) ? value : undefined;
  } catch {
    return undefined; // Too many aliases, or nested too deeply.
  }
}

function readToggle(configMap: ClusterObject): string {
  const text = valueAt(configMap, ['data', 'api-gateway-config']);
  // The usual content is recognised without the parser, which costs more than a whole translation.
  const usual =
    typeof text === 'string' ? /^jwtHandler: +(["']?)(ory|istio)\1\n?$/.exec(text)?.[2] : undefined;
  const handler = usual ?? valueAt(parseYamlMap(text), ['jwtHandler']);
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
export type Providers = ReadonlyMap<unknown, boolean> | 'no-config-map' | 'no-mesh-key' | 'not-yaml';

function readProviders(configMap: ClusterObject): Providers {
  const text = valueAt(configMap, ['data', 'mesh']);
  if (text == null) return 'no-mesh-key';
  const mesh = parseYamlMap(text);
  const providers = mesh && (mesh.extensionProviders ?? []);
  if (!Array.isArray(providers)) return 'not-yaml';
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
