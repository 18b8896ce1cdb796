import { type FieldPath, refOf } from '@pureplane/core';
import {
  type ClusterObject,
  createReporter,
  Fields,
  groupOf,
  type Hint,
  hint,
  isDnsSubdomain,
  isLabelKey,
  isLabelValue,
  type OnFault,
  type OptionRules,
  oneOf,
  option,
  quote,
} from '@pureplane/core/internal';
import type { Findings } from '../model/codes.js';
import type { AuthzLimits } from '../model/limits.js';
import { isPathSegment, RBAC_GROUP } from '../model/names.js';
import { reportUnknownFields } from './lint.js';
import { indexEntries } from './match.js';
import {
  type Binding,
  type LabelRequirement,
  NO_RULE,
  RBAC_VERSION,
  type Role,
  type Rule,
  type Subject,
} from './objects.js';

/** How RBAC objects are read. */
export interface PolicyOptions {
  /** The namespace of Roles and RoleBindings that name none, like kubectl's `-n`. Without it they are ignored. */
  readonly defaultNamespace?: string | undefined;
  /**
   * Where a ClusterRole with an `aggregationRule` gets its rules. `compute` derives them as the controller
   * would, and `stored` takes its `rules` as they stand. The default, `auto`, computes them for a manifest;
   * one that has a `resourceVersion` keeps its rules and gains those of the manifests that it selects.
   */
  readonly aggregation?: 'auto' | 'compute' | 'stored' | undefined;
}

/** The values that {@link PolicyOptions} may have. */
export const POLICY_OPTIONS: OptionRules<PolicyOptions> = {
  aggregation: /* @__PURE__ */ oneOf('auto', 'compute', 'stored'),
};

export const NAMESPACE_HINT: Hint = /* @__PURE__ */ (() =>
  hint`Set metadata.namespace, or pass ${option('defaultNamespace')}.`)();

export const BOOTSTRAP_HINT: Hint = /* @__PURE__ */ (() =>
  hint`Pass ${option('bootstrap')} to add what every cluster has.`)();

const KINDS = ['ClusterRole', 'ClusterRoleBinding', 'Role', 'RoleBinding'];

/** Whether objects of a kind are part of an RBAC policy. */
export function isRbacKind(apiVersion: string, kind: string): boolean {
  return KINDS.includes(kind) && groupOf(apiVersion) === RBAC_GROUP;
}

/** Which role or binding an object is, whatever else it holds. */
export function identify(
  object: ClusterObject,
  { defaultNamespace = '' }: PolicyOptions,
): Pick<Role | Binding, 'type' | 'namespace' | 'name'> | undefined {
  const { kind, name, namespace = defaultNamespace } = refOf(object);
  const type = kind.endsWith('Binding') ? 'binding' : 'role';
  if (kind.startsWith('Cluster')) return { type, namespace: '', name };
  return namespace === '' ? undefined : { type, namespace, name };
}

/** Reads a role or a binding. One that the server would refuse is in no cluster, so it grants nothing here. */
export function readRbacObject(
  object: ClusterObject,
  options: PolicyOptions,
  limits: AuthzLimits,
  diagnostics: Findings,
): Role | Binding | undefined {
  const report = createReporter(diagnostics, refOf(object));
  const id = identify(object, options);
  if (id === undefined) {
    report.warning(
      'namespace-missing',
      ['metadata', 'namespace'],
      'Ignored, since it has no namespace.',
      NAMESPACE_HINT,
    );
    return undefined;
  }
  let faults = 0;
  const refuse: OnFault = (path, message) => {
    if (faults++ > limits.maxDiagnostics) return;
    const remedy = 'Correct the field. Until then the object grants nothing.';
    report.warning('object-refused', path, `${message} The API server would refuse the object.`, remedy);
  };
  const read = parseRbacObject(object, id, options, refuse);
  if (faults <= limits.maxDiagnostics) reportUnknownFields(object, report.warning);
  return faults > 0 ? undefined : read;
}

/** Reads a role or a binding as far as it can be read, and tells `refuse` what the server would refuse. */
export function parseRbacObject(
  manifest: ClusterObject,
  { name, namespace }: Pick<Role, 'name' | 'namespace'>,
  { aggregation }: PolicyOptions,
  refuse: OnFault,
): Role | Binding {
  if (manifest.apiVersion !== RBAC_VERSION) refuse(['apiVersion'], `Only ${RBAC_VERSION} is served.`);
  checkName(name, ['metadata', 'name'], refuse);
  const fields = new Fields(manifest, refuse);
  if (manifest.kind.endsWith('Binding')) {
    const roleRef = fields.child('roleRef');
    const roleName = roleRef.text('name');
    checkName(roleName, ['roleRef', 'name'], refuse);
    checkGroup(roleRef, RBAC_GROUP, refuse);
    const subjects = fields.children('subjects', (subject) => readSubject(subject, namespace, refuse));
    // A wrong `roleRef.kind` is let through: it resolves to no role, and the reason of a refusal then says so.
    return { type: 'binding', name, namespace, roleKind: roleRef.text('kind'), roleName, subjects, manifest };
  }
  return {
    type: 'role',
    name,
    namespace,
    labels: manifest.metadata.labels ?? {},
    rules: fields.children('rules', (rule) => readRule(rule, namespace, refuse)),
    selectors: namespace === '' && aggregation !== 'stored' ? readSelectors(fields, refuse) : [],
    stored: aggregation !== 'compute' && Boolean(manifest.metadata.resourceVersion),
    manifest,
  };
}

function checkName(name: string, path: FieldPath, refuse: OnFault): void {
  if (name === '') refuse(path, 'A name is required.');
  else if (!isPathSegment(name)) refuse(path, `${quote(name)} is "." or "..", or holds "/" or "%".`);
}

function readRule(fields: Fields, namespace: string, refuse: OnFault): Rule {
  const list = (key: keyof Rule): readonly string[] =>
    fields.has(key) ? indexEntries(fields.texts(key)) : NO_RULE[key];
  const rule = {
    verbs: list('verbs'),
    apiGroups: list('apiGroups'),
    resources: list('resources'),
    resourceNames: list('resourceNames'),
    nonResourceURLs: list('nonResourceURLs'),
  };
  const refuseAt = (key: keyof Rule, message: string): void => refuse([...fields.path, key], message);
  if (rule.verbs.length === 0) refuseAt('verbs', 'A rule needs a verb.');
  if (rule.nonResourceURLs.length === 0) {
    if (rule.apiGroups.length === 0)
      refuseAt('apiGroups', 'A rule needs an API group; the core group is "".');
    if (rule.resources.length === 0) refuseAt('resources', 'A rule needs a resource.');
  } else if (namespace !== '') {
    refuseAt('nonResourceURLs', 'Only a ClusterRole can name URLs.');
  } else if (rule.apiGroups.length + rule.resources.length + rule.resourceNames.length > 0) {
    refuseAt('nonResourceURLs', 'A rule names either URLs or resources.');
  }
  return rule;
}

function readSelectors(role: Fields, refuse: OnFault): LabelRequirement[][] {
  if (!role.has('aggregationRule')) return [];
  const selectors = role
    .child('aggregationRule')
    .children('clusterRoleSelectors', (selector) => readSelector(selector, refuse));
  if (selectors.length === 0) refuse(['aggregationRule', 'clusterRoleSelectors'], 'A selector is required.');
  return selectors;
}

function readSelector(selector: Fields, refuse: OnFault): LabelRequirement[] {
  const labels = Object.entries(selector.map('matchLabels', (entries, key) => entries.text(key)));
  const requirements = [
    ...labels.map(([key, value]) => ({ key, operator: 'In', values: [value] })),
    ...selector.children('matchExpressions', readRequirement),
  ];
  for (const { key } of requirements.filter((requirement) => !isValidRequirement(requirement))) {
    refuse(selector.path, `The condition on ${quote(key)} has an invalid key, operator or values.`);
  }
  return requirements;
}

/** One entry of `matchExpressions`, or of the `requirements` of a review's selector. */
export function readRequirement(fields: Fields): LabelRequirement {
  return { key: fields.text('key'), operator: fields.text('operator'), values: fields.texts('values') };
}

function isValidRequirement({ key, operator, values }: LabelRequirement): boolean {
  const operators = values.length > 0 ? ['In', 'NotIn'] : ['Exists', 'DoesNotExist'];
  return operators.includes(operator) && isLabelKey(key) && values.every(isLabelValue);
}

function readSubject(fields: Fields, bindingNamespace: string, refuse: OnFault): Subject {
  const [kind, name] = [fields.text('kind'), fields.text('name')];
  const refuseAt = (key: string, message: string): void => refuse([...fields.path, key], message);
  if (kind === 'ServiceAccount') {
    const namespace = fields.text('namespace') || bindingNamespace;
    checkGroup(fields, '', refuse);
    if (!isDnsSubdomain(name)) refuseAt('name', `${quote(name)} cannot name a service account.`);
    if (namespace === '')
      refuseAt('namespace', 'A ClusterRoleBinding must give the namespace of a service account.');
    return { kind, name, namespace };
  }
  if (kind !== 'User' && kind !== 'Group') refuseAt('kind', 'Expected User, Group or ServiceAccount.');
  else checkGroup(fields, RBAC_GROUP, refuse);
  if (name === '') refuseAt('name', 'A name is required.');
  return { kind: kind === 'Group' ? kind : 'User', name };
}

function checkGroup(fields: Fields, expected: string, refuse: OnFault): void {
  if ((fields.text('apiGroup') || expected) !== expected) {
    refuse([...fields.path, 'apiGroup'], `Expected ${quote(expected)}.`);
  }
}
