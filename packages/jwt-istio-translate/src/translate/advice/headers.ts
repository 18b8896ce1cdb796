import { listAt, quote, valueAt } from '@pureplane/core/internal';
import { once } from '../../collections.js';
import type { Context } from '../context.js';
import { type ExposedRule, type Exposure, rulePath } from '../exposure/exposure.js';
import { CERTIFICATE_VARIABLE, isHostHeader } from '../exposure/headers.js';
import { isShared } from '../objects/host-scope.js';
import type { Workload } from '../objects/workloads.js';

/** The gateway sets a rule's headers before the sidecar looks, so some of them change what its policies see. */
export function adviseOnHeaders(workload: Workload, exposure: Exposure, context: Context): void {
  const { options, report } = context;
  const isForgeable = once(() => takesClientsWithoutCertificate(exposure, context));
  for (const rule of workload.rules) {
    if (rule.headers.length === 0) continue;
    const tokenHeaders = new Set(tokenHeadersOf(rule));
    for (const [name, value] of rule.headers) {
      const namesHost = (): boolean =>
        exposure.translator === 'v2' || options.isolateHost || isShared(workload, exposure);
      if (isHostHeader(name) && !exposure.hosts.includes(value.toLowerCase()) && namesHost()) {
        report.warning(
          'host-rewritten',
          rulePath(rule),
          "The rule sets the header Host, and its policies match only the APIRule's own host. Its requests get a 403, or are judged by the policies of the host that is set.",
          'Remove Host from the headers. The workload finds the public host in x-forwarded-host.',
        );
      }
      if (tokenHeaders.has(name.toLowerCase())) {
        report.warning(
          'token-overwritten',
          rulePath(rule),
          `The rule sets the header ${quote(name)}, so the sidecar checks that value in place of the client's token.`,
          'Set another header, or read the token from another with fromHeaders.',
        );
      }
      if (CERTIFICATE_VARIABLE.test(value) && isForgeable()) {
        report.warning(
          'certificate-header-forgeable',
          rulePath(rule),
          `The Gateway ${quote(exposure.gateway)} does not demand a client certificate. Without one, Envoy leaves the header ${quote(name)} as the client sent it.`,
          'Use a Gateway whose servers have tls.mode: MUTUAL.',
        );
      }
    }
  }
}

function tokenHeadersOf({ access }: ExposedRule): string[] {
  const authentications = access.via === 'direct' ? access.jwt?.authentications : undefined;
  return (authentications ?? []).flatMap(({ fromHeaders = [], fromParams = [] }) =>
    fromHeaders.length + fromParams.length === 0
      ? ['authorization']
      : fromHeaders.map(({ name }) => name.toLowerCase()),
  );
}

function takesClientsWithoutCertificate({ gateway }: Exposure, { snapshot }: Context): boolean {
  const [namespace = '', name = ''] = gateway.split('/');
  const servers = listAt(snapshot.cluster.get('Gateway', namespace, name), 'spec', 'servers');
  return servers.length > 0 && !servers.some((server) => valueAt(server, ['tls', 'mode']) === 'MUTUAL');
}
