import { unwrap } from '@pureplane/core';
import { describe, expect, it } from 'vitest';
import { GET_PODS, grant, kcpOf, rbacOf } from '../../test/policies.js';
import {
  alwaysAllowGroups,
  createChain,
  explainDecision,
  gate,
  handleRulesReview,
  union,
  whatCan,
  whoCan,
} from '../index.js';
import { makeUser, makeWorkspace } from '../testing/index.js';

const rbac = rbacOf(grant('read', [GET_PODS], { users: ['ada'] }));
const ask = (name, verb, groups = []) => ({ user: makeUser(name, groups), verb, resource: 'pods' });
const explain = (...given) => unwrap(explainDecision(...given));
const kinds = ({ nearMisses }) => nearMisses.map(({ kind }) => kind);

describe('a chain around a policy', () => {
  const server = union(alwaysAllowGroups(), rbac);

  it('is explained and queried as the policy is', () => {
    const { nearMisses, fix, effectiveUsers } = explain(rbac, ask('ada', 'list'));
    expect(explain(server, ask('ada', 'list'))).toMatchObject({
      decidedBy: ['rbac'],
      nearMisses,
      fix,
      effectiveUsers,
    });
    expect(fix.sufficient).toBe(true);
    expect(explain(server, ask('eve', 'list', ['system:masters'])).decidedBy).toEqual([
      'always-allow-groups',
    ]);
    expect(whoCan(server, ask('', 'get'))).toEqual(whoCan(rbac, ask('', 'get')));
    expect(unwrap(whatCan(server, { name: 'ada' }))).toHaveLength(1);
    const review = handleRulesReview(server, { spec: { namespace: 'x' } }, { user: { name: 'ada' } });
    expect(review.status.resourceRules).toHaveLength(1);
  });

  it("names a user's own gate, which no role opens", () => {
    const freeze = ({ verb }) =>
      verb === 'delete' ? { decision: 'Denied', reason: 'frozen' } : { delegate: 'a' };
    const chain = createChain({ gates: [['freeze', freeze]], authorizers: [['rbac', rbac]] });
    const stopped = explain(chain, ask('ada', 'delete'));
    expect(stopped.nearMisses[0]).toEqual({
      kind: 'gate',
      step: '01-freeze',
      message: 'Step 01-freeze refuses before RBAC is asked: frozen',
    });
    expect([kinds(stopped), stopped.fix.sufficient]).toEqual([['gate', 'verb'], false]);
    expect(explain(chain, ask('ada', 'list')).fix.sufficient).toBe(true);
  });

  it('is explained by the question that reached the policy', () => {
    const renaming = gate(
      (asked) => ({ delegate: 'a', attributes: { ...asked, user: { name: 'bob' } } }),
      rbac,
    );
    expect(explain(renaming, ask('ada', 'get')).fix.objects[1].subjects).toMatchObject([{ name: 'bob' }]);
  });

  it('may hold several policies', () => {
    const both = union(rbacOf(grant('other', [GET_PODS], { users: ['bob'] })), server);
    expect(unwrap(whoCan(both, ask('', 'get'))).map(({ subject }) => subject.name)).toEqual(['bob', 'ada']);
    expect(kinds(explain(both, ask('ada', 'list')))).toEqual(['verb']);
  });
});

it('promises no fix when a webhook denies ahead of kcp’s chain', () => {
  const webhook = { authorize: () => ({ decision: 'Denied', reason: 'no' }) };
  const kcp = kcpOf('0.32', makeWorkspace({ cluster: 'a' }), { webhook, order: ['Webhook', 'RBAC'] });
  const { nearMisses, fix } = explain(kcp, ask('ada', 'get'), { cluster: 'a' });
  expect([nearMisses[0].step, fix.sufficient]).toEqual(['webhook', false]);
});

it('refuses to look into an authorizer that holds no policy', () => {
  for (const query of [explainDecision, whoCan, whatCan]) {
    expect(query(alwaysAllowGroups(), {})).toMatchObject({
      ok: false,
      diagnostics: [{ code: 'input-invalid' }],
    });
  }
});
