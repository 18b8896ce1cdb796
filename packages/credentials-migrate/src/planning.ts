import {
  type Diagnostic,
  type FieldPath,
  type ObjectRef,
  type Plan,
  type PlannedAction,
  type Result,
  refOf,
} from '@pureplane/core';
import {
  type ClusterObject,
  createReporter,
  fail,
  formatTime,
  limitExceeded,
  quote,
  type Reporter,
  resolveLimits,
  succeed,
  valueAt,
} from '@pureplane/core/internal';
import type { KorifiVersion, Projection, VcapCode } from '@pureplane/vcap-services-builder';
import {
  checkChoice,
  firstFindings,
  KORIFI_API_VERSION,
  type KorifiBinding,
  type KorifiInstance,
} from '@pureplane/vcap-services-builder/internal';
import { createProjections, type Projections } from './binding/projections.js';
import { Draft } from './cluster/draft.js';
import { readSnapshot, type Snapshot, scopedKey, textAt } from './cluster/snapshot.js';
import { detectVersions } from './cluster/version.js';
import type { MigrationCode } from './codes.js';
import type { Source } from './instance/source.js';
import { DEFAULT_MIGRATION_LIMITS, type MigrationLimits } from './limits.js';
import type { ListedKind, MigrationOptions } from './options.js';

/** A binding's directory in its app's containers, before and after a plan. */
export type PathMove = { app: ObjectRef; binding: ObjectRef; from: string; to: string };

/** A plan, with what it does to running apps. */
export interface CredentialsPlan extends Plan<PlannedAction> {
  /** The CFApps whose pods roll when the plan is applied. */
  restarts: ObjectRef[];
  moves: PathMove[];
}

/** Why something cannot be done, before it is known which object to report it on. */
export interface Obstacle {
  code: MigrationCode;
  path: FieldPath;
  message: string;
  hint: string;
}

/** What an entry of a Secret or a diagnostic takes beside its text. */
const OVERHEAD_BYTES = 128;

/** The state of one call of a planner. */
export class Planning {
  readonly draft: Draft;
  readonly moves: PathMove[] = [];
  readonly versionOf: (instance: KorifiInstance) => KorifiVersion;
  /** What each Secret that an instance names has been read as. */
  readonly sources = new WeakMap<ClusterObject, Source>();
  private readonly projections: Projections;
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
    /** The kinds of which the objects hold all that there are, even if that is none. */
    readonly listed: ReadonlySet<string>,
  ) {
    const { korifi } = options;
    this.projections = createProjections(options, limits);
    this.draft = new Draft(snapshot);
    this.versionOf = korifi ? () => korifi : detectVersions(snapshot);
  }

  about(object: ClusterObject): Reporter<MigrationCode> {
    return createReporter(this.diagnostics, refOf(object));
  }

  block(object: ClusterObject, obstacles: readonly Obstacle[]): void {
    for (const { code, path, message, hint } of obstacles) {
      this.spend(message, hint);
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
    const hint = 'Plan one namespace or instance at a time, or raise limits.maxPlanBytes.';
    return fail([{ ...limitExceeded('The plan', 'maxPlanBytes', this.limits), hint }]);
  }

  /** Whether the objects hold all that there are of a kind. */
  knows(kind: 'CFServiceBinding' | 'ServiceBinding'): boolean {
    return this.snapshot.has(kind) || this.listed.has(kind);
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

/** The app of a binding, whether or not it is among the objects. */
export function appRefOf({ namespace, appName }: KorifiBinding): ObjectRef {
  return { apiVersion: KORIFI_API_VERSION, kind: 'CFApp', ...(namespace && { namespace }), name: appName };
}

/**
 * Checks the options and reads the objects.
 *
 * @throws A `RangeError` for an option that has none of its values.
 */
export function startPlanning(
  objects: readonly unknown[],
  options: MigrationOptions & { readonly now: Date },
  alsoWanted?: (group: string, kind: string) => boolean,
): Result<Planning, MigrationCode> {
  checkChoice('korifi', options.korifi ?? '0.12', ['0.12', '0.18']);
  checkChoice('encoding', options.encoding ?? 'exact', ['exact', 'korifi']);
  checkChoice('binaryValues', options.binaryValues ?? 'block', ['block', 'base64', 'replace']);
  checkChoice('ambiguousSecrets', options.ambiguousSecrets ?? 'block', ['block', 'legacy', 'document']);
  const limits = resolveLimits(DEFAULT_MIGRATION_LIMITS, options.limits);
  const read = readSnapshot(objects, limits, alsoWanted);
  if (!read.ok) return read;
  const diagnostics: Diagnostic<MigrationCode>[] = firstFindings(read.diagnostics, limits);
  const listed = listedKinds(objects, options.listed);
  return succeed(
    new Planning(read.value, options, limits, formatTime(options.now), diagnostics, listed),
    diagnostics,
  );
}

/** An empty PodList says as much as the option does. */
function listedKinds(objects: readonly unknown[], stated: readonly ListedKind[] = []): Set<string> {
  const emptyLists = objects.filter((object) => {
    const items = valueAt(object, ['items']);
    return items === null || (Array.isArray(items) && items.length === 0);
  });
  return new Set([
    ...stated,
    ...emptyLists.flatMap((list) => textAt(list, 'kind')?.replace(/List$/, '') ?? []),
  ]);
}
