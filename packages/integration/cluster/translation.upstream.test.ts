import { API_RULE_VERSIONS, createApiRuleValidator, originalVersionOf } from '@pureplane/apirule-convert';
import { refOf, unwrap } from '@pureplane/core';
import { listObjects as objectsOf, translateApiRule } from '@pureplane/jwt-istio-translate';
import { makeGateway, makeServicesFor } from '@pureplane/jwt-istio-translate/testing';
import { afterAll, beforeAll, expect, it, vi } from 'vitest';
import type { Client } from '../../examples/src/kubernetes/client.js';
import { listObjects } from '../../examples/src/kubernetes/list.js';
import { collectionPath } from '../../examples/src/kubernetes/paths.js';
import { createApiRuleReconciler } from '../../examples/src/operator/api-rules.js';
import { type Cluster, startCluster } from '../support/cluster.js';
import {
  apply,
  create,
  installCrds,
  mapConcurrently,
  namespaceNamed,
  read,
  schemalessCrd,
} from '../support/cluster-objects.js';
import { readDataManifests } from '../support/conformance-data.js';
import { makeContext, runPass } from '../support/examples.js';
import { GENERATED, installIstioCrds } from '../support/istio.js';
import { type RunningWebhook, register, runWebhook } from '../support/webhook.js';

/** The manifests share names and hosts, so each gets a namespace and a host of its own. */
function isolate({ apiVersion, kind, spec }, index) {
  const namespace = `corpus-${index}`;
  const own = (host) => host.replace(/^(\*\.)?/, `$1n${index}-`);
  const isolated = JSON.parse(JSON.stringify(spec), (key, value) => {
    if (key === 'service' && value?.namespace) return { ...value, namespace: `${namespace}-other` };
    if (key === 'host') return own(value);
    return key === 'hosts' ? value.map(own) : value;
  });
  return { apiVersion, kind, metadata: { name: 'rule', namespace }, spec: isolated };
}

const corpus = API_RULE_VERSIONS.flatMap((version) =>
  readDataManifests(`apirule/corpus/${version}.yaml`),
).map(isolate);
const split = (reference) => ({ namespace: reference.split('/')[0], name: reference.split('/')[1] });
const externalGateways = [...new Set(corpus.flatMap(({ spec }) => spec.externalGateway ?? []))];
const gateways = new Set([
  ...corpus.map(({ spec }) => spec.gateway).filter((name) => name?.includes('/')),
  ...externalGateways.map((name) => `${name}-gw`),
]);
const providers = new Set(
  corpus.flatMap(({ spec }) => spec.rules.flatMap(({ extAuth }) => extAuth?.authorizers ?? [])),
);
const configMap = (namespace, name, data) => ({
  apiVersion: 'v1',
  kind: 'ConfigMap',
  metadata: { namespace, name },
  data,
});
const surroundings = [
  ...[...gateways].map(split).map(makeGateway),
  ...externalGateways.map((name) => ({
    apiVersion: 'gateway.kyma-project.io/v1alpha1',
    kind: 'ExternalGateway',
    metadata: split(name),
  })),
  // Headless, since the server has few addresses to give.
  ...corpus
    .flatMap(makeServicesFor)
    .map((service) => ({ ...service, spec: { ...service.spec, clusterIP: 'None' } })),
  configMap('istio-system', 'istio', {
    mesh: JSON.stringify({
      extensionProviders: [...providers].map((name) => ({ name, envoyExtAuthzHttp: {} })),
    }),
  }),
];
const translate = (apiRule, options) =>
  translateApiRule(apiRule, { objects: surroundings, complete: true, ...options });

let cluster: Cluster;
let client: Client;
let webhook: RunningWebhook;

beforeAll(async () => {
  cluster = await startCluster();
  ({ client } = cluster);
  webhook = await runWebhook(client);
  const options = { served: API_RULE_VERSIONS, validating: false };
  await Promise.all([
    installIstioCrds(client),
    installCrds(client, [schemalessCrd('gateway.kyma-project.io', 'ExternalGateway')]),
    register(client, webhook.url, options),
  ]);
  const namespaces = new Set([...corpus, ...surroundings].map(({ metadata }) => metadata.namespace));
  await mapConcurrently([...namespaces], (name) => apply(client, namespaceNamed(name)));
  await mapConcurrently(surroundings, (object) => create(client, object));
  // Not strictly: some of upstream's manifests have unknown fields.
  await mapConcurrently(corpus, (body) => client.call('POST', collectionPath(refOf(body)), { body }));
});
afterAll(() => Promise.all([webhook?.stop(), cluster?.stop()]));

it('has every object that the corpus translates to accepted, strictly and unchanged', async () => {
  const modes = [
    { jwtHandler: 'ory' },
    { jwtHandler: 'istio' },
    ...[1, 2, 3].map((step) => ({ migrationStep: step })),
  ];
  const translations = corpus.map((apiRule) =>
    modes.map((mode) => translate(apiRule, mode)).filter(({ ok }) => ok),
  );
  const distinct = new Set(
    translations.flat().flatMap(({ value }) => objectsOf(value).map((o) => JSON.stringify(o))),
  );
  await mapConcurrently([...distinct], async (text) => {
    const body = JSON.parse(text);
    const query = { dryRun: 'All', fieldValidation: 'Strict' };
    expect((await client.call('POST', collectionPath(refOf(body)), { query, body })).spec).toEqual(body.spec);
  });
  // The one that is left out has no Service, on purpose.
  expect(translations.filter((results) => results.length > 0)).toHaveLength(corpus.length - 1);
  expect(new Set([...distinct].map((text) => JSON.parse(text).kind))).toEqual(
    new Set(GENERATED.map(({ kind }) => kind)),
  );
});

it.each(['ory', 'istio'])('settles in one pass of the operator with the %s handler', async (jwtHandler) => {
  await apply(
    client,
    configMap('kyma-system', 'api-gateway-config', { 'api-gateway-config': `jwtHandler: ${jwtHandler}` }),
  );
  const context = makeContext(client);
  const reconcile = createApiRuleReconciler(context);
  await runPass(reconcile);

  const validator = unwrap(createApiRuleValidator({ objects: surroundings, complete: true, jwtHandler }));
  const generated = await listObjects(client, GENERATED);
  await mapConcurrently(corpus, async (manifest) => {
    const { namespace } = manifest.metadata;
    const apiRule = await read(client, refOf(manifest));
    const isValid = validator.validate(manifest).ok;
    const state = apiRule.status.state ?? apiRule.status.APIRuleStatus.code;
    expect(state.toLowerCase() !== 'error', `${namespace}: ${JSON.stringify(apiRule.status)}`).toBe(isValid);
    expect(originalVersionOf(apiRule), namespace).toBe(originalVersionOf(manifest));
    if (!isValid) return;
    const live = generated.filter(({ metadata }) => metadata.namespace.replace('-other', '') === namespace);
    const specsOf = (objects) => new Set(objects.map(({ kind, spec }) => ({ kind, spec })));
    expect(specsOf(live), namespace).toEqual(specsOf(objectsOf(unwrap(translate(manifest, { jwtHandler })))));
  });

  context.logged.length = 0;
  const send = vi.spyOn(client, 'send');
  await runPass(reconcile);
  const methods = new Set(send.mock.calls.map(([method]) => method));
  send.mockRestore();
  expect([...methods], context.logged.join('\n')).toEqual(['GET']);
});
