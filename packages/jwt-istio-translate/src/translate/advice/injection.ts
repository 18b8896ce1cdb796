import { checkSidecars, hasSidecar } from '@pureplane/apirule-convert/internal';
import { formatRef, refOf } from '@pureplane/core';
import { type ClusterObject, hint, OBJECTS, quote, valueAt } from '@pureplane/core/internal';
import { labelsAt } from '../../cluster/read.js';
import type { Context } from '../context.js';
import { rulePath } from '../exposure/exposure.js';
import type { Workload } from '../objects/workloads.js';
import { MISSED_NATIVE_SIDECAR } from '../upstream/policies.js';

const INJECT = 'sidecar.istio.io/inject';
const REVISION = 'istio.io/rev';

/** Where a workload has no Pod to look at, says whether its future Pods will get the sidecar that enforces its policies. */
export function adviseOnInjection(
  { service, selector, rules }: Workload,
  { snapshot, report }: Context,
): void {
  const check = checkSidecars(service, snapshot.cluster);
  if (selector === undefined || (check.outcome === 'checked' && check.pods.length > 0)) return;
  const at = rulePath(rules[0]);
  const namespace = snapshot.namespace(service.namespace);
  const owners = snapshot.templatesOf({ namespace: service.namespace, labels: selector.matchLabels });
  for (const owner of owners.length > 0 ? owners : [undefined]) {
    const injection = predictInjection(namespace, valueAt(owner, ['spec', 'template']));
    if (injection === true) continue;
    const pods = `Pods of ${owner ? formatRef(refOf(owner)) : `the Service ${service.namespace}/${quote(service.name).slice(1, -1)}`}`;
    if (injection === undefined) {
      report.info(
        'sidecar-unverified',
        at,
        `It is not known whether the ${pods} have a sidecar.`,
        hint`Pass the Pods, or the Namespace and the Deployment, in ${OBJECTS}.`,
      );
    } else {
      const hint = `Label the namespace istio-injection=enabled, or the pod template ${INJECT}="true".`;
      report.warning(
        'sidecar-not-injected',
        at,
        `The ${pods} will get no sidecar, since ${injection}. Without one, every path is public.`,
        hint,
      );
    }
  }
}

/** True if Istio's injector will act, the reason if it will not, or `undefined` if that takes the Namespace to tell. */
function predictInjection(
  namespace: ClusterObject | undefined,
  template: unknown,
): true | string | undefined {
  if (hasSidecar(template)) return true;
  const { 'istio-injection': injection, [REVISION]: revision } = namespace?.metadata.labels ?? {};
  const labels = labelsAt(template, 'metadata', 'labels');
  if (injection !== undefined && injection !== 'enabled')
    return `the namespace is labelled istio-injection=${quote(injection)}`;
  if ((labels[INJECT] ?? labelsAt(template, 'metadata', 'annotations')[INJECT]) === 'false')
    return `the pod template sets ${INJECT} to "false"`;
  if (valueAt(template, ['spec', 'hostNetwork']) === true) return 'the pod template uses the host network';
  if (injection || revision || labels[INJECT] === 'true' || labels[REVISION]) return true;
  return namespace && 'neither the namespace nor a pod template asks for one';
}

/** Refuses the native sidecars that an emulated revision does not see. */
export function checkNativeSidecars(
  { service, rules }: Workload,
  { snapshot, report, settle, reproduces }: Context,
): void {
  if (!reproduces(MISSED_NATIVE_SIDECAR)) return;
  const rule = rules.find(({ access }) => access.via === 'direct' && access.jwt !== undefined);
  const check = checkSidecars(service, snapshot.cluster);
  if (rule === undefined || check.outcome !== 'checked') return;
  const pod = check.pods.find((candidate) =>
    hasSidecar({ spec: { initContainers: valueAt(candidate, ['spec', 'initContainers']) } }),
  );
  if (pod === undefined || settle(MISSED_NATIVE_SIDECAR, rulePath(rule), true, undefined)) return;
  report.error(
    'sidecar-missing',
    rulePath(rule),
    `${formatRef(refOf(pod))} does not have an injected istio sidecar among its containers.`,
    MISSED_NATIVE_SIDECAR.remedy,
  );
}
