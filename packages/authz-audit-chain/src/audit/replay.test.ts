import { unwrap } from '@pureplane/core';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { anyRequests, GET_PODS, grant, rbacOf } from '../../test/policies.js';
import { readVectorFile } from '../../test/vectors.js';
import {
  createRbacAuthorizer,
  draftRoles,
  parseAuditEvent,
  parseAuditLog,
  replayAuditLog,
} from '../index.js';

const sample = unwrap(parseAuditLog(readVectorFile('audit-sample.jsonl')));

function logged({ user, verb, path, ...objectRef }, decision = 'allow', more = {}) {
  const annotations = {
    'authorization.k8s.io/decision': decision,
    'authorization.k8s.io/reason': 'RBAC: …',
    ...more,
  };
  const target = path === undefined ? { objectRef } : { requestURI: path };
  return unwrap(
    parseAuditEvent({
      auditID: verb,
      user: { username: user.name, groups: user.groups },
      verb,
      ...target,
      annotations,
    }),
  );
}

const pods = (verb, more = {}) => ({
  user: { name: 'ada' },
  verb,
  resource: 'pods',
  namespace: 'x',
  ...more,
});

describe('replayAuditLog', () => {
  const proposed = rbacOf(grant('r', [GET_PODS], { users: ['ada'] }));

  it('lists each question that flips once, with how often it was asked', () => {
    const records = [
      logged(pods('get')),
      logged(pods('list')),
      logged(pods('list')),
      logged(pods('get'), 'forbid'),
      logged(pods('watch'), 'forbid'),
    ];
    expect(unwrap(replayAuditLog(records.values(), proposed))).toMatchObject({
      replayed: 5,
      flips: [
        {
          change: 'revoked',
          auditID: 'list',
          count: 2,
          before: 'Allowed',
          after: { decision: 'NoOpinion', attributes: { verb: 'list' } },
        },
        { change: 'granted', auditID: 'get', count: 1, before: 'NoOpinion', after: { decision: 'Allowed' } },
      ],
    });
  });

  it('replays the questions of reviews too, and says what it cannot replay', () => {
    const { value, diagnostics } = replayAuditLog(sample, rbacOf([]));
    expect(
      value.flips
        .filter(({ after }) => after.about === 'review')
        .map(({ after }) => after.attributes.user.name),
    ).toEqual(['judy', 'audit-demo']);
    expect(diagnostics).toEqual([]);
    expect(replayAuditLog([unwrap(parseAuditEvent({ verb: 'get' }))], proposed).diagnostics).toMatchObject([
      { code: 'request-skipped', message: 'Left out, since the event holds no decision: 1.' },
    ]);
  });

  it('does not blame the policy for what a privileged group allowed', () => {
    const records = [logged(pods('list'), 'allow', { 'authorization.k8s.io/reason': '' })];
    expect(replayAuditLog(records, proposed)).toMatchObject({
      value: { replayed: 0, flips: [] },
      diagnostics: [{ code: 'request-skipped' }],
    });
  });

  it('compares with a baseline in place of the log', () => {
    const { flips } = unwrap(
      replayAuditLog([logged(pods('list')), logged(pods('get'))], proposed, { baseline: rbacOf([]) }),
    );
    expect(flips).toMatchObject([{ change: 'granted', auditID: 'get' }]);
  });

  it('refuses text', () => {
    expect([replayAuditLog('{}', proposed).ok, draftRoles('{}').ok]).toEqual([false, false]);
  });
});

describe('draftRoles', () => {
  it('merges rules without adding to them', () => {
    const requests = [
      ...['pods', 'services'].flatMap((resource) => [
        pods('list', { resource }),
        pods('watch', { resource }),
      ]),
      ...['b', 'a'].map((name) => pods('get', { name })),
      pods('list', { name: 'a' }),
    ];
    const rules = [
      { verbs: ['get'], resources: ['pods'], resourceNames: ['a', 'b'] },
      { verbs: ['list', 'watch'], resources: ['pods', 'services'] },
    ];
    const records = requests.map((request) => logged(request, 'allow', { 'kcp.io/cluster': 'team' }));
    expect(unwrap(draftRoles(records))).toEqual(
      grant('drafted:ada', rules, { namespace: 'x', cluster: 'team', users: ['ada'] }),
    );
  });

  it('allows what the log holds, and else only what RBAC cannot tell from it', () => {
    const isPlain = ({ verb, apiGroup, resource }) => ![verb, apiGroup, resource].includes('*');
    const covers = (done, asked) =>
      done.user.name === asked.user.name &&
      ['verb', 'apiGroup', 'resource', 'subresource', 'path'].every(
        (field) => done[field] === asked[field],
      ) &&
      ['namespace', 'name'].every((field) => !done[field] || done[field] === asked[field]);
    fc.assert(
      fc.property(anyRequests, anyRequests, (log, probes) => {
        const drafted = unwrap(draftRoles(log.map((request) => logged(request))));
        const { value: rbac, diagnostics } = createRbacAuthorizer(drafted);
        // The log has requests for things that do not exist, such as pods in the group apps.
        expect(diagnostics.filter(({ code }) => code !== 'rule-unmatchable')).toEqual([]);
        expect(unwrap(draftRoles(log.toReversed().map((request) => logged(request))))).toEqual(drafted);
        for (const asked of [...log, ...probes]) {
          expect(rbac.authorize(asked).decision === 'Allowed').toBe(
            log.filter(isPlain).some((done) => covers(done, asked)),
          );
        }
      }),
    );
  });

  it('covers refusals only on request, and never what a review asked', () => {
    const names = (options) =>
      unwrap(draftRoles(sample, options))
        .filter(({ rules }) => rules)
        .map(({ metadata }) => `${metadata.name} ${metadata.namespace ?? ''}`);
    expect(names()).toEqual([
      'drafted:audit-demo ',
      'drafted:audit-demo team-a',
      'drafted:audit-imp ',
      'drafted:carol team-a',
    ]);
    expect(names({ users: ['audit-demo'], includeRefused: true, namePrefix: 'p' })).toContain(
      'p:audit-demo team-b',
    );
  });

  it('turns no star into a wildcard, and no user name into an invalid or a shared one', () => {
    const stars = [pods('list', { resource: '*' }), { user: { name: 'ada' }, verb: 'get', path: '/*' }];
    expect(draftRoles(stars.map((request) => logged(request)))).toMatchObject({
      value: [],
      diagnostics: [{ code: 'request-skipped' }],
    });
    const drafted = unwrap(
      draftRoles(['a/b', 'a~2fb'].map((name) => logged(pods('get', { user: { name } })))),
    );
    expect([...new Set(drafted.map(({ metadata }) => metadata.name))]).toEqual([
      'drafted:a~2fb',
      'drafted:a~7e2fb',
    ]);
  });
});
