import type { FieldPath } from '@pureplane/core';
import { type ClusterObject, isRecord, quote, type Report } from '@pureplane/core/internal';
import type { AuthzCode } from '../model/codes.js';
import { covers } from './match.js';
import type { Role, Rule } from './objects.js';
import { isNeverNamespaced, REQUEST_VERBS, type ResourceCatalog } from './resources.js';

/** The fields that an object may have, by the field under which it stands. */
const FIELDS: ReadonlyMap<string, readonly string[]> = /* @__PURE__ */ new Map([
  ['Role', ['apiVersion', 'kind', 'metadata', 'rules']],
  ['ClusterRole', ['apiVersion', 'kind', 'metadata', 'rules', 'aggregationRule']],
  ['RoleBinding', ['apiVersion', 'kind', 'metadata', 'roleRef', 'subjects']],
  ['ClusterRoleBinding', ['apiVersion', 'kind', 'metadata', 'roleRef', 'subjects']],
  ['rules', ['verbs', 'apiGroups', 'resources', 'resourceNames', 'nonResourceURLs']],
  ['roleRef', ['apiGroup', 'kind', 'name']],
  ['subjects', ['kind', 'name', 'namespace', 'apiGroup']],
  ['aggregationRule', ['clusterRoleSelectors']],
  ['clusterRoleSelectors', ['matchLabels', 'matchExpressions']],
  ['matchExpressions', ['key', 'operator', 'values']],
  [
    'metadata',
    [
      'name',
      'namespace',
      'labels',
      'annotations',
      'resourceVersion',
      'uid',
      'creationTimestamp',
      'managedFields',
      'generateName',
      'generation',
      'ownerReferences',
      'finalizers',
      'deletionTimestamp',
      'deletionGracePeriodSeconds',
      'selfLink',
    ],
  ],
]);

/** What becomes of an object when the server drops a field that narrows it. */
const EFFECTS: Readonly<Record<string, string>> = {
  resourceNames: ' Without it the rule covers every name.',
  matchLabels: ' Without it the selector may match every ClusterRole.',
  matchExpressions: ' Without it the selector may match every ClusterRole.',
};

function stem(field: string): string {
  return field.toLowerCase().replace(/[-_]|s$/g, '');
}

/** Reports the fields that kubectl would refuse. Other clients send them, and the server drops them. */
export function reportUnknownFields(object: ClusterObject, report: Report<AuthzCode>): void {
  const path: FieldPath = [];
  const visit = (value: unknown, known: readonly string[]): void => {
    if (typeof value !== 'object' || value === null) return;
    const descend = (step: string | number, child: unknown, fields: readonly string[]): void => {
      path.push(step);
      visit(child, fields);
      path.pop();
    };
    if (Array.isArray(value)) for (const [index, item] of value.entries()) descend(index, item, known);
    if (!isRecord(value)) return;
    for (const key in value) {
      if (known.includes(key)) {
        const fields = FIELDS.get(key);
        if (fields) descend(key, value[key], fields);
        continue;
      }
      const meant = known.find((field) => stem(field) === stem(key));
      report(
        'field-unknown',
        [...path, key],
        `The field ${quote(key)} is unknown. kubectl refuses the object, and from other clients the server drops the field.${EFFECTS[meant ?? ''] ?? ''}`,
        meant ? `Rename it to ${meant}.` : `Remove it. The fields here are ${known.slice(0, 5).join(', ')}.`,
      );
    }
  };
  visit(object, FIELDS.get(object.kind) ?? []);
}

/** Why an entry matches nothing, and the remedy. */
type Flaw = readonly [cause: string, hint: string];

const MAX_JUDGED = 10_000;
const STAR_HINT = 'List each value. A star is a wildcard only by itself.';

function flawOfVerb(verb: string): Flaw | undefined {
  if (REQUEST_VERBS.includes(verb)) return undefined;
  if (REQUEST_VERBS.includes(verb.toLowerCase()))
    return ['verbs are in lower case', `Write ${verb.toLowerCase()}.`];
  return flawOfPattern(verb);
}

function flawOfPattern(entry: string): Flaw | undefined {
  return entry !== '*' && entry.includes('*') ? ['it is not a pattern', STAR_HINT] : undefined;
}

function flawOfName(name: string, { verbs }: Rule): Flaw | undefined {
  // Users, groups and signers may have a star in their names.
  const isLiteral = name.includes('*') && verbs.every((verb) => REQUEST_VERBS.includes(verb) || verb === '*');
  return isLiteral ? ['names have no wildcard', 'List each name, or remove resourceNames.'] : undefined;
}

function flawOfUrl(url: string): Flaw | undefined {
  if (!url.startsWith('/') && !url.startsWith('*')) return ['every path starts with /', 'Add the slash.'];
  return /\*[^*]/.test(url)
    ? ['only a star at the end is a wildcard', 'Move the star to the end.']
    : undefined;
}

/** Only a resource that is known under another name or group is judged, since a cluster may serve more. */
function flawOfResource(entry: string, rule: Rule, role: Role, catalog: ResourceCatalog): Flaw | undefined {
  if (entry.replace(/^\*(?:\/|$)/, '').includes('*'))
    return ['it is not a pattern', 'Name each resource and subresource, such as pods and pods/log.'];
  const [plural = ''] = entry.split('/', 1);
  const namesakes = catalog.named(plural);
  const [likely] = namesakes;
  if (likely === undefined || rule.verbs.some((verb) => verb.startsWith('impersonate'))) return undefined;
  if (!rule.apiGroups.every((group) => catalog.isBuiltIn(group) || catalog.get(group, likely.plural)))
    return undefined;
  const found = namesakes.filter((each) => each.plural === plural && rule.apiGroups.includes(each.group));
  if (found.length === 0) {
    const { group, plural } = namesakes.find((each) => rule.apiGroups.includes(each.group)) ?? likely;
    return ['no API group of the rule has it', `Write ${plural} in the API group ${quote(group)}.`];
  }
  // A Role can give `bind` on a ClusterRole, for the RoleBindings of its namespace.
  const isBindable = plural === 'clusterroles' && covers(rule.verbs, 'bind');
  return role.namespace !== '' && !isBindable && found.every(isNeverNamespaced)
    ? [
        'it is cluster-scoped, and a Role holds in one namespace',
        'Move the rule to a ClusterRole with a ClusterRoleBinding.',
      ]
    : undefined;
}

/** Reports the entries of a role's rules that no real request can match. */
export function reportDeadRules(role: Role, catalog: ResourceCatalog, report: Report<AuthzCode>): void {
  for (const [index, rule] of role.rules.entries()) {
    const check = (field: keyof Rule, find: (entry: string, rule: Rule) => Flaw | undefined): void => {
      // The look at one entry reads the rule's other lists, so only rules that a person could write are judged.
      if (rule[field].length * (rule.verbs.length + rule.apiGroups.length) > MAX_JUDGED) return;
      for (const [position, entry] of rule[field].entries()) {
        const flaw = find(entry, rule);
        if (flaw)
          report(
            'rule-unmatchable',
            ['rules', index, field, position],
            `${quote(entry)} matches no real request, since ${flaw[0]}.`,
            flaw[1],
          );
      }
    };
    check('verbs', flawOfVerb);
    check('apiGroups', (group) =>
      group === 'core' || group === 'v1'
        ? ['the core group has no name', 'Write "".']
        : group.includes('/')
          ? ['a group has no version', `Write ${quote(group.split('/', 1).join())}.`]
          : flawOfPattern(group),
    );
    check('resources', (entry) => flawOfResource(entry, rule, role, catalog));
    check('resourceNames', flawOfName);
    check('nonResourceURLs', flawOfUrl);
    if (rule.resourceNames.length > 0 && rule.verbs.every((verb) => verb === 'deletecollection')) {
      report(
        'rule-unmatchable',
        ['rules', index],
        'The rule matches no real request, since deletecollection carries no name.',
        'Use the verb delete.',
      );
    }
  }
}
