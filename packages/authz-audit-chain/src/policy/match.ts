import { combinedResource, type RequestAttributes } from '../model/attributes.js';
import type { Rule } from './objects.js';

const MAX_SCANNED = 32;
const MEMBERS: unique symbol = /* @__PURE__ */ Symbol('members');

/** A list of a rule. A long one carries its entries as a set too. */
type Entries = readonly string[] & { readonly [MEMBERS]?: ReadonlySet<string> };

/** Makes a look-up in a list take constant time, however long the list is. */
export function indexEntries(list: readonly string[]): Entries {
  return list.length > MAX_SCANNED ? Object.defineProperty(list, MEMBERS, { value: new Set(list) }) : list;
}

/** Whether a list holds exactly this value. */
export function holds(list: Entries, value: string): boolean {
  return list.length > MAX_SCANNED && list[MEMBERS] ? list[MEMBERS].has(value) : list.includes(value);
}

/** Whether a list of verbs or API groups holds a value, or the wildcard. */
export function covers(list: Entries, value: string): boolean {
  if (list.length > MAX_SCANNED) return holds(list, value) || holds(list, '*');
  for (const entry of list) if (entry === value || entry === '*') return true;
  return false;
}

/** The only wildcard with a slash is a star before a subresource: `pods/*` names the subresource `*`. */
export function coversResource({ resources }: Rule, request: RequestAttributes): boolean {
  if (covers(resources, combinedResource(request))) return true;
  return request.subresource !== '' && holds(resources, `*/${request.subresource}`);
}

/** Names have no wildcard. */
export function coversName({ resourceNames }: Rule, name: string): boolean {
  return resourceNames.length === 0 || holds(resourceNames, name);
}

/** Stars at the end of a URL make it a prefix; one in the middle is a star. */
export function coversPath({ nonResourceURLs }: Rule, path: string): boolean {
  for (const url of nonResourceURLs) {
    let end = url.length;
    while (url.endsWith('*', end)) end--;
    if (end === url.length ? url === path : path.startsWith(url.slice(0, end))) return true;
  }
  return false;
}

/** The entries of a rule through which it allows a request. Its names are all kept unless one is the request's. */
export function abridgeRule(rule: Rule, request: RequestAttributes): Rule {
  const among = (list: Entries, ...values: string[]): string[] =>
    [...new Set(values)].filter((value) => holds(list, value));
  const { verb, apiGroup, subresource, name, path } = request;
  return {
    verbs: among(rule.verbs, verb, '*'),
    apiGroups: among(rule.apiGroups, apiGroup, '*'),
    resources: among(
      rule.resources,
      combinedResource(request),
      '*',
      ...(subresource ? [`*/${subresource}`] : []),
    ),
    resourceNames: holds(rule.resourceNames, name) ? [name] : rule.resourceNames,
    nonResourceURLs: rule.nonResourceURLs.filter((url) =>
      coversPath({ ...rule, nonResourceURLs: [url] }, path),
    ),
  };
}

/** Whether a rule allows a request. Decisions, reverse queries and near misses all come down to this. */
export function ruleAllows(rule: Rule, request: RequestAttributes): boolean {
  if (!covers(rule.verbs, request.verb)) return false;
  if (!request.resourceRequest) return coversPath(rule, request.path);
  return (
    covers(rule.apiGroups, request.apiGroup) &&
    coversResource(rule, request) &&
    coversName(rule, request.name)
  );
}
