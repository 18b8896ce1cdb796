import { CappedList } from '../diagnostics/cap.js';
import { createReporter } from '../diagnostics/reporter.js';
import { type Diagnostic, fail, type InputCode, type Result, succeed } from '../diagnostics/result.js';
import { getOwn, isRecord, jsonEqual, valueAt } from '../json/value.js';
import { DEFAULT_LIMITS, type LimitOptions, type Limits, limitExceeded, resolveLimits } from '../limits.js';
import { checkOptions, FLAG } from '../options.js';
import { visitItems } from './lists.js';
import { isKubernetesObject } from './metadata.js';
import { groupOf, type KubernetesObject, type ObjectLike, refOf } from './object.js';
import { type ClusterObject, KIND_HINT, notAnArray, readObject } from './read.js';
import { type KindFilter, Selection } from './selection.js';

/** Objects that have been copied, bounded and indexed. It is a snapshot: make a new one when they change. */
export interface ObjectIndex {
  /** Tells an index from a list. */
  readonly kind: 'ClusterIndex';
}

/** What a function takes as its objects: a flat list of any kinds, or an index of one. */
export type Objects = readonly ObjectLike[] | ObjectIndex;

/** Options of {@link indexObjects}. */
export interface IndexObjectsOptions extends LimitOptions {
  /** Says that the objects are all there are, so that a kind of which none is given has none. */
  readonly complete?: boolean | undefined;
}

/** One item of the caller's. Without a kind it is nothing that we know; without an object it could not be read. */
interface Entry {
  readonly type?: { readonly apiVersion: string; readonly kind: string };
  readonly object?: ClusterObject;
  readonly findings: readonly Diagnostic<InputCode>[];
}

/** A list that was given, for one of the kinds in it. */
interface Page {
  readonly apiVersion: unknown;
  readonly kind: string;
  readonly isLast: boolean;
}

const ALL_KINDS: KindFilter = () => true;
/** kcp serves namesakes from many logical clusters in one list, and tells them apart by this annotation. */
const CLUSTER_ANNOTATION = 'kcp.io/cluster';

class Index implements ObjectIndex {
  readonly kind = 'ClusterIndex';
  #entries = new Map<string | number, Entry>();
  #pages: Page[] = [];
  readonly #selections = [new WeakMap<KindFilter, Selection>(), new WeakMap<KindFilter, Selection>()];
  readonly #isComplete: boolean;
  readonly #limits: Limits;
  #count = 0;

  constructor(isComplete: boolean, limits: Limits) {
    this.#isComplete = isComplete;
    this.#limits = limits;
  }

  /** Copies the wanted objects, and gives the refusal if they are past a limit. */
  load(objects: readonly unknown[], isWanted: KindFilter): Diagnostic<InputCode> | undefined {
    let refusal: Diagnostic<InputCode> | undefined;
    const visitor = {
      list: (list: Record<string, unknown>, items: readonly unknown[]) => this.#addPage(list, items),
      item: (item: unknown, path: (string | number)[]): boolean => {
        if (++this.#count > this.#limits.maxObjects) refusal = this.findExcess(this.#limits);
        else if (!isKubernetesObject(item)) this.#entries.set(this.#count, { findings: [kindless(path)] });
        else if (isWanted(item.apiVersion, item.kind)) refusal = this.#add(item);
        return refusal === undefined;
      },
    };
    objects.every((entry, index) => visitItems(entry, [index], visitor));
    return refusal;
  }

  /** The same objects, with the caller's word that they are all there are. */
  asComplete(): Index {
    if (this.#isComplete) return this;
    const index = new Index(true, this.#limits);
    [index.#entries, index.#pages, index.#count] = [this.#entries, this.#pages, this.#count];
    return index;
  }

  findExcess(limits: Limits): Diagnostic<InputCode> | undefined {
    return this.#count > limits.maxObjects
      ? limitExceeded('The number of objects', 'maxObjects', limits)
      : undefined;
  }

  select(isWanted: KindFilter, isStatedComplete: boolean): Selection {
    const isComplete = this.#isComplete || isStatedComplete;
    const selections = this.#selections[Number(isComplete)];
    const known = selections?.get(isWanted);
    if (known) return known;
    const selection = this.#buildSelection(isWanted, isComplete);
    selections?.set(isWanted, selection);
    return selection;
  }

  #add(item: KubernetesObject): Diagnostic<InputCode> | undefined {
    const read = readObject(item, this.#limits);
    const refusal = read.diagnostics.find(({ code }) => code === 'limit-exceeded');
    if (refusal) return refusal;
    const key = identityOf(item) ?? this.#count;
    const findings = read.diagnostics.map(ignored);
    const earlier = this.#entries.get(key);
    if (earlier && read.ok) {
      const message = 'It is given more than once, with different content. The last one counts.';
      if (jsonEqual(earlier.object, read.value)) findings.push(...earlier.findings);
      else
        createReporter(findings, refOf(item)).warning('object-duplicate', [], message, 'Remove the other.');
    }
    const type = { apiVersion: item.apiVersion, kind: item.kind };
    this.#entries.set(key, read.ok ? { type, object: read.value, findings } : { type, findings });
    return undefined;
  }

  #addPage(list: Record<string, unknown>, items: readonly unknown[]): void {
    // @kubernetes/client-node renames the token, since `continue` is a keyword.
    const isLast = !valueAt(list, ['metadata', 'continue']) && !valueAt(list, ['metadata', '_continue']);
    const kind = String(list.kind).slice(0, -'List'.length);
    const [first] = items;
    if (kind !== '') this.#pages.push({ apiVersion: list.apiVersion, kind, isLast });
    else if (isKubernetesObject(first))
      this.#pages.push({ apiVersion: first.apiVersion, kind: first.kind, isLast });
  }

  #buildSelection(isWanted: KindFilter, isComplete: boolean): Selection {
    const objects: ClusterObject[] = [];
    const diagnostics = new CappedList<Diagnostic<InputCode>>(this.#limits);
    const [listed, partial] = [new Set<string>(), new Set<string | undefined>()];
    for (const { apiVersion, kind, isLast } of this.#pages) {
      if (typeof apiVersion === 'string' && !isWanted(apiVersion, kind)) continue;
      listed.add(kind);
      if (isLast) partial.delete(kind);
      else partial.add(kind);
    }
    for (const { type, object, findings } of this.#entries.values()) {
      if (type && !isWanted(type.apiVersion, type.kind)) continue;
      if (object) objects.push(object);
      else partial.add(type?.kind);
      for (const finding of findings) diagnostics.push(finding);
    }
    return new Selection(objects, diagnostics.items, { isComplete, listed, partial });
  }
}

/** Equal for copies of one object, in whichever version. One that waits for a generated name has no copies. */
function identityOf({ apiVersion, kind, metadata }: KubernetesObject): string | undefined {
  if (!isRecord(metadata) || typeof metadata.name !== 'string' || metadata.name === '') return undefined;
  const cluster = isRecord(metadata.annotations) && getOwn(metadata.annotations, CLUSTER_ANNOTATION);
  const parts = [groupOf(apiVersion), kind, cluster, metadata.namespace, metadata.name];
  return JSON.stringify(parts.map((part) => (typeof part === 'string' ? part : '')));
}

function kindless(path: (string | number)[]): Diagnostic<InputCode> {
  const message = 'Ignored, since it does not say what kind of Kubernetes object it is.';
  return { code: 'object-ignored', severity: 'warning', message, path, hint: KIND_HINT };
}

function ignored(found: Diagnostic<InputCode>): Diagnostic<InputCode> {
  const message = `${found.message} The object was ignored.`;
  return { ...found, code: 'object-ignored', severity: 'warning', message };
}

function toIndex(
  objects: unknown,
  isWanted: KindFilter,
  isComplete: boolean,
  limits: Limits,
): Result<Index, InputCode> {
  if (!(objects instanceof Index) && !Array.isArray(objects)) return notAnArray();
  const index = objects instanceof Index ? objects : new Index(isComplete, limits);
  const refusal = Array.isArray(objects) ? index.load(objects, isWanted) : index.findExcess(limits);
  return refusal ? fail([refusal]) : succeed(index);
}

/**
 * Copies and indexes objects once. Every function that takes objects takes the index too, with the same
 * result, so that many calls share one reading.
 *
 * @example
 * const objects = unwrap(indexObjects(everything, { complete: true }));
 * const plans = apiRules.map((apiRule) => planApiRule(apiRule, { objects, now }));
 */
export function indexObjects(
  objects: Objects,
  options: IndexObjectsOptions = {},
): Result<ObjectIndex, InputCode> {
  checkOptions(options, { complete: FLAG });
  const { complete = false } = options;
  const index = toIndex(objects, ALL_KINDS, complete, resolveLimits(DEFAULT_LIMITS, options.limits));
  if (!index.ok) return index;
  const value = complete ? index.value.asComplete() : index.value;
  return succeed(value, [...value.select(ALL_KINDS, false).diagnostics]);
}

/**
 * The one way in for a caller's objects, whether they are a list or an index. Of a list, only the wanted kinds
 * are copied. It fails only for a limit, or when given neither.
 */
export function selectObjects(
  objects: unknown,
  isWanted: KindFilter,
  limits: Limits = DEFAULT_LIMITS,
  isComplete = false,
): Result<Selection, InputCode> {
  const index = toIndex(objects, isWanted, isComplete, limits);
  if (!index.ok) return index;
  const selection = index.value.select(isWanted, isComplete);
  return succeed(selection, [...selection.diagnostics]);
}

/** {@link selectObjects} for a reader that needs only the objects. */
export function readObjects(
  objects: unknown,
  isWanted: KindFilter,
  limits: Limits = DEFAULT_LIMITS,
): Result<ClusterObject[], InputCode> {
  const read = selectObjects(objects, isWanted, limits);
  return read.ok ? succeed([...read.value.objects], read.diagnostics) : read;
}

/** Fails a reading in which an item was ignored. A plan would take it for absent, and then do harm. */
export function stopOnUnread<T>(read: Result<T, InputCode>): Result<T, InputCode> {
  if (!read.diagnostics.some(({ code }) => code === 'object-ignored')) return read;
  return fail(
    read.diagnostics.map((found) =>
      found.code === 'object-ignored'
        ? { ...found, severity: 'error', message: `${found.message} Nothing is planned without it.` }
        : found,
    ),
  );
}
