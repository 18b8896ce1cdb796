import { makeApiRule } from '@pureplane/apirule-convert/testing';
import { indexObjects, unwrap } from '@pureplane/core';
import { expect, it } from 'vitest';
import { indexCluster, planApiRule } from '../index.js';
import { makeGateway, makeService } from '../testing/index.js';

const now = new Date(0);
const objects = [makeGateway(), makeService()];
const errorsOf = ({ diagnostics }) =>
  diagnostics.filter(({ severity }) => severity === 'error').map(({ code }) => code);

it('honours complete, wherever it is said', () => {
  const rules = [{ path: '/a', methods: ['GET'], extAuth: { authorizers: ['proxy'] } }];
  const apiRule = makeApiRule('v2', { spec: { rules } });
  const expected = planApiRule(apiRule, { objects, complete: true, now });
  expect(errorsOf(expected)).toEqual(['mesh-config-invalid']);
  const index = unwrap(indexCluster(objects));
  expect(planApiRule(apiRule, { objects: index, complete: true, now })).toEqual(expected);
  expect(errorsOf(planApiRule(apiRule, { objects: index, now }))).toEqual([]);
  expect(planApiRule(apiRule, { objects: unwrap(indexObjects(objects, { complete: true })), now })).toEqual(
    expected,
  );
});

it('plans nothing from the items of an informer, which have no kind', () => {
  const { apiVersion: _, kind: __, ...item } = makeService();
  for (const given of [[makeGateway(), item], unwrap(indexObjects([makeGateway(), item]))]) {
    expect(planApiRule(makeApiRule('v2'), { objects: given, now })).toMatchObject({
      ok: false,
      diagnostics: [{ code: 'object-ignored', severity: 'error', hint: expect.stringContaining('informer') }],
    });
  }
});
