import type { Diagnostic, LimitOptions, Objects, Result } from '@pureplane/core';
import { CappedList, checkOptions, fail, oneOf, resolveLimits, succeed } from '@pureplane/core/internal';
import type { AuthzCode } from '../model/codes.js';
import { type AuthzLimits, DEFAULT_AUTHZ_LIMITS } from '../model/limits.js';
import { buildDefaultPolicy, isDefault, type KubernetesRelease } from '../policy/defaults.js';
import type { Target } from '../policy/findings.js';
import { addMissing, applyRbacObject, type Loader, loadObjects, type Review } from '../policy/load.js';
import { Policy } from '../policy/policy.js';
import { isRbacKind, POLICY_OPTIONS, type PolicyOptions } from '../policy/read.js';
import { isCrdKind, ResourceCatalog } from '../policy/resources.js';
import { RbacStore } from '../policy/store.js';

/** Options of {@link createRbacAuthorizer} and {@link compareRbac}. */
export interface RbacAuthorizerOptions extends PolicyOptions, LimitOptions<AuthzLimits> {
  /**
   * Adds the default roles and bindings of a Kubernetes release, such as `cluster-admin` and `view`. An object
   * of the same name takes a default's place. `auto` adds the newest release's, unless the objects are a dump
   * that has its own.
   */
  readonly bootstrap?: KubernetesRelease | 'auto' | undefined;
}

/** One cluster's roles and bindings. */
export interface LoadedPolicy extends Target {
  readonly loader: Loader;
}

function isPolicyKind(apiVersion: string, kind: string): boolean {
  return isRbacKind(apiVersion, kind) || isCrdKind(apiVersion, kind);
}

function addDefaults(store: RbacStore, isUnlessDumped: boolean): void {
  // One default alone may be a manifest that someone copied and edited.
  const isDumped = (type: 'role' | 'binding'): boolean =>
    isUnlessDumped &&
    ['cluster-admin', 'system:kube-scheduler'].every((name) => {
      const landmark = store.get({ type, namespace: '', name });
      return landmark !== undefined && isDefault(landmark.manifest);
    });
  const dumped = { role: isDumped('role'), binding: isDumped('binding') };
  addMissing(
    store,
    buildDefaultPolicy().filter(({ kind }) => !dumped[kind.endsWith('Binding') ? 'binding' : 'role']),
  );
}

/** Reads the roles, bindings and CustomResourceDefinitions among some objects. */
export function loadPolicy(
  objects: Objects,
  options: RbacAuthorizerOptions,
): Result<LoadedPolicy, AuthzCode> {
  checkOptions(options, { ...POLICY_OPTIONS, bootstrap: oneOf('1.34', 'auto') });
  const limits = resolveLimits(DEFAULT_AUTHZ_LIMITS, options.limits);
  const [store, catalog] = [new RbacStore(limits), new ResourceCatalog()];
  const sources = [{ cluster: '', store }];
  const policy = new Policy({ clusterRoleBindings: sources, roleBindings: sources, roles: sources });
  const target = { store, policy, catalog, options };
  const loader: Loader = {
    isWanted: isPolicyKind,
    apply: (object, change, found) =>
      isRbacKind(object.apiVersion, object.kind)
        ? applyRbacObject(object, change, target, found)
        : void catalog.apply(object, change === 'delete'),
  };
  const diagnostics = new CappedList<Diagnostic<AuthzCode>>(limits);
  const reviews: Review[] = [];
  if (!loadObjects(objects, loader, limits, diagnostics, reviews)) return fail(diagnostics.items);
  if (options.bootstrap) addDefaults(store, options.bootstrap === 'auto');
  for (const review of reviews) review();
  return succeed({ ...target, loader }, diagnostics.items);
}
