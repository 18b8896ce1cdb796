import { defaultDomainOf, defaultGatewayOf } from '@pureplane/apirule-convert/internal';
import { isDnsLabel, quote } from '@pureplane/core/internal';
import { textsAt } from '../../cluster/read.js';
import { type Context, reportRefused } from '../context.js';
import type { Exposure } from '../exposure/exposure.js';
import { CRASHED_BY_SHORT_HOST, STOPPED_BY_DEFAULT_GATEWAY } from '../upstream/stops.js';

const LABEL = '(?!-)[a-z0-9-]{1,63}(?<!-)';
const DOMAIN_NAME = /* @__PURE__ */ new RegExp(`^${LABEL}(?:\\.${LABEL})*\\.?$`, 'i');
const LABELS = /* @__PURE__ */ new RegExp(`^${LABEL}(?:/${LABEL})*$`, 'i');

/** Reports the Gateways at which upstream's controller stops, and stops too where that is reproduced. */
export function checkGateways(
  { apiRule }: Exposure,
  { snapshot: { cluster }, report, settle }: Context,
): void {
  const isMalformed = defaultGatewayOf(cluster) !== undefined && defaultDomainOf(cluster) === undefined;
  if (isMalformed && !settle(STOPPED_BY_DEFAULT_GATEWAY, ['spec'], true, undefined)) {
    const message =
      'The Gateway kyma-system/kyma-gateway gives no default domain, so the controller writes nothing.';
    report.error('host-domain-unknown', ['spec'], message, STOPPED_BY_DEFAULT_GATEWAY.remedy);
  }
  const at = ['spec', 'hosts', 0];
  const isExternal = 'externalGateway' in (apiRule.spec ?? {});
  if (
    isExternal &&
    textsAt(apiRule, 'spec', 'hosts').some(isDnsLabel) &&
    !settle(CRASHED_BY_SHORT_HOST, at, true, undefined)
  ) {
    const message =
      'The controller cannot find the domain of a short host on an ExternalGateway, and writes nothing.';
    report.error('host-domain-unknown', at, message, CRASHED_BY_SHORT_HOST.remedy);
  }
}

/** Whether Istio takes the text for a DNS name. Unlike Kubernetes, it takes capitals and a final dot. */
function isDomainName(name: string): boolean {
  return name.length <= 255 && DOMAIN_NAME.test(name) && !/(?:^|\.)\d+\.?$/.test(name);
}

/** Reports a host or a gateway that the APIRule's schema takes, and Istio does not. */
export function checkNames({ apiRule, hosts, gateway }: Exposure, context: Context): void {
  const refused = 'so Istio refuses the whole VirtualService';
  for (const host of hosts) {
    if (isDomainName(host.startsWith('*.') ? host.slice(2) : host) || /^\d+(?:\.\d+){3}$/.test(host))
      continue;
    const at = apiRule.spec && 'host' in apiRule.spec ? ['spec', 'host'] : ['spec', 'hosts', 0];
    const remedy = 'Use letters, digits and "-", and at most 63 of them between dots.';
    reportRefused(context, 'host-invalid', at, `${quote(host)} is not a DNS name, ${refused}.`, remedy);
  }
  if (gateway.includes('/') ? LABELS.test(gateway) : isDomainName(gateway)) return;
  const remedy = 'Write namespace/name, of letters, digits and "-".';
  reportRefused(
    context,
    'gateway-invalid',
    ['spec', 'gateway'],
    `${quote(gateway)} cannot name a Gateway, ${refused}.`,
    remedy,
  );
}
