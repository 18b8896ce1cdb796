import { makeApiRule } from '@pureplane/apirule-convert/testing';
import { unwrap } from '@pureplane/core';
import { applyPlan } from '@pureplane/core/testing';
import { expect, it } from 'vitest';
import { planApiRule } from '../index.js';
import { makeGateway, makeService } from '../testing/index.js';

it('names the step off Oathkeeper that a plan completes, so that its caller knows to wait', () => {
  const rules = [{ path: '/orders', methods: ['GET'], accessStrategies: [{ handler: 'noop' }] }];
  let objects = [makeApiRule('v1beta1', { spec: { rules } }), makeService(), makeGateway()];
  const isApiRule = ({ kind }) => kind === 'APIRule';
  const reconcile = () => {
    const plan = unwrap(planApiRule(objects.find(isApiRule), { objects, now: new Date(0) }));
    objects = unwrap(applyPlan(objects, plan));
    return plan.migrationStep;
  };
  const rewrite = ({ apiVersion, spec }) => {
    objects = objects.map((object) => (isApiRule(object) ? { ...object, apiVersion, spec } : object));
  };
  expect(reconcile()).toBeUndefined();
  rewrite(makeApiRule('v2', { spec: { service: undefined } }));
  expect(reconcile()).toBeUndefined();
  rewrite(makeApiRule('v2'));
  expect([reconcile(), reconcile(), reconcile(), reconcile()]).toEqual([1, 2, 3, undefined]);
});
