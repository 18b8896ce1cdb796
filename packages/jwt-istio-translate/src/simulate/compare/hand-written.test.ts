import { unwrap } from '@pureplane/core';
import { expect, it } from 'vitest';
import { apiRule, deploy, HOST, oryJwt, strategy } from '../../../test/fixtures.js';
import { authentication, plain, policy } from '../../../test/hand-written.js';
import { sendExample } from '../../testing/index.js';
import { compareAccess } from '../index.js';

const allowing = (rule, jwtRule = {}) => [
  ...plain,
  authentication(jwtRule),
  policy({ rules: rule ? [rule] : [] }),
];
const claims = (...pairs) => ({
  when: pairs.map(([name, value]) => ({ key: `request.auth.claims[${name}]`, values: [value] })),
});
const to = (operation) => ({ to: [{ operation }] });
const from = (principal) => ({ from: [{ source: { principals: [principal] } }] });
const legacy = (rule) => deploy(apiRule('v1beta1', [rule]));

async function expectWider(before, after) {
  const { changes, exhaustive } = unwrap(compareAccess(before, after));
  const { request } = changes.find(({ kind }) => kind === 'wider');
  const stages = [await sendExample(before, request), await sendExample(after, request)].map(
    ({ status }) => status,
  );
  expect([exhaustive, ...stages]).toEqual([true, expect.toBeOneOf([401, 403]), 200]);
}

it.each([
  ['a prefix of a claim', claims(['role', 'readx']), claims(['role', 'read*'])],
  ['any value of a claim', claims(['role', 'x*']), claims(['role', '*'])],
  ['a subject with a space', undefined, claims(['sub', 'Zoë Doe'])],
  ['a method with a hyphen', undefined, to({ methods: ['M-SEARCH'] })],
  ['a range of ports', undefined, to({ hosts: [`${HOST}:9*`] })],
  ['the other ports', to({ hosts: ['*443'] }), to({ hosts: [`${HOST}:*`] })],
  ['a Service without its port', undefined, to({ hosts: ['shop.demo.svc.cluster.local'] })],
  ['a Service by a shorter name', undefined, to({ hosts: ['shop.demo.svc:8080'] })],
  ['an account with a dot', undefined, from('cluster.local/ns/a/sa/b.c')],
])('finds that a policy now admits %s', (_, before, after) => expectWider(allowing(before), allowing(after)));

it('has an example that reproduces for an HMAC algorithm', () =>
  expectWider(legacy(oryJwt('/a')), legacy(oryJwt('/a', 'GET', { allowed_algorithms: ['RS256', 'HS256'] }))));

it('finds that a claim is now split at spaces', () =>
  expectWider(
    allowing(claims(['role', 'a'])),
    allowing(claims(['role', 'a']), { spaceDelimitedClaims: ['role'] }),
  ));

it('finds that scopes have changed claims', () =>
  expectWider(
    allowing(claims(['scp', 'a'], ['scope', 'b'])),
    allowing(claims(['scp', 'b'], ['scope', 'a'])),
  ));

it('finds that a claim is now copied to the header that a policy reads', () => {
  const rule = { when: [{ key: 'request.headers[x-role]', values: ['admin'] }] };
  const copying = (claim) => allowing(rule, { outputClaimToHeaders: [{ header: 'x-role', claim }] });
  return expectWider(copying('role'), copying('nickname'));
});

it('does not claim to be exhaustive with client credentials', () => {
  const [before, after] = ['unauthorized', 'oauth2_client_credentials'].map((handler) =>
    legacy(strategy(handler, '/a')),
  );
  expect(compareAccess(before, after)).toMatchObject({
    value: { exhaustive: false },
    diagnostics: [{ message: expect.stringContaining('client credentials') }],
  });
});

it('does not pass over a change behind a route with too many destinations', () => {
  const crowded = (objects) =>
    objects.map((object) => {
      if (object.kind !== 'VirtualService') return object;
      const http = object.spec.http.map((each) => ({
        ...each,
        route: Array(33).fill({ ...each.route[0], weight: 1 }),
      }));
      return { ...object, spec: { ...object.spec, http } };
    });
  const { exhaustive, unjudged } = unwrap(compareAccess(crowded(allowing()), crowded(allowing({}))));
  expect([exhaustive, unjudged]).toMatchObject([
    false,
    [{ reason: expect.stringContaining('more than 32 destinations'), hosts: [HOST] }],
  ]);
});

it('still tries some paths where a host has too many to tell apart', () => {
  const paths = Array.from({ length: 100 }, (_, index) => `/p${index}`);
  const { changes, exhaustive } = unwrap(
    compareAccess(allowing(to({ paths })), allowing({}), { limits: { maxPatternSize: 2000 } }),
  );
  expect([exhaustive, changes.some(({ kind, host }) => kind === 'wider' && host === HOST)]).toEqual([
    false,
    true,
  ]);
});

it('takes neither a header’s value nor an expression that is never compiled for a large pattern', () => {
  const route = {
    apiVersion: 'gateway.networking.k8s.io/v1',
    kind: 'HTTPRoute',
    metadata: { name: 'ids', namespace: 'demo' },
    spec: {
      rules: [
        {
          matches: [
            {
              headers: [
                { name: 'a', value: 'a{999}'.repeat(9) },
                { name: 'b', type: 'RegularExpression', value: 'a{1000000}' },
              ],
            },
          ],
        },
      ],
    },
  };
  expect(compareAccess(plain, [...plain, route], { limits: { maxPatternSize: 2000 } }).ok).toBe(true);
});
