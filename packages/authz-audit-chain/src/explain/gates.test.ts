import { unwrap } from '@pureplane/core';
import { describe, expect, it } from 'vitest';
import { grant, kcpOf } from '../../test/policies.js';
import { explainDecision, formatTrace } from '../index.js';
import {
  makeApiBinding,
  makeApiExport,
  makeServiceAccount,
  makeUser,
  makeWorkspace,
} from '../testing/index.js';

const getPods = { user: makeUser('ada'), verb: 'get', resource: 'pods' };
const team = (options) => makeWorkspace({ cluster: 'team', admins: ['ada'], ...options });
const bound = makeApiBinding({
  name: 'e',
  cluster: 'team',
  exportPath: 'p',
  resources: [{ group: '', resource: 'pods' }],
});
const explain = (kcp, attributes, options) =>
  unwrap(explainDecision(kcp, { ...getPods, ...attributes }, { cluster: 'team', ...options }));
const messages = ({ nearMisses }) =>
  nearMisses.map(({ message }) => message.replace(' refuses before RBAC is asked', ''));

describe('a gate that refuses', () => {
  it.each([
    [
      team({ requiredGroups: 'a,system:authenticated,b;c' }),
      'Step 01-requiredgroups: user is not a member of required groups: a,system:authenticated,b;c. The user has to be in "a" and "b", or in "c".',
    ],
    [team({ phase: 'Unavailable' }), 'Step 02-content: not permitted due to phase "Unavailable".'],
    [
      [...team(), bound],
      'Step 04-maxpermissionpolicy: APIExport "p":"e" not found. Warning: without the export, every request for its resources is refused.',
    ],
    [
      [...team(), bound, makeApiExport({ name: 'e', cluster: 'p', maximalPermissionPolicy: true })],
      'Step 04-maxpermissionpolicy: API export "p"|"e" policy. The provider has to allow this in cluster "p", to a subject that starts with "apis.kcp.io:binding:".',
    ],
  ])('says what would satisfy it (%#)', (objects, expected) => {
    expect(messages(explain(kcpOf('0.11', objects)))).toEqual([expected]);
  });

  it('says that the request names no workspace', () => {
    const empty =
      'empty cluster name. The request names no workspace: its URL has to start with /clusters/<name>.';
    expect(messages(explain(kcpOf('0.32', []), {}, { cluster: '' }))).toEqual([
      `Step 01-requiredgroups: ${empty}`,
      'Step 02-content: empty or system workspace.',
      `Step 03-systemcrd: ${empty}`,
    ]);
  });

  it('is shown with the bindings that almost satisfy it', () => {
    const access = grant('enter', [{ verbs: ['get'], nonResourceURLs: ['/'] }], {
      cluster: 'team',
      users: ['bob'],
    });
    const { nearMisses } = explain(kcpOf('0.32', [...team(), ...access]), { user: makeUser('bob') });
    expect(nearMisses).toMatchObject([{ kind: 'gate' }, { kind: 'verb', step: '02-content' }]);
  });

  it('is not listed behind one that would allow outright', () => {
    const kcp = kcpOf('0.32', team({ phase: 'Initializing', requiredGroups: 'a' }));
    const status = { apiGroup: 'apis.kcp.io', resource: 'apibindings', subresource: 'status' };
    const { nearMisses } = explain(kcp, { user: makeUser('ada', ['system:kcp:initializer:a']), ...status });
    expect(nearMisses.map(({ step }) => step)).toEqual(['01-requiredgroups']);
  });
});

it('offers no role to a foreign account that a deep review made anonymous', () => {
  const user = makeServiceAccount('x', 'bot', { 'authentication.kubernetes.io/cluster-name': ['other'] });
  const explanation = explain(kcpOf('0.11', team()), { user }, { deepReview: true });
  expect(explanation).toMatchObject({
    effectiveUsers: [{ name: 'system:anonymous' }],
    fix: { objects: [], sufficient: false },
  });
  expect(formatTrace([explanation])).toContain('The foreign service account goes on as system:anonymous.');
});

it('takes the path of a workspace for its name, and places the fix by name', () => {
  const kcp = kcpOf('0.32', team({ path: 'root:team', members: ['bob'] }));
  expect(kcp.authorize(getPods, { cluster: 'root:team' }).decision).toBe('Allowed');
  const { fix } = explain(kcp, { user: makeUser('bob') }, { cluster: 'root:team' });
  expect(fix.objects[0].metadata.annotations).toEqual({ 'kcp.io/cluster': 'team' });
});
