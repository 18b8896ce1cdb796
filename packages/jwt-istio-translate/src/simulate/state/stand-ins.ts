import type { ClusterObject } from '@pureplane/core/internal';
import type { ServiceAddress } from '../../istio/kyma.js';
import type { Typed } from '../model/resource.js';

/** The domain that stands for the cluster's own, where Kyma's Gateway was not given. */
export const ASSUMED_DOMAIN = 'cluster-domain.example';

/** Kyma's default Gateway, for completing a short host. */
export const DEFAULT_GATEWAY: ClusterObject = {
  apiVersion: 'networking.istio.io/v1',
  kind: 'Gateway',
  metadata: { name: 'kyma-gateway', namespace: 'kyma-system' },
  spec: {
    servers: [{ port: { number: 443, name: 'https', protocol: 'HTTPS' }, hosts: [`*.${ASSUMED_DOMAIN}`] }],
  },
};

/** A Service that an APIRule names and that was not given. It selects `app: <its name>`. */
export function assumedService({ name, namespace }: ServiceAddress, ports: readonly number[]): ClusterObject {
  const spec = { selector: { app: name }, ports: ports.map((port) => ({ name: `http-${port}`, port })) };
  return { apiVersion: 'v1', kind: 'Service', metadata: { name, namespace }, spec };
}

/** The Service and the Deployment that Kyma's Serverless module makes of a Function. */
export function objectsOfFunction({
  name,
  namespace,
  spec,
}: Typed<'serverless.kyma-project.io/Function'>): ClusterObject[] {
  const metadata = { name, namespace };
  const selector = {
    'serverless.kyma-project.io/function-name': name,
    'serverless.kyma-project.io/managed-by': 'function-controller',
    'serverless.kyma-project.io/resource': 'deployment',
  };
  const pods = {
    labels: { ...spec.labels, ...selector, 'app.kubernetes.io/name': name },
    annotations: { ...spec.annotations },
  };
  return [
    {
      apiVersion: 'v1',
      kind: 'Service',
      metadata,
      spec: { selector, ports: [{ name: 'http', port: 80, targetPort: 8080 }] },
    },
    { apiVersion: 'apps/v1', kind: 'Deployment', metadata, spec: { template: { metadata: pods } } },
  ];
}
