import type { KubernetesObject, ObjectRef } from '@pureplane/core';
import type { AccessOptions, ObjectName } from '@pureplane/jwt-istio-translate/simulate';
import { makeGateway } from '@pureplane/jwt-istio-translate/testing';
import { SHARED_FLAGS } from '../../apirule-input.js';
import type { Invocation } from '../../command.js';
import { UsageError } from '../../exit-codes.js';
import { choice, list, refine, text } from '../../flags.js';
import { locateAmong, type Manifest, objectsOf } from '../../io/manifests.js';
import type { Place } from '../../io/report.js';

/** The kinds that the commands read and that have no namespace. */
const CLUSTER_WIDE =
  /^(?:Namespace|ClusterRole|ClusterRoleBinding|CustomResourceDefinition|GatewayClass|IngressClass|\w*List)$/;

/** `--harmless`. */
export const HARMLESS = refine(
  list(
    'harmless',
    'KIND/[NAMESPACE/]NAME',
    'An object that is not modelled, and that you have found to change no answer.',
  ),
  (given): ObjectName[] =>
    given.map((name) => {
      const [kind, first, second, ...rest] = name.split('/');
      if (!kind || !first || rest.length > 0)
        throw new UsageError('--harmless takes KIND/NAMESPACE/NAME, or KIND/NAME.');
      return second ? { kind, namespace: first, name: second } : { kind, name: first };
    }),
);

/** The flags that say how `diff` and `audit` read objects as a cluster. */
export const CLUSTER_FLAGS = {
  emulate: choice(
    'emulate',
    ['3.10', 'v1beta2-era', 'none'],
    'Translate APIRules as that release of Kyma’s controller does, defects included. By default 3.10; none is our own translation.',
  ),
  jwtHandler: SHARED_FLAGS.jwtHandler,
  objects: SHARED_FLAGS.objects,
  domain: SHARED_FLAGS.domain,
  namespace: {
    ...text('namespace', 'NAME', 'The namespace of objects that name none. By default "default".'),
    short: 'n',
  },
  harmless: HARMLESS,
};

/** The objects of one state of a cluster, and where each is written. */
export interface Cluster {
  readonly manifests: readonly Manifest[];
  readonly objects: readonly KubernetesObject[];
  locate(subject: { object?: ObjectRef | undefined; path: (string | number)[] }): Place;
}

/** Kyma's default Gateway for `--domain`, unless the objects have it. */
export function defaultGatewayFor(
  domain: string | undefined,
  objects: readonly KubernetesObject[],
): KubernetesObject[] {
  const isGiven = objects.some(
    ({ kind, metadata }) =>
      kind === 'Gateway' && metadata?.namespace === 'kyma-system' && metadata.name === 'kyma-gateway',
  );
  return domain === undefined || isGiven ? [] : [makeGateway({ domain })];
}

/** Manifests as kubectl would apply them. */
export function toCluster({ flag }: Invocation, given: readonly Manifest[]): Cluster {
  const namespace = flag(CLUSTER_FLAGS.namespace) ?? 'default';
  const manifests = given.map((manifest) => {
    const { object } = manifest;
    if (CLUSTER_WIDE.test(object.kind) || object.metadata?.namespace) return manifest;
    return { ...manifest, object: { ...object, metadata: { ...object.metadata, namespace } } };
  });
  const [objects, locate] = [objectsOf(manifests), locateAmong(manifests)];
  return {
    manifests,
    objects: [...defaultGatewayFor(flag(CLUSTER_FLAGS.domain), objects), ...objects],
    locate: ({ object, path }) =>
      object ? locate({ code: '', severity: 'info', message: '', object, path }) : {},
  };
}

/** The library's options for those flags, with progress. */
export function accessOptions({ flag, limits, terminal }: Invocation, doing: string): AccessOptions {
  const emulate = flag(CLUSTER_FLAGS.emulate) ?? '3.10';
  return {
    emulate: emulate === 'none' ? undefined : emulate,
    jwtHandler: flag(CLUSTER_FLAGS.jwtHandler),
    harmless: flag(CLUSTER_FLAGS.harmless),
    limits,
    onProgress: (done, total) => terminal.progress(`${doing} host ${done + 1} of ${total}`),
  };
}
