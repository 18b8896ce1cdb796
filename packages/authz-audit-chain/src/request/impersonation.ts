import { append } from '@pureplane/core/internal';
import { NO_ATTRIBUTES, type RequestAttributes, type User } from '../model/attributes.js';
import {
  ANONYMOUS,
  AUTHENTICATED,
  serviceAccountGroups,
  splitServiceAccount,
  UNAUTHENTICATED,
} from '../model/names.js';
import type { HeaderValues } from './headers.js';
import { percentDecode } from './url.js';

/** Who a caller wants to be, and what they have to be allowed for that. */
export interface Impersonation {
  target: User;
  checks: RequestAttributes[];
}

const EXTRA_HEADER = 'impersonate-extra-';
const AUTHENTICATION_GROUP = 'authentication.k8s.io';

/** What the `Impersonate-*` headers ask for: nothing, an impersonation, or a sentence on what is wrong. */
export function readImpersonation(headers: HeaderValues, caller: User): Impersonation | string | undefined {
  if (headers.size === 0) return undefined;
  const [name = ''] = headers.get('impersonate-user') ?? [];
  const [uid = ''] = headers.get('impersonate-uid') ?? [];
  const groups = headers.get('impersonate-group') ?? [];
  const extra = new Map<string, string[]>();
  for (const [header, values] of headers) {
    if (!header.startsWith(EXTRA_HEADER)) continue;
    const key = header.slice(EXTRA_HEADER.length);
    for (const value of values) append(extra, percentDecode(key) ?? key, value);
  }
  if (name === '') {
    return uid === '' && groups.length + extra.size === 0
      ? undefined
      : 'impersonation was requested without a user';
  }
  const account = splitServiceAccount(name);
  const needs: Partial<RequestAttributes>[] = [
    account ? { resource: 'serviceaccounts', ...account } : { resource: 'users', name },
    ...groups.map((group) => ({ resource: 'groups', name: group })),
    ...[...extra].flatMap(([subresource, values]) =>
      values.map((value) => ({
        apiGroup: AUTHENTICATION_GROUP,
        resource: 'userextras',
        subresource,
        name: value,
      })),
    ),
    ...(uid === '' ? [] : [{ apiGroup: AUTHENTICATION_GROUP, resource: 'uids', name: uid }]),
  ];
  const own = account && groups.length === 0 ? serviceAccountGroups(account.namespace) : groups;
  return {
    target: { name, uid, groups: withStandingGroup(name, own), extra: Object.fromEntries(extra) },
    checks: needs.map((need) => ({
      ...NO_ATTRIBUTES,
      user: caller,
      verb: 'impersonate',
      resourceRequest: true,
      ...need,
    })),
  };
}

function withStandingGroup(name: string, groups: readonly string[]): readonly string[] {
  if (groups.includes(UNAUTHENTICATED)) return groups;
  if (name === ANONYMOUS) return [...groups, UNAUTHENTICATED];
  return groups.includes(AUTHENTICATED) ? groups : [...groups, AUTHENTICATED];
}
