import { unwrap } from '@pureplane/core';
import { expect, it } from 'vitest';
import { createMesh } from '../src/simulate/index.js';
import { apiRule, deploy, HOST, jwks, jwt, now, oryJwt } from './fixtures.js';
import { sendToAll, signed } from './three-ways.js';

it("behind Oathkeeper the workload sees the Service's host, filled templates and merged cookies", async () => {
  const [headers, cookies] = [{ 'x-user': '{{ print .Subject }}' }, { plan: 'gold' }];
  const mutators = [
    { handler: 'header', config: { headers } },
    { handler: 'cookie', config: { cookies } },
  ];
  const request = { headers: { ...(await signed()).headers, cookie: 'own=1' } };
  const responses = await sendToAll(request, {
    ory: [oryJwt('/a', 'GET', {}, { mutators })],
    v2: [jwt('/a', 'GET', {}, { request: { headers, cookies } })],
  });
  expect(
    responses.map(({ received }) => [received.host, received.headers['x-user'], received.headers.cookie]),
  ).toEqual([
    ['shop.demo.svc.cluster.local:8080', 'user', 'processedwith=oathkeeper; plan=gold; own=1'],
    [HOST, undefined, 'own=1'],
    [HOST, '{{ print .Subject }}', 'plan=gold'],
  ]);
});

it('an id_token mutator works under Ory, and is a 401 in the first step of a migration', async () => {
  const before = deploy(
    apiRule('v1beta1', [oryJwt('/a', 'GET', {}, { mutators: [{ handler: 'id_token' }] })]),
  );
  const during = deploy(apiRule('v2', [jwt('/a')]), { objects: before, migrationStep: 1 });
  const request = { method: 'GET', host: HOST, path: '/a', ...(await signed()) };
  const [first, second] = await Promise.all(
    [before, during].map((objects) => unwrap(createMesh(objects, { now, jwks })).send(request)),
  );
  expect([first.status, second.status, second.reason]).toEqual([
    200,
    401,
    expect.stringContaining('id_token'),
  ]);
});
