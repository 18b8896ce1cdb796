import type { Diagnostic, InputCode } from '@pureplane/core';
import {
  append,
  type ClusterObject,
  compareUtf8,
  type KindFilter,
  kindFilter,
  valueAt,
} from '@pureplane/core/internal';
import {
  compareByAge,
  KORIFI_GROUP,
  type KorifiBinding,
  type KorifiInstance,
  readBinding,
  readInstance,
} from '@pureplane/vcap-services-builder/internal';

/** The kinds that the migration reads and writes. */
export const KORIFI_KINDS: KindFilter = /* @__PURE__ */ kindFilter({
  Secret: '',
  CustomResourceDefinition: 'apiextensions.k8s.io',
  CFApp: KORIFI_GROUP,
  CFServiceInstance: KORIFI_GROUP,
  CFServiceBinding: KORIFI_GROUP,
  ServiceBinding: 'servicebinding.io',
});

/** A key for something in a namespace. The length keeps any two pairs apart. */
export function scopedKey(namespace: string, name: string): string {
  return `${namespace.length}:${namespace}/${name}`;
}

/** The caller's objects, indexed. The order in which they were given makes no difference. */
export class Snapshot {
  readonly instances: KorifiInstance[] = [];
  /** App bindings, oldest first. */
  readonly bindings: KorifiBinding[] = [];
  /** Whether some object could not be read, so that absence proves nothing. */
  readonly isIncomplete: boolean;

  private readonly objects = new Map<string, Map<string, ClusterObject>>();
  private readonly unreadable = new Map<string, Diagnostic>();
  private readonly instancesByName = new Map<string, KorifiInstance>();
  private readonly instancesBySecret = new Map<string, KorifiInstance[]>();
  private readonly bindingsByInstance = new Map<string, KorifiBinding[]>();
  private readonly bindingsByApp = new Map<string, KorifiBinding[]>();

  constructor(
    /** Everything that was read, workloads included if they were asked for. */
    readonly all: readonly ClusterObject[],
    diagnostics: Diagnostic<InputCode>[],
  ) {
    for (const object of all) this.add(object, diagnostics);
    this.instances.sort((a, b) => compareUtf8(a.namespace, b.namespace) || compareUtf8(a.name, b.name));
    this.bindings.sort((a, b) => compareUtf8(a.namespace, b.namespace) || compareByAge(a, b));
    for (const instance of this.instances) {
      this.instancesByName.set(scopedKey(instance.namespace, instance.name), instance);
      for (const name of new Set([instance.secretName, instance.credentialsName])) {
        if (name) append(this.instancesBySecret, scopedKey(instance.namespace, name), instance);
      }
    }
    for (const binding of this.bindings) {
      if (!binding.deleting)
        append(this.bindingsByInstance, scopedKey(binding.namespace, binding.instanceName), binding);
      append(this.bindingsByApp, scopedKey(binding.namespace, binding.appName), binding);
    }
    const ignored = diagnostics.filter(({ code }) => code === 'object-ignored');
    for (const diagnostic of ignored) {
      const { object } = diagnostic;
      if (object)
        this.unreadable.set(`${object.kind}/${scopedKey(object.namespace ?? '', object.name)}`, diagnostic);
    }
    this.isIncomplete = ignored.length > 0;
  }

  get(kind: string, namespace: string, name: string): ClusterObject | undefined {
    return this.objects.get(kind)?.get(scopedKey(namespace, name));
  }

  ofKind(kind: string): Iterable<ClusterObject> {
    return this.objects.get(kind)?.values() ?? [];
  }

  has(kind: string): boolean {
    return this.objects.has(kind);
  }

  /** Whether the object was given but had to be ignored. It exists, and nothing more is known. */
  isUnreadable(kind: string, namespace: string, name: string): boolean {
    return this.whyUnreadable(kind, namespace, name) !== undefined;
  }

  whyUnreadable(kind: string, namespace: string, name: string): Diagnostic | undefined {
    return this.isIncomplete ? this.unreadable.get(`${kind}/${scopedKey(namespace, name)}`) : undefined;
  }

  instance(namespace: string, name: string): KorifiInstance | undefined {
    return this.instancesByName.get(scopedKey(namespace, name));
  }

  /** The instances whose spec or status names a Secret. */
  instancesUsing(namespace: string, secretName: string): readonly KorifiInstance[] {
    return this.instancesBySecret.get(scopedKey(namespace, secretName)) ?? [];
  }

  /** An instance's bindings, without those being deleted. */
  bindingsOf({ namespace, name }: KorifiInstance): readonly KorifiBinding[] {
    return this.bindingsByInstance.get(scopedKey(namespace, name)) ?? [];
  }

  /** An app's bindings, with those being deleted. */
  bindingsOfApp(namespace: string, app: string): readonly KorifiBinding[] {
    return this.bindingsByApp.get(scopedKey(namespace, app)) ?? [];
  }

  private add(object: ClusterObject, diagnostics: Diagnostic<InputCode>[]): void {
    const { kind, metadata } = object;
    const ofKind = this.objects.get(kind) ?? new Map<string, ClusterObject>();
    const key = scopedKey(metadata.namespace ?? '', metadata.name ?? '');
    if (ofKind.has(key)) return;
    this.objects.set(kind, ofKind.set(key, object));
    const instance = kind === 'CFServiceInstance' && readInstance(object, diagnostics);
    const binding = kind === 'CFServiceBinding' && readBinding(object, diagnostics);
    if (instance) this.instances.push(instance);
    if (binding && binding.appName !== '') this.bindings.push(binding);
  }
}

/** The non-empty string under a path. */
export function textAt(root: unknown, ...path: string[]): string | undefined {
  const value = valueAt(root, path);
  return typeof value === 'string' && value !== '' ? value : undefined;
}
