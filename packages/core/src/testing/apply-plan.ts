import { createReporter } from '../diagnostics/reporter.js';
import { type Diagnostic, fail, hasErrors, type Result, succeed } from '../diagnostics/result.js';
import { formatTime, toJson } from '../json/to-json.js';
import { isRecord, valueAt } from '../json/value.js';
import { DEFAULT_LIMITS, type LimitOptions, resolveLimits } from '../limits.js';
import type { KubernetesObject } from '../objects/object.js';
import { type Objects, readObjects } from '../objects/object-index.js';
import { checkOptions, TIME } from '../options.js';
import type { Action, Plan } from '../plans/plan.js';
import { Store } from './store.js';
import { type ApplyPlanCode, create, patch, remove, type Write } from './writes.js';

export type { ApplyPlanCode };

/** Options of {@link applyPlan}. */
export interface ApplyPlanOptions extends LimitOptions {
  /** The time for creation and deletion timestamps. By default the Unix epoch. */
  readonly now?: Date;
}

/**
 * Applies a plan in memory and returns the objects as they would then be. It assigns names, uids and
 * versions, and fails at the first action that a server would refuse. It runs no garbage collector and
 * checks no schema other than a Secret's.
 *
 * @example
 * const after = unwrap(applyPlan(objects, plan));
 * expect(unwrap(planCredentialsMigration(after, { now })).actions).toEqual([]);
 */
export function applyPlan(
  objects: Objects,
  plan: Plan,
  options: ApplyPlanOptions = {},
): Result<KubernetesObject[], ApplyPlanCode> {
  checkOptions(options, { now: TIME });
  const limits = resolveLimits(DEFAULT_LIMITS, options.limits);
  const read = readObjects(objects, () => true, limits);
  if (!read.ok) return read;
  const diagnostics: Diagnostic<ApplyPlanCode>[] = read.diagnostics;
  const actions: unknown = valueAt(plan, ['actions']);
  const hint = 'Pass the value that a planner returned.';
  if (!Array.isArray(actions)) {
    createReporter(diagnostics).error('input-invalid', ['actions'], 'Expected a list of actions.', hint);
    return fail(diagnostics);
  }
  // An index shares its objects, and these are handed back to the caller.
  const store = new Store(Array.isArray(objects) ? read.value : structuredClone(read.value));
  const timestamp = formatTime(options.now ?? new Date(0));
  for (const [index, given] of actions.entries()) {
    const json = toJson(given, limits);
    const write: Write = { store, timestamp, limits, diagnostics: json.diagnostics };
    if (json.ok && isAction(json.value)) apply(json.value, write);
    else
      createReporter(write.diagnostics).error(
        'input-invalid',
        ['actions', index],
        'Expected an action.',
        hint,
      );
    for (const found of write.diagnostics) {
      diagnostics.push({ ...found, message: `Action ${index + 1}: ${found.message}` });
    }
    if (hasErrors(write.diagnostics)) return fail(diagnostics);
  }
  return succeed(store.list(), diagnostics);
}

function apply(action: Action, write: Write): void {
  if (action.type === 'create') create(action, write);
  else if (action.type === 'patch') patch(action, write);
  else remove(action, write);
}

function isAction(value: unknown): value is Action {
  if (!isRecord(value)) return false;
  if (value.type === 'create') return true;
  const isText = (...path: string[]): boolean => typeof valueAt(value, path) === 'string';
  const hasTarget =
    ['apiVersion', 'kind', 'name'].every((field) => isText('target', field)) &&
    (valueAt(value, ['target', 'namespace']) === undefined || isText('target', 'namespace'));
  if (value.type === 'delete')
    return hasTarget && (value.preconditions === undefined || isRecord(value.preconditions));
  return (
    value.type === 'patch' &&
    hasTarget &&
    Array.isArray(value.patch) &&
    value.patch.every((step: unknown) => typeof valueAt(step, ['path']) === 'string')
  );
}
