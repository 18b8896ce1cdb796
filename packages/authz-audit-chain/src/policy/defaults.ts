import type { NewObject } from '@pureplane/core';
import type { ClusterObject } from '@pureplane/core/internal';
import { RBAC_GROUP } from '../model/names.js';
import { DEFAULT_BINDINGS, DEFAULT_ROLES } from './kubernetes-1.34.js';
import { bindingManifest, roleManifest } from './manifests.js';
import type { PolicyRule, Subject } from './objects.js';

/** The release of Kubernetes whose default roles and bindings are known. */
export type KubernetesRelease = '1.34';

const DEFAULTS_LABEL = 'kubernetes.io/bootstrapping';
const AGGREGATE_TO = `${RBAC_GROUP}/aggregate-to-`;

function split(text: string, separator: string): string[] {
  return text === '' ? [] : text.split(separator);
}

/** Rules in the notation of the generated table. */
export function parseRules(text: string): PolicyRule[] {
  return split(text, ' ').map((rule) => {
    const [verbs = [], second = [], resources, resourceNames] = rule
      .split('|')
      .map((list) => list.split(','));
    if (resources === undefined) return { verbs, nonResourceURLs: second };
    return { verbs, apiGroups: second, resources, ...(resourceNames && { resourceNames }) };
  });
}

function placeOf(id: string): { name: string; namespace: string } {
  const slash = id.indexOf('/');
  return { name: id.slice(slash + 1), namespace: id.slice(0, Math.max(0, slash)) };
}

function parseSubject(text: string): Subject {
  const [kind, id = ''] = text.split('|');
  return kind === 'User' || kind === 'Group'
    ? { kind, name: id }
    : { kind: 'ServiceAccount', ...placeOf(id) };
}

function labelled(object: NewObject, feeds = ''): NewObject {
  const labels = { [DEFAULTS_LABEL]: 'rbac-defaults', ...(feeds && { [AGGREGATE_TO + feeds]: 'true' }) };
  return { ...object, metadata: { ...object.metadata, labels } };
}

/** The roles and bindings that every API server creates. `edit` may change the rules of each role. */
export function buildDefaultPolicy(
  cluster?: string,
  edit: (id: string, rules: PolicyRule[]) => PolicyRule[] = (_id, rules) => rules,
): NewObject[] {
  const roles = DEFAULT_ROLES.map(([id, rules, feeds, collects]) => ({
    ...labelled(roleManifest({ ...placeOf(id), cluster }, edit(id, parseRules(rules))), feeds),
    ...(collects && {
      aggregationRule: { clusterRoleSelectors: [{ matchLabels: { [AGGREGATE_TO + collects]: 'true' } }] },
    }),
  }));
  const bindings = DEFAULT_BINDINGS.map(([id, name, subjects]) => {
    const place = { ...placeOf(id), cluster };
    const role = { kind: place.namespace ? 'Role' : 'ClusterRole', name };
    return labelled(bindingManifest(place, role, split(subjects, ' ').map(parseSubject)));
  });
  return [...roles, ...bindings];
}

/** Whether an API server made an object, or a manifest stands in for one that it made. */
export function isDefault({ metadata }: ClusterObject): boolean {
  return metadata.labels?.[DEFAULTS_LABEL] === 'rbac-defaults';
}

/** Whether every cluster has a role. */
export function isDefaultRole(namespace: string, name: string): boolean {
  const id = namespace === '' ? name : `${namespace}/${name}`;
  return DEFAULT_ROLES.some(([known]) => known === id);
}
