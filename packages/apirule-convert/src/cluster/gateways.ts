import { sha256 } from '@noble/hashes/sha2.js';
import { bytesToHex } from '@noble/hashes/utils.js';
import { type ClusterObject, encodeUtf8, isDnsLabel, valueAt } from '@pureplane/core/internal';
import type { SpecV2 } from '../schema/types.js';
import { type Cluster, textsAt } from './cluster.js';

/** The Istio Gateway that a v2 spec leads to. */
export interface GatewayLookup {
  /** The field that names it. */
  field: 'gateway' | 'externalGateway';
  namespace: string;
  name: string;
  /** The Gateway, if it is among the objects. */
  gateway: ClusterObject | undefined;
  /** Whether the object that the field names is among them: for `externalGateway`, the ExternalGateway. */
  isFound: boolean;
}

function splitReference(reference: string, ownNamespace: string): [namespace: string, name: string] {
  const slash = reference.indexOf('/');
  return slash < 0 ? [ownNamespace, reference] : [reference.slice(0, slash), reference.slice(slash + 1)];
}

function generatedGatewayName(externalGateway: string): string {
  if (externalGateway.length <= 45) return `${externalGateway}-gw`;
  return `${externalGateway.slice(0, 37)}-${bytesToHex(sha256(encodeUtf8(externalGateway))).slice(0, 7)}-gw`;
}

/** Looks up a v2 spec's Gateway. Gives `undefined` unless exactly one of `gateway` and `externalGateway` is set. */
export function findGateway(
  { gateway, externalGateway }: SpecV2,
  ownNamespace: string,
  cluster: Cluster,
): GatewayLookup | undefined {
  const reference = gateway ?? externalGateway;
  if (reference === undefined || (gateway !== undefined && externalGateway !== undefined)) return undefined;
  const [namespace, named] = splitReference(reference, ownNamespace);
  const name = gateway === undefined ? generatedGatewayName(named) : named;
  const found = cluster.get('Gateway', namespace, name);
  return gateway === undefined
    ? {
        field: 'externalGateway',
        namespace,
        name,
        gateway: found,
        isFound: cluster.get('ExternalGateway', namespace, named) !== undefined,
      }
    : { field: 'gateway', namespace, name, gateway: found, isFound: found !== undefined };
}

/** The servers of an Istio Gateway, which may hold anything. */
export function serversOf(gateway: ClusterObject | undefined): unknown[] {
  const servers = valueAt(gateway, ['spec', 'servers']);
  return Array.isArray(servers) ? servers : [];
}

/** The domain of the servers, if each has the one host `*.<domain>`. */
function soleDomain(servers: readonly unknown[]): string | undefined {
  const hosts = servers.map((server) => textsAt(server, ['hosts']));
  const first = hosts[0]?.[0] ?? '';
  return /^\*\../.test(first) && hosts.every((listed) => listed.length === 1 && listed[0] === first)
    ? first.slice(2)
    : undefined;
}

/** The Gateway that Kyma installs. */
export function defaultGatewayOf(cluster: Cluster): ClusterObject | undefined {
  return cluster.get('Gateway', 'kyma-system', 'kyma-gateway');
}

/** The domain of short v1beta1 and v1beta2 hosts: that of the one HTTPS server of kyma-system/kyma-gateway. */
export function defaultDomainOf(cluster: Cluster): string | undefined {
  return cluster.deriveOnce(findDefaultDomain);
}

function findDefaultDomain(cluster: Cluster): string | undefined {
  const https = serversOf(defaultGatewayOf(cluster)).filter(
    (server) => String(valueAt(server, ['port', 'protocol'])).toUpperCase() === 'HTTPS',
  );
  return https.length === 1 ? soleDomain(https) : undefined;
}

/** A v1beta1 or v1beta2 host in full, or `undefined` if it is short and there is no default domain. */
export function expandLegacyHost(host: string, cluster: Cluster): string | undefined {
  if (host.includes('.')) return host;
  const domain = defaultDomainOf(cluster);
  return domain && `${host}.${domain}`;
}

/** Whether a Gateway is unambiguous about the domain of a short v2 host, as validation demands. */
export function hasSoleDomain(gateway: ClusterObject): boolean {
  return soleDomain(serversOf(gateway)) !== undefined;
}

/** A v2 host in full, or `undefined` if it is short and the Gateway is missing or has no host. */
export function expandHost(host: string, gateway: ClusterObject | undefined): string | undefined {
  if (!isDnsLabel(host)) return host;
  const [first] = serversOf(gateway).flatMap((server) => textsAt(server, ['hosts']));
  return first ? `${host}.${first.replace(/^\*\./, '')}` : undefined;
}
