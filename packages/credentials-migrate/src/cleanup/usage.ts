import { append, type ClusterObject, groupOf } from '@pureplane/core/internal';
import type { KorifiInstance } from '@pureplane/vcap-services-builder/internal';
import { unseenBindingsOf } from '../app/unseen.js';
import { APP_LABEL, serviceBindingOf } from '../binding/service-binding.js';
import { scopedKey, textAt } from '../cluster/snapshot.js';
import type { Planning } from '../planning/planning.js';
import { isRollingOut, isWorkload, secretsListedBy, secretsUsedBy } from './workloads.js';

const STATUS_REFERENCES = ['binding', 'credentials', 'mountSecretRef', 'envSecretRef'];

/** Who uses which Secret, and whether the objects are enough to tell. */
export class Usage {
  private readonly users = new Map<string, ClusterObject[]>();
  private readonly owned = new Map<string, ClusterObject[]>();
  private readonly rollouts = new Map<string, ClusterObject[]>();
  /** Kinds by namespace. */
  private readonly seen = new Set<string>();
  /** The namespaces in which a ServiceBinding names a binding that was not given. */
  private readonly hiddenBindings = new Set<string>();

  constructor(private readonly planning: Planning) {
    for (const object of planning.snapshot.all) this.add(object);
  }

  /** The Secrets that name an instance as an owner. */
  secretsOwnedBy({ namespace, name }: KorifiInstance): readonly ClusterObject[] {
    return this.owned.get(scopedKey(namespace, name)) ?? [];
  }

  /** The objects that name a Secret, and the instance's StatefulSets that may still start pods of an older template. */
  usersOf(instance: KorifiInstance, secretName: string): ClusterObject[] {
    const { snapshot } = this.planning;
    const { namespace } = instance;
    const apps = new Set(snapshot.bindingsOf(instance).map(({ appName }) => appName));
    return [
      ...snapshot.instancesUsing(namespace, secretName).map(({ object }) => object),
      ...(this.users.get(scopedKey(namespace, secretName)) ?? []),
      ...[...apps].flatMap((app) => this.rollouts.get(scopedKey(namespace, app)) ?? []),
    ];
  }

  /** What would have to be given as well, before the absence of users means anything. */
  findGap(instance: KorifiInstance): string | undefined {
    const { planning, hiddenBindings } = this;
    if (planning.snapshot.isIncomplete) return 'some objects could not be read';
    if (!this.sees('Pod', instance) && !this.sees('StatefulSet', instance))
      return 'no Pods or StatefulSets of its namespace were given';
    const hasHidden =
      unseenBindingsOf(planning, instance).length > 0 || hiddenBindings.has(instance.namespace);
    if (hasHidden && !planning.isStated('CFServiceBinding'))
      return 'other objects name a CFServiceBinding that was not given';
    const lacksServiceBinding =
      planning.release.hasServiceBindings &&
      planning.snapshot
        .bindingsOf(instance)
        .some((binding) => binding.mountName && !serviceBindingOf(planning, binding));
    return lacksServiceBinding && !planning.isStated('ServiceBinding')
      ? 'the ServiceBinding of one of its bindings was not given'
      : undefined;
  }

  /** Whether a kind was listed where it matters. A space whose instance has no bindings may well run nothing. */
  sees(kind: 'Pod' | 'StatefulSet', instance: KorifiInstance): boolean {
    const { snapshot } = this.planning;
    if (this.planning.isStated(kind) || this.seen.has(scopedKey(instance.namespace, kind))) return true;
    return snapshot.has(kind) && snapshot.bindingsOf(instance).length === 0;
  }

  private add(object: ClusterObject): void {
    const { kind, metadata } = object;
    const { namespace = '', ownerReferences = [], labels } = metadata;
    this.seen.add(scopedKey(namespace, kind));
    for (const name of secretsNamedBy(object)) append(this.users, scopedKey(namespace, name), object);
    if (kind === 'Secret') {
      for (const owner of ownerReferences) {
        if (owner.kind === 'CFServiceInstance') append(this.owned, scopedKey(namespace, owner.name), object);
      }
    } else if (
      kind === 'ServiceBinding' &&
      textAt(object, 'spec', 'service', 'kind') === 'CFServiceBinding'
    ) {
      const binding = textAt(object, 'spec', 'service', 'name');
      if (binding && !this.planning.snapshot.get('CFServiceBinding', namespace, binding))
        this.hiddenBindings.add(namespace);
    } else if (kind === 'StatefulSet' && isRollingOut(object)) {
      const app = labels?.[APP_LABEL] ?? textAt(object, 'spec', 'template', 'metadata', 'labels', APP_LABEL);
      if (app) append(this.rollouts, scopedKey(namespace, app), object);
    }
  }
}

function secretsNamedBy(object: ClusterObject): Iterable<string> {
  const { apiVersion, kind } = object;
  if (isWorkload(groupOf(apiVersion), kind)) return secretsUsedBy(object);
  if (kind === 'CFApp') return secretsListedBy(object);
  if (kind !== 'CFServiceBinding' && kind !== 'ServiceBinding') return [];
  const names = STATUS_REFERENCES.map((field) => textAt(object, 'status', field, 'name'));
  // A ServiceBinding can also take a Secret as its service.
  if (textAt(object, 'spec', 'service', 'kind') === 'Secret')
    names.push(textAt(object, 'spec', 'service', 'name'));
  return new Set(names.filter((name) => name !== undefined));
}
