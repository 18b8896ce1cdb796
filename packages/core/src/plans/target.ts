import { type KubernetesObject, type ObjectRef, refOf } from '../objects/object.js';
import type { ActionTarget } from './plan.js';

/**
 * An object or a reference as a target, such as the object of a `create`. The plural follows from the kind by
 * English rules, which hold for every kind that our plans write. For another kind, ask the server's discovery.
 *
 * @example
 * targetOf(action.type === 'create' ? action.object : action.target).plural; // 'authorizationpolicies'
 */
export function targetOf(
  object: ObjectRef | Pick<KubernetesObject, 'apiVersion' | 'kind' | 'metadata'>,
): ActionTarget {
  const ref = 'name' in object ? object : refOf(object);
  const kind = ref.kind.toLowerCase();
  const stem = kind.replace(/(?<![aeiou])y$/, 'ie').replace(/(s|x|ch|sh)$/, '$1e');
  return { ...ref, plural: kind === 'endpoints' ? kind : `${stem}s` };
}
