import {
  type Diagnostic,
  type ObjectRef,
  type Objects,
  type Plan,
  type PlannedAction,
  type Result,
  refOf,
} from '@pureplane/core';
import {
  type ClusterObject,
  capDiagnostics,
  createReporter,
  fail,
  formatTime,
  hint,
  hintMembers,
  type KindFilter,
  limitExceeded,
  limitOption,
  option,
  quote,
  type Reporter,
  remember,
  resolveLimits,
  type Selection,
  selectObjects,
  stopOnUnread,
  succeed,
} from '@pureplane/core/internal';
import type { Projection, VcapCode } from '@pureplane/vcap-services-builder';
import {
  KORIFI_API_VERSION,
  type KorifiBinding,
  type KorifiInstance,
  type Release,
  withoutOversized,
} from '@pureplane/vcap-services-builder/internal';
import { Draft } from '../cluster/draft.js';
import { type Detection, detectRelease, nameReleases } from '../cluster/release.js';
import { KORIFI_KINDS, Snapshot, scopedKey, textAt } from '../cluster/snapshot.js';
import type { MigrationCode } from '../codes.js';
import { DEFAULT_MIGRATION_LIMITS, type MigrationLimits } from '../limits.js';
import type { ListedKind, MigrationOptions } from '../options.js';
import { createProjections, type Projections } from './projections.js';
import type { Obstacle, Source } from './state.js';

/** A binding's directory in its app's containers, before and after a plan. */
export type PathMove = { app: ObjectRef; binding: ObjectRef; from: string; to: string };

/** A plan, with what it does to running apps. */
export interface CredentialsPlan extends Plan<PlannedAction> {
  /** The CFApps whose pods roll when the plan is applied. */
  restarts: ObjectRef[];
  moves: PathMove[];
}

/** What an entry of a Secret or a diagnostic takes beside its text. */
const OVERHEAD_BYTES = 128;

/** The state of one call of a planner. */
export class Planning {
  readonly draft: Draft;
  readonly moves: PathMove[] = [];
  readonly detection: Detection;
  readonly release: Release;
  /** What each Secret that an instance names has been read as. */
  readonly sources = new WeakMap<ClusterObject, Source>();
  private readonly projections: Projections;
  private readonly derived = new Map<unknown, unknown>();
  private spentBytes = 0;
  private readonly restarts = new Map<string, ObjectRef>();
  private requeueAfterSeconds: number | undefined;

  constructor(
    readonly snapshot: Snapshot,
    readonly options: MigrationOptions,
    readonly limits: MigrationLimits,
    /** The time for conditions. */
    readonly time: string,
    readonly diagnostics: Diagnostic<MigrationCode>[],
    private readonly selection: Selection,
  ) {
    this.projections = createProjections(options, limits);
    this.draft = new Draft(snapshot);
    this.detection = detectRelease(snapshot, options.korifi);
    this.release = this.detection.release;
    const { contradiction } = this.detection;
    if (contradiction) {
      const message = `The CRDs are those of Korifi ${nameReleases(contradiction)}, and the plan is for ${options.korifi}.`;
      createReporter(diagnostics).warning(
        'release-mismatch',
        [],
        message,
        hint`Correct ${option('korifi')}, or leave it out.`,
      );
    }
  }

  /** What `derive` makes of this call, worked out once. */
  once<T>(derive: (planning: Planning) => T): T;
  once(derive: (planning: Planning) => unknown): unknown {
    return remember(this.derived, derive, () => derive(this));
  }

  about(object: ClusterObject): Reporter<MigrationCode> {
    return createReporter(this.diagnostics, refOf(object));
  }

  block(object: ClusterObject, obstacles: readonly Obstacle[]): void {
    for (const { code, path, message, hint } of obstacles) {
      this.spend(message, hintMembers(hint).hint ?? '');
      this.about(object).error(code, path, message, hint);
    }
  }

  /** A document as a binding's flat Secret. With `instance`, the diagnostics are one of its bindings' share. */
  project(json: string, instance?: KorifiInstance): Result<Projection, VcapCode> {
    return this.projections(json)(instance ? this.snapshot.bindingsOf(instance).length : 1);
  }

  /** Counts one entry or diagnostic towards the limit on the plan. */
  spend(...texts: string[]): void {
    this.spentBytes += texts.reduce((sum, text) => sum + text.length, OVERHEAD_BYTES);
  }

  /** Whether the plan has outgrown its limit. It will be refused, so nothing more need be planned. */
  get isTooLarge(): boolean {
    return this.spentBytes > this.limits.maxPlanBytes;
  }

  /** Yields the items until the plan is too large. */
  *within<T>(items: Iterable<T>): Generator<T> {
    for (const item of items) {
      if (this.isTooLarge) return;
      yield item;
    }
  }

  /** The value with the diagnostics, unless the plan is too large. */
  conclude<T>(value: T): Result<T, MigrationCode> {
    if (!this.isTooLarge) return succeed(value, this.diagnostics);
    const remedy = hint`Plan one namespace or instance at a time, or raise ${limitOption('maxPlanBytes')}.`;
    return fail([{ ...limitExceeded('The plan', 'maxPlanBytes', this.limits), ...hintMembers(remedy) }]);
  }

  /** Whether the objects hold all that there are of a kind. */
  knows(kind: ListedKind): boolean {
    return this.selection.isListed(kind, this.options.listed?.includes(kind));
  }

  /** The same, on better grounds than that some were given: the caller's word, or an empty list. */
  isStated(kind: ListedKind): boolean {
    const isSaid = this.selection.isComplete || this.options.listed?.includes(kind);
    return this.knows(kind) && (isSaid || !this.snapshot.has(kind));
  }

  announceRestart(binding: KorifiBinding): void {
    const key = scopedKey(binding.namespace, binding.appName);
    if (this.restarts.has(key)) return;
    this.restarts.set(key, appRefOf(binding));
    this.about(binding.object).info(
      'app-restarts',
      ['spec', 'appRef'],
      `The app ${quote(binding.appName)} restarts.`,
    );
  }

  requeueAfter(seconds: number): void {
    this.requeueAfterSeconds = Math.min(seconds, this.requeueAfterSeconds ?? seconds);
  }

  toPlan(): CredentialsPlan {
    const { draft, moves, requeueAfterSeconds } = this;
    return {
      actions: draft.actions,
      restarts: [...this.restarts.values()],
      moves,
      ...(requeueAfterSeconds && { requeueAfterSeconds }),
    };
  }
}

/** An app, with the name that its users know it by. That is its guid if the CFApp does not say. */
export type NamedApp = { app: ObjectRef; displayName: string };

/** The apps of some bindings, each once. */
export function namedAppsOf(
  { snapshot }: Planning,
  bindings: readonly Pick<KorifiBinding, 'namespace' | 'appName'>[],
): NamedApp[] {
  return Array.from(new Map(bindings.map((binding) => [binding.appName, binding])), ([name, binding]) => ({
    app: appRefOf(binding),
    displayName: textAt(snapshot.get('CFApp', binding.namespace, name), 'spec', 'displayName') ?? name,
  }));
}

/** The app of a binding, whether or not it is among the objects. */
export function appRefOf({ namespace, appName }: Pick<KorifiBinding, 'namespace' | 'appName'>): ObjectRef {
  return { apiVersion: KORIFI_API_VERSION, kind: 'CFApp', ...(namespace && { namespace }), name: appName };
}

/** {@link readCluster} for a plan. An item without a kind could be any object, so nothing is planned beside one. */
export function startPlanning(...given: Parameters<typeof readCluster>): Result<Planning, MigrationCode> {
  const read = readCluster(...given);
  const kindless = stopOnUnread(succeed(undefined, read.diagnostics.filter(isKindless)));
  return kindless.ok ? read : kindless;
}

function isKindless(found: Diagnostic<MigrationCode>): found is Diagnostic<'object-ignored'> {
  return found.code === 'object-ignored' && !found.object;
}

/** Reads the objects. One that has a kind and cannot be read blocks only what needs it. */
export function readCluster(
  objects: Objects,
  options: MigrationOptions & { readonly now: Date },
  kinds: KindFilter = KORIFI_KINDS,
): Result<Planning, MigrationCode> {
  const limits = resolveLimits(DEFAULT_MIGRATION_LIMITS, options.limits);
  const read = selectObjects(objects, kinds, limits);
  if (!read.ok) return read;
  const snapshot = new Snapshot(withoutOversized(read.value, limits, read.diagnostics), read.diagnostics);
  const diagnostics: Diagnostic<MigrationCode>[] = capDiagnostics(read.diagnostics, limits);
  return succeed(
    new Planning(snapshot, options, limits, formatTime(options.now), diagnostics, read.value),
    diagnostics,
  );
}
