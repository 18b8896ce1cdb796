import { kindOf, type Manifest, ofKind, type ServicePort, selects } from './objects.js';
import type { Credential } from './pilot.js';
import { type Pod, placePods, service, targetPortOf, withPods } from './pods.js';

/** One port of one Pod, behind a Service. */
export interface Endpoint {
  /** `namespace/name` */
  service: string;
  servicePort: ServicePort;
  pod: Pod;
  port: number;
}

/** A cluster as pilot would find it. */
export interface Cluster {
  objects: Manifest[];
  /** The YAML of the mesh's settings. */
  settings: string;
  pods: Pod[];
  endpoints: Endpoint[];
}

const CREATED = '2025-01-01T00:00:00Z';
const READ_BY_PILOT = /\.istio\.io\/|networking\.k8s\.io\//;

/** What an API server adds to the metadata. */
export function stored(object: Manifest, index: number): Manifest {
  const { name = `${object.metadata.generateName}${index}`, creationTimestamp = CREATED } = object.metadata;
  // Pilot asks for this version, and its fake server converts nothing.
  const apiVersion =
    object.kind === 'ReferenceGrant' ? 'gateway.networking.k8s.io/v1beta1' : object.apiVersion;
  return { ...object, apiVersion, metadata: { ...object.metadata, name, creationTimestamp } };
}

function endpointsOf(objects: readonly Manifest[], pods: Pod[]): Endpoint[] {
  return ofKind(objects, 'Service').flatMap(
    ({ metadata: { namespace, name }, spec: { selector, ports = [] } }) =>
      pods
        .filter((pod) => selector && pod.namespace === namespace && selects(selector, pod.labels))
        .flatMap((pod) =>
          ports.flatMap((servicePort) => {
            const port = targetPortOf(pod, servicePort);
            return port === undefined ? [] : [{ service: `${namespace}/${name}`, servicePort, pod, port }];
          }),
        ),
  );
}

function endpointSlice({ service, servicePort, pod, port }: Endpoint, index: number): Manifest {
  const { namespace } = pod;
  const labels = { 'kubernetes.io/service-name': service.slice(namespace.length + 1) };
  const targetRef = { kind: 'Pod', namespace, name: pod.name };
  const content = {
    addressType: 'IPv4',
    endpoints: [{ addresses: [pod.ip], conditions: { ready: true }, targetRef }],
    ports: [{ name: servicePort.name ?? '', port, protocol: 'TCP', appProtocol: servicePort.appProtocol }],
  };
  const metadata = { name: `slice-${index}`, namespace, labels };
  return { apiVersion: 'discovery.k8s.io/v1', kind: 'EndpointSlice', metadata, ...content };
}

function readyPod({ name, namespace, labels, annotations, ip, spec, serviceAccount }: Pod): Manifest {
  const conditions = [{ type: 'Ready', status: 'True' }];
  const containers = spec.containers.map((container) => ({
    ...container,
    ports: container.ports?.map((port) => ({ protocol: 'TCP', ...port })),
  }));
  const content = {
    spec: { ...spec, containers, serviceAccountName: serviceAccount },
    status: { phase: 'Running', podIP: ip, podIPs: [{ ip }], conditions },
  };
  return { apiVersion: 'v1', kind: 'Pod', metadata: { name, namespace, labels, annotations }, ...content };
}

function servicesOf(objects: readonly Manifest[]): Manifest[] {
  return ofKind(objects, 'Service').map((object, index) => {
    const ports = object.spec.ports?.map((port) => ({ protocol: 'TCP', targetPort: port.port, ...port }));
    return {
      ...object,
      spec: { type: 'ClusterIP', clusterIP: `127.1.0.${index + 1}`, ...object.spec, ports },
    };
  });
}

function namespacesOf(objects: readonly Manifest[]): Manifest[] {
  const given = objects.filter(({ kind }) => kind === 'Namespace').map(({ metadata }) => metadata);
  const names = [...given.map(({ name }) => name), ...objects.map(({ metadata }) => metadata.namespace)];
  return [...new Set(names.filter((name) => name !== undefined))].map((name) => {
    const labels = {
      ...given.find((each) => each.name === name)?.labels,
      'kubernetes.io/metadata.name': name,
    };
    return { apiVersion: 'v1', kind: 'Namespace', metadata: { name, labels } };
  });
}

/** The Secrets that Gateway API's listeners name, without which pilot does not serve them. */
function secretsOf(objects: readonly Manifest[], { cert, key }: Credential): Manifest[] {
  const secrets = new Map<string, Manifest>();
  const data = { 'tls.crt': btoa(cert), 'tls.key': btoa(key) };
  for (const { metadata, spec } of ofKind(objects, 'gateway.networking.k8s.io/Gateway')) {
    const references = spec.listeners.flatMap(({ tls }) => tls?.certificateRefs ?? []);
    for (const { name, namespace = metadata.namespace } of references)
      secrets.set(`${namespace}/${name}`, {
        apiVersion: 'v1',
        kind: 'Secret',
        metadata: { name, namespace },
        data,
      });
  }
  return [...secrets.values()];
}

/** Settings for a mesh that gives none: every external authorizer that a policy names exists. */
function defaultSettings(objects: readonly Manifest[]): string {
  const names = ofKind(objects, 'security.istio.io/AuthorizationPolicy').flatMap(
    ({ spec }) => spec?.provider?.name ?? [],
  );
  const envoyExtAuthzHttp = {
    service: 'authorizer.istio-system.svc.cluster.local',
    port: 80,
    includeRequestHeadersInCheck: ['x-ext-authz'],
  };
  return JSON.stringify({
    extensionProviders: [...new Set(names)].map((name) => ({ name, envoyExtAuthzHttp })),
  });
}

/** Does what the API server and the controllers would do with the manifests. */
export function buildCluster(manifests: readonly Manifest[], network: string, serving: Credential): Cluster {
  const objects = withPods(manifests.map(stored));
  const pods = placePods(objects, network);
  const endpoints = endpointsOf(objects, pods);
  const settings = objects.find(
    ({ kind, metadata }) =>
      kind === 'ConfigMap' && metadata.namespace === 'istio-system' && metadata.name === 'istio',
  )?.data?.mesh;
  const hasAuthorizer = objects.some(({ metadata }) => metadata.name === 'authorizer');
  const authorizer = !hasAuthorizer ? [service('istio-system', 'authorizer', {}, [80])] : [];
  const secrets = secretsOf(objects, serving);
  return {
    objects: [
      ...namespacesOf([...objects, ...secrets]),
      ...servicesOf([...objects, ...authorizer]),
      ...pods.map(readyPod),
      ...endpoints.map(endpointSlice),
      ...secrets,
      ...objects.filter((object) => READ_BY_PILOT.test(kindOf(object))),
    ].map(stored),
    settings: settings ?? defaultSettings(objects),
    pods,
    endpoints,
  };
}
