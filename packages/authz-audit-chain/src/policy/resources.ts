import { append, type ClusterObject, groupOf, valueAt } from '@pureplane/core/internal';
import { BUILT_IN_RESOURCES } from './kubernetes-1.34.js';

/** A resource that an API server serves. */
export interface Resource {
  readonly group: string;
  readonly plural: string;
  readonly kind: string;
  readonly isNamespaced: boolean;
  /** What else kubectl takes for it: its singular and its short names. */
  readonly aliases: readonly string[];
}

/** The verbs of real requests. The others, such as `bind` and `impersonate`, are asked about anything. */
export const REQUEST_VERBS = [
  'get',
  'list',
  'watch',
  'create',
  'update',
  'patch',
  'delete',
  'deletecollection',
];

/** Whether objects of a kind define a resource. */
export function isCrdKind(apiVersion: string, kind: string): boolean {
  return kind === 'CustomResourceDefinition' && groupOf(apiVersion) === 'apiextensions.k8s.io';
}

function readCrd(crd: ClusterObject): Resource | undefined {
  const [group, plural, kind, singular] = [
    ['group'],
    ['names', 'plural'],
    ['names', 'kind'],
    ['names', 'singular'],
  ].map((path) => valueAt(crd, ['spec', ...path]));
  if (typeof group !== 'string' || typeof plural !== 'string' || typeof kind !== 'string') return undefined;
  const aliases = [kind.toLowerCase(), singular, valueAt(crd, ['spec', 'names', 'shortNames'])].flat();
  const isNamespaced = valueAt(crd, ['spec', 'scope']) !== 'Cluster';
  return { group, plural, kind, isNamespaced, aliases: aliases.filter((alias) => typeof alias === 'string') };
}

/** The plural that kubectl guesses for a kind that it cannot look up. */
export function guessPlural(kind: string): string {
  return `${kind
    .toLowerCase()
    .replace(/s$/, 'se')
    .replace(/(?<![aeiou])y$/, 'ie')}s`;
}

/** The built-in resources, joined by those of the CustomResourceDefinitions in the input. */
export class ResourceCatalog {
  private readonly custom = new Map<string, Resource>();
  private index: { byName: Map<string, Resource[]>; builtInGroups: Set<string> } | undefined;

  /** Takes in a CustomResourceDefinition, or forgets it. */
  apply(crd: ClusterObject, isDeleted: boolean): void {
    const [name, resource] = [crd.metadata.name ?? '', isDeleted ? undefined : readCrd(crd)];
    if (resource) this.custom.set(name, resource);
    else this.custom.delete(name);
    this.index = undefined;
  }

  /** A catalog that also has the CustomResourceDefinitions among some objects. */
  joinedBy(objects: readonly ClusterObject[]): ResourceCatalog {
    const joined = new ResourceCatalog();
    for (const [name, resource] of this.custom) joined.custom.set(name, resource);
    for (const object of objects) if (isCrdKind(object.apiVersion, object.kind)) joined.apply(object, false);
    return joined;
  }

  /** Whether the table knows a group's resources, apart from those that are switched off by default. */
  isBuiltIn(group: string): boolean {
    return this.built.builtInGroups.has(group);
  }

  /** The resource with exactly this group and plural. */
  get(group: string, plural: string): Resource | undefined {
    return this.named(plural).find((resource) => resource.group === group && resource.plural === plural);
  }

  /** The resource that holds objects of a kind. */
  ofKind(group: string, kind: string): Resource | undefined {
    return this.named(kind).find((resource) => resource.group === group && resource.kind === kind);
  }

  /** The resources that kubectl could take a name for, the one that it prefers first. */
  named(name: string): readonly Resource[] {
    return this.built.byName.get(name.toLowerCase()) ?? [];
  }

  private get built(): NonNullable<ResourceCatalog['index']> {
    if (this.index) return this.index;
    const builtIn = BUILT_IN_RESOURCES.map((row): Resource => {
      const [group = '', plural = '', kind = '', scope, shortNames] = row.split('|');
      const aliases = [kind.toLowerCase(), ...(shortNames ? shortNames.split(',') : [])];
      return { group, plural, kind, isNamespaced: scope === 'Namespaced', aliases };
    });
    const byName = new Map<string, Resource[]>();
    for (const resource of [...builtIn, ...this.custom.values()]) {
      for (const name of new Set([resource.plural, ...resource.aliases])) append(byName, name, resource);
    }
    this.index = { byName, builtInGroups: new Set(builtIn.map(({ group }) => group)) };
    return this.index;
  }
}

/** A resource as kubectl writes it, such as `deployments.apps`. */
export function qualify({ plural, group }: Pick<Resource, 'plural' | 'group'>): string {
  return group === '' ? plural : `${plural}.${group}`;
}

/** Whether no real request for a resource has a namespace. A Namespace counts as being in itself. */
export function isNeverNamespaced(resource: Resource | undefined): boolean {
  return resource?.isNamespaced === false && qualify(resource) !== 'namespaces';
}
