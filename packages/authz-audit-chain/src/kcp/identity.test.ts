import { unwrap } from '@pureplane/core';
import { describe, expect, it } from 'vitest';
import { GET_PODS, grant, kcpOf } from '../../test/policies.js';
import { explainDecision } from '../index.js';
import {
  makeApiBinding,
  makeApiExport,
  makeServiceAccount,
  makeUser,
  makeWorkspace,
} from '../testing/index.js';

const [ORIGIN, SCOPES, WARRANT] = [
  'authentication.kcp.io/cluster-name',
  'authentication.kcp.io/scopes',
  'authorization.kcp.io/warrant',
];
const warrant = ({ name, ...rest }) => JSON.stringify({ user: name, ...rest });
const holder = (...warrants) => makeUser('ada', [], { [WARRANT]: warrants });
const bot = (...origins) => ({
  name: 'system:serviceaccount:x:bot',
  groups: ['bots', 'system:authenticated'],
  extra: { [ORIGIN]: origins },
});
const getPods = { verb: 'get', resource: 'pods' };
const inTeam = { cluster: 'team' };

describe('effective users', () => {
  const kcp = kcpOf('0.32', makeWorkspace(inTeam));
  const ADA = 'ada system:authenticated';
  const ANON = 'system:anonymous system:authenticated';

  it.each([
    [makeUser('ada', [], { [SCOPES]: ['cluster:a,cluster:team', 'cluster:team'] }), [ADA]],
    [makeUser('ada', [], { [ORIGIN]: ['a'] }), [ADA]],
    [makeUser('ada', [], { [SCOPES]: ['cluster:teams'] }), [`${ANON} system:cluster:teams`]],
    [makeUser('ada', [], { [SCOPES]: ['team'] }), [ANON]],
    [
      makeUser('ada', [], {
        [SCOPES]: [
          'cluster:a,cluster:b,cluster:c',
          'cluster:c,cluster:a,cluster:team',
          'cluster:a,cluster:b,cluster:c',
        ],
      }),
      [`${ANON} system:cluster:a system:cluster:c`],
    ],
    [
      { name: 'ada', groups: ['ops'], extra: { [SCOPES]: ['cluster:a'] } },
      ['system:anonymous system:unauthenticated'],
    ],
    [bot(), ['system:serviceaccount:x:bot bots system:authenticated']],
    [
      bot('team'),
      [
        'system:serviceaccount:x:bot bots system:authenticated',
        'system:kcp:serviceaccount:team:x:bot system:authenticated',
      ],
    ],
    [bot('a'), ['system:kcp:serviceaccount:a:x:bot system:authenticated', ANON]],
    [
      { ...bot('a'), extra: { ...bot('a').extra, [SCOPES]: ['cluster:b'] } },
      ['system:kcp:serviceaccount:a:x:bot system:authenticated system:cluster:b', `${ANON} system:cluster:b`],
    ],
    [
      holder(warrant({ name: 'bob', extra: { [SCOPES]: ['cluster:team'] } })),
      [ADA, 'bob system:cluster:team'],
    ],
    [holder(warrant({ name: 'bob', Extra: { [SCOPES]: ['cluster:a'] } })), [ADA, 'bob']],
    [
      { ...bot('a'), groups: [] },
      ['system:kcp:serviceaccount:a:x:bot', 'system:anonymous system:unauthenticated'],
    ],
    [bot('team', 'a'), [ANON]],
    [
      holder(warrant({ name: 'bob', groups: ['ops'], extra: { [WARRANT]: [warrant({ name: 'eve' })] } })),
      [ADA, 'bob ops', 'eve'],
    ],
    [
      makeUser('ada', [], { [SCOPES]: ['cluster:a'], [WARRANT]: [warrant({ name: 'bob' })] }),
      ['bob', `${ANON} system:cluster:a`],
    ],
    [holder(warrant({ name: 'bob', uid: '1', note: 'unknown' })), [ADA, 'bob']],
    [holder(warrant(bot())), [ADA]],
    [holder(warrant(bot('a'))), [ADA, 'system:kcp:serviceaccount:a:x:bot system:authenticated', ANON]],
    [
      holder(
        '[]',
        '{',
        warrant({ name: 'bob', extra: { [SCOPES]: 'cluster:a' } }),
        warrant({ name: 'bob', uid: 1 }),
      ),
      [ADA],
    ],
  ])('of %j', (user, expected) => {
    const { effectiveUsers } = unwrap(explainDecision(kcp, { user, ...getPods }, inTeam));
    expect(effectiveUsers.map(({ name, groups }) => [name, ...groups].join(' '))).toEqual(expected);
  });

  it('meet a clause of required groups together, but gain no privilege that is tested on the own groups', () => {
    const objects = makeWorkspace({
      ...inTeam,
      phase: 'Initializing',
      requiredGroups: 'system:authenticated,ops',
    });
    const user = holder(warrant({ name: 'bob', groups: ['ops', 'system:kcp:initializer:a'] }));
    expect(unwrap(explainDecision(kcpOf('0.32', objects), { user, ...getPods }, inTeam))).toMatchObject({
      decision: 'NoOpinion',
      decidedBy: ['02-content'],
    });
    expect(
      kcp.authorize({ user: holder(warrant({ name: 'bob', groups: ['system:masters'] })), ...getPods })
        .decision,
    ).toBe('NoOpinion');
  });

  it('are the user alone in 0.11', () => {
    const legacy = kcpOf('0.11', makeWorkspace({ ...inTeam, admins: ['bob'] }));
    expect(legacy.authorize({ user: holder(warrant({ name: 'bob' })), ...getPods }, inTeam).decision).toBe(
      'NoOpinion',
    );
    expect(
      legacy.authorize({ user: makeUser('bob', [], { [SCOPES]: ['cluster:a'] }), ...getPods }, inTeam)
        .decision,
    ).toBe('Allowed');
  });
});

describe('limits on an identity', () => {
  const limited = (limits, options) =>
    kcpOf('0.32', makeWorkspace({ ...inTeam, admins: ['bob'] }), { limits, ...options });
  const [bob, eve] = [warrant({ name: 'bob' }), warrant({ name: 'eve' })];
  const around = (inner) => warrant({ name: 'eve', extra: { [WARRANT]: [inner] } });
  const ALLOWED = { decision: 'Allowed', reason: 'access granted' };
  const past = (what, limit) => ({
    decision: 'Denied',
    reason: 'access denied',
    error: `The ${what} exceeds the limit ${limit}.`,
  });
  const tooMany = past('number of warrants', 'maxWarrants (3)');

  it.each([
    [[around(bob)], ALLOWED],
    [[around(around(bob))], past('nesting of warrants', 'maxWarrantDepth (2)')],
    [[eve, eve, bob], ALLOWED],
    [[eve, eve, eve, bob], tooMany],
    [[eve, around(eve), around(bob)], tooMany],
    [[eve, eve, around(bob)], tooMany],
    [[bob, eve, eve, eve], tooMany],
  ])('deny, and are named (%#)', (warrants, expected) => {
    const kcp = limited({ maxWarrantDepth: 2, maxWarrants: 3 });
    expect(kcp.authorize({ user: holder(...warrants), ...getPods }, inTeam)).toStrictEqual(expected);
  });

  it('count scopes, and a nested warrant at each level', () => {
    const user = makeUser('eve', [], { [SCOPES]: ['cluster:team'], [WARRANT]: [around(bob)] });
    const size = 'cluster:team'.length + around(bob).length + bob.length;
    const under = (maxIdentityBytes) => limited({ maxIdentityBytes }).authorize({ user, ...getPods }, inTeam);
    expect(under(size)).toEqual(ALLOWED);
    expect(under(size - 1)).toEqual(past('size of scopes and warrants', `maxIdentityBytes (${size - 1})`));
  });

  it('hold for a webhook, and not for the always-allow groups, which read no warrant', () => {
    const webhook = { authorize: () => ({ decision: 'Allowed', reason: '' }) };
    const kcp = limited({ maxWarrants: 0 }, { webhook, order: ['AlwaysAllowGroups', 'Webhook'] });
    const decide = (groups) =>
      kcp.authorize({ user: { ...holder(bob), groups }, ...getPods }, inTeam).decision;
    expect([decide([]), decide(['system:masters'])]).toEqual(['Denied', 'Allowed']);
  });
});

describe("a provider's view of a consumer", () => {
  const P = 'apis.kcp.io:binding:';
  const objects = [
    ...makeWorkspace(inTeam),
    ...grant('all', [GET_PODS, { verbs: ['access'], nonResourceURLs: ['/'] }], {
      ...inTeam,
      groups: ['system:authenticated', 'bots'],
    }),
    makeApiBinding({ name: 'e', ...inTeam, exportPath: 'p', resources: [{ group: '', resource: 'pods' }] }),
    makeApiExport({ name: 'e', cluster: 'p', maximalPermissionPolicy: true }),
  ];

  it.each([
    [holder(warrant({ name: 'bob' })), { users: [`${P}bob`] }, 'Allowed'],
    [holder(warrant({ name: 'bob' })), { users: ['bob'] }, 'NoOpinion'],
    [makeUser('ada', [], { [SCOPES]: ['cluster:team'] }), { users: [`${P}ada`] }, 'Allowed'],
    [makeUser('ada', [], { [SCOPES]: ['cluster:p'] }), { users: [`${P}ada`] }, 'NoOpinion'],
    [bot('a'), { groups: [`${P}bots`] }, 'Allowed'],
    [bot(), { groups: [`${P}bots`] }, 'NoOpinion'],
    [bot(), { users: [`${P}system:serviceaccount:x:bot`] }, 'NoOpinion'],
    [bot(), { groups: [`${P}system:authenticated`] }, 'Allowed'],
    [{ ...bot(), groups: ['bots'] }, { groups: [`${P}system:unauthenticated`] }, 'Allowed'],
    [
      makeServiceAccount('x', 'bot', { [WARRANT]: [warrant({ name: 'bob' })] }),
      { users: [`${P}bob`] },
      'NoOpinion',
    ],
  ])('%j under a ceiling for %j is %s', (user, subjects, decision) => {
    const kcp = kcpOf('0.32', [...objects, ...grant('ceiling', [GET_PODS], { cluster: 'p', ...subjects })]);
    expect(kcp.authorize({ user, ...getPods }, inTeam).decision).toBe(decision);
  });

  it('is the prefixed name in 0.11, which knows no scopes and no global names', () => {
    const ceiling = grant('ceiling', [GET_PODS], { cluster: 'p', users: [`${P}ada`, `${P}${bot().name}`] });
    const kcp = kcpOf('0.11', [...objects, ...ceiling]);
    for (const user of [makeUser('ada', [], { [SCOPES]: ['cluster:a'] }), bot()]) {
      expect(kcp.authorize({ user, ...getPods }, inTeam).decision).toBe('Allowed');
    }
  });

  it('gives no fix for an account without an origin, since that would be for all such accounts', () => {
    const { fix } = unwrap(explainDecision(kcpOf('0.32', objects), { user: bot(), ...getPods }, inTeam));
    expect(fix).toEqual({ objects: [], sufficient: false });
  });
});
