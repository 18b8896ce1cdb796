import * as authz from '@pureplane/authz-audit-chain';
import {
  makeAccessReview,
  makeBinding,
  makeRole,
  makeUser,
  makeWorkspace,
} from '@pureplane/authz-audit-chain/testing';
import { unwrap } from '@pureplane/core';
import { describe, expect, it } from 'vitest';
import { fill, MiB, nested, outcomeOf, times } from '../support/hostile.js';

const [SCOPES, WARRANT] = ['authentication.kcp.io/scopes', 'authorization.kcp.io/warrant'];
const getPods = { verb: 'get', resource: 'pods' };
const bob = makeUser('bob');
const emptyObjects = () => `{"a":[${fill('{},')}0]}`;

/** The limit that a text names. */
const limitIn = (text) => /(?<=limit )max\w+/.exec(text)?.[0];

/** A shard on which Bob may do anything, so that a refusal can only come from a limit. */
function shard(workspace = {}) {
  const objects = makeWorkspace({ cluster: 'c', admins: ['bob'], ...workspace });
  return unwrap(
    authz.createKcpAuthorizer([...authz.buildBootstrapPolicy('0.32'), ...objects], { profile: '0.32' }),
  );
}

describe('an identity', () => {
  const wrap = (inner) => JSON.stringify({ user: 'e', extra: { [WARRANT]: [inner] } });
  // Escaping a backslash as \u005c adds to the text with each level, where \\ would double it.
  const wrapTightly = (inner) =>
    `{"extra":{"${WARRANT}":["${inner.replaceAll('\\', '\\u005c').replaceAll('"', '\\u0022')}"]}}`;

  it.each([
    ['a warrant of empty objects', () => ({ [WARRANT]: [emptyObjects()] }), 'maxIdentityBytes'],
    [
      'a large warrant in others',
      () => ({ [WARRANT]: [wrap(wrap(`{"uid":"${fill('a', MiB)}"}`))] }),
      'maxIdentityBytes',
    ],
    [
      'warrants in warrants',
      () => ({ [WARRANT]: [times(40, String).reduce(wrapTightly, '{}')] }),
      'maxWarrantDepth',
    ],
    ['many warrants', () => ({ [WARRANT]: times(500_000, () => '{}') }), 'maxWarrants'],
    ['many scopes', () => ({ [SCOPES]: [`cluster:c${fill(',')}`] }), 'maxIdentityBytes'],
  ])('is denied for %s', (_name, extra, limit) => {
    const { decision, error } = shard().authorize(
      { user: makeUser('bob', [], extra()), ...getPods },
      { cluster: 'c' },
    );
    expect([decision, limitIn(error)]).toEqual(['Denied', limit]);
  });

  it('is read up to the limit', () => {
    const user = makeUser('eve', [], { [WARRANT]: [`{"user":"bob","a":[${fill('{},', 2 * MiB - 99)}0]}`] });
    expect(shard().authorize({ user, ...getPods }, { cluster: 'c' }).decision).toBe('Allowed');
  });
});

describe('a request', () => {
  const send = (request, kcp = shard()) =>
    authz.authorizeRequest(kcp, { cluster: 'c', user: bob, method: 'GET', url: '/api/v1/pods', ...request });

  it.each([
    ['query', () => ({ url: `/api/v1/pods?${fill('a=b&')}` }), 'maxFieldBytes'],
    ['path', () => ({ url: `/api/v1${fill('/a')}` }), 'maxFieldBytes'],
    ['cluster in the path', () => ({ url: `/clusters/${fill('%ff')}/api` }), 'maxFieldBytes'],
    ['cluster', () => ({ cluster: fill('\x7f') }), 'maxFieldBytes'],
    ['header', () => ({ headers: { 'Impersonate-User': fill('\x7f') } }), 'maxFieldBytes'],
    [
      'impersonation',
      () => ({ headers: { 'Impersonate-User': 'a', 'Impersonate-Group': times(900_000, String) } }),
      'maxHeaders',
    ],
  ])('is refused for a huge %s', (_name, request, limit) => {
    const { decision, error } = send(request());
    expect([decision === 'Allowed', limitIn(error)]).toEqual([false, limit]);
  });

  it('is not parsed with a huge query', () => {
    expect(outcomeOf(authz.parseRequest({ method: 'GET', url: `/api/v1/pods?${fill('a=b&')}` }))).toBe(
      'maxFieldBytes',
    );
  });

  it('is denied in a workspace that requires millions of groups', () => {
    const { decision, error } = send({}, shard({ requiredGroups: fill(';') }));
    expect([decision, limitIn(error)]).toEqual(['Denied', 'maxFieldBytes']);
  });

  it.each(['/', '%41', '%ff', '/a', '&', '\\', ',a=b', '(,', '9', ' '])(
    'may repeat %j up to the limit',
    (unit) => {
      const run = fill(unit, MiB / 3 - 99);
      for (const url of [
        `/${run}x`,
        `/api/v1/pods?fieldSelector=${run}&labelSelector=a+in+${run}&limit=${run}`,
      ]) {
        expect(outcomeOf(authz.parseRequest({ method: 'GET', url }))).toBe('ok');
      }
    },
  );
});

describe('a review', () => {
  const about = (resourceAttributes, more) => ({ spec: { user: 'bob', resourceAttributes, ...more } });
  const answer = (review) => authz.handleAccessReview(shard(), review, { cluster: 'c' }).status;

  it.each([
    ['empty objects', emptyObjects, 'maxValues'],
    ['nested text', () => fill('['), 'maxDepth'],
    ['nested objects', () => about(getPods, { a: nested(100_000) }), 'maxDepth'],
    ['a label selector', () => about({ labelSelector: { rawSelector: fill('a,') } }), 'maxFieldBytes'],
    ['a field selector', () => about({ fieldSelector: { rawSelector: fill('=,') } }), 'maxFieldBytes'],
    ['faults', () => about(getPods, { groups: times(900_000, Number) }), 'maxDiagnostics'],
    [
      'bad requirements',
      () => about({ labelSelector: { requirements: times(490_000, () => ({})) } }),
      'maxDiagnostics',
    ],
  ])('is not allowed when it is full of %s', (_name, review, limit) => {
    const { allowed, evaluationError } = answer(review());
    expect([allowed, limitIn(evaluationError)]).toEqual([false, limit]);
  });

  it('may name very many groups', () => {
    const user = makeUser('bob', times(900_000, String));
    expect(answer(makeAccessReview({ user, ...getPods })).allowed).toBe(true);
  });
});

describe('an audit log', () => {
  const event = '{"verb":""}';

  it.each([
    ['a line of empty objects', emptyObjects, 'maxValues'],
    ['a deep line', () => `{"a":${fill('[')}`, 'maxDepth'],
    ['a line without end', () => fill('x', 40 * MiB), 'maxInputBytes'],
    ['an object of millions of lines', () => `{\n${fill(' 1,\n', 12 * MiB)}}`, 'maxValues'],
    ['lines of text', () => `${event}\n${fill('x\n')}`, 'maxDiagnostics'],
    ['lines of broken JSON', () => fill('{x}\n'), 'maxDiagnostics'],
    ['a list of no events', () => `[${'1,'.repeat(90_000)}1]`, 'maxDiagnostics'],
    [
      'an event full of faults',
      () => `{"verb":"","user":{"groups":[${'1,'.repeat(900_000)}1]}}`,
      'maxDiagnostics',
    ],
    ['a huge URL', () => `{"verb":"list","requestURI":"/api/v1/pods?${fill('a=b&')}"}`, 'maxFieldBytes'],
    ['millions of events', () => fill(`${event}\n`), 'maxResults'],
    ['a list of as many events as fit', () => `[${`${event},`.repeat(490_000)}1]`, 'maxResults'],
  ])('is refused for %s', (_name, log, limit) => {
    const read = authz.parseAuditLog(log());
    expect([read.ok, outcomeOf(read)]).toEqual([false, limit]);
  });

  it('is streamed past any number of bad lines', () => {
    const { records, diagnostics } = authz.createAuditLogReader().read(`${fill('x\n', 4 * MiB)}${event}\n`);
    expect(records.map(({ line }) => line)).toEqual([2 * MiB + 1]);
    expect([diagnostics.length, limitIn(diagnostics.at(-1).message)]).toEqual([10_000, 'maxDiagnostics']);
  });

  it('may be deep, and have lines that never close', () => {
    const many = 200_000;
    const lines = [
      '['.repeat(many) + ']'.repeat(many),
      `{${'"items" '.repeat(many)}[`,
      '{',
      ...times(many, () => ' ['),
    ];
    const { diagnostics } = authz.parseAuditLog(lines.join('\n'));
    expect(diagnostics.map(({ code }) => code)).toEqual(['event-invalid', 'line-invalid', 'line-invalid']);
  });

  it('is drawn with its huge reasons cut short', () => {
    const annotations = {
      'authorization.k8s.io/decision': 'forbid',
      'authorization.k8s.io/reason': fill('\x7f'),
    };
    const { trace } = unwrap(authz.parseAuditEvent({ annotations }));
    expect(authz.formatTrace(trace).slice(-7)).toBe('\\u007f…');
  });
});

describe('a policy', () => {
  const ada = { name: 'ada' };
  const aggregating = (count) => [
    ...times(count, (at) => makeRole({ name: `r${at}`, labels: { a: 'b' }, aggregates: { a: 'b' } })),
    ...times(count, (at) =>
      makeRole({ name: `s${at}`, labels: { a: 'b' }, rules: [{ verbs: [`v${at}`], resources: ['pods'] }] }),
    ),
    ...times(count, (at) => makeBinding({ name: `b${at}`, clusterRole: `r${at}`, users: ['ada'] })),
  ];
  const wide = { verbs: times(5000, String), apiGroups: times(5000, String), resources: times(5000, String) };

  it('grants nothing through thousands of roles that aggregate each other', () => {
    const created = authz.createRbacAuthorizer(aggregating(3000));
    const { decision, reason } = unwrap(created).authorize({ user: ada, verb: 'v1', resource: 'pods' });
    expect([outcomeOf(created), decision, limitIn(reason)]).toEqual([
      'maxAggregationSteps',
      'NoOpinion',
      'maxAggregationSteps',
    ]);
  });

  it('is read with an object full of faults', () => {
    const role = { ...makeRole({ name: 'r' }), rules: times(900_000, () => ({})) };
    expect(outcomeOf(authz.createRbacAuthorizer([role]))).toBe('maxDiagnostics');
  });

  it('may give a wide rule to thousands of subjects, again and again', () => {
    const groups = times(2000, String);
    const bindings = times(5, (at) => makeBinding({ name: `b${at}`, clusterRole: 'r', groups }));
    const rbac = unwrap(authz.createRbacAuthorizer([makeRole({ name: 'r', rules: [wide] }), ...bindings]));
    const action = { verb: '1', apiGroup: '2', resource: '3' };
    const decisions = new Set(
      groups.map((group) => rbac.authorize({ user: { groups: [group] }, ...action }).decision),
    );
    expect([...decisions]).toEqual(['Allowed']);
    expect(unwrap(authz.whoCan(rbac, action))).toHaveLength(10_000);
  });

  it('is asked once for a group that is repeated', () => {
    const bindings = times(1000, (at) =>
      makeBinding({ name: `b${at}`, clusterRole: `r${at}`, groups: ['g'] }),
    );
    const user = { groups: times(900_000, () => 'g') };
    const { reason } = unwrap(authz.createRbacAuthorizer(bindings)).authorize({ user, ...getPods });
    expect(reason.match(/not found/g)).toHaveLength(1000);
  });

  it('does not list millions of rules for one user', () => {
    const role = makeRole({
      name: 'r',
      rules: times(5000, (at) => ({ verbs: [`v${at}`], resources: ['pods'] })),
    });
    const bindings = times(5000, (at) => makeBinding({ name: `b${at}`, clusterRole: 'r', users: ['ada'] }));
    const rbac = unwrap(authz.createRbacAuthorizer([role, ...bindings]));
    const { status } = authz.handleRulesReview(rbac, { spec: { namespace: 'x' } }, { user: ada });
    expect([outcomeOf(authz.whatCan(rbac, ada)), status.incomplete, limitIn(status.evaluationError)]).toEqual(
      ['maxResults', true, 'maxResults'],
    );
  });
});
