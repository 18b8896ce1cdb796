import { asAuthenticated, NO_USER, type User, type UserInfo } from '../model/attributes.js';
import { SERVICE_ACCOUNTS, serviceAccountUser, splitServiceAccount } from '../model/names.js';
import type { Subject } from '../policy/objects.js';

/** A subject under the name by which bindings reach it. A `User` can name a service account. */
export function holderOf(subject: Subject): Subject {
  const account = subject.kind === 'User' ? splitServiceAccount(subject.name) : undefined;
  return account ? { kind: 'ServiceAccount', name: account.name, namespace: account.namespace } : subject;
}

/** A text that is equal for the subjects that stand for the same user or group. */
export function holderKey(subject: Subject): string {
  if (subject.kind === 'ServiceAccount') return `User ${serviceAccountUser(subject.namespace, subject.name)}`;
  return `${subject.kind} ${subject.name}`;
}

/** The least user that a subject stands for, with the groups that authentication adds. `member` names one of a group. */
export function userOf(subject: Subject, member = ''): User {
  const { kind, name } = subject;
  if (kind !== 'Group')
    return asAuthenticated({ ...NO_USER, name: holderKey(subject).slice('User '.length) });
  const groups = name.startsWith(`${SERVICE_ACCOUNTS}:`) ? [SERVICE_ACCOUNTS, name] : [name];
  return asAuthenticated({ ...NO_USER, name: member, groups });
}

/**
 * The user that `kubectl --as` makes: authenticated, and for a service account without groups, in its own.
 *
 * @example
 * impersonatedUser({ name: 'ada', groups: ['ops'] }).groups; // ['ops', 'system:authenticated']
 */
export function impersonatedUser({ name, username, uid = '', groups = [], extra = {} }: UserInfo): User {
  return asAuthenticated({ name: name ?? username ?? '', uid, groups, extra });
}
