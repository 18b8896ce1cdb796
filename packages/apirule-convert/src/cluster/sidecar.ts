import { type ClusterObject, valueAt } from '@pureplane/core/internal';
import { namespaceOf } from '../model/ownership.js';
import type { RuleService } from '../model/service.js';
import { type Cluster, selectorOf } from './cluster.js';

/** What the sidecar check finds for one Service. */
export type SidecarCheck =
  | { outcome: 'no-service' | 'no-selector' }
  | {
      outcome: 'checked';
      /** The Pods that the Service selects. Having none is a pass. */
      pods: readonly ClusterObject[];
      withoutSidecar: readonly ClusterObject[];
    };

/** Whether a Pod has Istio's proxy, as a container or as a native sidecar. */
export function hasSidecar(pod: unknown): boolean {
  return ['containers', 'initContainers'].some((field) => {
    const containers = valueAt(pod, ['spec', field]);
    return (
      Array.isArray(containers) &&
      containers.some((container) => valueAt(container, ['name']) === 'istio-proxy')
    );
  });
}

function checkService(service: ClusterObject, cluster: Cluster): SidecarCheck {
  const selector = selectorOf(service);
  if (selector === undefined) return { outcome: 'no-selector' };
  const pods = cluster.podsMatching(namespaceOf(service), selector);
  return { outcome: 'checked', pods, withoutSidecar: pods.filter((pod) => !hasSidecar(pod)) };
}

/** Checks the Pods behind a Service. The sidecar enforces Istio's policies: without one, a `jwt` path is public. */
export function checkSidecars(
  { namespace, name }: Pick<RuleService, 'namespace' | 'name'>,
  cluster: Cluster,
): SidecarCheck {
  const service = cluster.get('Service', namespace, name);
  return service === undefined ? { outcome: 'no-service' } : cluster.derive(service, checkService);
}
