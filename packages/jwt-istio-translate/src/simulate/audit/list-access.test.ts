import { unwrap } from '@pureplane/core';
import { expect, it } from 'vitest';
import { apiRule, basics, extAuth, issuer, jwt, open } from '../../../test/fixtures.js';
import { object } from '../../../test/hand-written.js';
import { sendExample } from '../../testing/index.js';
import { formatAccessRoute, listAccess } from '../index.js';

const rules = [
  jwt('/admin/{**}', 'GET POST', { authorizations: [{ requiredScopes: ['admin'] }] }),
  extAuth('/x'),
  open('/*'),
];
const objects = [...basics, apiRule('v2', rules)];

it('lists what is reachable and what it needs, open routes first', async () => {
  const { entries, exhaustive } = unwrap(listAccess(objects));
  expect(exhaustive).toBe(true);
  expect(
    entries.map((entry) => [formatAccessRoute(entry), entry.needs, entry.sources[0].path.at(-1)]),
  ).toEqual([
    ['GET /* (except /x /admin/{**})', 'nothing', 2],
    ['GET /x', 'the approval of the authorizer "proxy"', 1],
    ['GET, POST /admin/{**}', `a token of "${issuer.authentication.issuer}" with the scope "admin"`, 0],
  ]);
  for (const { request } of entries) expect((await sendExample(objects, request)).status).toBe(200);
});

it('lists a load balancer, and callers in the cluster only if asked to', () => {
  const exposed = [{ ...basics[1], spec: { ...basics[1].spec, type: 'LoadBalancer' } }];
  const needsOf = (options) => unwrap(listAccess(exposed, options)).entries.map(({ needs }) => needs);
  expect([needsOf({}), needsOf({ inCluster: true })]).toEqual([
    ['nothing'],
    ['nothing', 'a caller in the cluster'],
  ]);
});

it('does not pass over an Ingress', () => {
  const ingress = object('networking.k8s.io/v1', 'Ingress', { rules: [{ host: 'old.example.com' }] });
  expect(unwrap(listAccess([...basics, ingress]))).toMatchObject({
    exhaustive: false,
    unjudged: [{ hosts: ['old.example.com'] }],
  });
});
