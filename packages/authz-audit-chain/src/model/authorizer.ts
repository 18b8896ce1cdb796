import type { JsonObject } from '@pureplane/core';
import { FLAG, type OptionRules } from '@pureplane/core/internal';
import type { Attributes, RequestAttributes, User } from './attributes.js';
import type { Status } from './status.js';
import type { TraceStep } from './trace.js';
import type { Verdict } from './verdict.js';

/** An APIExport of kcp, by the name of its logical cluster. */
export interface ApiExportRef {
  readonly cluster: string;
  readonly name: string;
}

/** Where a question is asked. */
export interface AuthorizationOptions {
  /** The name or path of the logical cluster. Plain RBAC ignores it. */
  readonly cluster?: string | undefined;
  /** Skips kcp's gates, to ask what RBAC alone grants in the cluster. Never take it from a tenant. */
  readonly deepReview?: boolean | undefined;
  /** The APIExport through whose virtual workspace the question is asked. Without `cluster`, it is about all. */
  readonly apiExport?: ApiExportRef | undefined;
}

/** The values that {@link AuthorizationOptions} may have. */
export const WHERE_OPTIONS: OptionRules<AuthorizationOptions> = { deepReview: FLAG };

/** What travels with a question through a chain. A step hands it on as it is. */
export interface AuthorizationContext extends AuthorizationOptions {
  /** The step being recorded, while a trace is taken. The building blocks maintain it. */
  readonly recorder?: TraceStep | undefined;
  /** What each policy was asked, while a decision is explained. The policies fill it in. */
  readonly asked?: Map<object, RequestAttributes> | undefined;
}

/** Anything that decides at once. */
export interface Authorizer {
  authorize(attributes: Attributes, context?: AuthorizationContext): Verdict;
}

/** An authorizer that may answer later. Every {@link Authorizer} is one too. */
export interface AsyncAuthorizer {
  authorize(attributes: Attributes, context?: AuthorizationContext): Verdict | Promise<Verdict>;
}

/** Where a server sends a request. */
export interface Route {
  cluster: string;
  url: string;
  /** The audit annotations that name the cluster. */
  annotations: Record<string, string>;
  /** Whether the request is for all of kcp's clusters at once. */
  isWildcard?: boolean;
  apiExport?: ApiExportRef;
  rejection?: Status;
}

/** A refusal that follows an `allow`, unless a deep review in some cluster lifts it. */
export interface Hurdle {
  readonly rejection: Status;
  readonly unless?: { readonly cluster: string; readonly attributes: RequestAttributes };
}

/**
 * The annotation keys of each step, by domain. A freshly joined string must be flattened and hashed before it
 * can be a property key, which costs more than the decision, so an authorizer keeps them.
 */
export type AnnotationKeys = Map<string, Map<string, readonly [decision: string, reason: string]>>;

/** What a server does with a request ahead of its authorizers. kcp has one; plain Kubernetes needs none. */
export interface Frontend {
  route(cluster: string, url: string, caller: User): Route;
  mayReviewDeeply(caller: User, cluster: string): boolean;
  /** Whether a caller may ask for these groups, whatever RBAC says. */
  mayImpersonate(caller: User, groups: readonly string[]): boolean;
  /** The user that `caller` becomes. */
  impersonate(caller: User, target: User, cluster: string): User;
  /** What stands between an allowed request and its handler. `body` reads the posted object. */
  hurdles(route: Route, attributes: RequestAttributes, body: () => JsonObject | undefined): Iterable<Hurdle>;
  readonly constrainsImpersonation: boolean;
  readonly auditAllReviews: boolean;
  readonly annotationKeys: AnnotationKeys;
}

/** The key under which an authorizer carries its {@link Frontend}. */
export const FRONTEND: unique symbol = /* @__PURE__ */ Symbol('frontend');

/** The frontend of an authorizer, if it has one. */
export function frontendOf(authorizer: AsyncAuthorizer & { [FRONTEND]?: Frontend }): Frontend | undefined {
  return authorizer[FRONTEND];
}
