import type { ObjectRef } from '@pureplane/core';
import { type ClusterObject, remember } from '@pureplane/core/internal';
import { RBAC_GROUP } from '../model/names.js';

/** One rule of a role, as it stands in a manifest. */
export type PolicyRule = {
  verbs: string[];
  apiGroups?: string[];
  resources?: string[];
  resourceNames?: string[];
  nonResourceURLs?: string[];
};

/** Whom a binding names. */
export type Subject =
  { kind: 'User' | 'Group'; name: string } | { kind: 'ServiceAccount'; name: string; namespace: string };

/** A rule with no list absent. */
export type Rule = Readonly<Record<keyof PolicyRule, readonly string[]>>;

/** The base from which rules are built. */
export const NO_RULE: Rule = {
  verbs: [],
  apiGroups: [],
  resources: [],
  resourceNames: [],
  nonResourceURLs: [],
};

/** One condition on labels. An entry of `matchLabels` is an `In` with one value. */
export interface LabelRequirement {
  readonly key: string;
  readonly operator: string;
  readonly values: readonly string[];
}

/** A Role, or with `namespace` empty a ClusterRole. */
export interface Role {
  readonly type: 'role';
  readonly name: string;
  readonly namespace: string;
  readonly labels: Readonly<Record<string, string>>;
  readonly rules: readonly Rule[];
  /** The selectors of its `aggregationRule`, if it has one. */
  readonly selectors: readonly (readonly LabelRequirement[])[];
  /** Whether it came from a server, whose controller has had its say. */
  readonly stored: boolean;
  readonly manifest: ClusterObject;
}

/** A RoleBinding, or with `namespace` empty a ClusterRoleBinding. */
export interface Binding {
  readonly type: 'binding';
  readonly name: string;
  readonly namespace: string;
  readonly roleKind: string;
  readonly roleName: string;
  readonly subjects: readonly Subject[];
  readonly manifest: ClusterObject;
}

/** Where a permission comes from. */
export type Origin = {
  binding: ObjectRef;
  role: ObjectRef;
  /** The ClusterRole that supplies the rule, if `role` is aggregated. */
  aggregatedFrom?: ObjectRef;
};

export const RBAC_VERSION = `${RBAC_GROUP}/v1`;

/** The kind of a role or a binding. */
export function kindOf({ type, namespace }: Pick<Role | Binding, 'type' | 'namespace'>): string {
  return `${namespace === '' ? 'Cluster' : ''}${type === 'role' ? 'Role' : 'RoleBinding'}`;
}

/** The reference to a role or a binding. */
export function rbacRef(object: Role | Binding): ObjectRef {
  const { namespace, name } = object;
  return { apiVersion: RBAC_VERSION, kind: kindOf(object), ...(namespace && { namespace }), name };
}

/** The reference to the role of a binding. */
export function roleRefOf({ roleKind: kind, roleName: name, namespace }: Binding): ObjectRef {
  return { apiVersion: RBAC_VERSION, kind, ...(kind === 'Role' && namespace && { namespace }), name };
}

/** A copy of a rule as a manifest has it, without the empty lists. */
export function toPolicyRule({
  verbs,
  apiGroups,
  resources,
  resourceNames,
  nonResourceURLs,
}: Rule): PolicyRule {
  if (nonResourceURLs.length > 0) return { verbs: [...verbs], nonResourceURLs: [...nonResourceURLs] };
  const names = resourceNames.length > 0 && { resourceNames: [...resourceNames] };
  return { verbs: [...verbs], apiGroups: [...apiGroups], resources: [...resources], ...names };
}

/** {@link toPolicyRule} for one answer, in which a rule that is given many times is copied once. */
export function createRuleCopier(): (rule: Rule) => PolicyRule {
  const copies = new Map<Rule, PolicyRule>();
  return (rule) => remember(copies, rule, () => toPolicyRule(rule));
}

/** A text that is equal for identical rules. */
export function ruleKey({ verbs, apiGroups, resources, resourceNames, nonResourceURLs }: Rule): string {
  return JSON.stringify([verbs, apiGroups, resources, resourceNames, nonResourceURLs]);
}

/** The number of entries in a rule. */
export function sizeOf({ verbs, apiGroups, resources, resourceNames, nonResourceURLs }: Rule): number {
  return verbs.length + apiGroups.length + resources.length + resourceNames.length + nonResourceURLs.length;
}
