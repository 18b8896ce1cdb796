import { joinMembers, membersOf } from '@pureplane/vcap-services-builder/internal';

/** A document with a JSON merge patch (RFC 7386) applied. Both are compact text, so that no number is rounded. */
export function mergePatch(target: string | undefined, patch: string): string {
  if (!patch.startsWith('{')) return patch;
  const members = new Map(target?.startsWith('{') ? membersOf(target) : []);
  for (const [key, json] of new Map(membersOf(patch))) {
    if (json === 'null') members.delete(key);
    else members.set(key, mergePatch(members.get(key), json));
  }
  return joinMembers(members);
}

/** The paths of the keys, at any depth, that one document has and the next lacks. */
export function droppedKeys(before: string, after: string, path: readonly string[] = []): string[][] {
  if (before === after || !before.startsWith('{')) return [];
  const kept = new Map(after.startsWith('{') ? membersOf(after) : []);
  return membersOf(before).flatMap(([key, json]) => {
    const next = kept.get(key);
    return next === undefined ? [[...path, key]] : droppedKeys(json, next, [...path, key]);
  });
}
