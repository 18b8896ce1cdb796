import { unwrap } from '@pureplane/core';
import { applyPlan } from '@pureplane/core/testing';
import { planCredentialsMigration, planCredentialsUpdate } from '../src/index.js';

export const now = new Date('2024-05-01T00:00:00Z');

export const migration =
  (phase = 'copy', options = {}) =>
  (objects) =>
    planCredentialsMigration(objects, { now, phase, ...options });

export const update =
  (credentials, options = {}) =>
  (objects) =>
    planCredentialsUpdate(objects, {
      now,
      namespace: 'space-1',
      instance: 'db',
      credentialsJson: typeof credentials === 'string' ? credentials : JSON.stringify(credentials),
      ...options,
    });

/** Plans and applies until nothing is left. Only the observed version may need a second plan. */
export function settle(objects, planner) {
  const outcome = { objects, restarts: [], moves: [], diagnostics: [], actions: [] };
  for (let round = 0; round < 3; round++) {
    const result = planner(outcome.objects);
    const plan = unwrap(result);
    if (round === 0) outcome.diagnostics = result.diagnostics;
    if (plan.actions.length === 0) return outcome;
    outcome.restarts.push(...plan.restarts.map(({ name }) => name));
    outcome.moves.push(...plan.moves);
    outcome.actions.push(...plan.actions);
    outcome.objects = unwrap(applyPlan(outcome.objects, plan, { now }));
  }
  throw new Error('The plans do not converge.');
}

export const find = (objects, kind, name) =>
  objects.find((object) => object.kind === kind && object.metadata.name === name);

export const without = (objects, kind, name) =>
  objects.filter((object) => object.kind !== kind || (name !== undefined && object.metadata.name !== name));

/** The objects after someone else has changed one of them. */
export function edit(objects, kind, name, change) {
  const copy = structuredClone(objects);
  const object = find(copy, kind, name);
  change(object);
  object.metadata.resourceVersion = String(
    Math.max(...copy.map(({ metadata }) => Number(metadata.resourceVersion ?? 0))) + 1,
  );
  return copy;
}

export const base64 = (content) => Buffer.from(content).toString('base64');

export function entries(objects, name) {
  const secret = find(objects, 'Secret', name);
  return (
    secret &&
    Object.fromEntries(
      Object.entries(secret.data ?? {}).map(([key, value]) => [key, Buffer.from(value, 'base64').toString()]),
    )
  );
}

export const vcap = (objects, app = 'app-1') =>
  JSON.parse(entries(objects, `${app}-vcap-services`).VCAP_SERVICES)['user-provided'] ?? [];

export const codes = ({ diagnostics }, severity) =>
  diagnostics.filter((diagnostic) => diagnostic.severity === severity).map(({ code }) => code);

export const condition = (object, type) => object.status.conditions.find((other) => other.type === type);

/** What the servicebinding.io runtime puts in each app's pod template. */
export function podTemplates(objects) {
  const templates = {};
  for (const { metadata, spec } of objects.filter(({ kind }) => kind === 'ServiceBinding')) {
    const binding = find(objects, 'CFServiceBinding', spec.service.name);
    const secret = binding?.status?.binding?.name;
    if (secret === undefined) continue;
    const app = binding.spec.appRef.name;
    templates[app] = {
      ...templates[app],
      [metadata.uid]: [secret, spec.name, spec.type, spec.provider].join(),
    };
  }
  return templates;
}

export function restartedApps(before, after) {
  const [old, current] = [podTemplates(before), podTemplates(after)];
  return Object.keys({ ...old, ...current }).filter(
    (app) => JSON.stringify(old[app]) !== JSON.stringify(current[app]),
  );
}

export const pod = (spec = {}, status = { phase: 'Running' }) => ({
  apiVersion: 'v1',
  kind: 'Pod',
  metadata: { name: 'app-1-0', namespace: 'space-1' },
  spec,
  status,
});
