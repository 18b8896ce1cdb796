import { printable } from '@pureplane/core';
import type { MeshVerdict } from '../mesh/types.js';
import type { Outcome } from './pipeline/outcome.js';

/** An outcome as plain data, its explanation spelt out. */
export function toVerdict({ status, decidedBy, explain, object, blame, service }: Outcome): MeshVerdict {
  const decider = object ?? blame?.();
  const verdict: MeshVerdict = { status, decidedBy, reason: printable(explain()) };
  if (decider) verdict.object = { ...decider };
  if (service !== undefined) verdict.service = service;
  return verdict;
}
