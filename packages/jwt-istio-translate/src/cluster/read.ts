import { isRecord, listAt, valueAt } from '@pureplane/core/internal';
import type { Labels } from './selector-index.js';

// Other people's objects may hold anything, so these read what is well formed and pass over the rest.

/** The strings of the list under a path. */
export function textsAt(root: unknown, ...path: string[]): string[] {
  return listAt(root, ...path).filter((item) => typeof item === 'string');
}

/** The string entries of the map under a path. */
export function labelsAt(root: unknown, ...path: string[]): Labels {
  const map = valueAt(root, path);
  const entries = Object.entries(isRecord(map) ? map : {});
  return Object.fromEntries(
    entries.filter((entry): entry is [string, string] => typeof entry[1] === 'string'),
  );
}

/** The action of an AuthorizationPolicy. */
export function actionOf(policy: unknown): unknown {
  return valueAt(policy, ['spec', 'action']) ?? 'ALLOW';
}
