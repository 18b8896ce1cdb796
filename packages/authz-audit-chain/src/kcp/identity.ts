import { Fields, getOwn, limitExceeded } from '@pureplane/core/internal';
import { NO_USER, type User } from '../model/attributes.js';
import type { AuthzLimits } from '../model/limits.js';
import {
  ANONYMOUS,
  AUTHENTICATED,
  BINDING_PREFIX,
  SERVICE_ACCOUNT_PREFIX,
  UNAUTHENTICATED,
} from '../model/names.js';
import { ORIGIN_EXTRA, SCOPES_EXTRA, WARRANT_EXTRA } from './names.js';

/** A user with the warrants that they carry. */
export interface Principal {
  readonly user: User;
  readonly warrants: readonly Principal[];
}

/** What came of reading a user's warrants. */
export interface Warranted extends Principal {
  /** How many were not JSON of the right shape. kcp skips those in silence. */
  readonly malformed: number;
  /** A sentence on the limit that the user is past. Their scopes and warrants must then not be used. */
  readonly excess: string | undefined;
}

const SCOPE_PREFIX = 'cluster:';

/** The values of one of a user's extras. */
export function extraOf(user: User, key: string): readonly string[] {
  return getOwn(user.extra, key) ?? [];
}

/** A user without identity, in some groups. */
export function anonymous(groups: readonly string[]): User {
  return { ...NO_USER, name: ANONYMOUS, groups };
}

/** Whether a user is a service account, in kcp 0.32. */
export function isServiceAccount({ name }: User): boolean {
  return name.startsWith(SERVICE_ACCOUNT_PREFIX);
}

function originsOf(user: User): readonly string[] {
  return extraOf(user, ORIGIN_EXTRA['0.32']);
}

/** The cluster that a user is from, if exactly one is named. */
export function soleOrigin(user: User): string | undefined {
  const origins = originsOf(user);
  return origins.length === 1 ? origins[0] : undefined;
}

/** The name by which a service account is known in every cluster, if it has one. */
function globalName(user: User): string | undefined {
  const origin = isServiceAccount(user) ? soleOrigin(user) : undefined;
  if (origin === undefined) return undefined;
  return `system:kcp:serviceaccount:${origin}:${user.name.slice(SERVICE_ACCOUNT_PREFIX.length)}`;
}

/** Whether a user is themselves in a cluster. A service account without an origin counts as local. */
export function isInScope(user: User, cluster: string): boolean {
  if (isServiceAccount(user) && originsOf(user).length > 0 && soleOrigin(user) !== cluster) return false;
  return extraOf(user, SCOPES_EXTRA).every((scopes) => scopes.split(',').includes(SCOPE_PREFIX + cluster));
}

/** A user who is also limited to one cluster. */
export function scopedTo(user: User, cluster: string): User {
  const scopes = [...extraOf(user, SCOPES_EXTRA), SCOPE_PREFIX + cluster];
  return { ...user, extra: { ...user.extra, [SCOPES_EXTRA]: scopes } };
}

/** The group `system:cluster:<name>` of each cluster that all of a user's scopes admit. */
function clusterGroupsOf(user: User): string[] {
  const [first = [], ...others] = extraOf(user, SCOPES_EXTRA).map((scopes) => new Set(scopes.split(',')));
  return [...first]
    .filter((scope) => scope.startsWith(SCOPE_PREFIX) && others.every((other) => other.has(scope)))
    .map((scope) => `system:${scope}`);
}

function parseWarrant(text: string): User | undefined {
  let isMalformed = false;
  try {
    const fields = new Fields(JSON.parse(text), () => {
      isMalformed = true;
    });
    const extra = fields.map('extra', (entries, key) => entries.texts(key));
    const user = {
      name: fields.text('user'),
      uid: fields.text('uid'),
      groups: fields.texts('groups'),
      extra,
    };
    return isMalformed ? undefined : user;
  } catch {
    return undefined;
  }
}

/** The length of a user's scopes and warrants. A nested warrant is parsed again, so each level counts. */
function lengthOf(user: User): number {
  let length = 0;
  for (const key of [SCOPES_EXTRA, WARRANT_EXTRA])
    for (const text of extraOf(user, key)) length += text.length;
  return length;
}

/** Reads a user's warrants, and theirs, within the limits. */
export function readWarrants(root: User, limits: AuthzLimits): Warranted {
  let [count, length, malformed] = [0, 0, 0];
  let excess: string | undefined;
  const check = (what: string, amount: number, limit: keyof AuthzLimits): void => {
    if (amount > limits[limit]) excess ??= limitExceeded(what, limit, limits).message;
  };
  const warrantsOf = (holder: User, depth: number): Principal[] => {
    const warrants: Principal[] = [];
    length += lengthOf(holder);
    check('The size of scopes and warrants', length, 'maxIdentityBytes');
    for (const text of extraOf(holder, WARRANT_EXTRA)) {
      check('The nesting of warrants', depth, 'maxWarrantDepth');
      check('The number of warrants', ++count, 'maxWarrants');
      if (excess !== undefined) break;
      const user = parseWarrant(text);
      if (user === undefined) malformed++;
      else warrants.push({ user, warrants: warrantsOf(user, depth + 1) });
    }
    return warrants;
  };
  const warrants = warrantsOf(root, 1);
  return { user: root, warrants, malformed, excess };
}

/** A service account as every cluster knows it, in scope or not. Its own groups name no cluster, so they go. */
function globalUser(user: User): User | undefined {
  const name = globalName(user);
  return name === undefined
    ? undefined
    : {
        ...user,
        name,
        groups: [...(isAuthenticated(user) ? [AUTHENTICATED] : []), ...clusterGroupsOf(user)],
      };
}

/** The identity by which a binding in a cluster can reach a user and nobody else. */
export function ownIdentity(user: User, cluster: string): User | undefined {
  return isInScope(user, cluster) ? user : globalUser(user);
}

/** Everyone whose bindings count for a principal in a cluster. Those out of scope count as anonymous. */
export function effectiveUsers(principal: Principal, cluster: string): User[] {
  const users: User[] = [];
  const outsiders: User[] = [];
  const visit = ({ user, warrants }: Principal): void => {
    if (!isInScope(user, cluster)) outsiders.push(user);
    else if (user === principal.user) users.push(user);
    else users.push({ ...user, groups: [...user.groups, ...clusterGroupsOf(user)] });
    const global = globalUser(user);
    if (global) users.push(global);
    for (const warrant of warrants) {
      // Without an origin, a warrant's service account would be local to every cluster.
      if (!isServiceAccount(warrant.user) || originsOf(warrant.user).length > 0) visit(warrant);
    }
  };
  visit(principal);
  const known = outsiders.filter(isAuthenticated);
  if (known.length > 0) users.push(anonymous([AUTHENTICATED, ...clusterGroupsOf(principal.user)]));
  if (known.length < outsiders.length) users.push(anonymous([UNAUTHENTICATED]));
  return users;
}

function isAuthenticated({ groups }: User): boolean {
  return groups.includes(AUTHENTICATED);
}

/** A user under the name and groups by which an API provider binds its consumers. */
export function prefixUser(user: User, name = user.name): User {
  return { ...user, name: BINDING_PREFIX + name, groups: user.groups.map((group) => BINDING_PREFIX + group) };
}

/** {@link prefixUser} as kcp 0.32 does it: through warrants, and with service accounts by their global name. */
export function prefixPrincipal({ user, warrants }: Principal): Principal {
  const name = globalName(user);
  if (name === undefined && isServiceAccount(user)) {
    return {
      user: prefixUser(anonymous([isAuthenticated(user) ? AUTHENTICATED : UNAUTHENTICATED])),
      warrants: [],
    };
  }
  return { user: prefixUser(user, name), warrants: warrants.map(prefixPrincipal) };
}
