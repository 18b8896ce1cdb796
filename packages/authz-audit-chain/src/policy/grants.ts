import { compareUtf8 } from '@pureplane/core/internal';
import { goQuote } from '../model/go-quote.js';
import { type Binding, kindOf, type Subject } from './objects.js';

/** One subject of one binding. */
export interface Grant {
  readonly binding: Binding;
  readonly subject: Subject;
  /** The subject's place in the binding. */
  readonly position: number;
  /** The reason of the decisions that it allows, kept from the first. */
  reason: string | undefined;
}

/** The order in which grants are tried: by the name of the binding, then as it lists its subjects. */
export function compareGrants(a: Grant, b: Grant): number {
  return a.binding === b.binding ? a.position - b.position : compareUtf8(a.binding.name, b.binding.name);
}

/** Whichever is tried first. */
export function earlier(a: Grant | undefined, b: Grant | undefined): Grant | undefined {
  return a === undefined || (b !== undefined && compareGrants(b, a) < 0) ? b : a;
}

/** The server's reason for allowing by a grant. kcp puts a `prefix` before the names of some bindings. */
export function describeGrant({ binding, subject }: Grant, prefix = ''): string {
  const name = prefix + (binding.namespace === '' ? binding.name : `${binding.name}/${binding.namespace}`);
  const who = subject.kind === 'ServiceAccount' ? `${subject.name}/${subject.namespace}` : subject.name;
  const role = `${binding.roleKind} ${goQuote(binding.roleName)}`;
  return `RBAC: allowed by ${kindOf(binding)} ${goQuote(name)} of ${role} to ${subject.kind} ${goQuote(who)}`;
}
