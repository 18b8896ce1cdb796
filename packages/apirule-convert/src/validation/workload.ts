import type { FieldPath } from '@pureplane/core';
import { type ClusterObject, listAt, quote, valueAt } from '@pureplane/core/internal';
import { checkSidecars } from '../cluster/sidecar.js';
import { isOwnedBy, namespaceOf } from '../model/ownership.js';
import type { RuleService } from '../model/service.js';
import type { ApiRule } from '../schema/types.js';
import { attributeOf, type Findings, type Place } from './findings.js';
import type { Dialect } from './jwt.js';

/** The sidecar check for one rule. */
export function checkWorkload(service: RuleService, at: Place, dialect: Dialect, findings: Findings): void {
  const check = checkSidecars(service, findings.cluster);
  if (check.outcome === 'no-service') {
    if (!findings.canCheck('sidecar', 'Service', at.path)) return;
    const hint = `Create the Service ${quote(`${service.namespace}/${service.name}`)}, or correct its name.`;
    if (dialect === 'v2') {
      findings.fail(
        'service-not-found',
        at,
        `Failed to execute sidecar injection validation, err: services "${service.name}" not found`,
        hint,
        `There is no Service ${quote(`${service.namespace}/${service.name}`)}.`,
      );
    } else {
      // Upstream would check every Pod of the namespace instead.
      findings.report.warning(
        'check-not-run',
        at.path,
        'The sidecar check was not run, since the Service is not among the objects.',
        hint,
      );
    }
  } else if (check.outcome !== 'checked') {
    const message =
      dialect === 'v1beta2'
        ? 'Service cannot have empty label selectors when the API Rule strategy is JWT'
        : 'Target service label selectors are not defined';
    findings.fail(
      'service-selector-missing',
      { path: at.path, attribute: `${attributeOf(at)}.injection` },
      message,
      'Give the Service a selector: Istio’s policies find the workload by it.',
    );
  } else {
    findings.canCheck('sidecar', 'Pod', at.path);
    for (const pod of check.withoutSidecar) {
      if (findings.isFull('sidecar-missing')) break;
      findings.fail(
        'sidecar-missing',
        at,
        `Pod ${namespaceOf(pod)}/${pod.metadata.name} does not have an injected istio sidecar`,
        'Label the namespace istio-injection=enabled and restart the Pod.',
      );
    }
  }
}

function portsOf(service: ClusterObject): Record<'port' | 'targetPort', Set<unknown>> {
  const entries = listAt(service, 'spec', 'ports');
  const all = (field: string): Set<unknown> => new Set(entries.map((entry) => valueAt(entry, [field])));
  return { port: all('port'), targetPort: all('targetPort') };
}

/** Warns of a port that the Service lacks. Istio has no destination for it, so every request gets a 503. */
export function checkPort({ namespace, name, port }: RuleService, path: FieldPath, findings: Findings): void {
  const service = findings.cluster.get('Service', namespace, name);
  const ports = service && findings.cluster.derive(service, portsOf);
  if (!ports?.port.size || ports.port.has(port) || !findings.isFirst(`port ${path.join()}`)) return;
  const entries = listAt(service, 'spec', 'ports').slice(0, 10);
  const numbers = entries.map((entry) => Number(valueAt(entry, ['port'])));
  const isTarget = ports.targetPort.has(port);
  findings.report.warning(
    'service-port-missing',
    [...path, 'port'],
    `The Service ${quote(name)} has no port ${port}, so every request gets a 503.`,
    `Use one of its ports: ${numbers.join(', ')}.${isTarget ? ` ${port} is the port of its Pods.` : ''}`,
  );
}

/** Checks that no other VirtualService claims a host. */
export function checkHostIsFree(
  apiRule: ApiRule,
  host: string,
  path: FieldPath,
  message: string,
  findings: Findings,
): void {
  findings.canCheck('host occupation', 'VirtualService', path);
  for (const other of findings.cluster.virtualServicesFor(host)) {
    if (isOwnedBy(other, apiRule)) continue;
    const name = quote(`${namespaceOf(other)}/${other.metadata.name}`);
    findings.fail(
      'host-occupied',
      { path },
      message,
      `Choose another host, or remove the VirtualService ${name}.`,
    );
  }
}
