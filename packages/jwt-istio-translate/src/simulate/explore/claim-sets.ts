import type { JsonObject, JsonValue } from '@pureplane/core';
import { getOwn, isRecord, remember, setOwn } from '@pureplane/core/internal';
import { distinct, groupBy } from '../../collections.js';
import type { ClaimValue, Demands } from './demands.js';
import type { RequestTrait } from './traits.js';

/** Some part of an example, with what is unusual about it. */
export interface Variant<T> {
  readonly value: T;
  readonly traits: readonly RequestTrait[];
}

/** Past this many independent claim values, their subsets are sampled. */
const MAX_INDEPENDENT_VALUES = 8;

/** Every subset of some items, the whole first; or, if they are too many, those that differ from all or none by one. */
export function subsetsOf<T>(items: readonly T[], reportGap: (gap: string) => void): T[][] {
  if (items.length <= MAX_INDEPENDENT_VALUES) {
    return Array.from({ length: 2 ** items.length }, (_, left) =>
      items.filter((_, index) => !(left & (1 << index))),
    );
  }
  reportGap(
    `One request meets more than ${MAX_INDEPENDENT_VALUES} independent requirements, so not every combination is tried.`,
  );
  const sample = items.slice(0, 2 ** MAX_INDEPENDENT_VALUES);
  return [[...items], [], ...sample.flatMap((item) => [[item], items.filter((other) => other !== item)])];
}

/** The claims, other than `iss`, that the checks can tell apart. The first set satisfies all that one can. */
export function claimSets(
  demands: Demands,
  subjects: readonly string[],
  reportGap: (gap: string) => void,
): Variant<JsonObject>[] {
  const groups = independentGroups(demands.requirements);
  const subjectVariants: Variant<JsonObject>[] = [
    ...subjects.map((sub) => ({ value: { sub }, traits: [] })),
    { value: {}, traits: ['subject-missing'] },
  ];
  return subsetsOf(groups, reportGap).flatMap((subset) => {
    const values = subset.flat();
    const missing: RequestTrait[] = subset.length < groups.length ? ['claim-missing'] : [];
    const isScope = ({ claim }: ClaimValue): boolean => claim.join() === 'scope';
    const others = nest(values.filter((value) => !isScope(value)));
    const scopes = values.filter(isScope).map(({ value }) => value);
    return subjectVariants.flatMap((subject) =>
      scopeForms(scopes, demands.usesOathkeeper).map((form) => ({
        value: { ...subject.value, ...others, ...form.value },
        traits: [...missing, ...subject.traits, ...form.traits],
      })),
    );
  });
}

/** Values that the same checks need stand or fall together: lacking one is as good as lacking all. */
function independentGroups(requirements: readonly (readonly ClaimValue[])[]): ClaimValue[][] {
  const needs = new Map<string, { value: ClaimValue; neededBy: Set<number> }>();
  for (const [index, values] of requirements.entries()) {
    for (const value of values)
      remember(needs, JSON.stringify(value), () => ({ value, neededBy: new Set() })).neededBy.add(index);
  }
  const groups = groupBy(needs.values(), ({ neededBy }) => [...neededBy].join());
  return [...groups.values()].map((group) => group.map(({ value }) => value));
}

function nest(values: readonly ClaimValue[]): JsonObject {
  const claims: JsonObject = {};
  for (const { claim, value } of values) {
    let parent = claims;
    for (const name of claim.slice(0, -1)) {
      const existing = getOwn(parent, name);
      const child = isRecord(existing) ? existing : {};
      setOwn<JsonValue>(parent, name, child);
      parent = child;
    }
    const name = claim.at(-1) ?? '';
    const list = getOwn(parent, name);
    setOwn<JsonValue>(parent, name, Array.isArray(list) ? [...list, value] : [value]);
  }
  return claims;
}

/** The ways of writing scopes on which Oathkeeper, Istio and hand-written policies disagree. */
function scopeForms(scopes: string[], usesOathkeeper: boolean): Variant<JsonObject>[] {
  if (scopes.length === 0) return [{ value: {}, traits: [] }];
  const scope = scopes.some((name) => name.includes(' ')) ? scopes : scopes.join(' ');
  const form = (value: JsonObject, ...traits: RequestTrait[]): Variant<JsonObject> => ({ value, traits });
  const forms = [
    form({ scope }),
    form({ scp: scopes }, 'scope-in-list'),
    form({ scopes }, 'scope-in-list'),
    form({ scp: scopes, scope, scopes }, 'scope-in-list'),
    form({ scp: [...scopes, 'other'].join(' ') }, 'scope-in-text'),
  ];
  if (!usesOathkeeper) return forms;
  const parents = distinct(scopes.map((name) => name.split('.')[0] ?? ''));
  const wildcards = parents.map((parent) => `${parent}.*`);
  const broader = scopes.some((name) => name.includes('.')) ? [wildcards, parents, ['*']] : [['*']];
  return [
    ...forms,
    form({ scp: ['other'], scope }, 'scope-behind-scp'),
    ...broader.map((granted) => form({ scope: granted.join(' ') }, 'scope-wildcard')),
  ];
}
