import { printable } from '@pureplane/core';
import type { MeshVerdict } from './mesh-types.js';
import type { Outcome } from './pipeline/outcome.js';

/** An outcome as plain data, its explanation spelt out. */
export function toVerdict({ status, decidedBy, explain, object, blame, service }: Outcome): MeshVerdict {
  const decider = object ?? blame?.();
  return {
    status,
    decidedBy,
    reason: printable(explain()),
    ...(decider && { object: { ...decider } }),
    ...(service !== undefined && { service }),
  };
}
