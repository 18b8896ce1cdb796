import assert from 'node:assert/strict';
import {
  type ApiRuleVersion,
  type BuildApiRuleCrdOptions,
  originalVersionOf,
} from '@pureplane/apirule-convert';
import { makeApiRule } from '@pureplane/apirule-convert/testing';
import { type KubernetesObject, type ObjectRef, refOf } from '@pureplane/core';
import { isRecord, valueAt } from '@pureplane/core/internal';
import type { Client } from '../../examples/src/kubernetes/client.js';
import { collectionPath, objectPath } from '../../examples/src/kubernetes/paths.js';
import { buildRegistration, NAMES } from '../../examples/src/webhook/registration.js';
import { startWebhook, type WebhookOptions } from '../../examples/src/webhook/webhook.js';
import { apply, installCrds, namespaceNamed } from './cluster-objects.js';
import { readDataManifests } from './conformance-data.js';
import { LOOPBACK, makeContext } from './examples.js';
import { eventually } from './process.js';

/** The example webhook, running in this process. */
export interface RunningWebhook {
  readonly url: string;
  readonly logged: string[];
  stop(): Promise<unknown>;
}

/** Options of {@link register}. By default the CRD is the generated one. */
export interface RegisterOptions extends Pick<BuildApiRuleCrdOptions, 'served' | 'storage'> {
  /** A file of the conformance data that holds one of upstream's CRDs. */
  readonly upstreamCrd?: string;
  /** `false` lets invalid APIRules in, as on a cluster that has older ones. */
  readonly validating?: boolean;
}

interface LiveCrd {
  spec: {
    versions: { name: ApiRuleVersion; served: boolean }[];
    conversion: { webhook: { clientConfig: { caBundle?: string } } };
  };
}

export const CRD: ObjectRef = {
  apiVersion: 'apiextensions.k8s.io/v1',
  kind: 'CustomResourceDefinition',
  name: NAMES.crd,
};
export const SECRET: ObjectRef = {
  apiVersion: 'v1',
  kind: 'Secret',
  namespace: NAMES.namespace,
  name: NAMES.secret,
};

/** Starts the example webhook on a free port. */
export async function runWebhook(
  client: Client,
  options: Partial<WebhookOptions> = {},
): Promise<RunningWebhook> {
  await apply(client, namespaceNamed(NAMES.namespace));
  const context = makeContext(client);
  const { url, done } = await startWebhook(context, { port: 0, certificate: LOOPBACK, ...options });
  const stop = (): Promise<unknown> => {
    context.abort();
    return done;
  };
  return { url, logged: context.logged, stop };
}

/** Installs the CRD and the admission configurations, and waits until the API server uses the webhook. */
export async function register(client: Client, url: string, options: RegisterOptions = {}): Promise<void> {
  const { upstreamCrd, validating = true } = options;
  const [generated, ...configurations] = buildRegistration(url, options);
  const [crd] = upstreamCrd ? readDataManifests(upstreamCrd) : [generated];
  assert(crd && isRecord(crd.spec));
  // Upstream's files leave the conversion stanza to a later patch.
  await installCrds(client, [
    { ...crd, spec: { ...crd.spec, conversion: valueAt(generated, ['spec', 'conversion']) } },
  ]);
  for (const configuration of configurations)
    if (validating || configuration.metadata?.name !== NAMES.validating) await apply(client, configuration);
  await waitUntilRegistered(client, validating);
}

/** Waits until writes in every version are converted, stamped and, if `validating`, checked. */
export async function waitUntilRegistered(client: Client, validating = true): Promise<void> {
  const tryCreate = (body: KubernetesObject): Promise<KubernetesObject> =>
    client.call('POST', collectionPath(refOf(body)), { query: { dryRun: 'All' }, body });
  const { spec } = await client.call<LiveCrd>('GET', objectPath(CRD));
  const probe = { name: 'probe', namespace: 'default' };
  const check = async (version: ApiRuleVersion): Promise<void> => {
    const created = await tryCreate(makeApiRule(version, probe));
    if (version.startsWith('v2')) assert.equal(originalVersionOf({ metadata: created.metadata }), version);
    const invalid = makeApiRule(version, { ...probe, spec: { service: undefined } });
    if (validating) await assert.rejects(tryCreate(invalid), /denied the request/);
  };
  await Promise.all(
    spec.versions.filter(({ served }) => served).map(({ name }) => eventually(() => check(name))),
  );
}

/** The certificates that the CRD trusts, as PEM. */
export async function readBundle(client: Client): Promise<string> {
  const { spec } = await client.call<LiveCrd>('GET', objectPath(CRD));
  return atob(spec.conversion.webhook.clientConfig.caBundle ?? '');
}
