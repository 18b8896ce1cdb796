import { apiRuleKeyOf, ownerKeyOf } from '@pureplane/apirule-convert/internal';
import { type FieldPath, formatPath } from '@pureplane/core';
import { jsonEqual, quote, valueAt } from '@pureplane/core/internal';
import { selects } from '../../cluster/selector-index.js';
import { distinct } from '../../collections.js';
import { clusterHost } from '../../istio/kyma.js';
import type { Model } from '../model/model.js';
import { isOfType } from '../model/resource.js';
import { KYMA_GATEWAY } from '../model/servers.js';
import { API_RULE, hostsNamedBy } from '../model/unread.js';
import { namesOf, type Router } from '../model/virtual-hosts.js';
import { gatewaysOf } from '../model/virtual-services.js';
import type { Survey } from '../survey/survey.js';
import type { Edits } from './edits.js';
import { isSharedNamespace, SELECTING_TYPES, SENDERS, servicesUnder } from './scope.js';

const ROUTER_TYPES = ['networking.istio.io/VirtualService', 'gateway.networking.k8s.io/HTTPRoute'] as const;

/** Reports each edit that no request can show: one of something unread, or of something whose other end was not given. */
export function reportUnjudgedEdits(edits: Edits, survey: Survey): void {
  for (const resource of edits.all) {
    const index = edits.sideOf(resource) === 'before' ? 0 : 1;
    const model = survey.states[index]?.model;
    if (!model || survey.isAccepted(resource)) continue;
    const other = edits.counterpartOf(resource);
    const verb = other ? 'changed' : index === 0 ? 'removed' : 'added';
    const hosts = isOfType(resource, ...ROUTER_TYPES) ? namesOf(resource) : hostsNamedBy(resource);
    const report = (path: Readonly<FieldPath>, reason: string): void =>
      survey.report({ resource: edits.latestOf(resource), path }, reason, hosts);

    if (resource.type === API_RULE) {
      const deployment = survey.states[index]?.deploymentOf(resource);
      const fault = deployment?.refusal;
      if (fault)
        survey.report({ resource, path: fault.path }, `It cannot be translated: ${fault.message}`, hosts);
      else if (
        !deployment &&
        !edits.all.some(({ object }) => ownerKeyOf(object) === apiRuleKeyOf(resource.object))
      )
        report(
          ['spec'],
          `It was ${verb}, but the objects that were made from it are given, and they are the same.`,
        );
      continue;
    }
    for (const path of resource.unread) {
      if (other && path.length > 1 && jsonEqual(valueAt(resource.object, path), valueAt(other.object, path)))
        continue;
      report(
        path,
        path.length > 1
          ? `${formatPath([...path])} is not modelled, and it differs.`
          : `It was ${verb}, and its kind is not modelled.`,
      );
    }
    if (isOfType(resource, '/Service') && selectsGateway(resource.namespace, resource.spec.selector, model))
      report(['spec'], `It was ${verb}, and how a gateway is exposed is not modelled.`);
    if (model.isComplete) continue;
    if (
      isOfType(resource, ...SELECTING_TYPES) &&
      !isSharedNamespace(model, resource.namespace) &&
      model.inventory.has('/Service')
    ) {
      const isInUse = servicesUnder(model, resource).some((service) => {
        const destination = model.destination(clusterHost(service));
        return (
          destination?.rules.length ||
          destination?.workloads.some(({ labels }) =>
            selects(resource.spec.selector?.matchLabels ?? {}, labels),
          )
        );
      });
      if (!isInUse)
        report(['spec', 'selector'], `It was ${verb}, and selects no workload of a Service that was given.`);
    }
    if (isOfType(resource, ...ROUTER_TYPES)) {
      const hasMoved =
        other &&
        isOfType(other, ...ROUTER_TYPES) &&
        !jsonEqual(gatewaysNamedBy(resource), gatewaysNamedBy(other));
      reportMissingGateways(resource, model, survey, Boolean(hasMoved));
    }
  }
}

/** Reports the routes to a changed Service that are on a Gateway that was not given. */
export function reportUnseenRoutes(service: string, survey: Survey): void {
  for (const { model } of survey.states)
    for (const sender of model.isComplete ? [] : model.inventory.find(SENDERS, service))
      if (isOfType(sender, ...ROUTER_TYPES) && !survey.isAccepted(sender))
        reportMissingGateways(sender, model, survey, false);
}

function selectsGateway(
  namespace: string,
  selector: Readonly<Record<string, string>> | undefined,
  { gateways }: Model,
): boolean {
  return (
    Object.keys(selector ?? {}).length > 0 &&
    gateways.entrances.some(
      ({ workload }) => workload.namespace === namespace && selects(selector ?? {}, workload.labels),
    )
  );
}

function gatewaysNamedBy(router: Router): string[] {
  if (isOfType(router, 'networking.istio.io/VirtualService'))
    return gatewaysOf(router).filter((name) => name !== 'mesh');
  return (router.spec.parentRefs ?? []).flatMap(({ kind, name, namespace = router.namespace }) =>
    kind === 'Service' ? [] : [`${namespace}/${name}`],
  );
}

/** Where no Gateway at all is given, one stands for them all, which hides only a move from one to another. */
function reportMissingGateways(
  router: Router,
  { inventory, gateways }: Model,
  survey: Survey,
  hasMoved: boolean,
): void {
  const isIstio = router.type === 'networking.istio.io/VirtualService';
  if (isIstio && !hasMoved && gateways.entrances.some(({ servers }) => servers[0].gateway === '*')) return;
  const given = inventory.all(isIstio ? 'networking.istio.io/Gateway' : 'gateway.networking.k8s.io/Gateway');
  for (const name of distinct(gatewaysNamedBy(router))) {
    if (
      (isIstio && name === KYMA_GATEWAY) ||
      given.some((gateway) => `${gateway.namespace}/${gateway.name}` === name)
    )
      continue;
    const path = ['spec', isIstio ? 'gateways' : 'parentRefs'];
    survey.report(
      { resource: router, path },
      `Its routes are on the Gateway ${quote(name)}, which was not given.`,
      namesOf(router),
    );
  }
}
