import type { Diagnostic, InputCode } from '../diagnostics/result.js';
import { getOwn } from '../json/value.js';
import { append, remember } from '../maps.js';
import { groupOf } from './object.js';
import type { ClusterObject } from './read.js';

/** Says which kinds a package has a use for. Keep it in a constant: an index remembers its selections by it. */
export type KindFilter = (apiVersion: string, kind: string) => boolean;

/** The filter for a table of kinds and their API groups. */
export function kindFilter(groups: Readonly<Record<string, string>>): KindFilter {
  return (apiVersion, kind) => getOwn(groups, kind) === groupOf(apiVersion);
}

/** What is known of the objects that were not given. */
export interface Coverage {
  /** The caller said that the objects are all there are. */
  readonly isComplete: boolean;
  /** The kinds that came in a typed list, which may have been empty. */
  readonly listed: ReadonlySet<string>;
  /** The kinds of which something is known to be missing. With `undefined`, that may be of any kind. */
  readonly partial: ReadonlySet<string | undefined>;
}

/** The objects of some kinds, each once, in the caller's order. They may be shared: never change one. */
export class Selection {
  readonly objects: readonly ClusterObject[];
  /** The findings about these kinds, and about items that could be of any. */
  readonly diagnostics: readonly Diagnostic<InputCode>[];
  readonly #coverage: Coverage;
  readonly #byKind = new Map<string, ClusterObject[]>();
  readonly #derived = new Map<unknown, unknown>();

  constructor(objects: ClusterObject[], diagnostics: Diagnostic<InputCode>[], coverage: Coverage) {
    this.objects = objects;
    this.diagnostics = diagnostics;
    this.#coverage = coverage;
    for (const object of objects) append(this.#byKind, object.kind, object);
  }

  /** Whether the caller said that there is nothing else, and all of it could be read. */
  get isComplete(): boolean {
    return this.#coverage.isComplete && this.#coverage.partial.size === 0;
  }

  list(kind: string): readonly ClusterObject[] {
    return this.#byKind.get(kind) ?? [];
  }

  /** Whether an object of the kind that is not among these does not exist. `isStated` is the caller's word for it. */
  isListed(kind: string, isStated = false): boolean {
    const { isComplete, listed, partial } = this.#coverage;
    if (partial.has(kind) || partial.has(undefined)) return false;
    return isStated || isComplete || listed.has(kind) || this.#byKind.has(kind);
  }

  /** What `derive` makes of the selection, worked out once however many calls share an index. */
  derive<T>(derive: (selection: Selection) => T): T;
  derive(derive: (selection: Selection) => unknown): unknown {
    return this.#derived.get(derive) ?? remember(this.#derived, derive, () => derive(this));
  }
}
