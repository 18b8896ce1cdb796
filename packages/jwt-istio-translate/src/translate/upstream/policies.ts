import type { PolicyOperation, RequestAuthentication } from '../../istio/resources.js';
import type { Defect, SeenSpec } from './defect.js';

const EXCLUDED = 'The path is excluded from this rule, so the earlier rule decides.';

// In the first three, the decision is whether the earlier rule's path is excluded.

export const OPENED_ROOT: Defect<undefined, boolean> = {
  code: 'upstream-root-opened',
  flaw: "never excludes / from a later rule's policy, so this rule lets through what an earlier rule for / protects",
  instead: EXCLUDED,
  remedy:
    'Move the later rule to a path that does not cover /, such as /{*} and /{*}/{**}, or protect it in the same way.',
  upstream: () => false,
};

export const OPENED_SAME_PATH: Defect<undefined, boolean> = {
  code: 'upstream-same-path-opened',
  flaw: "stops collecting earlier rules at the first with this rule's path, so this rule lets through what one after that protects",
  instead: EXCLUDED,
  remedy: 'Put the rules with the most specific paths first.',
  upstream: () => false,
};

export const IGNORED_ORDER: Defect<undefined, boolean> = {
  code: 'upstream-order-ignored',
  flaw: 'lets the most permissive of overlapping v1beta1 and v1beta2 rules win, so this rule lets through what an earlier one protects',
  instead: EXCLUDED,
  remedy: 'Make the paths disjoint, or move to v2, where the order of rules counts.',
  upstream: () => false,
};

export const REFUSED_METHOD: Defect<string[], string[]> = {
  code: 'upstream-method-refused',
  flaw: "excludes another rule's path for all of this rule's methods, so the methods that the other rule lacks get a 403 there",
  instead: 'It is excluded only for the methods that an earlier rule has.',
  remedy: 'Split this rule into one rule for each method.',
  upstream: (_, listed) => listed,
};

/** The hosts of a policy's operations. */
export type HostScope = Pick<PolicyOperation, 'hosts' | 'notHosts'>;

export const POOLED_HOSTS: Defect<HostScope, HostScope> = {
  code: 'upstream-hosts-pooled',
  flaw: "does not tie this rule's policy to its own host, so it also opens the paths of other APIRules on the workload",
  instead: 'The policy is limited to this host, which also refuses in-cluster calls with a token.',
  remedy: 'Move all APIRules of the workload to v2 with exact hosts, or give each its own workload.',
  upstream: (_, usual) => usual,
};

export const BYPASSED_AUTHORIZER: Defect<undefined, HostScope> = {
  code: 'upstream-authorizer-bypassed',
  flaw: 'admits any host during a migration but asks the external authorizer only about the exact one, so a Host header with a port gets past it',
  instead: 'A plan admits only the exact host, and Oathkeeper.',
  remedy: 'Migrate to jwt or noAuth first, and add extAuth once the migration has ended.',
  upstream: () => ({}),
};

export const MISSING_POLICY_IN_ERA: Defect<SeenSpec, boolean> = {
  code: 'upstream-policy-missing',
  flaw: 'writes no policy without a jwt rule, so these paths get a 403 once another APIRule protects the workload',
  instead: 'Each rule gets a policy.',
  remedy: "Put all of the workload's rules into one APIRule.",
  upstream: (_, { rules }) => rules.some(({ access }) => access.via === 'direct' && access.jwt !== undefined),
};

export const MISSING_POLICY: Defect<boolean, boolean> = {
  code: 'upstream-policy-missing',
  flaw: "writes no policy without a jwt or no_auth rule, so these paths get a 403 from another APIRule's policies on the workload",
  instead: 'Each rule gets a policy.',
  remedy: "Put all of the workload's rules into one APIRule, or move them to v2.",
  upstream: (_, isCalledFor) => isCalledFor,
};

/** The decision is whether the translation goes on. */
export const MISSING_SELECTOR: Defect<undefined, boolean> = {
  code: 'upstream-selector-missing',
  flaw: 'writes a policy without a selector for a Service that has none, which puts the whole namespace under default deny',
  instead: 'The APIRule is refused.',
  remedy: 'Give the Service a selector.',
  upstream: () => true,
};

/** The decision is whether the translation goes on. */
export const LONG_LABEL: Defect<undefined, boolean> = {
  code: 'upstream-label-too-long',
  flaw: 'writes a label of more than 63 characters, so the API server refuses the object',
  instead: 'An APIRule is refused if its name alone is too long.',
  remedy: 'Give the APIRule, or its namespace, a shorter name.',
  upstream: () => true,
};

/** The decision is whether the translation goes on. */
export const MISSED_NATIVE_SIDECAR: Defect<undefined, boolean> = {
  code: 'upstream-native-sidecar-missed',
  flaw: 'looks for the sidecar only among the containers, so it refuses a jwt rule whose Pods have a native one',
  instead: 'A native sidecar counts.',
  remedy: 'Annotate the Pod template sidecar.istio.io/nativeSidecar="false", or upgrade the controller.',
  upstream: () => false,
};

/** The decision is whether the order can change from one pass to the next. Ours is one of the orders that it gives. */
export const UNSTABLE_ORDER: Defect<undefined, boolean> = {
  code: 'upstream-order-unstable',
  isQuiet: true,
  flaw: 'takes cookies in a different order on each pass, and so rewrites the route',
  instead: 'They are sorted.',
  remedy: 'Set one cookie, or write the Cookie header itself.',
  upstream: () => true,
};

export const UNSTABLE_SELECTOR: Defect<undefined, boolean> = {
  code: 'upstream-order-unstable',
  isQuiet: true,
  flaw: "takes a selector's labels in a different order on each pass, and so recreates or duplicates the RequestAuthentication",
  instead: 'They are sorted.',
  remedy: "Select the Service's Pods by one label.",
  upstream: () => true,
};

/** The decision is whether only the last policy of each hash and index is written. */
export const COLLIDING_POLICIES: Defect<undefined, boolean> = {
  code: 'upstream-policy-overwritten',
  flaw: "gives this rule's policy the same identity as an earlier rule's, and writes only the later, so this rule decides the requests of both",
  instead: 'Both are written, and the earlier rule decides.',
  remedy: 'Remove one of the two rules: /* and /.* are the same path.',
  upstream: () => true,
};

/** Of the rules' RequestAuthentications, the last under each of upstream's keys. */
function keepLast(
  authentications: RequestAuthentication[],
  selectorKey: (labels: Record<string, string>) => unknown,
): RequestAuthentication[] {
  const keyOf = ({ metadata, spec }: RequestAuthentication): string =>
    JSON.stringify([
      selectorKey(spec.selector?.matchLabels ?? {}),
      spec.jwtRules.map(({ issuer, jwksUri }) => `${issuer}:${jwksUri}`).join(''),
      metadata.namespace,
    ]);
  return [
    ...new Map(authentications.map((authentication) => [keyOf(authentication), authentication])).values(),
  ];
}

export const LOST_AUTHENTICATION_IN_ERA: Defect<RequestAuthentication[], RequestAuthentication[]> = {
  code: 'upstream-authentication-lost',
  flaw: 'tells workloads apart by their app label alone, so only the last of these gets a RequestAuthentication and the others answer 403',
  instead: 'Each workload gets its own.',
  remedy: "Give each Service's selector an app label of its own.",
  upstream: (ours, byRule) => (ours.length < 2 ? ours : keepLast(byRule, (labels) => labels.app ?? '')),
};

export const LOST_AUTHENTICATION: Defect<RequestAuthentication[], RequestAuthentication[]> = {
  code: 'upstream-authentication-lost',
  flaw: "keeps only the last of an issuer's token locations, so tokens in the others are not found",
  instead: 'Each location gets its own RequestAuthentication.',
  remedy: 'Give the issuer the same fromHeaders and fromParams in every rule.',
  upstream: (ours, byRule) => (ours.length < 2 ? ours : keepLast(byRule, (labels) => labels)),
};
