import { formatRef } from '@pureplane/core';
import { quote } from '@pureplane/core/internal';
import { distinct, merge } from '../../../collections.js';
import { isUnknown, some, type Unknown } from '../model/truth.js';
import type { Policy, Workload } from '../model/workloads.js';
import { type Outcome, undetermined } from './outcome.js';
import { explainRefusal } from './policy-explain.js';
import { type Facts, matchesRule } from './policy-match.js';
import { afterAuthentication, authenticate } from './sidecar-jwt.js';
import { type Steps, settled, type World } from './world.js';

const DENIED = { decidedBy: 'sidecar-rbac', status: 403, body: 'RBAC: access denied' } as const;

/** What one kind of Pod does with a request: CUSTOM policies, JWT authentication, DENY, then ALLOW. */
export function* passSidecar(workload: Workload, facts: Facts, world: World): Steps<Outcome> {
  const { unmodelled, peerAuthentication } = workload;
  if (unmodelled) return undetermined(unmodelled);
  if (facts.principal === '' && peerAuthentication) {
    return undetermined(
      { unknown: `${formatRef(peerAuthentication)}, which is not modelled` },
      peerAuthentication,
    );
  }
  const refused = yield* askAuthorizer(workload, facts, world);
  if (refused) return refused;
  const identities = yield* authenticate(workload, facts.call, world);
  if (!Array.isArray(identities)) return identities;
  const [identity, ...others] = identities;
  const outcome = authorize(workload, { ...facts, identity });
  if (others.some((other) => authorize(workload, { ...facts, identity: other }).status !== outcome.status)) {
    return undetermined({ unknown: 'which of two valid tokens Istio takes the claims from' });
  }
  return identity ? merge(outcome, { acceptedBy: 'sidecar' }) : outcome;
}

/** The first policy that matches; failing that, what keeps one from being judged. */
function findMatch(
  policies: readonly Policy[],
  facts: Facts,
): { policy: Policy; unknown?: Unknown } | undefined {
  let doubt: { policy: Policy; unknown: Unknown } | undefined;
  const test = (rule: Policy['spec']['rules'][number]) => matchesRule(rule, facts);
  for (const policy of policies) {
    const matches = some(policy.spec.rules, test);
    if (matches === true) return { policy };
    if (matches !== false) doubt ??= { policy, unknown: matches };
  }
  return doubt;
}

function* askAuthorizer({ custom }: Workload, facts: Facts, world: World): Steps<Outcome | undefined> {
  const match = findMatch(custom, facts);
  if (match === undefined) return undefined;
  const object = match.policy.ref;
  if (match.unknown) return undetermined(match.unknown, object);
  const [provider = '', ...others] = distinct(custom.map(({ spec }) => spec.provider?.name ?? ''));
  if (others.length > 0) {
    const names = [provider, ...others].map(quote).join(', ');
    return {
      ...DENIED,
      object,
      explain: () =>
        `The workload has several external authorizers (${names}), so Istio denies what they cover.`,
    };
  }
  const approved = yield* settled(world.authorize(provider, facts.call));
  if (isUnknown(approved)) return undetermined(approved, object);
  if (approved) return undefined;
  return {
    decidedBy: 'ext-authz',
    status: 403,
    object,
    explain: () => `The external authorizer ${quote(provider)} refuses the request.`,
  };
}

function authorize(workload: Workload, facts: Facts): Outcome {
  const denial = findMatch(workload.deny, facts);
  if (denial && !denial.unknown) {
    return {
      ...DENIED,
      object: denial.policy.ref,
      explain: () => `${formatRef(denial.policy.ref)} denies the request.`,
    };
  }
  const grant = findMatch(workload.allow, facts);
  if (workload.allow.length > 0 && grant === undefined) {
    let miss: ReturnType<typeof explainRefusal> | undefined;
    const nearest = () => (miss ??= explainRefusal(workload, facts));
    return merge(DENIED, { explain: () => nearest().reason, blame: () => nearest().object });
  }
  const doubt = denial ?? grant;
  if (doubt?.unknown) return undetermined(doubt.unknown, doubt.policy.ref);
  const explain = (): string => {
    if (grant) return `${formatRef(grant.policy.ref)} allows the request.`;
    return workload.hasSidecar
      ? 'No ALLOW policy applies to the workload, so its sidecar lets the request through.'
      : 'The Pod has no sidecar, so no policy is enforced.';
  };
  const delivered = afterAuthentication(facts.call, facts.identity);
  return { decidedBy: 'workload', status: 200, object: grant?.policy.ref, delivered, explain };
}
