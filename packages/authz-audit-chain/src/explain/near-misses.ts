import { formatRef, type ObjectRef } from '@pureplane/core';
import { quote, remember } from '@pureplane/core/internal';
import { combinedResource, type RequestAttributes, type User } from '../model/attributes.js';
import { BINDING_PREFIX, splitServiceAccount } from '../model/names.js';
import type { Requirement } from '../policy/inspector.js';
import { covers, coversName, coversPath, coversResource, ruleAllows } from '../policy/match.js';
import { type Rule, rbacRef, roleRefOf } from '../policy/objects.js';
import { bindingsFor, type Finding, grantsAllowing } from '../policy/survey.js';

/** The kinds of near miss, the likeliest cause of a refusal first. */
export const NEAR_MISS_KINDS = [
  'gate',
  'identity',
  'false-wildcard',
  'subresource',
  'namespace',
  'subject',
  'api-group',
  'resource',
  'name',
  'path',
  'verb',
  'dangling-binding',
] as const;

/** Something that almost allowed a request, or that stopped it before RBAC was asked. */
export type NearMiss = {
  /** What differs, or what is in the way. */
  kind: (typeof NEAR_MISS_KINDS)[number];
  message: string;
  /** The gate that refused, or whose RBAC question this is about. */
  step?: string;
  binding?: ObjectRef;
  role?: ObjectRef;
};

/** The kind of a miss, and the end of a sentence that starts with the binding. */
type Miss = readonly [kind: NearMiss['kind'], predicate: string];

type RoleMiss = Miss | 'allows' | 'unrelated';

/** Enough to see one word in `ingress` and `ingresses`, or in `policy` and `policies`. */
const PLURAL_ENDING = /[eisy]{1,6}$/;

/** The bindings that are one change away from meeting a requirement. */
export function findNearMisses({ policies, users, attributes }: Requirement): NearMiss[] {
  const misses: NearMiss[] = [];
  const add = ({ binding }: Finding, [kind, predicate]: Miss): void => {
    const [ref, role] = [rbacRef(binding), roleRefOf(binding)];
    misses.push({
      kind,
      message: `${formatRef(ref)} of ${formatRef(role)} ${predicate}.`,
      binding: ref,
      role,
    });
  };
  const byRole = new Map<readonly Rule[], RoleMiss>();
  for (const found of bindingsFor(policies, users)) {
    const miss = missOfBinding(found, attributes, byRole);
    if (miss) add(found, miss);
  }
  const names = new Set(users.flatMap(lookalikes));
  for (const found of grantsAllowing(policies, attributes)) {
    if (!names.has(plainName(found.subject.name))) continue;
    const { subject } = found;
    const name = subject.kind === 'ServiceAccount' ? `${subject.namespace}/${subject.name}` : subject.name;
    add(found, [
      'subject',
      `allows this to the ${subject.kind} ${quote(name)}, which the user only resembles`,
    ]);
  }
  return misses;
}

/** `byRole` keeps what was found of each role, since one may be large and bound many times. */
function missOfBinding(
  { binding, policy, rules }: Finding,
  request: RequestAttributes,
  byRole: Map<readonly Rule[], RoleMiss>,
): Miss | undefined {
  const judged = rules && remember(byRole, rules, () => missOfRole(rules, request));
  if (binding.namespace !== '' && binding.namespace !== request.namespace) {
    if (judged !== 'allows') return undefined;
    const where =
      request.namespace === ''
        ? 'a request without one needs a ClusterRoleBinding'
        : `this is in ${quote(request.namespace)}`;
    return ['namespace', `allows this only in the namespace ${quote(binding.namespace)}, and ${where}`];
  }
  if (rules === undefined) {
    const problem = policy.hasRole(binding) ? 'is past the limit maxAggregationSteps' : 'does not exist';
    return ['dangling-binding', `applies to the user, but that role ${problem}`];
  }
  return typeof judged === 'object' ? judged : undefined;
}

function missOfRole(rules: readonly Rule[], request: RequestAttributes): RoleMiss {
  if (rules.some((rule) => ruleAllows(rule, request))) return 'allows';
  const misses = rules.map((rule) => missOfRule(rule, request));
  return (
    NEAR_MISS_KINDS.map((kind) => misses.find((miss) => miss?.[0] === kind)).find(Boolean) ?? 'unrelated'
  );
}

function list(values: readonly string[]): string {
  return values.slice(0, 8).map(quote).join(', ') + (values.length > 8 ? ', …' : '');
}

function missOfRule(rule: Rule, request: RequestAttributes): Miss | undefined {
  if (!covers(rule.verbs, request.verb)) {
    const isOnlyFault = ruleAllows({ ...rule, verbs: ['*'] }, request);
    return isOnlyFault
      ? ['verb', `allows ${list(rule.verbs)} on this, but not ${quote(request.verb)}`]
      : undefined;
  }
  if (!request.resourceRequest) return missOfPath(rule, request.path);
  const [group, resource, name] = [
    covers(rule.apiGroups, request.apiGroup),
    coversResource(rule, request),
    coversName(rule, request.name),
  ];
  if (group && resource) return missOfName(rule, request);
  if (group && name) return missOfResource(rule, request);
  // All of another group's resources are no near miss; the very same resource in it is.
  if (!name || !rule.resources.includes(combinedResource(request))) return undefined;
  return [
    'api-group',
    `allows this in the API group ${list(rule.apiGroups)}, but not in ${quote(request.apiGroup)}`,
  ];
}

/** Whether an entry would match if its star were the wildcard that people take it for. */
function looksLikePattern(entry: string, value: string): boolean {
  const [first, last] = [entry.indexOf('*'), entry.lastIndexOf('*')];
  return first >= 0 && value.startsWith(entry.slice(0, first)) && value.endsWith(entry.slice(last + 1));
}

function missOfName({ resourceNames }: Rule, { name, verb }: RequestAttributes): Miss {
  const pattern = resourceNames.find((entry) => looksLikePattern(entry, name));
  if (pattern)
    return ['false-wildcard', `has the resource name ${quote(pattern)}, but names have no wildcard`];
  const other = name === '' ? `this ${quote(verb)} request carries no name` : `not for ${quote(name)}`;
  return ['name', `allows this only for the names ${list(resourceNames)}, and ${other}`];
}

function missOfResource({ resources }: Rule, request: RequestAttributes): Miss | undefined {
  const wanted = combinedResource(request);
  const pattern = resources.find((entry) => looksLikePattern(entry, wanted) || entry === `${wanted}/*`);
  if (pattern)
    return [
      'false-wildcard',
      `has the resource ${quote(pattern)}, which is no wildcard: name ${quote(wanted)}`,
    ];
  const relative = resources.find(
    (entry) => entry === request.resource || entry.startsWith(`${request.resource}/`),
  );
  if (relative)
    return ['subresource', `allows this on ${quote(relative)}, which does not cover ${quote(wanted)}`];
  const stem = (resource: string): string => resource.toLowerCase().replace(PLURAL_ENDING, '');
  const misspelt = resources.find((entry) => stem(entry) === stem(wanted));
  return misspelt
    ? ['resource', `has the resource ${quote(misspelt)}, and the request ${quote(wanted)}`]
    : undefined;
}

function missOfPath(rule: Rule, path: string): Miss | undefined {
  const pattern = rule.nonResourceURLs.find((url) => looksLikePattern(url, path));
  if (pattern)
    return ['false-wildcard', `has the URL ${quote(pattern)}, but only a star at the end is a wildcard`];
  const isClose =
    coversPath(rule, `${path}/`) || rule.nonResourceURLs.some((url) => path.startsWith(`${url}/`));
  return isClose
    ? ['path', `allows ${list(rule.nonResourceURLs)}, which does not cover ${quote(path)}`]
    : undefined;
}

/** A name without what people get wrong in it: its case, and the prefix of an API's consumers. */
function plainName(name: string): string {
  return name.replace(BINDING_PREFIX, '').toLowerCase();
}

/** The names of the subjects that resemble a user, whatever their kind and namespace. */
function lookalikes(user: User): string[] {
  const account = splitServiceAccount(user.name);
  return [user.name, ...user.groups, ...(account ? [account.name] : [])].map(plainName);
}
