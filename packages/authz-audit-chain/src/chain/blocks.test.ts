import { describe, expect, it } from 'vitest';
import { kcpOf } from '../../test/policies.js';
import {
  alwaysAllowGroups,
  alwaysAllowPaths,
  authorizeRequest,
  buildAnnotations,
  createChain,
  gate,
  traceDecision,
  traceDecisionAsync,
  union,
  withAnonymization,
  withAudit,
  withReasonPrefix,
} from '../index.js';

const says = (decision, reason = '', error) => ({ authorize: () => ({ decision, reason, error }) });
const later = (authorizer) => ({
  authorize: async (attributes, context) => authorizer.authorize(attributes, context),
});
const ask = { user: { name: 'ada', groups: ['ops'] }, verb: 'get', path: '/docs/a' };
const annotate = (authorizer) => buildAnnotations([traceDecision(authorizer, ask, { domain: 'd' })]);

describe('union', () => {
  it.each([
    [[], { decision: 'NoOpinion', reason: '' }],
    [
      [says('NoOpinion', 'a', 'e'), says('Allowed', 'b'), says('Denied')],
      { decision: 'Allowed', reason: 'b' },
    ],
    [[says('Denied', 'a', 'e'), says('Allowed')], { decision: 'Denied', reason: 'a', error: 'e' }],
    [
      [says('NoOpinion', 'a', 'e'), says('NoOpinion', '', 'e'), says('NoOpinion', 'c')],
      { decision: 'NoOpinion', reason: 'a\nc', error: 'e' },
    ],
    [
      [says('NoOpinion', '', 'e'), says('NoOpinion', '', 'f')],
      { decision: 'NoOpinion', reason: '', error: '[e, f]' },
    ],
  ])('combines verdicts, now or later (%#)', async (members, expected) => {
    expect(union(...members).authorize(ask)).toStrictEqual(expected);
    expect(await union(...members.map(later)).authorize(ask)).toStrictEqual(expected);
  });

  it("keeps the routing of kcp's authorizer", () => {
    const request = { user: ask.user, method: 'GET', url: '/clusters/team/api' };
    expect(
      authorizeRequest(union(kcpOf('0.32', []), says('Allowed')), request).annotations['kcp.io/cluster'],
    ).toBe('team');
  });
});

describe('a broken step', () => {
  const throwing = (cause) => () => {
    throw cause;
  };

  it.each([
    [throwing(new Error('boom')), 'boom'],
    [throwing(undefined), 'the step failed'],
    [() => Promise.reject(new Error('boom')), 'boom'],
    [() => undefined, 'the step returned no decision'],
    [() => ({ decision: 'allow' }), 'the step returned no decision'],
    [async () => true, 'the step returned no decision'],
  ])('denies, though a later member would allow (%#)', async (broken, error) => {
    const expected = { decision: 'Denied', reason: '', error };
    expect(await union({ authorize: broken }, says('Allowed')).authorize(ask)).toEqual(expected);
    expect(await gate(broken, says('Allowed')).authorize(ask)).toEqual(expected);
    expect(await traceDecisionAsync({ authorize: broken }, ask)).toMatchObject(expected);
  });

  it('includes one that answers later to a caller who cannot wait', () => {
    expect(traceDecision(later(says('Allowed')), ask)).toMatchObject({
      decision: 'Denied',
      error: expect.stringContaining('Async'),
    });
  });
});

describe('gate', () => {
  const echo = { authorize: ({ user }) => ({ decision: 'Denied', reason: 'next', error: user.name }) };

  it.each([
    [{ delegate: 'why' }, { decision: 'Denied', reason: 'delegating due to why', error: ask.user.name }],
    [
      { delegate: 'why', attributes: { user: { name: 'bob' } } },
      { decision: 'Denied', reason: 'delegating due to why', error: 'bob' },
    ],
    [
      { delegate: 'why', attributes: { verb: 1 } },
      { decision: 'Denied', reason: '', error: 'verb must be a string' },
    ],
    [
      { decision: 'NoOpinion', reason: 'no', detail: 'secret', delegate: 'why' },
      { decision: 'NoOpinion', reason: 'no' },
    ],
  ])('follows the ruling %j', (ruling, expected) => {
    expect(gate(() => ruling, echo).authorize(ask)).toStrictEqual(expected);
  });
});

describe('decorators', () => {
  const inner = says('NoOpinion', 'real', 'e');

  it('apply innermost first, and change only the reason', () => {
    const decorated = withReasonPrefix('k', withAnonymization(withAudit('k', inner)));
    expect(decorated.authorize(ask)).toEqual({
      decision: 'NoOpinion',
      reason: 'k: access denied',
      error: 'e',
    });
    expect(annotate(decorated)).toEqual({
      'd/k-decision': 'NoOpinion',
      'd/k-reason': 'reason: real, error: e',
    });
    expect(annotate(withAudit('k', withAnonymization(says('Allowed'))))['d/k-reason']).toBe('access granted');
  });

  it('write nothing without a domain', () => {
    expect(buildAnnotations([traceDecision(withAudit('k', inner), ask)])).toEqual({});
  });

  it('let the first write win', () => {
    const [first, second] = [
      withAudit('k', says('NoOpinion', 'first')),
      withAudit('k', says('Allowed', 'second')),
    ];
    expect(annotate(withAudit('k', union(first, second)))).toEqual({
      'd/k-decision': 'NoOpinion',
      'd/k-reason': 'first',
    });
    expect(buildAnnotations([traceDecision(second, ask, { domain: 'd' })], { 'd/k-reason': 'kept' })).toEqual(
      { 'd/k-decision': 'Allowed', 'd/k-reason': 'kept' },
    );
  });

  it.each(['a/b', ''])('refuse the key %j', (key) => {
    expect(() => withAudit(key, inner)).toThrow(TypeError);
    expect(() => withReasonPrefix(key, inner)).toThrow(TypeError);
    expect(() => createChain({ authorizers: [[key, inner]] })).toThrow(TypeError);
  });
});

describe('createChain', () => {
  const chainOf = (wrap) =>
    createChain({
      gates: [['first', () => ({ delegate: 'fine', detail: 'more' })]],
      authorizers: [
        ['a', wrap(says('NoOpinion', 'no'))],
        ['b', wrap(says('Allowed', 'yes'))],
        ['c', says('Denied')],
      ],
    });

  it("numbers the steps, and traces each one's own verdict", async () => {
    const evaluation = traceDecision(
      chainOf((step) => step),
      ask,
    );
    const leaf = (key, decision, reason) => ({
      key,
      verdict: decision,
      decision,
      reason,
      audited: true,
      steps: [],
    });
    expect(evaluation).toMatchObject({ decision: 'Allowed', reason: 'access granted', decidedBy: ['02-b'] });
    expect(evaluation.steps).toEqual([
      {
        ...leaf('01-first', 'Allowed', 'delegating due to fine'),
        verdict: 'Delegated',
        detail: 'more',
        steps: [leaf('02-a', 'NoOpinion', 'no'), leaf('02-b', 'Allowed', 'yes')],
      },
    ]);
    expect(await traceDecisionAsync(chainOf(later), ask)).toEqual(evaluation);
  });

  it('names the member that answered when there is no gate', () => {
    expect(createChain({ authorizers: [['a', says('Allowed')]] }).authorize(ask).reason).toBe(
      '01-a: access granted',
    );
  });
});

describe('always-allow steps', () => {
  it('allow their groups, and miss a user', () => {
    expect(alwaysAllowGroups(['ops']).authorize(ask)).toEqual({ decision: 'Allowed', reason: '' });
    expect(alwaysAllowGroups().authorize(ask)).toEqual({ decision: 'NoOpinion', reason: '' });
    expect(alwaysAllowGroups().authorize({})).toEqual({
      decision: 'NoOpinion',
      reason: 'Error',
      error: 'no user on request.',
    });
  });

  it.each([
    ['/docs/a', ask, 'Allowed'],
    ['docs/*', ask, 'Allowed'],
    ['/docs', ask, 'NoOpinion'],
    ['/ocs/*', ask, 'NoOpinion'],
    ['*', { ...ask, resource: 'pods' }, 'NoOpinion'],
  ])('match the pattern %s', (pattern, attributes, decision) => {
    expect(alwaysAllowPaths([pattern, '/other*']).authorize(attributes).decision).toBe(decision);
  });

  it('refuse a star in the middle', () => {
    expect(() => alwaysAllowPaths(['/a*/b'])).toThrow('only trailing * allowed in "a*/b"');
  });
});
