import { describe, expect, it } from 'vitest';
import { GET_PODS, grant, kcpOf } from '../../test/policies.js';
import { traceDecision } from '../index.js';
import {
  makeApiBinding,
  makeApiExport,
  makeBinding,
  makeServiceAccount,
  makeUser,
  makeWorkspace,
} from '../testing/index.js';

const ORIGIN = {
  '0.11': 'authentication.kubernetes.io/cluster-name',
  '0.32': 'authentication.kcp.io/cluster-name',
};
const ada = makeUser('ada');
const member = (...groups) => makeUser('ada', groups);
const bot = (profile, origins, ...groups) => {
  const user = makeServiceAccount('x', 'bot', { [ORIGIN[profile]]: origins });
  return { ...user, groups: [...user.groups, ...groups] };
};
const team = (options = {}) => makeWorkspace({ cluster: 'team', admins: ['ada'], ...options });
const flatten = (steps) => steps.flatMap((step) => [step, ...flatten(step.steps)]);

/** One step's own verdict and reason. */
function ruling(key, kcp, attributes = {}, options = {}) {
  const { steps } = traceDecision(
    kcp,
    { user: ada, verb: 'get', resource: 'pods', ...attributes },
    { cluster: 'team', ...options },
  );
  const { verdict, reason, error } = flatten(steps).find((step) => step.key.startsWith(key));
  return [verdict, reason.replace('delegating due to ', ''), error].filter(Boolean).join(' | ');
}

describe.each(['0.11', '0.32'])('in %s', (profile) => {
  const pick = (legacy, current) => (profile === '0.11' ? legacy : current);
  const CLUSTER_ADMIN = 'system:kcp:logical-cluster-admin';

  it.each([
    ['a,b;c', member('a', 'b'), 'Delegated | user is member of required groups: a,b;c'],
    ['a,b;c', member('c'), 'Delegated | user is member of required groups: a,b;c'],
    ['a,b;c', member('b'), 'Denied | user is not a member of required groups: a,b;c'],
    ['a, b', member('a', 'b'), 'Denied | user is not a member of required groups: a, b'],
    ['a;', ada, 'Denied | user is not a member of required groups: a;'],
    [
      'a',
      member('system:kcp:tenancy:workspace-bootstrapper'),
      'Delegated | user is member of required groups: a',
    ],
    ['a', member(CLUSTER_ADMIN), 'Delegated | logical cluster admin access'],
    ['a', bot(profile, ['other']), 'Delegated | service account access to logical cluster'],
    [
      'a',
      bot(profile, ['team'], CLUSTER_ADMIN),
      pick(
        'Delegated | service account access to logical cluster',
        'Delegated | logical cluster admin access',
      ),
    ],
    [
      'a',
      member('system:kcp:external-logical-cluster-admin'),
      pick(
        'Denied | user is not a member of required groups: a',
        'Delegated | external logical cluster admin access',
      ),
    ],
  ])('01 rules on the required groups %j (%#)', (requiredGroups, user, expected) => {
    expect(ruling('01', kcpOf(profile, team({ requiredGroups })), { user })).toBe(expected);
  });

  const ENTERS = 'Delegated | user logical cluster access';
  const OUTSIDE = 'NoOpinion | no verb=access permission on /';
  const LOCAL = 'Delegated | local service account access';
  const LIFECYCLE = 'Allowed | lifecycle VW pre-authorized access';
  const closed = (phase) => `NoOpinion | not permitted due to phase "${phase}"`;

  it.each([
    ['Initializing', ada, ENTERS],
    ['', ada, closed('')],
    ['Unavailable', ada, closed('Unavailable')],
    ...['Inactive', 'Terminating', 'Deleting'].map((phase) => [phase, ada, pick(closed(phase), ENTERS)]),
    ['Initializing', member('system:kcp:initializer:a'), pick(ENTERS, LIFECYCLE)],
    ...['Terminating', 'Deleting'].map((phase) => [
      phase,
      member('system:kcp:terminator:a'),
      pick(closed(phase), LIFECYCLE),
    ]),
    ['Ready', member('system:kcp:initializer:a'), ENTERS],
    ['Initializing', member('oidc:system:kcp:initializer:a'), ENTERS],
    ['Ready', makeUser('bob'), OUTSIDE],
    ['Ready', bot(profile, ['team']), LOCAL],
    ['Ready', bot(profile, []), pick(OUTSIDE, LOCAL)],
    ['Ready', bot(profile, ['team', 'other']), pick(LOCAL, OUTSIDE)],
    ['Ready', makeUser('bob', [], { [ORIGIN[profile]]: ['team'] }), pick(LOCAL, OUTSIDE)],
  ])('02 rules in the phase %j (%#)', (phase, user, expected) => {
    expect(ruling('02', kcpOf(profile, team({ phase })), { user })).toBe(expected);
  });

  it('02 passes only the path /metrics, and keeps deep reviews out of system workspaces', () => {
    const kcp = kcpOf(profile, team());
    expect(ruling('02', kcp, { resource: '', path: '/metrics' })).toBe(
      pick(ENTERS, 'Delegated | shard-level path'),
    );
    expect(ruling('02', kcp, { resource: '', path: '/metrics/a' })).toBe(ENTERS);
    expect(ruling('02', kcp, { path: '/metrics' })).toBe(ENTERS);
    for (const cluster of ['', 'system:admin']) {
      expect(ruling('02', kcp, {}, { cluster, deepReview: true })).toBe(
        'NoOpinion | empty or system workspace',
      );
    }
  });

  it('reads the global store as its profile does', () => {
    const [logicalCluster, admins] = team();
    expect(ruling('01', kcpOf(profile, [], { globalObjects: [logicalCluster] }))).toBe(
      pick('NoOpinion | logical cluster not found', 'Delegated | logical cluster does not require groups'),
    );
    expect(ruling('02', kcpOf(profile, [logicalCluster], { globalObjects: [admins] }))).toBe(
      pick(OUTSIDE, ENTERS),
    );
  });

  it('does not let a deep review reach the review API', () => {
    const kcp = kcpOf(profile, []);
    for (const attributes of [{ apiGroup: 'authorization.k8s.io' }, { resource: 'subjectaccessreview' }]) {
      expect(ruling('01', kcp, attributes, { deepReview: true })).toBe(
        'NoOpinion | logical cluster not found',
      );
    }
  });

  it('hides a foreign account in a deep review as its profile does', () => {
    const kcp = kcpOf(
      profile,
      grant('r', [GET_PODS], { cluster: 'team', serviceAccounts: [{ namespace: 'x', name: 'bot' }] }),
    );
    const decide = (user) =>
      kcp.authorize({ user, verb: 'get', resource: 'pods' }, { cluster: 'team', deepReview: true }).decision;
    expect(decide(bot(profile, ['team']))).toBe('Allowed');
    expect(decide(bot(profile, ['other']))).toBe('NoOpinion');
    expect(decide({ ...bot(profile, ['other']), groups: [] })).toBe(pick('Allowed', 'NoOpinion'));
    const open = kcpOf(
      profile,
      grant('r', [GET_PODS], { cluster: 'team', groups: ['system:authenticated'] }),
    );
    expect(ruling('05-local', open, { user: bot(profile, ['other']) }, { deepReview: true })).toMatch(
      /^Allowed/,
    );
  });

  it.each([
    ['apis.kcp.io', 'apiexports', 'status', 'Denied | apiexport status updates not permitted'],
    ['apis.kcp.io', 'apiexports', '', 'Delegated | no system CRD violation'],
    ['apis.kcp.io', 'apiresourceschemas', 'status', 'Delegated | no system CRD violation'],
    ['example.com', 'apibindings', 'status', 'Delegated | no system CRD violation'],
  ])('03 rules on %s %s/%s', (apiGroup, resource, subresource, expected) => {
    expect(
      ruling('03', kcpOf(profile, team()), { apiGroup, resource, subresource }, { deepReview: true }),
    ).toBe(expected);
  });

  describe('04', () => {
    const widgets = { apiGroup: 'example.com', resource: 'widgets', namespace: 'shop' };
    const binding = (name, exportPath) =>
      makeApiBinding({
        name,
        cluster: 'team',
        exportPath,
        resources: [{ group: 'example.com', resource: 'widgets' }],
      });
    const consumer = [...team(), binding('w', 'root:p')];
    const exported = (options = {}) =>
      makeApiExport({ name: 'w', cluster: 'p', path: 'root:p', maximalPermissionPolicy: true, ...options });
    const ceiling = (objects, options, user = ada) =>
      ruling('04', kcpOf(profile, objects, options), { ...widgets, user });
    const rules = [{ verbs: ['get'], apiGroups: ['example.com'], resources: ['widgets'] }];
    const users = ['apis.kcp.io:binding:ada'];
    const REFUSED = 'NoOpinion | API export "p"|"w" policy: ';

    it("asks the provider's bindings in each store, under their cluster's name", () => {
      const limit = grant('limit', rules, { cluster: 'p', namespace: 'shop', users });
      const expected =
        'Delegated | API export "p"|"w" policy: RBAC: allowed by RoleBinding "p:limit/shop" of Role "limit" to User "apis.kcp.io:binding:ada"';
      expect(ceiling([...consumer, exported(), ...limit])).toBe(expected);
      expect(ceiling([...consumer, exported()], { globalObjects: limit })).toBe(expected);
      expect(
        ceiling([...consumer, exported(), ...grant('a', rules, { cluster: 'system:admin', users })]),
      ).toContain('"system:admin:a"');
      expect(
        ceiling([
          ...consumer,
          exported(),
          ...grant('a', rules, { cluster: 'system:admin', namespace: 'shop', users }),
        ]),
      ).toBe(REFUSED);
      expect(ceiling([...consumer, exported(), ...grant('a', rules, { cluster: 'team', users })])).toBe(
        REFUSED,
      );
    });

    it('names a missing role as its profile does', () => {
      const dangling = (cluster, names) =>
        makeBinding({ name: 'd', cluster, clusterRole: 'gone', users: names });
      const missing = `RBAC: ${pick('ClusterRole', 'clusterrole')}.rbac.authorization.k8s.io "gone" not found`;
      expect(ceiling([...consumer, exported(), dangling('p', users)])).toBe(REFUSED + missing);
      expect(ruling('05-bootstrap', kcpOf(profile, [...team(), dangling('system:admin', ['ada'])]))).toBe(
        `NoOpinion | bootstrap policy: ${missing}`,
      );
    });

    it('finds the export of the last binding, by path or name, locally first', () => {
      const open = { maximalPermissionPolicy: false };
      expect(ceiling([...consumer, exported(open)], { globalObjects: [exported()] })).toBe(
        'Delegated | no maximum permission policy in API Export "p"|"w"',
      );
      expect(ceiling([...team(), binding('w', 'p'), exported()])).toBe(REFUSED);
      expect(
        ceiling([
          ...consumer,
          exported(),
          binding('own'),
          exported({ name: 'own', cluster: 'team', path: undefined, ...open }),
        ]),
      ).toContain('"team"|"own"');
      expect(ceiling([...consumer, { ...exported(), spec: { maximalPermissionPolicy: {} } }])).toBe(
        'Delegated | no local maximum permission policy in API Export "p"|"w"',
      );
      expect(ceiling([...consumer, exported(), exported({ cluster: 'q' })])).toBe(
        'NoOpinion | access not permitted by maximal permission policy | error getting API export: multiple apiexports.apis.kcp.io found for root:p:w',
      );
    });

    it('fails closed on a missing export when told to', () => {
      expect(ceiling(consumer, { failClosedOnMissingExport: true })).toBe(
        `NoOpinion | APIExport "root:p":"w" not found${pick(' | apiexports.apis.kcp.io "root:p:w" not found', '')}`,
      );
    });

    it('applies to no other resource, and to no binding of the global store', () => {
      const passes = /^Delegated \| (05-local: access granted|no relevant binding found)$/;
      expect(
        ruling('04', kcpOf(profile, [...consumer, exported()]), { ...widgets, apiGroup: 'other' }),
      ).toMatch(passes);
      expect(ceiling([...team(), exported()], { globalObjects: [binding('w', 'root:p')] })).toMatch(passes);
    });
  });
});
