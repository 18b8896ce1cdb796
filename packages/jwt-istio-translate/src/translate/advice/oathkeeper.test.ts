import { expect, it } from 'vitest';
import { apiRule, basics, codesOf, deploy, jwt, oryJwt, strategy } from '../../../test/fixtures.js';
import { send, translate } from '../../../test/translating.js';

it.each([
  [oryJwt('/.*'), 500],
  [oryJwt('/*'), 500],
  [oryJwt('/.*', 'POST'), 200],
  [oryJwt('/b/.*'), 200],
  [strategy('allow', '/.*'), 200],
])('warns of Rules that overlap, and only of those (%#)', async (later, status) => {
  const subject = apiRule('v1beta1', [strategy('noop', '/a'), later]);
  expect((await send(deploy(subject), 'GET /a')).status).toBe(status);
  expect(codesOf(translate(subject)).includes('oathkeeper-rules-overlap')).toBe(status === 500);
});

it.each([
  [apiRule('v2', [jwt('/b')], { name: 'other', spec: { hosts: ['other.example.com'] } }), 403],
  [apiRule('v1beta1', [oryJwt('/b')], { name: 'other', spec: { host: 'other.example.com' } }), 200],
])("warns if a neighbour's policies shut an APIRule that has none (%#)", async (neighbour, status) => {
  const subject = apiRule('v1beta1', [strategy('noop', '/a')]);
  expect((await send(deploy(subject, { objects: deploy(neighbour) }), 'GET /a')).status).toBe(status);
  for (const objects of [deploy(neighbour), [...basics, neighbour]])
    expect(codesOf(translate(subject, { objects })).includes('path-closed-by-other')).toBe(status === 403);
});
