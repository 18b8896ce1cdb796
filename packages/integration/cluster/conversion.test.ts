import { API_RULE_VERSIONS, convertApiRule, originalVersionOf } from '@pureplane/apirule-convert';
import { makeApiRule } from '@pureplane/apirule-convert/testing';
import { refOf, unwrap } from '@pureplane/core';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import type { Client } from '../../examples/src/kubernetes/client.js';
import { listObjects } from '../../examples/src/kubernetes/list.js';
import { collectionPath, objectPath } from '../../examples/src/kubernetes/paths.js';
import { type Cluster, startCluster } from '../support/cluster.js';
import { apply, create, merge, namespaceNamed, read } from '../support/cluster-objects.js';
import { HAS_DATA } from '../support/data-folder.js';
import { eventually } from '../support/process.js';
import { type RunningWebhook, register, runWebhook } from '../support/webhook.js';

const GROUP = 'gateway.kyma-project.io';
const through = (version, object) => ({ ...refOf(object), apiVersion: `${GROUP}/${version}` });
const hostOf = ({ spec }) => spec.host ?? spec.hosts[0];

/** No later version can show an Oathkeeper handler. */
const unconvertible = (name) =>
  makeApiRule('v1beta1', {
    name,
    spec: {
      rules: [
        {
          path: '/.*',
          methods: ['GET'],
          accessStrategies: [{ handler: 'oauth2_introspection', config: { required_scope: ['read'] } }],
          mutators: [{ handler: 'id_token' }],
        },
      ],
    },
  });

const SETUPS = [
  ['upstream’s current CRD', ['v1beta1', 'v2alpha1', 'v2'], { upstreamCrd: 'apirule/crd-current.yaml' }],
  ['upstream’s CRD with v1beta2', ['v1beta1', 'v1beta2'], { upstreamCrd: 'apirule/crd-v1beta2-era.yaml' }],
  ['the generated CRD', API_RULE_VERSIONS, { served: API_RULE_VERSIONS, storage: 'v2' }],
];

describe.each(SETUPS.filter(([, , { upstreamCrd }]) => HAS_DATA || !upstreamCrd))(
  'under %s',
  (_, versions, options) => {
    const newest = versions.at(-1);
    let cluster: Cluster;
    let client: Client;
    let webhook: RunningWebhook;

    beforeAll(async () => {
      cluster = await startCluster();
      ({ client } = cluster);
      webhook = await runWebhook(client);
      await register(client, webhook.url, options);
      await create(client, namespaceNamed('demo'));
      await create(client, unconvertible('legacy'));
    });
    afterAll(() => Promise.all([webhook?.stop(), cluster?.stop()]));

    describe.each(versions)('an APIRule written as %s', (version) => {
      const made = (name, spec = {}) => makeApiRule(version, { name: `${name}-${version}`, spec });

      it('reads back as written, and in every other version as convertApiRule gives it', async () => {
        const manifest = made('read', { timeout: 30 });
        await create(client, manifest);
        expect((await read(client, refOf(manifest))).spec).toEqual(manifest.spec);
        for (const other of versions) {
          const view = await read(client, through(other, manifest));
          expect(view.spec, other).toEqual(unwrap(convertApiRule(manifest, other)).spec);
        }
        expect(originalVersionOf(await read(client, through('v1beta1', manifest)))).toBe(version);
      });

      it('is listed beside an unconvertible one', async () => {
        const manifest = await create(client, made('listed'));
        for (const other of versions) {
          const listed = await listObjects(client, [{ group: GROUP, kind: 'APIRule', version: other }]);
          const named = (name) => listed.find(({ metadata }) => metadata.name === name);
          expect(named(manifest.metadata.name).spec.rules, other).toHaveLength(1);
          expect(hostOf(named('legacy')), other).toBe('shop.example.com');
          expect(named('legacy').spec.rules, other).toEqual(
            other === 'v1beta1' ? unconvertible('legacy').spec.rules : undefined,
          );
        }
      });

      it.each(versions)('is patched, applied and deleted through %s', async (other) => {
        const manifest = made(`edited-${other}`);
        await apply(client, manifest);
        const [own, foreign] = [refOf(manifest), through(other, manifest)];

        await merge(client, foreign, { spec: { timeout: 60 } });
        expect((await read(client, own)).spec).toEqual({ ...manifest.spec, timeout: 60 });

        const service = { name: 'cart', port: 80 };
        const edited = makeApiRule(other, { name: own.name, spec: { service, timeout: 90 } });
        const { metadata } = await apply(client, edited);
        expect((await read(client, own)).spec).toEqual({ ...manifest.spec, service, timeout: 90 });
        expect((await apply(client, edited)).metadata.generation).toBe(metadata.generation);

        await client.call('DELETE', objectPath(foreign));
        await expect(read(client, own)).rejects.toMatchObject({ code: 404 });
      });
    });

    it.each(versions)(
      'keeps an unconvertible APIRule whole when it is written through %s',
      async (version) => {
        const manifest = unconvertible(`kept-${version}`);
        await apply(client, manifest);
        const ref = through(version, manifest);
        const status = version === 'v1beta1' ? { APIRuleStatus: { code: 'OK' } } : { state: 'Ready' };
        await merge(client, ref, { status }, 'status');
        await merge(client, ref, { metadata: { labels: { team: 'shop' } } });

        const { spec, metadata, status: after } = await read(client, refOf(manifest));
        expect([spec, metadata.labels]).toEqual([manifest.spec, { team: 'shop' }]);
        expect(after.APIRuleStatus.code).toBe('OK');
        expect(originalVersionOf(await read(client, through(newest, manifest)))).toBe('v1beta1');
        await client.call('DELETE', objectPath(ref));
        await expect(read(client, refOf(manifest))).rejects.toMatchObject({ code: 404 });
      },
    );

    it('lets an owner replace an unconvertible APIRule by applying the newest version', async () => {
      await apply(client, unconvertible('moved'));
      const manifest = makeApiRule(newest, { name: 'moved' });
      await apply(client, manifest);
      const moved = await read(client, refOf(manifest));
      expect([moved.spec, originalVersionOf(moved)]).toEqual([manifest.spec, newest]);
    });

    it('refuses what the controller would, with the field, and warns of v1beta1', async () => {
      const manifest = makeApiRule(newest, { name: 'refused', spec: { service: undefined } });
      await expect(create(client, manifest)).rejects.toThrow(/422 .* denied the request: spec\.rules\[0\]/);
      const body = makeApiRule('v1beta1', { name: 'warned' });
      const { code, headers } = await client.send('POST', collectionPath(refOf(body)), { body });
      expect([code, headers.warning.join()]).toEqual([201, expect.stringContaining('Migrate to v2.')]);
    });

    it('checks v1beta1 tokens as the cluster’s ConfigMap says', async () => {
      const config = { authentications: [{ issuer: 'https://id.test', jwksUri: 'https://id.test/keys' }] };
      const rules = [{ path: '/a', methods: ['GET'], accessStrategies: [{ handler: 'jwt', config }] }];
      const manifest = makeApiRule('v1beta1', { name: 'istio', spec: { rules } });
      await expect(create(client, manifest)).rejects.toThrow('denied the request');
      await create(client, {
        apiVersion: 'v1',
        kind: 'ConfigMap',
        metadata: { namespace: 'kyma-system', name: 'api-gateway-config' },
        data: { 'api-gateway-config': 'jwtHandler: istio' },
      });
      expect((await eventually(() => create(client, manifest))).spec).toEqual(manifest.spec);
    });

    it('prints every version with kubectl', async () => {
      for (const version of versions) {
        const { code, output } = await cluster.kubectl(['get', `apirules.${version}.${GROUP}`, '-n', 'demo']);
        expect([code, output]).toEqual([0, expect.stringMatching(/^legacy .*shop\.example\.com/m)]);
      }
    });
  },
);
