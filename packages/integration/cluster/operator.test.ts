import { originalVersionOf } from '@pureplane/apirule-convert';
import { makeApiRule } from '@pureplane/apirule-convert/testing';
import { planDelete, planPatch, refOf } from '@pureplane/core';
import { makeGateway, makeService } from '@pureplane/jwt-istio-translate/testing';
import { afterAll, beforeAll, describe, expect, it, onTestFinished, vi } from 'vitest';
import { applyPlan } from '../../examples/src/kubernetes/apply.js';
import { Client } from '../../examples/src/kubernetes/client.js';
import { listObjects } from '../../examples/src/kubernetes/list.js';
import { objectPath } from '../../examples/src/kubernetes/paths.js';
import { createApiRuleReconciler } from '../../examples/src/operator/api-rules.js';
import { runOperator } from '../../examples/src/operator/operator.js';
import { type Cluster, startCluster } from '../support/cluster.js';
import { apply, create, merge, namespaceNamed, read } from '../support/cluster-objects.js';
import { makeContext, runPass, startExample } from '../support/examples.js';
import { GENERATED, installIstioKinds } from '../support/istio.js';
import { eventually } from '../support/process.js';
import { type RunningWebhook, register, runWebhook } from '../support/webhook.js';

const JWT = { authentications: [{ issuer: 'https://id.test', jwksUri: 'https://id.test/keys' }] };

let cluster: Cluster;
let client: Client;
let webhook: RunningWebhook;

async function start(options) {
  cluster = await startCluster();
  ({ client } = cluster);
  webhook = await runWebhook(client);
  await Promise.all([installIstioKinds(client), register(client, webhook.url, options)]);
  await create(client, makeGateway());
}
const stop = () => Promise.all([webhook?.stop(), cluster?.stop()]);

/** A namespace with the Service, and a maker of APIRules for a host of that name. */
async function space(namespace) {
  await create(client, namespaceNamed(namespace));
  await create(client, makeService({ namespace }));
  const host = `${namespace}.example.com`;
  return (version, spec = {}, name = 'shop') =>
    makeApiRule(version, {
      name,
      namespace,
      spec: { ...(version === 'v1beta1' ? { host } : { hosts: [host] }), ...spec },
    });
}

const generated = (namespace) =>
  listObjects(
    client,
    GENERATED.map((query) => ({ ...query, namespace })),
  );
const kindsIn = async (namespace) => (await generated(namespace)).map(({ kind }) => kind);
const stateOf = async (apiRule) => (await read(client, refOf(apiRule))).status?.state;

describe('with the versions of release 3.10', () => {
  beforeAll(() => start({ served: ['v1beta1', 'v2alpha1', 'v2'], storage: 'v2alpha1' }));
  afterAll(stop);

  it('as a program, follows an APIRule from creation to deletion, across a restart of the server', async () => {
    const make = await space('life');
    const operator = startExample('operator', ['--kubeconfig', cluster.kubeconfig(), '--api-rules']);
    onTestFinished(() => operator.stop());
    await eventually(() => expect(operator.output()).toContain('The operator is running.'));

    const apiRule = make('v2', { rules: [{ path: '/orders', methods: ['GET'], jwt: JWT }] });
    await apply(client, apiRule);
    await eventually(async () => expect(await stateOf(apiRule)).toBe('Ready'));
    const [route] = await generated('life');
    expect(await kindsIn('life')).toEqual(['VirtualService', 'RequestAuthentication', 'AuthorizationPolicy']);

    await merge(client, refOf(route), { spec: { hosts: ['drifted.example.com'] } });
    await eventually(async () => expect((await read(client, refOf(route))).spec).toEqual(route.spec));

    await cluster.restart();
    await eventually(() => apply(client, make('v2')));
    await eventually(async () =>
      expect(await kindsIn('life')).toEqual(['VirtualService', 'AuthorizationPolicy']),
    );

    await client.call('DELETE', objectPath(refOf(apiRule)));
    await eventually(() => expect(read(client, refOf(apiRule))).rejects.toMatchObject({ code: 404 }));
    expect(await generated('life')).toEqual([]);
    expect(await operator.stop('SIGTERM'), operator.output()).toBe(0);
  });

  it('plans again on a conflict, and keeps what the other writer wrote', async () => {
    const apiRule = await create(client, (await space('conflict'))('v2'));
    const context = makeContext(new Client(cluster.kubeconfig()));
    const send = context.client.send.bind(context.client);
    let hasInterfered = false;
    vi.spyOn(context.client, 'send').mockImplementation(async (method, ...rest) => {
      if (method === 'PATCH' && !hasInterfered) {
        hasInterfered = true;
        await merge(client, refOf(apiRule), { metadata: { finalizers: ['example.com/other'] } });
      }
      return send(method, ...rest);
    });
    const running = runOperator(context, { apiRules: true });
    onTestFinished(() => {
      context.abort();
      return running;
    });

    await eventually(async () => expect(await stateOf(apiRule)).toBe('Ready'));
    expect(context.logged.filter((line) => line.startsWith('Conflict'))).toHaveLength(1);
    const { finalizers } = (await read(client, refOf(apiRule))).metadata;
    expect(finalizers).toEqual(['example.com/other', 'gateway.kyma-project.io/subresources']);
    expect(await kindsIn('conflict')).toEqual(['VirtualService', 'AuthorizationPolicy']);
  });

  it('tells a stale write from an invalid one, and keeps a Secret’s values out of the error', async () => {
    const manifest = { apiVersion: 'v1', kind: 'Secret', metadata: { name: 'stale', namespace: 'default' } };
    const stale = await create(client, manifest);
    const fresh = await merge(client, refOf(manifest), { stringData: { password: 'hunter2' } });
    const refusal = (action) => applyPlan(client, { actions: [action] }).catch((error) => error);
    for (const action of [
      { type: 'create', object: manifest },
      planPatch(stale, { ...stale, data: {} }),
      planDelete(stale),
    ])
      expect(await refusal(action), action.type).toMatchObject({ isConflict: true });
    const invalid = await refusal(planPatch(fresh, { ...fresh, unknown: true }));
    expect([invalid.isConflict, invalid.message]).toEqual([
      false,
      expect.stringMatching(/stale: 422 Invalid$/),
    ]);
  });

  it('gives a host to only one of two APIRules that ask for it in the same pass', async () => {
    const make = await space('rivals');
    const rivals = [await create(client, make('v2', {}, 'a')), await create(client, make('v2', {}, 'b'))];
    expect((await runPass(createApiRuleReconciler(makeContext(client)))).errors).toEqual(['host-occupied']);
    expect(await Promise.all(rivals.map(stateOf))).toEqual(['Ready', 'Error']);
    await client.call('DELETE', objectPath(refOf(rivals[1])));
  });

  it('waits out the requeue time between the steps off Oathkeeper, however often it is woken', async () => {
    const make = await space('move');
    let seconds = 0;
    const reconcile = createApiRuleReconciler(makeContext(client), () => new Date(seconds * 1000));
    const rules = [{ path: '/orders', methods: ['GET'], accessStrategies: [{ handler: 'noop' }] }];
    await apply(client, make('v1beta1', { rules }));
    await runPass(reconcile);
    await apply(client, make('v2'));

    const passes = [];
    for (seconds of [0, 0, 45, 60, 119, 120]) {
      const { requeueAfter } = await runPass(reconcile);
      const objects = await generated('move');
      const [target] = objects[0].spec.http[0].route[0].destination.host.split('.');
      passes.push([target, objects.some(({ kind }) => kind === 'Rule'), requeueAfter]);
    }
    expect(passes).toEqual([
      ['ory-oathkeeper-proxy', true, 60],
      ['ory-oathkeeper-proxy', true, 60],
      ['ory-oathkeeper-proxy', true, 15],
      ['shop', true, 60],
      ['shop', true, 1],
      ['shop', false, 1800],
    ]);
  });
});

describe('with v1beta2 served', () => {
  beforeAll(() => start({ served: ['v1beta1', 'v1beta2'], storage: 'v1beta1' }));
  afterAll(stop);

  it('leaves each APIRule in the version that its owner wrote', async () => {
    const versions = ['v1beta1', 'v1beta2'];
    for (const version of versions) await create(client, (await space(version))(version));
    await runPass(createApiRuleReconciler(makeContext(client)));
    const stored = await listObjects(client, [
      { group: 'gateway.kyma-project.io', kind: 'APIRule', version: 'v1beta1' },
    ]);
    expect(stored.map(originalVersionOf)).toEqual(versions);
    expect(stored.map(({ status }) => status.APIRuleStatus.code)).toEqual(['WARNING', 'OK']);
  });

  it('as a program, names the CRD that a cluster lacks', async () => {
    const operator = startExample('operator', [
      '--kubeconfig',
      cluster.kubeconfig(),
      '--credentials',
      'copy',
    ]);
    expect([await operator.exited, operator.output()]).toEqual([
      1,
      expect.stringMatching(
        /^The server does not serve CF\w+ of korifi.cloudfoundry.org. Install its CRD.\n$/,
      ),
    ]);
  });
});
