import type { FieldPath } from '@pureplane/core';
import { remember } from '@pureplane/core/internal';
import { distinct } from '../../collections.js';
import type { Run } from '../explore/exploration.js';
import type { Mark, Reach } from '../explore/reach.js';
import type { Resource, Source } from '../model/resource.js';
import { API_RULE } from '../model/unread.js';
import { branchesOf } from '../pipeline/outcome.js';
import { keyOf } from '../state/reader.js';
import { type Survey, toAccessSource } from '../survey/survey.js';
import type { AccessSource } from '../survey/types.js';
import type { Edits } from './edits.js';

/** The marks that only one of two reaches has, or `undefined` if the site is the same in both states. */
export function differingMarks({ marks: old }: Reach, { marks: current }: Reach): Mark[] | undefined {
  if (old.length === current.length && old.every(({ value }, index) => value === current[index]?.value))
    return undefined;
  const only = (marks: readonly Mark[], others: readonly Mark[]): Mark[] => {
    const values = new Set(others.map(({ value }) => value));
    return marks.filter(({ value }) => !values.has(value));
  };
  return [...only(current, old), ...only(old, current)];
}

/** Where more edits than this are to blame together, a longer list would help nobody. */
export const MAX_SOURCES = 10;

const ownerKey = (resource: Resource): string => keyOf(resource.origin ?? resource);

/** Finds which of a site's edits a change comes from. */
export class Causes {
  private readonly suspects: readonly Resource[];
  private readonly ranks: ReadonlyMap<string, number>;
  private readonly places = new Map<string, AccessSource>();

  constructor(
    marks: readonly Mark[],
    private readonly edits: Edits,
    private readonly survey: Survey,
  ) {
    const edited = marks.flatMap(({ resources }) => resources).filter((resource) => edits.sideOf(resource));
    // Generated objects also change with a Service or a neighbour, and then the APIRule is not to blame.
    const owners = edited.map((resource) => resource.origin ?? resource);
    const blamed = owners.filter((resource) => edits.sideOf(resource));
    const all =
      blamed.length > 0 ? blamed : owners.length > 0 ? owners : edits.all.filter(({ origin }) => !origin);
    this.suspects = distinct(all.map((resource) => edits.latestOf(resource)));
    this.ranks = new Map(this.suspects.map((resource, rank) => [keyOf(resource), rank]));
  }

  /** The edits on the way of a request, or failing that, all of the site's. `field` is the place in an APIRule, if no one rule is. */
  of(runs: readonly [Run, Run], method: string, path: string, field: FieldPath | undefined): AccessSource[] {
    const met = runs.flatMap(({ journey, outcome }): Source[] => [
      ...journey.trail,
      ...branchesOf(outcome)
        .flatMap((branch) => branch.outcome.target?.workload.inputs ?? [])
        .map((resource) => ({ resource, path: [] })),
    ]);
    const ranks = new Set(met.flatMap(({ resource }) => this.ranks.get(ownerKey(resource)) ?? []));
    const onWay = [...ranks].sort((a, b) => a - b).flatMap((rank) => this.suspects[rank] ?? []);
    return (onWay.length > 0 ? onWay : this.suspects.slice(0, MAX_SOURCES)).map((resource) => {
      if (resource.type === API_RULE)
        return field ? this.sourceAt(resource, field) : this.inApiRule(resource, method, path);
      const near = met.findLast(
        (source) => source.path.length > 0 && keyOf(source.resource) === keyOf(resource),
      )?.path;
      return remember(this.places, `${keyOf(resource)} ${near}`, () =>
        this.sourceAt(resource, this.edits.placeOf(resource, near) ?? near ?? []),
      );
    });
  }

  /** The rule that takes the request, if that is new; else one that took it and is gone; else what differs outside the rules. */
  private inApiRule(latest: Resource, method: string, path: string): AccessSource {
    const { edits, survey } = this;
    const ruleOf = (resource: Resource | undefined): Source | undefined => {
      const index =
        resource &&
        survey.rules[edits.sideOf(resource) === 'before' ? 0 : 1]?.indexAt(resource, method, path);
      return resource && index !== undefined ? { resource, path: ['spec', 'rules', index] } : undefined;
    };
    const rules = [ruleOf(latest), ruleOf(edits.counterpartOf(latest))];
    const edited = rules.find(
      (rule) =>
        rule && edits.sideOf(rule.resource) && edits.isRuleEdited(rule.resource, Number(rule.path[2])),
    );
    const outside = edited ? undefined : edits.placeOf(latest);
    const source = edited ??
      (outside && { resource: latest, path: outside }) ??
      rules[0] ?? { resource: latest, path: ['spec', 'rules'] };
    return this.sourceAt(source.resource, source.path);
  }

  private sourceAt(resource: Resource, path: Source['path']): AccessSource {
    return { ...toAccessSource({ resource, path }), side: this.edits.sideOf(resource) ?? 'after' };
  }
}
