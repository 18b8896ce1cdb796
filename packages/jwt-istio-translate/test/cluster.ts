import { formatPlan, unwrap } from '@pureplane/core';
import { applyPlan } from '@pureplane/core/testing';
import { planApiRule } from '../src/index.js';
import { createMesh } from '../src/simulate/index.js';
import { apiRule, basics, HOST, jwks, jwt, now, open } from './fixtures.js';

export const STEP = 'gateway.kyma-project.io/migration-step';
export const create = (objects, ...added) =>
  unwrap(applyPlan(objects, { actions: added.map((object) => ({ type: 'create', object })) }));
export const find = (objects, name = 'shop') =>
  objects.find(({ kind, metadata }) => kind === 'APIRule' && metadata.name === name);
export const plan = (objects, { name, ...options } = {}) =>
  planApiRule(find(objects, name), { objects, now, ...options });
export const apply = (objects, actions) => unwrap(applyPlan(objects, { actions }));
export const ofKind = (objects, wanted) => objects.filter(({ kind }) => kind === wanted);
export const summary = ({ value }) =>
  value.actions.map(
    (action) => `${action.type} ${action.subresource ?? (action.target ?? action.object).kind}`,
  );
export const send = async (objects, request) =>
  (
    await unwrap(createMesh(objects, { now, jwks, authorizeExternally: () => false })).send({
      method: 'GET',
      host: HOST,
      ...request,
    })
  ).status;

export function converge(start, options = {}) {
  let objects = start;
  for (let pass = 0; pass < 5; pass++) {
    const { actions } = unwrap(plan(objects, options));
    if (actions.length === 0) return objects;
    objects = apply(objects, actions);
  }
  throw new Error(`No convergence:\n${formatPlan(unwrap(plan(objects, options)))}`);
}

/** As if the owner had applied another manifest. */
export const replace = (objects, { apiVersion, spec }) =>
  objects.map((object) => (object === find(objects) ? { ...object, apiVersion, spec } : object));

export const shop = apiRule('v2', [jwt('/admin'), open('/*')]);
export const converged = converge(create([], ...basics, shop));
