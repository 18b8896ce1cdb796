import type { Inventory } from './inventory.js';
import { type Resource, type SpecOf, unreadUnder } from './resource.js';
import type { Unknown } from './truth.js';

/** How the mesh normalizes paths. Istio's default is `BASE`. */
export type PathNormalization = 'NONE' | 'BASE' | 'MERGE_SLASHES' | 'DECODE_AND_MERGE_SLASHES';

/** Settings of the whole mesh. Each overrides what the ConfigMap istio-system/istio says. */
export interface MeshSettingsOptions {
  /** By default `BASE`, as in Istio. */
  readonly pathNormalization?: PathNormalization | undefined;
  /** By default `cluster.local`. */
  readonly trustDomain?: string | undefined;
  readonly trustDomainAliases?: readonly string[] | undefined;
  /** The namespace whose policies apply to the whole mesh. By default `istio-system`. */
  readonly rootNamespace?: string | undefined;
  /** How many entries of `X-Forwarded-For` a gateway believes. By default none, as with no load balancer in front. */
  readonly numTrustedProxies?: number | undefined;
  /** By default `1.40`, which takes `..;` for a dot segment. Release 1.38 does not. */
  readonly envoyVersion?: '1.38' | '1.40' | undefined;
}

type MeshConfig = SpecOf<'mesh.istio.io/MeshConfig'>;

/** The settings in force. */
export interface Settings {
  readonly pathNormalization: PathNormalization;
  readonly hasDotParameters: boolean;
  readonly trustDomain: string;
  /** The mesh's own, and then its aliases. */
  readonly trustDomains: readonly string[];
  readonly rootNamespace: string;
  readonly numTrustedProxies: number;
  readonly config: MeshConfig;
  readonly resource: Resource | undefined;
  readonly doubts: readonly Unknown[];
}

/** The settings that the ConfigMap and the options give. */
export function readSettings(inventory: Inventory, options: MeshSettingsOptions): Settings {
  const [resource] = inventory.all('mesh.istio.io/MeshConfig');
  const config = resource?.spec ?? {};
  const normalization = config.pathNormalization?.normalization ?? 'DEFAULT';
  const trustDomain = options.trustDomain ?? (config.trustDomain || 'cluster.local');
  return {
    pathNormalization: options.pathNormalization ?? (normalization === 'DEFAULT' ? 'BASE' : normalization),
    hasDotParameters: options.envoyVersion !== '1.38',
    trustDomain,
    trustDomains: [trustDomain, ...(options.trustDomainAliases ?? config.trustDomainAliases ?? [])],
    rootNamespace: options.rootNamespace ?? (config.rootNamespace || 'istio-system'),
    numTrustedProxies:
      options.numTrustedProxies ?? config.defaultConfig?.gatewayTopology?.numTrustedProxies ?? 0,
    config,
    resource,
    doubts: resource ? unreadUnder(resource) : [],
  };
}
