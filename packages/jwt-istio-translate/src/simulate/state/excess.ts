import type { Diagnostic } from '@pureplane/core';
import { isRecord, limitExceeded } from '@pureplane/core/internal';
import { groupBy } from '../../collections.js';
import { isTemplate } from '../../istio/text-forms.js';
import type { SimulationLimits } from '../limits.js';
import type { Inventory } from '../model/inventory.js';
import { patternSize } from '../model/program-size.js';
import { isOfType, type Resource } from '../model/resource.js';

/** The kinds that have regular expressions, and the fields that can hold one. */
const ROUTING_KIND = /\/(?:VirtualService|HTTPRoute|Rule)$/;
const EXPRESSION_FIELDS = ['regex', 'match', 'url', 'value'];

/** The first limit that some objects pass. They are then too costly to send a request through. */
export function findExcess(
  { own }: Inventory,
  limits: SimulationLimits,
): Diagnostic<'limit-exceeded'> | undefined {
  // Each rule's policies exclude the paths of all earlier rules, so these grow with the square of the rules.
  if (own.flatMap(pathListsOf).reduce((sum, { length }) => sum + length, 0) > limits.maxPolicyPaths)
    return limitExceeded('The number of paths in policies', 'maxPolicyPaths', limits);
  for (const [{ ref }, resources] of groupBy(own, (resource) => resource.origin ?? resource)) {
    const expressions = [...new Set(resources.flatMap(pathListsOf).flat())].filter(isTemplate);
    for (const { type, spec } of resources) if (ROUTING_KIND.test(type)) collect(spec, '', expressions);
    if (patternSize(expressions) > limits.maxPatternSize) {
      const what = 'The size of the regular expressions and path templates';
      return { ...limitExceeded(what, 'maxPatternSize', limits, ['spec']), object: ref };
    }
  }
  return undefined;
}

function pathListsOf(resource: Resource): (readonly string[])[] {
  if (!isOfType(resource, 'security.istio.io/AuthorizationPolicy')) return [];
  return (resource.spec.rules ?? []).flatMap(({ to = [] }) =>
    to.flatMap(({ operation }) => [operation?.paths ?? [], operation?.notPaths ?? []]),
  );
}

function collect(value: unknown, field: string, expressions: string[]): void {
  if (Array.isArray(value)) for (const item of value) collect(item, '', expressions);
  else if (isRecord(value)) for (const key in value) collect(value[key], key, expressions);
  else if (typeof value === 'string' && EXPRESSION_FIELDS.includes(field)) expressions.push(value);
}
