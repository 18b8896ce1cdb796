import type { KubernetesObject } from '@pureplane/core';
import { isKubernetesObject, isRecord, jsonEqual, valueAt } from '@pureplane/core/internal';
import jsonPatch, { type Operation } from 'fast-json-patch';
import { type Draft, originsOf } from './draft.js';

// A rewritten patch is right if patching the migrated APIRule gives what migrating the patched one does. Each step
// is guessed, and then held to that.

/** Migrates an APIRule that has been patched. */
export type Redraft = (patched: KubernetesObject) => Draft | undefined;

/** A patch for the migrated APIRule, and the APIRule that it leaves for the next patch. */
export interface Rewritten {
  readonly patch: unknown;
  /** For the patch's list of operations or rules, the old index of each new item. */
  readonly origins: readonly number[];
  readonly draft: Draft;
}

function isOperation(value: unknown): value is Operation {
  return isRecord(value) && typeof value.op === 'string' && typeof value.path === 'string';
}

function apply(object: KubernetesObject, operations: readonly Operation[]): KubernetesObject | undefined {
  // kustomize takes a `replace` of a member that is not there for an `add`.
  const lenient = operations.map(
    (step): Operation => (step.op === 'replace' && !/\/\d+$/.test(step.path) ? { ...step, op: 'add' } : step),
  );
  try {
    const patched: unknown = jsonPatch.applyPatch(
      structuredClone(object),
      structuredClone(lenient),
      true,
    ).newDocument;
    return isKubernetesObject(patched) ? patched : undefined;
  } catch {
    return undefined;
  }
}

/** Whether a JSON Patch can be meant for an APIRule at all. */
export function fits(patch: unknown, { before }: Draft): boolean {
  return !Array.isArray(patch) || (patch.every(isOperation) && apply(before, patch) !== undefined);
}

/** The same operation at the places where its field is in v2. */
function relocate(operation: Operation, { ruleMap }: Draft, next: Draft): Operation[] {
  const [, index, rest = ''] = /^\/spec\/rules\/(\d+)(.*)$/.exec(operation.path) ?? [];
  const isHost = /^\/spec\/(?:service\/)?host$/.test(operation.path);
  const paths =
    index === undefined
      ? [isHost ? '/spec/hosts/0' : operation.path]
      : (ruleMap[Number(index)] ?? []).map((moved) => `/spec/rules/${moved}${rest}`);
  return (operation.op === 'remove' ? paths.toReversed() : paths).map((path) => {
    if (operation.op !== 'add' && operation.op !== 'replace') return { ...operation, path };
    const value = path.endsWith('/-')
      ? undefined
      : valueAt(next.after, path.split('/').slice(1).map(jsonPatch.unescapePathComponent));
    return { ...operation, op: isHost ? 'replace' : operation.op, path, value: value ?? operation.value };
  });
}

/** The operations that make the change, as long as each rule stays where it is. */
function derive(draft: Draft, next: Draft): Operation[] | undefined {
  const isInPlace = draft.ruleMap.every((indices, old) => jsonEqual(indices, next.ruleMap[old]));
  return isInPlace ? jsonPatch.compare(draft.after, next.after) : undefined;
}

function rewriteOperations(
  operations: readonly unknown[],
  start: Draft,
  redraft: Redraft,
): Rewritten | undefined {
  const [patch, origins]: [Operation[], number[]] = [[], []];
  let draft = start;
  for (const [index, operation] of operations.entries()) {
    const patched = isOperation(operation) ? apply(draft.before, [operation]) : undefined;
    const next = patched && redraft(patched);
    if (!next || !isOperation(operation)) return undefined;
    const { after } = draft;
    const steps = [relocate(operation, draft, next), derive(draft, next)].find(
      (guess) => guess?.length && jsonEqual(apply(after, guess)?.spec, next.after.spec),
    );
    if (steps === undefined) return undefined;
    patch.push(...steps);
    origins.push(...steps.map(() => index));
    draft = next;
  }
  return { patch, origins, draft };
}

/** kustomize knows no keys for the lists of a custom resource, so its strategic merge is a JSON Merge Patch. */
function merge(base: unknown, patch: unknown): unknown {
  if (!isRecord(patch)) return patch;
  const kept = isRecord(base) && patch.$patch !== 'replace' ? base : {};
  const members = Object.entries({ ...kept, ...patch }).filter(
    ([key]) => key !== '$patch' && patch[key] !== null,
  );
  return Object.fromEntries(
    members.map(([key, value]) => [key, Object.hasOwn(patch, key) ? merge(kept[key], value) : value]),
  );
}

/** What of `after` a merge patch must state: what `stated` names, and whatever differs from `base`. */
function mergePatchOf(base: unknown, after: unknown, stated: unknown): unknown {
  if (!isRecord(base) || !isRecord(after)) return after ?? null;
  const keys = Object.keys({ ...after, ...base }).filter(
    (key) => valueAt(stated, [key]) !== undefined || !jsonEqual(base[key], after[key]),
  );
  return Object.fromEntries(
    keys.map((key) => [key, mergePatchOf(base[key], after[key], valueAt(stated, [key]))]),
  );
}

function rewriteMerge(patch: Record<string, unknown>, draft: Draft, redraft: Redraft): Rewritten | undefined {
  const versioned =
    patch.apiVersion === draft.before.apiVersion ? { ...patch, apiVersion: draft.after.apiVersion } : patch;
  if (!isRecord(patch.spec)) return { patch: versioned, origins: [], draft };
  const next = redraft({ ...draft.before, spec: merge(draft.before.spec, patch.spec) });
  if (!next) return undefined;
  const host = valueAt(patch.spec, ['host']) ?? valueAt(patch.spec, ['service', 'host']);
  const spec = mergePatchOf(draft.after.spec, next.after.spec, { hosts: host, ...patch.spec });
  const kept = Object.entries(isRecord(spec) ? spec : {}).filter(([, value]) => !jsonEqual(value, {}));
  return {
    patch: { ...versioned, spec: Object.fromEntries(kept) },
    origins: originsOf(next.ruleMap),
    draft: next,
  };
}

/** A JSON Patch or a strategic merge patch for the migrated APIRule, or `undefined` if none is sure to do the same. */
export function rewritePatch(patch: unknown, draft: Draft, redraft: Redraft): Rewritten | undefined {
  if (Array.isArray(patch)) return rewriteOperations(patch, draft, redraft);
  return isRecord(patch) ? rewriteMerge(patch, draft, redraft) : undefined;
}

/** A field path of kustomize's `replacements` or `vars` in v2, or `undefined` if the field is not simply moved. */
export function rewriteFieldPath(path: string, { ruleMap }: Draft): string | undefined {
  if (/^spec\.(?:service\.)?host$/.test(path)) return 'spec.hosts.0';
  if (/^(?:metadata\.|spec\.(?:service\.|timeout$|corsPolicy\.(?:allow|expose)))/.test(path)) return path;
  const [, index, rest] = /^spec\.rules\.(\d+)(\.(?:service\..*|timeout))$/.exec(path) ?? [];
  const moved = ruleMap[Number(index)];
  return moved?.length === 1 ? `spec.rules.${moved[0]}${rest}` : undefined;
}
