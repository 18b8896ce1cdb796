import { unwrap } from '@pureplane/core';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { anyPolicy, anyRequests, GET_PODS, grant, kcpOf, rbacOf } from '../../test/policies.js';
import { chainVectors, setUp } from '../../test/vectors.js';
import { explainDecision, formatExplanation, formatTrace, traceDecision } from '../index.js';
import {
  makeApiBinding,
  makeApiExport,
  makeBinding,
  makeServiceAccount,
  makeUser,
  makeWorkspace,
} from '../testing/index.js';

const ada = makeUser('ada');
const getPod = { user: ada, verb: 'get', resource: 'pods', namespace: 'shop', name: 'web-1' };
const explain = (authorizer, attributes, options) => unwrap(explainDecision(authorizer, attributes, options));

describe('near misses', () => {
  const giving = (rule, where = {}) =>
    grant('r', [{ verbs: ['get'], ...rule }], { users: ['ada'], ...where });
  const log = { ...getPod, subresource: 'log' };
  const url = (path) => ({ user: ada, verb: 'get', path });

  it.each([
    [
      'namespace',
      giving(GET_PODS, { namespace: 'lab' }),
      getPod,
      'only in the namespace "lab", and this is in "shop"',
    ],
    [
      'namespace',
      giving(GET_PODS, { namespace: 'lab' }),
      { ...getPod, namespace: '' },
      'needs a ClusterRoleBinding',
    ],
    [
      'false-wildcard',
      giving({ resources: ['pods/*'] }),
      log,
      '"pods/*", which is no wildcard: name "pods/log"',
    ],
    ['false-wildcard', giving({ resources: ['pods/*'] }), getPod, 'name "pods"'],
    ['false-wildcard', giving({ ...GET_PODS, resourceNames: ['web-*'] }), getPod, 'names have no wildcard'],
    ['false-wildcard', giving({ nonResourceURLs: ['/*/b'] }), url('/a/b'), 'only a star at the end'],
    ['subresource', giving(GET_PODS), log, 'on "pods", which does not cover "pods/log"'],
    ['resource', giving({ resources: ['Pod'] }), getPod, 'has the resource "Pod"'],
    [
      'resource',
      giving({ resources: ['ingress'] }),
      { ...getPod, resource: 'ingresses' },
      'has the resource "ingress"',
    ],
    ['api-group', giving({ ...GET_PODS, apiGroups: ['v1'] }), getPod, 'in the API group "v1", but not in ""'],
    ['name', giving({ ...GET_PODS, resourceNames: ['db'] }), { ...getPod, name: '' }, 'carries no name'],
    ['path', giving({ nonResourceURLs: ['/logs/*'] }), url('/logs'), 'does not cover "/logs"'],
    ['verb', giving({ ...GET_PODS, verbs: ['list'] }), getPod, 'allows "list" on this, but not "get"'],
    ['subject', grant('r', [GET_PODS], { groups: ['Ada'] }), getPod, 'to the Group "Ada"'],
    [
      'subject',
      grant('r', [GET_PODS], { serviceAccounts: [{ namespace: 'lab', name: 'bot' }] }),
      { ...getPod, user: makeServiceAccount('shop', 'bot') },
      '"lab/bot"',
    ],
    [
      'dangling-binding',
      [makeBinding({ name: 'r', clusterRole: 'gone', users: ['ada'] })],
      getPod,
      'that role does not exist',
    ],
  ])('include a %s (%#)', (kind, objects, attributes, text) => {
    expect(explain(rbacOf(objects), attributes).nearMisses).toMatchObject([
      { kind, message: expect.stringContaining(text), binding: { name: 'r' } },
    ]);
  });

  it('leave out what is two changes away, or for someone else', () => {
    const objects = [
      ...grant(
        'a',
        [
          { verbs: ['list'], resources: ['secrets'] },
          { verbs: ['get'], apiGroups: ['apps'], resources: ['*'] },
        ],
        { users: ['ada'] },
      ),
      ...grant('b', [GET_PODS], { users: ['bob'] }),
    ];
    expect(explain(rbacOf(objects), getPod).nearMisses).toEqual([]);
  });

  it('are ranked and capped', () => {
    const objects = [
      makeBinding({ name: 'a', clusterRole: 'gone', users: ['ada'] }),
      ...giving({ resources: ['pods/*'] }),
    ];
    expect(explain(rbacOf(objects), log, { maxNearMisses: 1 }).nearMisses).toMatchObject([
      { kind: 'false-wildcard' },
    ]);
  });
});

describe('the fix', () => {
  it('is one rule for one subject', () => {
    const user = makeServiceAccount('ci', 'bot');
    const name = 'allow:system:serviceaccount:ci:bot:get:pods:web-1';
    expect(explain(rbacOf([]), { ...getPod, user }).fix).toEqual({
      sufficient: true,
      objects: grant(name, [{ ...GET_PODS, resourceNames: ['web-1'] }], {
        namespace: 'shop',
        serviceAccounts: [{ namespace: 'ci', name: 'bot' }],
      }),
    });
  });

  it('allows whatever was refused, and is never a wildcard', () => {
    fc.assert(
      fc.property(anyPolicy, anyRequests, (objects, requests) => {
        const rbac = rbacOf(objects);
        for (const request of requests) {
          const { decision, fix } = explain(rbac, request);
          expect(fix === undefined).toBe(decision === 'Allowed');
          if (!fix) continue;
          const isStarred = [request.verb, request.apiGroup, request.resource].includes('*');
          // The group apps serves neither pods nor secrets.
          const isUnreal = request.apiGroup === 'apps';
          expect([fix.sufficient, rbacOf(fix.objects).authorize(request).decision]).toEqual(
            isStarred || isUnreal ? [false, 'NoOpinion'] : [true, 'Allowed'],
          );
        }
      }),
    );
  });

  it.each(chainVectors.filter(({ expected }) => expected.decision !== 'Allowed'))(
    'says truly whether it is enough: $profile $name',
    (vector) => {
      const attributes = { ...vector.request.attributes, user: vector.request.user };
      const { fix } = explain(setUp(vector).kcp, attributes, vector);
      const { kcp } = setUp({ ...vector, objects: [...vector.objects, ...fix.objects] });
      expect(kcp.authorize(attributes, vector).decision === 'Allowed').toBe(fix.sufficient);
    },
  );
});

describe('with kcp', () => {
  const kcp = kcpOf('0.32', [
    ...makeWorkspace({ cluster: 'team' }),
    makeApiBinding({
      name: 'e',
      cluster: 'team',
      exportPath: 'p',
      resources: [{ group: '', resource: 'pods' }],
    }),
    makeApiExport({ name: 'e', cluster: 'p', maximalPermissionPolicy: true }),
    ...grant('limit', [GET_PODS], { cluster: 'p', users: ['ada'] }),
    ...grant('read', [GET_PODS], { cluster: 'team', users: ['ada'] }),
  ]);

  it('every gate is named, even behind the first', () => {
    expect(formatExplanation(explain(kcp, getPod, { cluster: 'team' })).split('\n')).toEqual([
      'request: may "ada" get pods "web-1" in namespace "shop" on cluster "team"? refused',
      '└─ 01-requiredgroups passed: logical cluster does not require groups',
      '   └─ 02-content no opinion: no verb=access permission on /  ◀',
      '      Entering takes a ClusterRoleBinding to a role such as system:kcp:workspace:access.',
      'Near misses:',
      expect.stringMatching(/^- Step 02-content refuses before RBAC is asked/),
      expect.stringMatching(/^- Step 04-maxpermissionpolicy refuses before RBAC is asked/),
      '- ClusterRoleBinding limit of ClusterRole limit allows this to the User "ada", which the user only resembles.',
      'These would allow it:',
      '- ClusterRole allow:ada:access:~2f on cluster "team"',
      '- ClusterRoleBinding allow:ada:access:~2f on cluster "team"',
      '- Role shop/allow:apis.kcp.io:binding:ada:get:pods:web-1 on cluster "p"',
      '- RoleBinding shop/allow:apis.kcp.io:binding:ada:get:pods:web-1 on cluster "p"',
    ]);
  });

  it('a user out of scope is told so, and nothing is granted to their stand-in or their warrant', () => {
    const extra = {
      'authentication.kcp.io/scopes': ['cluster:other'],
      'authorization.kcp.io/warrant': ['{"user":"bob"}', '?'],
    };
    const { nearMisses, fix } = explain(
      kcp,
      { ...getPod, user: makeUser('ada', [], extra) },
      { cluster: 'team' },
    );
    expect(nearMisses.filter(({ kind }) => kind === 'identity').map(({ message }) => message)).toEqual([
      'The user is out of scope in cluster "team", and counts there only as "bob" and "system:anonymous".',
      expect.stringContaining('malformed: 1'),
    ]);
    expect(fix).toEqual({ objects: [], sufficient: false });
  });

  it("the caller's reason is the same whether or not the workspace exists", () => {
    expect(kcp.authorize(getPod, { cluster: 'team' })).toEqual(kcp.authorize(getPod, { cluster: 'nowhere' }));
  });
});

it('keeps control characters out of the terminal', () => {
  const text = formatTrace([
    traceDecision(rbacOf([]), { user: { name: 'a\nb' }, verb: '\u001b[2J', resource: 'x\ry' }),
  ]);
  expect(text).toBe('request: may "a\\nb" \\u001b[2J x\\u000dy? refused\n└─ rbac no opinion  ◀');
});
