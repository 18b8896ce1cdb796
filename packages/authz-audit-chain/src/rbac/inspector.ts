import type { RequestAttributes, User } from '../model/attributes.js';
import type { AuthorizationOptions, Authorizer } from '../model/authorizer.js';
import type { Policy } from './policy.js';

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

/** What explanations and reverse queries need to know of an authorizer. */
export interface Inspector {
  /** The question that the policy itself is asked, once all gates are passed. */
  requirement(attributes: RequestAttributes, options: AuthorizationOptions): Requirement;
  /** Every gate that would refuse, even behind another that does. */
  obstacles(attributes: RequestAttributes, options: AuthorizationOptions): Obstacle[];
  /** Sentences on why the bindings that count are not simply those of the user. */
  identityNotes(attributes: RequestAttributes, options: AuthorizationOptions): string[];
}

/** The key under which an authorizer carries its {@link Inspector}. */
export const INSPECTOR: unique symbol = /* @__PURE__ */ Symbol('inspector');

/** An authorizer whose policy can be queried: one from `createRbacAuthorizer` or `createKcpAuthorizer`. */
export interface PolicyAuthorizer extends Authorizer {
  readonly [INSPECTOR]: Inspector;
}
