import type { FieldPath } from '@pureplane/core';
import { jsonEqual, listAt, remember, valueAt } from '@pureplane/core/internal';
import { groupBy } from '../../collections.js';
import { firstDifference } from '../fields/equivalent.js';
import { shapeOf } from '../fields/table.js';
import type { Resource } from '../model/resource.js';
import { API_RULE } from '../model/unread.js';
import { keyOf } from '../state/reader.js';
import type { State } from '../state/state.js';

/** The resources that only one of two states has. An edited object is two of them. */
export class Edits {
  readonly all: readonly Resource[];
  private readonly sides = new Map<Resource, 'before' | 'after'>();
  private readonly byKey: ReadonlyMap<string, Resource[]>;
  private readonly editedRules = new Map<Resource, Map<number, boolean>>();

  constructor(before: State, after: State) {
    const [old, current] = [before, after].map(({ model }) => new Set(model.inventory.own));
    for (const resource of current ?? []) if (!old?.has(resource)) this.sides.set(resource, 'after');
    for (const resource of old ?? []) if (!current?.has(resource)) this.sides.set(resource, 'before');
    this.all = [...this.sides.keys()];
    this.byKey = groupBy(this.all, keyOf);
  }

  /** The one state that has a resource, or `undefined` if both do. */
  sideOf(resource: Resource): 'before' | 'after' | undefined {
    return this.sides.get(resource);
  }

  /** The other version of an edited object. */
  counterpartOf(resource: Resource): Resource | undefined {
    const side = this.sideOf(resource);
    return side && this.byKey.get(keyOf(resource))?.find((other) => this.sideOf(other) !== side);
  }

  /** The version of an object to point a reader to: the newer, unless it has been removed. */
  latestOf(resource: Resource): Resource {
    return (this.sideOf(resource) === 'before' && this.counterpartOf(resource)) || resource;
  }

  /** Whether the other version of an APIRule lacks one of its rules, wherever in its list. */
  isRuleEdited(apiRule: Resource, index: number): boolean {
    return remember(
      remember(this.editedRules, apiRule, () => new Map()),
      index,
      () => {
        const rule = valueAt(apiRule.spec, ['rules', index]);
        return !listAt(this.counterpartOf(apiRule)?.spec, 'rules').some((other) => jsonEqual(other, rule));
      },
    );
  }

  /** Where an object first differs from its other version, inside `near` if it does there. */
  placeOf(resource: Resource, near: Readonly<FieldPath> = []): FieldPath | undefined {
    const other = this.counterpartOf(resource);
    if (other === undefined) return undefined;
    const [own, old] = [resource.object, other.object];
    if (resource.type === API_RULE) {
      const [a, b] = [own, old].map(({ spec }) => ({ ...Object(spec), rules: undefined }));
      const path = firstDifference('any', a, b);
      return path && ['spec', ...path];
    }
    const inNear =
      near.length > 2 ? firstDifference('any', valueAt(own, near), valueAt(old, near)) : undefined;
    if (inNear) return [...near, ...inNear];
    const inSpec = firstDifference(shapeOf(resource.type), own.spec, old.spec);
    if (inSpec) return ['spec', ...inSpec];
    const [a, b] = [own, old].map(({ metadata: { labels = {}, annotations = {} } }) => ({
      labels,
      annotations,
    }));
    return ['metadata', ...(firstDifference('any', a, b) ?? [])];
  }
}
