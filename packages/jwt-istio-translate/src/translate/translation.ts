import type {
  AuthorizationPolicy,
  GeneratedObject,
  OathkeeperRule,
  RequestAuthentication,
  VirtualService,
} from '../istio/resources.js';

/** The objects of an APIRule. `null` occurs only in a migration step, and means that the existing ones stay. */
export interface Translation {
  virtualService: VirtualService | null;
  requestAuthentications: RequestAuthentication[];
  authorizationPolicies: AuthorizationPolicy[];
  oathkeeperRules: OathkeeperRule[] | null;
}

/** A translation outside a migration, in which nothing is left as it is. */
export interface FullTranslation extends Translation {
  virtualService: VirtualService;
  oathkeeperRules: OathkeeperRule[];
}

/**
 * A translation as one list, in the order in which it is safe to create: the route comes last.
 *
 * @example
 * stringifyManifests(listObjects(unwrap(translateApiRule(apiRule, { objects }))));
 */
export function listObjects({
  virtualService,
  requestAuthentications,
  authorizationPolicies,
  oathkeeperRules,
}: Translation): GeneratedObject[] {
  return [
    ...requestAuthentications,
    ...authorizationPolicies,
    ...(oathkeeperRules ?? []),
    ...(virtualService ? [virtualService] : []),
  ];
}
