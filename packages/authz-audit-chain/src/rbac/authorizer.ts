import type { Objects, Result } from '@pureplane/core';
import { succeed } from '@pureplane/core/internal';
import { leafAuthorizer } from '../chain/always-allow.js';
import type { Authorizer } from '../model/authorizer.js';
import type { AuthzCode } from '../model/codes.js';
import { INSPECTORS, type Inspectable, type Inspector } from '../policy/inspector.js';
import { loadEvent, type WatchEvent } from '../policy/load.js';
import { loadPolicy, type RbacAuthorizerOptions } from './load.js';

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
 * const rbac = unwrap(createRbacAuthorizer(objects, { bootstrap: '1.34' }));
 * rbac.authorize({ user: { name: 'ada' }, verb: 'list', resource: 'pods', namespace: 'shop' });
 * // { decision: 'Allowed', reason: 'RBAC: allowed by RoleBinding "read/shop" of Role "reader" to User "ada"' }
 */
export function createRbacAuthorizer(
  objects: Objects,
  options: RbacAuthorizerOptions = {},
): Result<RbacAuthorizer, AuthzCode> {
  const loaded = loadPolicy(objects, options);
  if (!loaded.ok) return loaded;
  const { store, policy, catalog, loader } = loaded.value;
  const inspector: Inspector = (attributes) => ({
    requirement: {
      cluster: '',
      policies: [policy],
      users: [attributes.user],
      grantee: attributes.user,
      attributes,
    },
    catalog,
    options,
    isClusterKnown: true,
    obstacles: () => [],
    identityNotes: () => [],
  });
  const authorizer: RbacAuthorizer & Inspectable = {
    ...leafAuthorizer('rbac', (attributes, { asked }) => {
      asked?.set(inspector, attributes);
      return policy.decide([attributes.user], attributes);
    }),
    update: (event) => loadEvent(event, loader, store.limits),
    [INSPECTORS]: [inspector],
  };
  return succeed(authorizer, loaded.diagnostics);
}
