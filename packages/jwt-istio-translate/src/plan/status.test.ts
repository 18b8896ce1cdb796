import { convertApiRule } from '@pureplane/apirule-convert';
import { makeApiRule } from '@pureplane/apirule-convert/testing';
import { unwrap } from '@pureplane/core';
import { applyPlan } from '@pureplane/core/testing';
import { expect, it } from 'vitest';
import { planApiRule } from '../index.js';
import { makeGateway, makeService } from '../testing/index.js';

const plan = (apiRule, objects) => unwrap(planApiRule(apiRule, { objects, now: new Date(0) }));

it.each(['v2alpha1', 'v2'])(
  'settles a v1beta1 status that is stored as %s, and still updates it',
  (stored) => {
    const start = [makeApiRule('v1beta1'), makeService(), makeGateway()];
    const objects = unwrap(applyPlan(start, plan(start[0], start)));
    const written = objects.find(({ kind }) => kind === 'APIRule');
    const { status } = unwrap(convertApiRule(unwrap(convertApiRule(written, stored)), 'v1beta1'));
    expect(status.virtualServiceStatus).toBeUndefined();
    expect(plan({ ...written, status }, objects).actions).toEqual([]);

    const outdated = { ...status, APIRuleStatus: { code: 'ERROR' } };
    expect(plan({ ...written, status: outdated }, objects).actions).toMatchObject([
      { subresource: 'status' },
    ]);
  },
);
