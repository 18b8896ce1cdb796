import { selectorOf } from '@pureplane/apirule-convert/internal';
import { hint, OBJECTS, quote } from '@pureplane/core/internal';
import type { Tenancy } from '../../cluster/tenancy.js';
import type { ServiceAddress } from '../../istio/kyma.js';
import type { WorkloadSelector } from '../../istio/resources.js';
import type { Context } from '../context.js';
import { type ExposedRule, type Exposure, rulePath } from '../exposure/exposure.js';
import { MISSING_SELECTOR } from '../upstream/policies.js';

/** The Pods behind one of an APIRule's Services. */
export interface Workload {
  readonly service: ServiceAddress;
  readonly isServiceKnown: boolean;
  readonly selector: WorkloadSelector | undefined;
  /** Every APIRule and policy that selects the same Pods, this APIRule's own included. */
  readonly tenancies: readonly Tenancy[];
  /** Never empty. */
  readonly rules: [ExposedRule, ...ExposedRule[]];
}

/** An APIRule's rules by Service. */
export function findWorkloads({ rules }: Exposure, { snapshot }: Context): Workload[] {
  const workloads = new Map<string, Workload>();
  for (const rule of rules) {
    const { namespace, name } = rule.service;
    const key = `${namespace}/${name}`;
    const known = workloads.get(key);
    if (known) {
      known.rules.push(rule);
      continue;
    }
    const service = snapshot.cluster.get('Service', namespace, name);
    const labels = service && selectorOf(service);
    workloads.set(key, {
      service: rule.service,
      isServiceKnown: service !== undefined,
      selector: labels && { matchLabels: { ...labels } },
      tenancies: labels ? snapshot.tenanciesOf({ namespace, labels }) : [],
      rules: [rule],
    });
  }
  return [...workloads.values()];
}

/** Reports a workload that policies cannot be aimed at. */
export function requireSelector(
  { service, isServiceKnown, selector, rules }: Workload,
  { report, settle }: Context,
): void {
  if (selector) return;
  const [at, named] = [rulePath(rules[0]), quote(`${service.namespace}/${service.name}`)];
  if (!isServiceKnown) {
    report.error(
      'service-not-found',
      at,
      `Policies take their selector from the Service ${named}, which is not among the objects.`,
      hint`Pass the Service in ${OBJECTS}, or correct its name.`,
    );
  } else if (!settle(MISSING_SELECTOR, at, false, undefined)) {
    report.error(
      'service-selector-missing',
      at,
      `The Service ${named} has no selector, and a policy without one would apply to the whole namespace.`,
      'Give the Service a selector.',
    );
  }
}
