import { listAt, quote, valueAt } from '@pureplane/core/internal';
import { groupBy } from '../../collections.js';
import { isTcp } from '../../istio/ports.js';
import type { Context } from '../context.js';
import { type ExposedRule, rulePath } from '../exposure/exposure.js';
import type { Workload } from '../objects/workloads.js';

/** A sidecar reads no request on a port that it takes for plain TCP, and so drops every policy rule that needs one. */
export function adviseOnPorts({ service, rules }: Workload, { snapshot, report }: Context): void {
  const entries = listAt(snapshot.cluster.get('Service', service.namespace, service.name), 'spec', 'ports');
  const byPort: Map<unknown, ExposedRule[]> = groupBy(rules, (rule) => rule.service.port);
  for (const entry of entries) {
    const rule = byPort.get(valueAt(entry, ['port']))?.[0];
    if (rule === undefined || valueAt(entry, ['protocol']) === 'UDP') continue;
    const [name, appProtocol] = [valueAt(entry, ['name']), valueAt(entry, ['appProtocol'])];
    const { port } = rule.service;
    if (!isTcp({ port, name: String(name ?? ''), ...(typeof appProtocol === 'string' && { appProtocol }) }))
      continue;
    report.warning(
      'service-port-tcp',
      rulePath(rule),
      `Istio takes the port ${port} of the Service ${quote(service.name)} for plain TCP. The sidecar checks no token there, and the policies refuse every request.`,
      'Name the port http, or give it appProtocol: http.',
    );
  }
}
