import { append, getOwn, remember } from '@pureplane/core/internal';
import type { Labels } from '../../cluster/selector-index.js';
import { distinct, groupBy } from '../../collections.js';
import { isOfType, type Resource, type ResourceType, type Typed } from './resource.js';

/** A way to look resources up. Keep it in a constant: an inventory builds each index once, when first used. */
export interface Index<Item extends Resource> {
  readonly types: readonly string[] | undefined;
  has(resource: Resource): resource is Item;
  keysOf(item: Item): readonly string[];
}

/** An index of some kinds. */
export function indexOf<Type extends ResourceType>(
  types: readonly Type[],
  keysOf: (item: Typed<Type>) => readonly string[],
): Index<Typed<Type>> {
  return { types, has: (resource) => isOfType(resource, ...types), keysOf };
}

/** An index of the resources that have something unread, whatever their kind. */
export function indexOfUnread(keysOf: (item: Resource) => readonly string[]): Index<Resource> {
  return { types: undefined, has: (resource): resource is Resource => resource.unread.length > 0, keysOf };
}

/** An index by `namespace/name`. */
export function indexByName<Type extends ResourceType>(type: Type): Index<Typed<Type>> {
  return indexOf([type], ({ namespace, name }) => [`${namespace}/${name}`]);
}

/** Two indexes that find the resources whose selector takes some labels, without a scan. */
export interface SelectorIndex<Item extends Resource> {
  readonly byNames: Index<Item>;
  readonly byValues: Index<Item>;
}

function selectorKey(namespace: string, names: string, labels: Labels): string {
  let key = `${namespace} ${names}`;
  if (names !== '') for (const name of names.split('\n')) key += `\n${getOwn(labels, name) ?? '\0'}`;
  return key;
}

/** An index by selector. */
export function indexBySelector<Type extends ResourceType>(
  types: readonly Type[],
  selectorOf: (item: Typed<Type>) => Labels | undefined,
): SelectorIndex<Typed<Type>> {
  const namesOf = (item: Typed<Type>): string =>
    Object.keys(selectorOf(item) ?? {})
      .sort()
      .join('\n');
  return {
    byNames: indexOf(types, (item) => [namesOf(item)]),
    byValues: indexOf(types, (item) => [selectorKey(item.namespace, namesOf(item), selectorOf(item) ?? {})]),
  };
}

/** A cluster's resources. One can lie over another, so that trying a change costs no more than the change. */
export class Inventory {
  private readonly byType: ReadonlyMap<string, Resource[]>;
  private readonly indexes = new Map<unknown, Map<string, Resource[]>>();

  constructor(
    readonly own: readonly Resource[],
    private readonly base?: { readonly inventory: Inventory; readonly without: ReadonlySet<Resource> },
  ) {
    this.byType = groupBy(own, ({ type }) => type);
  }

  /** Every resource of a kind. */
  all<Type extends ResourceType>(type: Type): Typed<Type>[] {
    const own = (this.byType.get(type) ?? []).filter((resource) => isOfType(resource, type));
    return this.over(own, this.base?.inventory.all(type));
  }

  /** Whether some resource is of a kind. */
  has(type: ResourceType): boolean {
    return this.byType.has(type) || this.base?.inventory.has(type) === true;
  }

  find<Item extends Resource>(index: Index<Item>, key: string): Item[] {
    return this.over(this.build(index).get(key) ?? [], this.base?.inventory.find(index, key));
  }

  /** The keys of an index. Some may no longer find anything. */
  keys(index: Index<Resource>): string[] {
    const own = [...this.build(index).keys()];
    return this.base ? distinct([...this.base.inventory.keys(index), ...own]) : own;
  }

  /** The resources of a namespace whose selector takes these labels. An empty selector takes all. */
  selecting<Item extends Resource>(index: SelectorIndex<Item>, namespace: string, labels: Labels): Item[] {
    return this.keys(index.byNames).flatMap((names) =>
      this.find(index.byValues, selectorKey(namespace, names, labels)),
    );
  }

  private over<Item extends Resource>(own: Item[], below: Item[] | undefined): Item[] {
    return below?.length ? [...below.filter((resource) => !this.base?.without.has(resource)), ...own] : own;
  }

  private build<Item extends Resource>(index: Index<Item>): Map<string, Item[]>;
  private build(index: Index<Resource>): Map<string, Resource[]> {
    return remember(this.indexes, index, () => {
      const found = new Map<string, Resource[]>();
      for (const resource of index.types?.flatMap((type) => this.byType.get(type) ?? []) ?? this.own) {
        if (!index.has(resource)) continue;
        const keys = index.keysOf(resource);
        for (const key of keys.length > 1 ? new Set(keys) : keys) append(found, key, resource);
      }
      return found;
    });
  }
}
