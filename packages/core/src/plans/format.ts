import { formatPath, formatRef } from '../diagnostics/format.js';
import { refOf } from '../objects/object.js';
import type { Action, Plan } from './plan.js';
import { parsePointer } from './pointer.js';

/**
 * Writes a plan for review, one line an action. It names objects and fields but shows no value, so it is
 * safe to log. The plan itself is not: its actions hold the Secrets that they write.
 *
 * @example
 * formatPlan(plan);
 * // 1. create Secret shop/db-migrated
 * // 2. patch the status of CFServiceInstance shop/db: add status.credentials
 */
export function formatPlan({ actions }: Plan): string {
  if (actions.length === 0) return 'Nothing to do.';
  return actions.map((action, index) => `${index + 1}. ${formatAction(action)}`).join('\n');
}

function formatAction(action: Action): string {
  if (action.type === 'create') return `create ${formatRef(refOf(action.object))}`;
  if (action.type === 'delete') return `delete ${formatRef(action.target)}`;
  const changes = action.patch
    .filter(({ op }) => op !== 'test')
    .map(({ op, path }) => `${op} ${formatPath(parsePointer(path).map(indexOrKey))}`);
  return `patch ${action.subresource ? 'the status of ' : ''}${formatRef(action.target)}: ${changes.join(', ')}`;
}

function indexOrKey(step: string): string | number {
  return /^(?:0|[1-9]\d{0,8})$/.test(step) ? Number(step) : step;
}
