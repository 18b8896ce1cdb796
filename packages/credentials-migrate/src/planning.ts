import {
  DEFAULT_LIMITS,
  type Diagnostic,
  type FieldPath,
  type Limits,
  type ObjectRef,
  type Plan,
  type Result,
  refOf,
} from '@pureplane/core';
import {
  type ClusterObject,
  createReporter,
  formatTime,
  quote,
  type Reporter,
  resolveLimits,
  succeed,
} from '@pureplane/core/internal';
import type { KorifiVersion } from '@pureplane/vcap-services-builder';
import {
  checkChoice,
  KORIFI_API_VERSION,
  type KorifiBinding,
  type KorifiInstance,
} from '@pureplane/vcap-services-builder/internal';
import { Draft } from './cluster/draft.js';
import { readSnapshot, type Snapshot, scopedKey } from './cluster/snapshot.js';
import { detectVersions } from './cluster/version.js';
import type { MigrationCode } from './codes.js';
import type { MigrationOptions } from './options.js';

/** A binding's directory in its app's containers, before and after a plan. */
export type PathMove = { app: ObjectRef; binding: ObjectRef; from: string; to: string };

/** A plan, with what it does to running apps. */
export interface CredentialsPlan extends Plan {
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

/** The state of one call of a planner. */
export class Planning {
  readonly draft: Draft;
  readonly moves: PathMove[] = [];
  readonly versionOf: (instance: KorifiInstance) => KorifiVersion;
  private readonly restarts = new Map<string, ObjectRef>();
  private requeueAfterSeconds: number | undefined;

  constructor(
    readonly snapshot: Snapshot,
    readonly options: MigrationOptions,
    readonly limits: Limits,
    /** The time for conditions. */
    readonly time: string,
    readonly diagnostics: Diagnostic<MigrationCode>[],
  ) {
    const { korifi } = options;
    this.draft = new Draft(snapshot);
    this.versionOf = korifi ? () => korifi : detectVersions(snapshot);
  }

  about(object: ClusterObject): Reporter<MigrationCode> {
    return createReporter(this.diagnostics, refOf(object));
  }

  block(object: ClusterObject, obstacles: readonly Obstacle[]): void {
    for (const { code, path, message, hint } of obstacles)
      this.about(object).error(code, path, message, hint);
  }

  /** Whether the objects hold all that there are of a kind. */
  knows(kind: 'CFServiceBinding' | 'ServiceBinding'): boolean {
    return this.snapshot.has(kind) || (this.options.listed?.includes(kind) ?? false);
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
  objects: unknown,
  options: MigrationOptions & { readonly now: Date },
  alsoWanted?: (group: string, kind: string) => boolean,
): Result<Planning, MigrationCode> {
  checkChoice('korifi', options.korifi ?? '0.12', ['0.12', '0.18']);
  checkChoice('encoding', options.encoding ?? 'exact', ['exact', 'korifi']);
  checkChoice('binaryValues', options.binaryValues ?? 'block', ['block', 'base64', 'replace']);
  checkChoice('ambiguousSecrets', options.ambiguousSecrets ?? 'block', ['block', 'legacy', 'document']);
  const limits = resolveLimits(DEFAULT_LIMITS, options.limits);
  const read = readSnapshot(objects, limits, alsoWanted);
  if (!read.ok) return read;
  const diagnostics: Diagnostic<MigrationCode>[] = read.diagnostics;
  return succeed(
    new Planning(read.value, options, limits, formatTime(options.now), diagnostics),
    diagnostics,
  );
}
