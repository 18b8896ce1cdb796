import { hint, option, quote } from '@pureplane/core/internal';
import { INGRESS_PRINCIPAL, OATHKEEPER_PRINCIPAL } from '../../istio/kyma.js';
import { hasForm, readValueForm } from '../../istio/text-forms.js';
import type { Context } from '../context.js';
import { rulePath } from '../exposure/exposure.js';
import type { Workload } from '../objects/workloads.js';

/** Refuses an in-cluster caller that is no principal, or that would let the gateway's traffic in unchecked. */
export function checkCallers({ options, report }: Context): void {
  for (const caller of options.inClusterCallers ?? []) {
    const form = readValueForm(caller);
    const hint =
      'Name a service account, as in cluster.local/ns/shop/sa/billing, or a namespace, as in cluster.local/ns/shop/*.';
    if ([INGRESS_PRINCIPAL, OATHKEEPER_PRINCIPAL].some((proxy) => hasForm(form, proxy))) {
      report.error(
        'caller-invalid',
        [],
        `inClusterCallers has ${quote(caller)}, which includes the gateway or Oathkeeper and so would open every path.`,
        hint,
      );
    } else if (!/^[^/*]+\/ns\/[^/*]+\/(?:\*|sa\/[^/*]*[^/])$/.test(caller)) {
      report.error(
        'caller-invalid',
        [],
        `inClusterCallers has ${quote(caller)}, which is not a principal.`,
        hint,
      );
    }
  }
}

/** One ALLOW policy makes a sidecar deny all that no policy lists. */
export function adviseOnCallers({ service, rules }: Workload, { options, report }: Context): void {
  if (options.inClusterCallers !== undefined) return;
  report.warning(
    'callers-cut-off',
    rulePath(rules[0]),
    `The ALLOW policies make the Service ${quote(service.name)} refuse in-cluster callers, on all of its ports.`,
    hint`Name those that need it in ${option('inClusterCallers')}, or leave that empty if there are none.`,
  );
}
