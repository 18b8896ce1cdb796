import { formatRef, type ObjectRef } from '@pureplane/core';
import { compareUtf8, remember } from '@pureplane/core/internal';
import { type Labels, selects } from '../../../cluster/selector-index.js';
import { distinct, groupBy } from '../../../collections.js';
import type { JwtRuleSpec } from './schemas.js';
import type { Specs } from './specs.js';
import { istioLocations, type TokenLocation } from './token-location.js';
import type { Unknown } from './truth.js';

const ROOT_NAMESPACE = 'istio-system';
const GATEWAY_LABELS = { istio: 'ingressgateway', app: 'istio-ingressgateway' };

/** A policy as read. */
export type Policy = Specs['policies'][number];

/** A Service as read. */
export type Service = Specs['services'][number];

/** One trusted issuer of a workload. */
export interface Provider {
  readonly object: ObjectRef;
  readonly rule: JwtRuleSpec;
  /** A URI, or the key set itself as JSON. */
  readonly keySet: string | undefined;
  readonly locations: readonly TokenLocation[];
}

/** Pods that treat requests alike, with all that their sidecar enforces. Without a sidecar the lists are empty. */
export interface Workload {
  readonly hasSidecar: boolean;
  readonly providers: readonly Provider[];
  readonly custom: readonly Policy[];
  readonly deny: readonly Policy[];
  readonly allow: readonly Policy[];
  readonly unmodelled: Unknown | undefined;
  /** Decides what happens to a caller without mutual TLS. */
  readonly peerAuthentication: ObjectRef | undefined;
}

function byNamespace<T extends { ref: { namespace: string } }>(objects: readonly T[]): Map<string, T[]> {
  return groupBy(objects, ({ ref }) => ref.namespace);
}

/** The workloads behind each Service. Objects are pooled per workload, whoever wrote them. */
export class Workloads {
  readonly services: ReadonlyMap<string, Service>;
  /** Something aimed at the ingress gateway's own proxy, which is not modelled. */
  readonly gatewayUnmodelled: Unknown | undefined;
  private readonly cache = new Map<Service, readonly Workload[]>();
  private readonly pods;
  private readonly policies;
  private readonly authentications;
  private readonly extensions;

  constructor(specs: Specs) {
    this.services = new Map(
      specs.services.map((service) => [`${service.ref.namespace}/${service.ref.name}`, service]),
    );
    this.pods = byNamespace(specs.pods);
    this.policies = byNamespace(specs.policies);
    this.authentications = byNamespace(specs.authentications);
    this.extensions = byNamespace(specs.extensions);
    const atGateway = [...specs.policies, ...specs.authentications, ...specs.extensions].find((object) => {
      const selector = selectorOf(object);
      return (
        object.ref.namespace === ROOT_NAMESPACE &&
        Object.keys(selector).length > 0 &&
        selects(selector, GATEWAY_LABELS)
      );
    });
    this.gatewayUnmodelled = atGateway && {
      unknown: `${formatRef(atGateway.ref)}, which applies to the gateway itself`,
    };
  }

  /** The kinds of Pod behind a Service. Where no Pod was given, its selector stands for one with a sidecar. */
  behind(namespace: string, name: string): readonly Workload[] {
    const service = this.services.get(`${namespace}/${name}`);
    if (service === undefined) return [this.unlabelled(namespace, name)];
    return remember(this.cache, service, () => {
      const { selector } = service.spec;
      const pods = Object.keys(selector).length === 0 ? [] : (this.pods.get(namespace) ?? []);
      const kinds = pods
        .filter(({ labels }) => selects(selector, labels))
        .map(({ labels, spec }) => ({
          labels,
          hasSidecar: [...spec.containers, ...spec.initContainers].some(
            (container) => container.name === 'istio-proxy',
          ),
        }));
      if (kinds.length === 0) return [this.pool(namespace, selector, true)];
      return distinct(kinds, (kind) => JSON.stringify(kind)).map(({ labels, hasSidecar }) =>
        this.pool(namespace, labels, hasSidecar),
      );
    });
  }

  /** Without the Service the labels are unknown, which matters only if something selects by them. */
  private unlabelled(namespace: string, name: string): Workload {
    const workload = this.pool(namespace, {}, true);
    const nearby = [this.policies, this.authentications].flatMap(
      (kind): { spec: Selecting }[] => kind.get(namespace) ?? [],
    );
    if (nearby.every((object) => selects(selectorOf(object), {}))) return workload;
    return {
      ...workload,
      unmodelled: { unknown: `the selector of Service ${namespace}/${name}, which was not given` },
    };
  }

  private pool(namespace: string, labels: Labels, hasSidecar: boolean): Workload {
    const applying = <T extends { spec: Selecting }>(kind: ReadonlyMap<string, T[]>): T[] =>
      distinct(hasSidecar ? [ROOT_NAMESPACE, namespace] : [])
        .flatMap((name) => kind.get(name) ?? [])
        .filter((object) => selects(selectorOf(object), labels));
    const [policies, authentications, extensions] = [
      applying(this.policies),
      applying(this.authentications),
      applying(this.extensions),
    ];
    const odd = [...policies, ...authentications].find(({ spec }) => spec.unmodelled.length > 0);
    const filter = extensions.find(({ ref }) => ref.kind !== 'PeerAuthentication');
    const culprit = odd
      ? `${odd.spec.unmodelled[0]} in ${formatRef(odd.ref)}`
      : filter && formatRef(filter.ref);
    return {
      hasSidecar,
      providers: authentications
        .flatMap(({ ref, spec }) => spec.jwtRules.map((rule) => toProvider(ref, rule)))
        .sort((a, b) => compareUtf8(a.rule.issuer, b.rule.issuer)),
      custom: policies.filter(({ spec }) => spec.action === 'CUSTOM'),
      deny: policies.filter(({ spec }) => spec.action === 'DENY'),
      allow: policies.filter(({ spec }) => spec.action === 'ALLOW'),
      unmodelled: culprit === undefined ? undefined : { unknown: `${culprit}, which is not modelled` },
      peerAuthentication: extensions.find(({ ref }) => ref.kind === 'PeerAuthentication')?.ref,
    };
  }
}

interface Selecting {
  readonly selector: { readonly matchLabels: Labels };
}

function selectorOf({ spec }: { spec: Selecting }): Labels {
  return spec.selector.matchLabels;
}

function toProvider(object: ObjectRef, rule: JwtRuleSpec): Provider {
  return { object, rule, keySet: rule.jwks ?? rule.jwksUri, locations: istioLocations(rule) };
}
