import type { Diagnostic, LimitOptions, Objects, Result } from '@pureplane/core';
import {
  CappedList,
  checkOptions,
  conclude,
  FLAG,
  fail,
  listOf,
  oneOf,
  required,
  resolveLimits,
} from '@pureplane/core/internal';
import { alwaysAllowGroups, alwaysAllowPaths } from '../chain/always-allow.js';
import { authorizeWith, guardAuthorizer } from '../chain/guard.js';
import { type Step, tracedStep, unionStep } from '../chain/steps.js';
import type { RequestAttributes } from '../model/attributes.js';
import { type AsyncAuthorizer, type Authorizer, FRONTEND, type Frontend } from '../model/authorizer.js';
import type { AuthzCode, Findings } from '../model/codes.js';
import { type AuthzLimits, DEFAULT_AUTHZ_LIMITS } from '../model/limits.js';
import { TARGET_CLUSTER_EXTRA } from '../model/names.js';
import { verdictOf } from '../model/verdict.js';
import { INSPECTORS, type Inspectable, type Inspector } from '../policy/inspector.js';
import { addMissing, loadEvent, loadObjects, type Review, type WatchEvent } from '../policy/load.js';
import { POLICY_OPTIONS } from '../policy/read.js';
import { buildBootstrapPolicy } from './bootstrap.js';
import { createGates, createNumberedChain, identityNotes, obstaclesOf, requirementOf } from './chain.js';
import { createFrontend } from './frontend.js';
import { type Inquiry, inquire } from './inquiry.js';
import { createLoader, type ShardOptions } from './load.js';
import { BOOTSTRAP_CLUSTER, type KcpProfile, PROFILE } from './names.js';
import { Shard } from './shard.js';
import { virtualStep } from './virtual.js';

/** A member of kcp's outermost union. `RBAC` is the numbered chain. */
export type KcpMember = 'AlwaysAllowGroups' | 'AlwaysAllowPaths' | 'RBAC' | 'Webhook';

/** Options of {@link createKcpAuthorizer}. */
export interface KcpAuthorizerOptions<Webhook = Authorizer> extends ShardOptions, LimitOptions<AuthzLimits> {
  /** The release of kcp to follow. */
  readonly profile: KcpProfile;
  /** Adds what `buildBootstrapPolicy` gives, unless `objects` has the `cluster-admin` of `system:admin`. */
  readonly bootstrap?: boolean | undefined;
  /** What the cache server holds of all shards. */
  readonly globalObjects?: Objects | undefined;
  /** By default `system:masters`. */
  readonly alwaysAllowGroups?: readonly string[] | undefined;
  /** By default `/healthz`, `/readyz` and `/livez`. */
  readonly alwaysAllowPaths?: readonly string[] | undefined;
  /** Writes `sar.auth.kcp.io` annotations for Self and Local reviews too, which kcp does not. */
  readonly auditAllReviews?: boolean | undefined;
  /** 0.32 only: asked for each effective user, with the cluster in `authorization.kcp.io/cluster-name`. */
  readonly webhook?: Webhook | undefined;
  /** 0.32 only: the members to ask. By default all four, in the order of {@link KcpMember}. */
  readonly order?: readonly KcpMember[] | undefined;
}

/** kcp's authorizer, with a webhook that answers later. */
export interface AsyncKcpAuthorizer extends AsyncAuthorizer {
  /** Changes this authorizer's objects by one watch event, in the `local` store unless told otherwise. */
  update(event: WatchEvent, options?: { readonly store?: 'local' | 'global' }): Result<undefined, AuthzCode>;
}

/** kcp's authorizer over one shard's objects. */
export interface KcpAuthorizer extends Authorizer, Pick<AsyncKcpAuthorizer, 'update'> {}

const DEFAULT_ORDER: readonly KcpMember[] = ['AlwaysAllowGroups', 'AlwaysAllowPaths', 'RBAC', 'Webhook'];

/**
 * kcp's whole chain over one shard's objects, each placed by its annotation `kcp.io/cluster`. Pass
 * `bootstrap: true` unless `objects` holds the cluster `system:admin`.
 *
 * @throws A `TypeError` for a missing profile, an option that the profile lacks, or a bad path pattern.
 * @example
 * const kcp = unwrap(createKcpAuthorizer(objects, { profile: '0.32', bootstrap: true }));
 * kcp.authorize({ user, verb: 'list', resource: 'configmaps' }, { cluster: 'team' });
 * // { decision: 'Allowed', reason: 'access granted' }
 */
export function createKcpAuthorizer(
  objects: Objects,
  options: KcpAuthorizerOptions,
): Result<KcpAuthorizer, AuthzCode>;
export function createKcpAuthorizer(
  objects: Objects,
  options: KcpAuthorizerOptions<AsyncAuthorizer>,
): Result<AsyncKcpAuthorizer, AuthzCode>;
export function createKcpAuthorizer(
  objects: Objects,
  options: KcpAuthorizerOptions<AsyncAuthorizer>,
): Result<AsyncKcpAuthorizer, AuthzCode> {
  const rules = { profile: required(PROFILE), order: listOf(oneOf(...DEFAULT_ORDER)) };
  checkOptions<Pick<KcpAuthorizerOptions, 'profile' | 'order'>>(options, rules, TypeError);
  checkOptions<ShardOptions & Pick<KcpAuthorizerOptions, 'auditAllReviews' | 'bootstrap'>>(options, {
    ...POLICY_OPTIONS,
    auditAllReviews: FLAG,
    bootstrap: FLAG,
    failClosedOnMissingExport: FLAG,
  });
  const limits = resolveLimits(DEFAULT_AUTHZ_LIMITS, options.limits);
  const gates = createGates(options.failClosedOnMissingExport === true);
  const shard = new Shard(options.profile, limits);
  const inspector: Inspector = (attributes, where) => {
    const inquiry = inquire(shard, attributes, where);
    if (typeof inquiry === 'string') return inquiry;
    return {
      requirement: requirementOf(inquiry),
      catalog: shard.catalog,
      options,
      isClusterKnown: shard.has(inquiry.cluster),
      obstacles: () => obstaclesOf(gates, inquiry),
      identityNotes: () => identityNotes(inquiry),
    };
  };
  const numbered = createNumberedChain(gates);
  const chain = createUnion(shard, options, (inquiry, context) => {
    context.asked?.set(inspector, inquiry.attributes);
    return numbered(inquiry, context);
  });
  const masters = alwaysAllowGroups().authorize;
  const loaders = {
    local: createLoader(shard, 'local', options),
    global: createLoader(shard, 'global', options),
  };

  const diagnostics = new CappedList<Diagnostic<AuthzCode>>(limits);
  const findings: Findings = { push: (found) => diagnostics.push(escalate(found)) };
  const reviews: Review[] = [];
  const hasLocal = loadObjects(objects, loaders.local, limits, findings, reviews);
  const hasGlobal = loadObjects(options.globalObjects ?? [], loaders.global, limits, findings, reviews);
  if (!hasLocal || !hasGlobal) return fail(diagnostics.items);
  const { store } = shard.workspace(BOOTSTRAP_CLUSTER).local;
  if (options.bootstrap && !store.hasRole('', 'cluster-admin'))
    addMissing(store, buildBootstrapPolicy(options.profile));
  for (const review of reviews) review();

  const authorizer: AsyncKcpAuthorizer & Inspectable & { [FRONTEND]: Frontend } = {
    authorize: authorizeWith((attributes, context) => {
      const { apiExport } = context;
      const step = apiExport
        ? unionStep<RequestAttributes>([masters, virtualStep(shard, apiExport, chain)])
        : chain;
      return step(attributes, context);
    }),
    update: (event, where = {}) => {
      checkOptions(where, { store: oneOf('local', 'global') }, TypeError);
      return loadEvent(event, loaders[where.store ?? 'local'], limits);
    },
    [FRONTEND]: createFrontend(shard, options.auditAllReviews === true),
    [INSPECTORS]: [inspector],
  };
  return conclude(authorizer, diagnostics.items);
}

/** An APIBinding that is left out takes its ceiling with it, so that cannot be a mere warning. */
function escalate(diagnostic: Diagnostic<AuthzCode>): Diagnostic<AuthzCode> {
  const { code, object } = diagnostic;
  const liftsCeiling =
    code === 'object-ignored' && (object?.kind === 'APIBinding' || object?.kind === 'APIExport');
  return liftsCeiling ? { ...diagnostic, severity: 'error' } : diagnostic;
}

function createUnion(
  shard: Shard,
  options: KcpAuthorizerOptions<AsyncAuthorizer>,
  numbered: Step<Inquiry>,
): Step<RequestAttributes> {
  const { profile, webhook, order = DEFAULT_ORDER } = options;
  if (profile === '0.11' && (webhook || options.order))
    throw new TypeError('kcp 0.11 has no webhook and no order.');
  const inquiring =
    (step: Step<Inquiry>): Step<RequestAttributes> =>
    (attributes, context) => {
      const inquiry = inquire(shard, attributes, context);
      if (typeof inquiry !== 'string') return step(inquiry, context);
      return tracedStep('limits', false, () => verdictOf('Denied', 'access denied', inquiry))(
        attributes,
        context,
      );
    };
  const members: Record<KcpMember, Step<RequestAttributes>[]> = {
    AlwaysAllowGroups: [alwaysAllowGroups(options.alwaysAllowGroups).authorize],
    AlwaysAllowPaths: [alwaysAllowPaths(options.alwaysAllowPaths).authorize],
    RBAC: [inquiring(numbered)],
    Webhook: webhook ? [inquiring(tracedStep('webhook', false, askForEachUser(webhook)))] : [],
  };
  return unionStep(order.flatMap((name) => members[name]));
}

function askForEachUser(webhook: AsyncAuthorizer): Step<Inquiry> {
  const ask = guardAuthorizer(webhook);
  return ({ attributes, cluster, users }, context) => {
    const members = users.map((user): Step<RequestAttributes> => {
      // Always overwritten: the subject of a review must not choose the cluster that the webhook sees.
      const extra = { ...user.extra, [TARGET_CLUSTER_EXTRA]: cluster === '' ? [] : [cluster] };
      return (asked, inner) => ask({ ...asked, user: { ...user, extra } }, inner);
    });
    return unionStep(members)(attributes, context);
  };
}
