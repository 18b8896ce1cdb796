import { clusterHost } from '../../istio/kyma.js';

/** Whether a name takes all that another does. Either may start with a star. */
export function covers(name: string, host: string): boolean {
  return name.startsWith('*') ? host.endsWith(name.slice(1)) : name === host;
}

/** The narrower of two names, or `undefined` if they have no host in common. */
export function overlapOf(one: string, other: string): string | undefined {
  if (covers(one, other)) return other;
  return covers(other, one) ? one : undefined;
}

/** A host, and then those of some names that are wildcards over it, the narrowest first. */
export function namesFor(host: string, names: Iterable<string>): string[] {
  const wildcards = new Set<string>();
  for (const name of names) if (name !== host && covers(name, host)) wildcards.add(name);
  return [host, ...[...wildcards].sort((a, b) => b.length - a.length)];
}

/** A host as Istio's objects mean it: a name without a dot is a Service of the object's own namespace. */
export function qualify(host: string, namespace: string): string {
  return host === '*' || host.includes('.') ? host : clusterHost({ name: host, namespace });
}

/** A Host header's name and port. */
export function splitHost(host: string): { name: string; port: number | undefined } {
  const colon = host.lastIndexOf(':');
  const port = colon < 0 ? '' : host.slice(colon + 1);
  return /^\d+$/.test(port)
    ? { name: host.slice(0, colon).toLowerCase(), port: Number(port) }
    : { name: host.toLowerCase(), port: undefined };
}

/** The full name that the cluster's DNS finds for a caller in a namespace, or `undefined` if it is no Service's. */
export function resolveInCluster(host: string, ownNamespace: string | undefined): string | undefined {
  const [name = '', namespace = ownNamespace, ...rest] = host.split('.');
  const isLocal = ['', 'svc', 'svc.cluster.local'].includes(rest.join('.'));
  return isLocal && namespace !== undefined ? clusterHost({ name, namespace }) : undefined;
}

/** Whether `exportTo`, of an object in `home`, lets a namespace see it. */
export function isExported(exportTo: readonly string[], home: string, namespace: string): boolean {
  return exportTo.length === 0 || exportTo.some((to) => to === '*' || (to === '.' ? home : to) === namespace);
}
