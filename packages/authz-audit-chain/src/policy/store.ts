import { remember } from '@pureplane/core/internal';
import type { AuthzLimits } from '../model/limits.js';
import { serviceAccountUser } from '../model/names.js';
import { Aggregation } from './aggregation.js';
import { compareGrants, type Grant } from './grants.js';
import type { Binding, Role, Rule, Subject } from './objects.js';

/** All that the bindings of one scope give one user or group. A change replaces it, so it can key a cache. */
export interface Holdings {
  /** In the order in which they are tried, once `isSorted`. Read them through {@link grantsOf}. */
  grants: Grant[];
  isSorted: boolean;
}

/** The bindings of one namespace, or the ClusterRoleBindings. */
export interface Scope {
  readonly bindings: Map<string, Binding>;
  readonly users: Map<string, Holdings>;
  readonly groups: Map<string, Holdings>;
}

/** The grants of a subject in order. Sorting on first use keeps loading linear. */
export function grantsOf(holdings: Holdings): readonly Grant[] {
  if (!holdings.isSorted) holdings.grants.sort(compareGrants);
  holdings.isSorted = true;
  return holdings.grants;
}

function slotOf(scope: Scope, subject: Subject): [Map<string, Holdings>, string] {
  if (subject.kind === 'ServiceAccount')
    return [scope.users, serviceAccountUser(subject.namespace, subject.name)];
  return [subject.kind === 'Group' ? scope.groups : scope.users, subject.name];
}

/** The roles and bindings of one cluster, indexed by namespace (`''` for the cluster's own) and subject. */
export class RbacStore {
  readonly limits: AuthzLimits;
  readonly scopes = new Map<string, Scope>();
  /** Grows with every change to a role. */
  roleRevision = 0;
  private readonly roles = new Map<string, Map<string, Role>>();
  private aggregated: Aggregation | undefined;

  constructor(limits: AuthzLimits) {
    this.limits = limits;
  }

  get aggregation(): Aggregation {
    this.aggregated ??= new Aggregation(this.roles.get('')?.values() ?? [], this.limits.maxAggregationSteps);
    return this.aggregated;
  }

  get isEmpty(): boolean {
    return this.scopes.size === 0 && this.roles.size === 0;
  }

  hasRole(namespace: string, name: string): boolean {
    return this.roles.get(namespace)?.has(name) ?? false;
  }

  /** The rules of a role, or `undefined` if there is no such role or aggregation is past its limit. */
  rulesOf(namespace: string, name: string): readonly Rule[] | undefined {
    const role = this.roles.get(namespace)?.get(name);
    return role?.selectors.length ? this.aggregation.rulesOf(role) : role?.rules;
  }

  get({
    type,
    namespace,
    name,
  }: Pick<Role | Binding, 'type' | 'namespace' | 'name'>): Role | Binding | undefined {
    return (type === 'role' ? this.roles.get(namespace) : this.scopes.get(namespace)?.bindings)?.get(name);
  }

  /** The ClusterRole from which an aggregated one has a rule. */
  supplierOf(name: string, rule: Rule): Role | undefined {
    const role = this.roles.get('')?.get(name);
    return role?.selectors.length ? this.aggregation.supplierOf(role, rule) : undefined;
  }

  /** Adds an object in place of its namesake, which is returned. */
  put(object: Role | Binding): Role | Binding | undefined {
    const previous = this.remove(object);
    if (object.type === 'binding') this.addBinding(object);
    else remember(this.roles, object.namespace, () => new Map()).set(object.name, object);
    return previous;
  }

  /** Removes an object, and returns it if it was there. */
  remove({
    type,
    namespace,
    name,
  }: Pick<Role | Binding, 'type' | 'namespace' | 'name'>): Role | Binding | undefined {
    return type === 'binding' ? this.removeBinding(namespace, name) : this.removeRole(namespace, name);
  }

  private removeRole(namespace: string, name: string): Role | undefined {
    this.roleRevision++;
    if (namespace === '') this.aggregated = undefined;
    const roles = this.roles.get(namespace);
    const role = roles?.get(name);
    roles?.delete(name);
    if (roles?.size === 0) this.roles.delete(namespace);
    return role;
  }

  private addBinding(binding: Binding): void {
    const scope = remember(this.scopes, binding.namespace, () => ({
      bindings: new Map(),
      users: new Map(),
      groups: new Map(),
    }));
    scope.bindings.set(binding.name, binding);
    binding.subjects.forEach((subject, position) => {
      const grant: Grant = { binding, subject, position, reason: undefined };
      const [subjects, key] = slotOf(scope, subject);
      const grants = subjects.get(key)?.grants;
      grants?.push(grant);
      subjects.set(key, { grants: grants ?? [grant], isSorted: grants === undefined });
    });
  }

  private removeBinding(namespace: string, name: string): Binding | undefined {
    const scope = this.scopes.get(namespace);
    const binding = scope?.bindings.get(name);
    if (scope === undefined || binding === undefined) return undefined;
    scope.bindings.delete(name);
    if (scope.bindings.size === 0) this.scopes.delete(namespace);
    for (const subject of binding.subjects) {
      const [subjects, key] = slotOf(scope, subject);
      const grants = subjects.get(key)?.grants.filter((grant) => grant.binding !== binding) ?? [];
      if (grants.length === 0) subjects.delete(key);
      else subjects.set(key, { grants, isSorted: false });
    }
    return binding;
  }
}
