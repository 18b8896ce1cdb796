import type { Diagnostic } from '@pureplane/core';
import { isRecord, limitExceeded, remember } from '@pureplane/core/internal';
import { isTemplate } from '../../istio/text-forms.js';
import type { SimulationLimits } from '../limits.js';
import type { Inventory } from '../model/inventory.js';
import { programSize } from '../model/program-size.js';
import { isOfType, type Resource } from '../model/resource.js';

/** What a compiled expression takes up before its first instruction. */
const SIZE_OF_MATCHER = 100;
const WORK_PER_ROUTE = 50;

/** The first limit that some objects pass. They are then too costly to send a request through. */
export function findExcess(
  { own }: Inventory,
  limits: SimulationLimits,
): Diagnostic<'limit-exceeded'> | undefined {
  const sizes = new Map<string, number>();
  const totals = new Map<Resource, number>();
  /** The policies of an APIRule repeat its templates, which are compiled once. */
  const templates = new Map<string, Resource>();
  let paths = 0;
  for (const resource of own) {
    const owner = resource.origin ?? resource;
    let total = totals.get(owner) ?? 0;
    const count = (text: string): void => {
      total += remember(sizes, text, () => SIZE_OF_MATCHER + programSize(text));
    };
    if (isOfType(resource, 'security.istio.io/AuthorizationPolicy')) {
      const countPaths = (list: readonly string[] = []): void => {
        paths += list.length;
        for (const path of list) {
          if (!isTemplate(path) || templates.get(path) === owner) continue;
          templates.set(path, owner);
          count(path);
        }
      };
      for (const { to = [] } of resource.spec.rules ?? [])
        for (const { operation } of to) {
          countPaths(operation?.paths);
          countPaths(operation?.notPaths);
        }
    } else if (/\/(?:VirtualService|HTTPRoute|Rule)$/.test(resource.type)) {
      visitExpressions(resource.spec, count);
    } else continue;
    // Each rule's policies exclude the paths of all earlier rules, so these grow with the square of the rules.
    if (paths > limits.maxPolicyPaths)
      return limitExceeded('The number of paths in policies', 'maxPolicyPaths', limits);
    if (routingWork(resource) > limits.maxWork)
      return {
        ...limitExceeded('Routing each of the hosts', 'maxWork', limits, ['spec', 'hosts']),
        object: owner.ref,
      };
    if (total > limits.maxPatternSize) {
      const what = 'The size of the regular expressions and path templates';
      return { ...limitExceeded(what, 'maxPatternSize', limits, ['spec']), object: owner.ref };
    }
    totals.set(owner, total);
  }
  return undefined;
}

/** Each host of a VirtualService is told from its others, and gets its own copy of the routes. */
function routingWork(resource: Resource): number {
  if (!isOfType(resource, 'networking.istio.io/VirtualService')) return 0;
  const { hosts = [], http = [] } = resource.spec;
  const routes = http.reduce((sum, { match }) => sum + (match?.length || 1), 0);
  return hosts.length * (hosts.length + WORK_PER_ROUTE * routes);
}

function visitExpressions(value: unknown, visit: (expression: string) => void): void {
  if (Array.isArray(value)) for (const item of value) visitExpressions(item, visit);
  else if (isRecord(value))
    for (const field in value) {
      const member = value[field];
      if (typeof member !== 'string') visitExpressions(member, visit);
      else if (isExpression(field, value)) visit(member);
    }
}

/** `match` is a rewrite's, and `url` is Oathkeeper's. */
function isExpression(field: string, { type }: Record<string, unknown>): boolean {
  return field === 'value'
    ? type === 'RegularExpression'
    : field === 'regex' || field === 'match' || field === 'url';
}
