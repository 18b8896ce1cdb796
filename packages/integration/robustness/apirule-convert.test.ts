import * as api from '@pureplane/apirule-convert';
import { generateRsaKeyPair, planWebhookCertificate } from '@pureplane/apirule-convert/certificate';
import { makeApiRule } from '@pureplane/apirule-convert/testing';
import { unwrap } from '@pureplane/core';
import { applyPlan } from '@pureplane/core/testing';
import { expect, it } from 'vitest';
import vectors from '../../apirule-convert/test/vectors/conversions.json' with { type: 'json' };
import { assertTotal } from '../support/bad-input.js';

const SECRET = 's3cr3t-value';
const rule = (path, handler, config, mutators) => ({
  path,
  methods: ['GET'],
  accessStrategies: [{ handler, config }],
  mutators,
});
const guarded = makeApiRule('v1beta1', {
  spec: {
    rules: [
      rule('/a(/.*)?|/b', 'oauth2_introspection', {
        required_scope: ['a'],
        introspection_request_headers: { Authorization: SECRET },
      }),
      rule('/c.*', 'jwt', { jwks_urls: ['https://id.test'], token_from: { header: 'x' } }, [
        { handler: 'header', config: { headers: { key: SECRET } } },
      ]),
      rule('/d/.*', 'allow'),
    ],
  },
});
const apiRules = [...vectors.map(({ input }) => input), ...Array(10).fill(guarded)];
const object = (apiVersion, kind, namespace, name, rest) => ({
  apiVersion,
  kind,
  metadata: { namespace, name, uid: name, labels: { app: 'shop' } },
  ...rest,
});
const objects = [
  object('v1', 'Service', 'demo', 'shop', { spec: { selector: { app: 'shop' } } }),
  object('v1', 'Pod', 'demo', 'shop', { spec: { containers: [{ name: 'app' }] } }),
  object('networking.istio.io/v1', 'Gateway', 'kyma-system', 'kyma-gateway', {
    spec: { servers: [{ hosts: ['*.example.com'], port: { protocol: 'HTTPS' } }] },
  }),
  object('networking.istio.io/v1', 'VirtualService', 'demo', 'other', {
    spec: { hosts: ['shop.example.com'] },
  }),
  object('v1', 'ConfigMap', 'kyma-system', 'api-gateway-config', {
    data: { 'api-gateway-config': 'jwtHandler: istio' },
  }),
  object('v1', 'ConfigMap', 'istio-system', 'istio', {
    data: { mesh: 'extensionProviders: [{ name: a, envoyExtAuthzHttp: {} }]' },
  }),
];
const crd = {
  ...unwrap(api.buildApiRuleCrd({ served: ['v1beta1', 'v2'] })),
  status: { storedVersions: ['v1beta1'] },
};
for (const version of crd.spec.versions) version.schema = {};

it.each([
  ['parseApiRule', api.parseApiRule],
  ['apiRuleSchema', (input) => api.apiRuleSchema.safeParse(input)],
  ['originalVersionOf', api.originalVersionOf],
  ['convertApiRule', (input) => api.API_RULE_VERSIONS.map((to) => api.convertApiRule(input, to))],
  [
    'validateApiRule',
    (input) => ['ory', 'istio'].map((jwtHandler) => api.validateApiRule(input, { objects, jwtHandler })),
  ],
  [
    'migrateApiRule',
    (input) => api.migrateApiRule(input, { issuer: 'a', jwksUri: '/keys', authorizer: 'a', keepCors: true }),
  ],
])('%s is total', (_, call) => assertTotal(apiRules, (input) => call(input), [SECRET]));

it('validateApiRule is total over the cluster’s objects', () => {
  const subjects = [
    makeApiRule('v1beta1', { spec: { host: 'shop' } }),
    makeApiRule('v2', {
      spec: { hosts: ['shop'], rules: [{ path: '/', methods: ['GET'], extAuth: { authorizers: ['a'] } }] },
    }),
  ];
  return assertTotal([objects], (input) =>
    subjects.map((subject) => api.validateApiRule(subject, { objects: input })),
  );
});

it('the review handlers are total', async () => {
  const conversions = vectors.map(({ input, to }) => ({
    request: { uid: 'u', desiredAPIVersion: `gateway.kyma-project.io/${to}`, objects: [input, guarded] },
  }));
  await assertTotal(conversions, (review) => api.handleConversionReview(review), [SECRET]);
  const admissions = apiRules.map((input) => ({
    request: { uid: 'u', operation: 'UPDATE', object: input, oldObject: makeApiRule('v2') },
  }));
  await assertTotal(
    admissions,
    (review) => [api.handleMutatingReview(review), api.handleValidatingReview(review)],
    [SECRET],
  );
});

it('no spec fails a list', () =>
  assertTotal(
    apiRules.map(({ spec = {} }) => spec),
    (spec) => {
      const listed = api.API_RULE_VERSIONS.map((version) => ({ ...makeApiRule(version), spec }));
      const { response } = api.handleConversionReview({
        request: { uid: 'u', desiredAPIVersion: 'gateway.kyma-project.io/v1beta2', objects: listed },
      });
      expect(response.convertedObjects).toHaveLength(4);
    },
  ));

it('planStorageMigration is total', () =>
  assertTotal([[crd, makeApiRule('v2'), makeApiRule('v1beta1')]], (input) =>
    ['v1beta1', 'v2'].map((to) => api.planStorageMigration(input, { to, allowUnmigrated: true })),
  ));

it('planWebhookCertificate is total', async () => {
  const keyPair = await generateRsaKeyPair(2048);
  const at = (day) => ({ now: new Date(Date.UTC(2030, 0, day)), generateKeyPair: () => keyPair });
  const pass = async (before, day) =>
    unwrap(applyPlan(before, unwrap(await planWebhookCertificate(before, at(day)))));
  const empty = [
    { ...crd, spec: { conversion: crd.spec.conversion } },
    object('apps/v1', 'Deployment', 'kyma-system', 'api-gateway-controller-manager'),
    object(
      'admissionregistration.k8s.io/v1',
      'MutatingWebhookConfiguration',
      undefined,
      'api-gateway-mutating-webhook-configuration',
      { webhooks: [{ clientConfig: {} }] },
    ),
  ];
  const issued = await pass(empty, 1);
  await assertTotal([issued, await pass(issued, 80)], (input) => planWebhookCertificate(input, at(80)));
});

it('takes megabytes of the text that makes patterns backtrack', () => {
  const texts = ['a.', '/a', '1', '(', '-'].map((piece) => `${piece.repeat(1_000_000)}\n`);
  for (const text of texts) {
    const spec = {
      host: text,
      hosts: [text],
      gateway: text,
      corsPolicy: { maxAge: text },
      service: { name: 'a', namespace: text, port: 1 },
      rules: [rule(text, 'no_auth')],
    };
    for (const version of ['v1beta1', 'v2'])
      expect(api.parseApiRule(makeApiRule(version, { spec })).ok).toBe(false);
    expect(api.convertApiRule(makeApiRule('v1beta1', { spec }), 'v2').diagnostics).toContainEqual(
      expect.objectContaining({ code: 'annotations-too-large' }),
    );
    expect(api.migrateApiRule(makeApiRule('v1beta1', { spec })).diagnostics).toContainEqual(
      expect.objectContaining({ code: 'limit-exceeded' }),
    );
  }
});
