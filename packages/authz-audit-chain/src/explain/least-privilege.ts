import { append, compareUtf8, isDnsLabel } from '@pureplane/core/internal';
import { combinedResource, type RequestAttributes, type User } from '../model/attributes.js';
import { splitServiceAccount } from '../model/names.js';
import { NO_RULE, type Rule, ruleKey, type Subject } from '../policy/objects.js';

/**
 * The rule that allows one request and as little else as RBAC can express. There is none for a request that
 * holds a `*`: anyone can send one, and in a rule it would be a wildcard.
 */
export function ruleFor(request: RequestAttributes): Rule | undefined {
  const { verb, apiGroup, resource, namespace, name, path } = request;
  if (verb === '*' || (namespace !== '' && !isDnsLabel(namespace))) return undefined;
  if (!request.resourceRequest) {
    return path.endsWith('*') || namespace !== ''
      ? undefined
      : { ...NO_RULE, verbs: [verb], nonResourceURLs: [path] };
  }
  if (apiGroup === '*' || resource === '*' || resource.startsWith('*/')) return undefined;
  const resourceNames = name === '' ? [] : [name];
  return {
    ...NO_RULE,
    verbs: [verb],
    apiGroups: [apiGroup],
    resources: [combinedResource(request)],
    resourceNames,
  };
}

/** Joins the rules that differ in one field only, which allows nothing more than they do apart. */
function mergeOn(field: keyof Rule, rules: readonly Rule[]): Rule[] {
  const values = new Map<string, Rule[]>();
  for (const rule of rules) {
    // An empty list of names means every name, so it must not be joined with a list that has some.
    append(values, ruleKey({ ...rule, [field]: rule[field].length > 0 ? [''] : [] }), rule);
  }
  return [...values.values()].map((alike) => ({
    ...(alike[0] ?? NO_RULE),
    [field]: [...new Set(alike.flatMap((rule) => rule[field]))].sort(compareUtf8),
  }));
}

/** Few rules that allow exactly what some distinct rules do, whatever their order. */
export function mergeRules(byKey: ReadonlyMap<string, Rule>): Rule[] {
  const needed = [...byKey]
    .sort(([a], [b]) => compareUtf8(a, b))
    .map(([, rule]) => rule)
    .filter((rule) => rule.resourceNames.length === 0 || !byKey.has(ruleKey({ ...rule, resourceNames: [] })));
  const fields = ['verbs', 'resourceNames', 'resources', 'nonResourceURLs'] as const;
  return fields.reduce((rules, field) => mergeOn(field, rules), needed);
}

/** The subject that names one user. */
export function subjectOf({ name }: User): Subject | undefined {
  const account = splitServiceAccount(name);
  if (account) return { kind: 'ServiceAccount', name: account.name, namespace: account.namespace };
  return name === '' ? undefined : { kind: 'User', name };
}
