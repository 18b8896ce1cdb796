import type { Defect } from './defect.js';

// In each of these the decision is whether the translation goes on.

export const STOPPED_BY_DEFAULT_GATEWAY: Defect<undefined, boolean> = {
  code: 'upstream-default-gateway-malformed',
  flaw: 'stops at every APIRule, whichever Gateway it names, unless kyma-system/kyma-gateway has exactly one HTTPS server with one host *.<domain>',
  instead: 'Only a short host needs that Gateway.',
  remedy:
    'Give kyma-system/kyma-gateway one HTTPS server for *.<domain>, and put other hosts on a Gateway of their own.',
  upstream: () => false,
};

export const CRASHED_BY_SHORT_HOST: Defect<undefined, boolean> = {
  code: 'upstream-short-host-crashes',
  flaw: 'crashes on a short host together with externalGateway',
  instead: "The host gets the generated Gateway's domain.",
  remedy: 'Write the host in full.',
  upstream: () => false,
};
