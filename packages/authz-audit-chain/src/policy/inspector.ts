import type { RequestAttributes, User } from '../model/attributes.js';
import type { AsyncAuthorizer, AuthorizationOptions } from '../model/authorizer.js';
import type { Policy } from './policy.js';
import type { PolicyOptions } from './read.js';
import type { ResourceCatalog } from './resources.js';

/** A question that RBAC has to allow. */
export interface Requirement {
  /** The cluster in which a binding would meet it. */
  readonly cluster: string;
  /** It is met if any of them allows. */
  readonly policies: readonly Policy[];
  /** The users that bindings are matched against. */
  readonly users: readonly User[];
  /** The one of them that is the asking user and nobody else, if there is one. */
  readonly grantee: User | undefined;
  readonly attributes: RequestAttributes;
}

/** A gate that refuses a request. */
export interface Obstacle {
  readonly key: string;
  readonly message: string;
  /** Set if a role and a binding would remove it. */
  readonly unmet: Requirement | undefined;
}

/** What explanations and reverse queries need to know of a question. */
export interface Inspection {
  /** The question that the policy itself is asked, once all gates are passed. */
  readonly requirement: Requirement;
  readonly catalog: ResourceCatalog;
  /** How the policy's objects were read. */
  readonly options: PolicyOptions;
  /** False if kcp has no object in the cluster that was asked about. */
  readonly isClusterKnown: boolean;
  /** Every gate that would refuse, even behind another that does. */
  obstacles(): Obstacle[];
  /** Sentences on why the bindings that count are not simply those of the user. */
  identityNotes(): string[];
}

/** Looks into the policy of an RBAC or kcp authorizer. It gives a sentence for a question past a limit. */
export type Inspector = (attributes: RequestAttributes, options: AuthorizationOptions) => Inspection | string;

/** The key under which an authorizer carries the {@link Inspector} of each policy in it. */
export const INSPECTORS: unique symbol = /* @__PURE__ */ Symbol('inspectors');

/** An authorizer that may hold policies. */
export type Inspectable = AsyncAuthorizer & { readonly [INSPECTORS]?: readonly Inspector[] };

/** The inspectors of an authorizer's policies, in the order in which those are asked. */
export function inspectorsOf(authorizer: Inspectable): readonly Inspector[] {
  return authorizer[INSPECTORS] ?? [];
}
