import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import {
  type Attributes,
  type Authorizer,
  authorizeRequest,
  buildBootstrapPolicy,
  compareRbac,
  createKcpAuthorizer,
  createRbacAuthorizer,
  findEscalationPaths,
  type HttpRequest,
  parseAuditLog,
} from '@pureplane/authz-audit-chain';
import {
  makeAccessReview,
  makeBinding,
  makeRole,
  makeUser,
  makeWorkspace,
} from '@pureplane/authz-audit-chain/testing';
import { type NewObject, unwrap } from '@pureplane/core';
import { newEnforcer, newModelFromString } from 'casbin';
import { findProgram } from '../../support/programs.js';
import { againstJsonCost, formatDuration, growth, type Row, ratio, type Suite, time } from '../measure.js';
import { BENCH_VERBS, type BenchPolicy, generateRbacPolicy } from '../rbac-policy.js';
import { timeServerDecision } from '../rbac-server.js';

/** The harness spends about as long on a call as a decision takes, so decisions are timed in batches. */
const BATCH = 100;

/** A batch of decisions, half of them allowed and half refused. */
function decisions({ objects, allowed, refused }: BenchPolicy): () => void {
  const rbac = unwrap(createRbacAuthorizer(objects));
  return () => {
    for (let pair = 0; pair < BATCH / 2; pair++) {
      assert(
        rbac.authorize(allowed).decision === 'Allowed' && rbac.authorize(refused).decision === 'NoOpinion',
      );
    }
  };
}

async function scaling(work: string, bindings: number, shape: 'users' | 'one-group'): Promise<Row> {
  const [large, small] = [generateRbacPolicy(bindings, shape), generateRbacPolicy(50, shape)];
  const row = await ratio(work, '× that with 50', 1.5, decisions(large), decisions(small));
  return { ...row, detail: `${row.detail}, for ${BATCH} decisions` };
}

const CASBIN_MODEL = `
[request_definition]
r = sub, grp, res, act
[policy_definition]
p = sub, grp, res, act
[role_definition]
g = _, _
[policy_effect]
e = some(where (p.eft == allow))
[matchers]
m = r.res == p.res && r.act == p.act && r.grp == p.grp && g(r.sub, p.sub)`;

async function againstCasbin(): Promise<Row> {
  const policy = generateRbacPolicy(10_000);
  const enforcer = await newEnforcer(newModelFromString(CASBIN_MODEL));
  const roles = new Map(policy.grants.map((grant) => [grant.role, grant]));
  await enforcer.addPolicies(
    [...roles.values()].flatMap(({ role, apiGroup, resource }) =>
      BENCH_VERBS.map((verb) => [role, apiGroup, resource, verb]),
    ),
  );
  await enforcer.addGroupingPolicies(policy.grants.map(({ subject, role }) => [subject, role]));
  const ask = ({ user, apiGroup, resource, verb }: Attributes): boolean =>
    enforcer.enforceSync(user?.name, apiGroup, resource, verb);
  const [batch = 0, pair = 0] = await time(decisions(policy), () =>
    assert(ask(policy.allowed) && !ask(policy.refused)),
  );
  const [ours, theirs] = [batch / BATCH, pair / 2];
  return {
    work: 'RBAC decision, 10,000 bindings',
    unit: '× faster than casbin',
    figure: theirs / ours,
    target: { atLeast: 100 },
    detail: `${formatDuration(ours)} against ${formatDuration(theirs)}`,
  };
}

async function againstServer(): Promise<Row[]> {
  if (!findProgram('kube-apiserver') || !findProgram('etcd')) {
    console.error('No comparison with kube-apiserver: put it and etcd on the PATH or in KUBEBUILDER_ASSETS.');
    return [];
  }
  const policy = generateRbacPolicy(10_000);
  const theirs = await timeServerDecision(policy);
  const [batch = 0] = await time(decisions(policy));
  const ours = batch / BATCH;
  return [
    {
      work: 'RBAC decision, 10,000 bindings',
      unit: '× faster than kube-apiserver',
      figure: theirs / ours,
      target: { atLeast: 300 },
      detail: `${formatDuration(ours)} against ${formatDuration(theirs)}`,
    },
  ];
}

/** Workspaces of four objects each, on top of the bootstrap policy. */
function shard(workspaces: number): NewObject[] {
  const objects = Array.from({ length: workspaces }, (_, index) => `workspace-${index}`).flatMap(
    (cluster) => [
      ...makeWorkspace({ cluster, admins: ['ada'] }),
      makeRole({ name: 'reader', cluster, rules: [{ verbs: ['get', 'list'], resources: ['configmaps'] }] }),
      makeBinding({ name: 'read', cluster, clusterRole: 'reader', users: ['ada'] }),
    ],
  );
  return [...buildBootstrapPolicy('0.32'), ...objects];
}

const review: HttpRequest = {
  cluster: 'workspace-7',
  user: makeUser('ada'),
  method: 'POST',
  url: '/apis/authorization.k8s.io/v1/subjectaccessreviews',
  body: makeAccessReview({
    user: makeUser('ada'),
    verb: 'get',
    resource: 'configmaps',
    namespace: 'default',
  }),
};

function kcpReview(profile: '0.11' | '0.32'): Promise<Row> {
  const kcp = unwrap(createKcpAuthorizer(shard(250), { profile }));
  // The trace is built, but left out of the JSON cost, which it would triple.
  return againstJsonCost(`kcp ${profile} review with all annotations`, 3, review, (request) => {
    const { decision, reason, review: status, annotations } = authorizeRequest(kcp, request);
    assert(status?.allowed);
    return { decision, reason, review: status, annotations };
  });
}

function auditLog(events: number): string {
  const { annotations } = authorizeRequest(
    unwrap(createKcpAuthorizer(shard(10), { profile: '0.32' })),
    review,
  );
  const event = {
    kind: 'Event',
    stage: 'ResponseComplete',
    verb: 'create',
    requestURI: review.url,
    user: { username: 'ada' },
  };
  return Array.from({ length: events }, (_, index) =>
    JSON.stringify({ ...event, auditID: `id-${index}`, requestObject: review.body, annotations }),
  ).join('\n');
}

/** A log as kube-apiserver writes it at the level Metadata, from the recorded sample. */
function recordedLog(copies: number): string {
  const sample = readFileSync(
    new URL('../../../authz-audit-chain/test/vectors/audit-sample.jsonl', import.meta.url),
    'utf8',
  );
  return Array.from({ length: copies }, (_, copy) => sample.replaceAll('"auditID":"', `"auditID":"${copy}`))
    .join('')
    .trim();
}

function parsing(work: string, log: string): Promise<Row> {
  const baseline = (): unknown => log.split('\n').map((line) => JSON.parse(line));
  return ratio(work, '× JSON.parse of its lines', 2, () => unwrap(parseAuditLog(log)), baseline);
}

/** 10,000 bindings, in which one role of 50 lets its holders reach a service account that is cluster-admin. */
function reviewed(bindings: number): { before: NewObject[]; after: NewObject[] } {
  const boss = makeBinding({
    name: 'boss',
    clusterRole: 'cluster-admin',
    serviceAccounts: [{ namespace: 'ci', name: 'boss' }],
  });
  const before = [...generateRbacPolicy(bindings).objects, boss];
  const edited = makeRole({ name: 'bench-role-0', rules: [{ verbs: ['create'], resources: ['pods'] }] });
  return { before, after: [edited, ...before.slice(1)] };
}

async function reviewing(): Promise<Row[]> {
  const [{ before, after }, options] = [reviewed(10_000), { bootstrap: '1.34' } as const];
  const index = (objects: NewObject[]): Authorizer => unwrap(createRbacAuthorizer(objects, options));
  const rbac = index(after);
  return [
    await ratio(
      'compareRbac of one edit, 10,000 bindings',
      '× indexing both sides',
      3,
      () => assert(unwrap(compareRbac(before, after, options)).changes.length === 400),
      () => [before, after].map(index),
    ),
    await ratio(
      'findEscalationPaths, 10,000 bindings',
      '× indexing',
      10,
      () => assert(unwrap(findEscalationPaths(rbac)).length > 200),
      () => index(after),
    ),
    ...(await growth('compareRbac', (size) => {
      const sides = reviewed(size);
      return () => unwrap(compareRbac(sides.before, sides.after, options));
    })),
    ...(await growth('findEscalationPaths', (size) => {
      const authorizer = index(reviewed(size).after);
      return () => unwrap(findEscalationPaths(authorizer));
    })),
  ];
}

export const suite: Suite = async () => [
  await scaling('RBAC decision, 10,000 bindings', 10_000, 'users'),
  await scaling('RBAC decision, 100,000 bindings', 100_000, 'users'),
  await scaling('RBAC decision, 10,000 bindings of one group', 10_000, 'one-group'),
  ...(await againstServer()),
  await againstCasbin(),
  await kcpReview('0.11'),
  await kcpReview('0.32'),
  ...(await growth('createRbacAuthorizer', (size) => {
    const { objects } = generateRbacPolicy(size);
    return () => unwrap(createRbacAuthorizer(objects));
  })),
  ...(await growth('createKcpAuthorizer', (size) => {
    const objects = shard(size / 4);
    return () => unwrap(createKcpAuthorizer(objects, { profile: '0.32' }));
  })),
  ...(await reviewing()),
  await parsing('parseAuditLog, recorded from kube-apiserver', recordedLog(200)),
  await parsing('parseAuditLog, kcp reviews with all annotations', auditLog(2000)),
  ...(await growth('parseAuditLog', (size) => {
    const log = auditLog(size);
    return () => unwrap(parseAuditLog(log));
  })),
];
