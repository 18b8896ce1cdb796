import type { Diagnostic, LimitOptions, Objects, Result } from '@pureplane/core';
import { CappedList, checkOptions, fail, resolveLimits, succeed } from '@pureplane/core/internal';
import { leafAuthorizer } from '../chain/always-allow.js';
import type { Authorizer } from '../model/authorizer.js';
import type { AuthzCode } from '../model/codes.js';
import { type AuthzLimits, DEFAULT_AUTHZ_LIMITS } from '../model/limits.js';
import { INSPECTORS, type Inspectable, type Inspector } from '../policy/inspector.js';
import {
  applyRbacObject,
  type Loader,
  loadEvent,
  loadObjects,
  type Review,
  type WatchEvent,
} from '../policy/load.js';
import { Policy } from '../policy/policy.js';
import { isRbacKind, POLICY_OPTIONS, type PolicyOptions } from '../policy/read.js';
import { RbacStore } from '../policy/store.js';

/** Options of {@link createRbacAuthorizer}. */
export interface RbacAuthorizerOptions extends PolicyOptions, LimitOptions<AuthzLimits> {}

/** Kubernetes RBAC over a set of roles and bindings. */
export interface RbacAuthorizer extends Authorizer {
  /** Changes this authorizer's policy by one watch event. Events about other kinds are ignored. */
  update(event: WatchEvent): Result<undefined, AuthzCode>;
}

/**
 * Kubernetes' RBAC authorizer over the roles and bindings among `objects`, which may be manifests or a
 * cluster's dump. Its decisions and reasons are the API server's. Of several bindings that allow, it names
 * the first by name.
 *
 * @example
 * const rbac = unwrap(createRbacAuthorizer(objects));
 * rbac.authorize({ user: { name: 'ada' }, verb: 'list', resource: 'pods', namespace: 'shop' });
 * // { decision: 'Allowed', reason: 'RBAC: allowed by RoleBinding "read/shop" of Role "reader" to User "ada"' }
 */
export function createRbacAuthorizer(
  objects: Objects,
  options: RbacAuthorizerOptions = {},
): Result<RbacAuthorizer, AuthzCode> {
  checkOptions(options, POLICY_OPTIONS);
  const limits = resolveLimits(DEFAULT_AUTHZ_LIMITS, options.limits);
  const store = new RbacStore(limits);
  const sources = [{ cluster: '', store }];
  const policy = new Policy({ clusterRoleBindings: sources, roleBindings: sources, roles: sources });
  const loader: Loader = {
    isWanted: isRbacKind,
    apply: (object, change, found) => applyRbacObject(object, change, { store, policy, options }, found),
  };
  const diagnostics = new CappedList<Diagnostic<AuthzCode>>(limits);
  const reviews: Review[] = [];
  if (!loadObjects(objects, loader, limits, diagnostics, reviews)) return fail(diagnostics.items);
  for (const review of reviews) review();
  const inspector: Inspector = (attributes) => ({
    requirement: {
      cluster: '',
      policies: [policy],
      users: [attributes.user],
      grantee: attributes.user,
      attributes,
    },
    obstacles: () => [],
    identityNotes: () => [],
  });
  const authorizer: RbacAuthorizer & Inspectable = {
    ...leafAuthorizer('rbac', (attributes, { asked }) => {
      asked?.set(inspector, attributes);
      return policy.decide([attributes.user], attributes);
    }),
    update: (event) => loadEvent(event, loader, limits),
    [INSPECTORS]: [inspector],
  };
  return succeed(authorizer, diagnostics.items);
}
