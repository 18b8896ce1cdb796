import { checkJwks, indexCluster, planApiRule, translateApiRule } from '@pureplane/jwt-istio-translate';
import {
  checkIntent,
  checkMigration,
  compareAccess,
  createMesh,
  listAccess,
} from '@pureplane/jwt-istio-translate/simulate';
import { makePod } from '@pureplane/jwt-istio-translate/testing';
import { it } from 'vitest';
import {
  apiRule,
  basics,
  deploy,
  extAuth,
  HOST,
  issuer,
  jwks,
  jwt,
  now,
  open,
  oryJwt,
  strategy,
} from '../../jwt-istio-translate/test/fixtures.js';
import { assertTotal } from '../support/bad-input.js';

const API_KEY = 'hunter2-api-key';
const token = await issuer.sign({ scope: 'read', aud: 'shop' });
const authorizations = [{ requiredScopes: ['read'], audiences: ['shop'] }];
const corsPolicy = { allowOrigins: [{ regex: 'https://.*' }], allowHeaders: ['a'] };
const mutators = [{ handler: 'header', config: { headers: { 'x-key': API_KEY } } }];
const subjects = [
  apiRule(
    'v2',
    [
      jwt('/a/{*}', 'GET POST', { authorizations }),
      extAuth('/b'),
      open('/*', 'GET', { request: { headers: { 'x-key': API_KEY }, cookies: { a: 'b' } } }),
    ],
    { spec: { corsPolicy } },
  ),
  apiRule('v1beta2', [jwt('/a/.*', 'GET', { authorizations }), open('/(a|b).*')], {
    spec: { hosts: ['shop'] },
  }),
  apiRule('v1beta1', [
    oryJwt('/a/.*', 'GET', { required_scope: ['read'] }, { mutators }),
    strategy('allow', '/b'),
  ]),
];
const named = (objects) =>
  objects.map((object, index) => ({ ...object, metadata: { name: `object-${index}`, ...object.metadata } }));
const clusters = subjects.map((subject) =>
  named(deploy(subject, { objects: [basics[0], basics[2], makePod()] })),
);
const inputs = [
  ...subjects.map((subject) => ({ subject, objects: [basics[0], basics[2]] })),
  ...subjects.map((subject, index) => ({
    subject,
    objects: [...clusters[index], { ...subjects[1], metadata: { name: 'other', namespace: 'demo' } }],
  })),
];
const limits = { maxCases: 300, maxAutomatonSteps: 50_000 };

it('translateApiRule', () =>
  assertTotal(
    inputs,
    (input) =>
      [undefined, '3.10', 'v1beta2-era'].map((emulate) =>
        translateApiRule(input?.subject, { objects: input?.objects, emulate }),
      ),
    [API_KEY],
  ));

it('planApiRule', () =>
  assertTotal(inputs, (input) => planApiRule(input?.subject, { objects: input?.objects, now }), [API_KEY]));

it('indexCluster', () => assertTotal(clusters, indexCluster));

it('checkJwks', () => assertTotal(Object.values(jwks), checkJwks));

it('createMesh and send', () => {
  const request = {
    method: 'GET',
    host: HOST,
    path: '/a/b?c=d',
    headers: { authorization: `Bearer ${token}`, origin: 'https://a' },
  };
  const send = (input) => {
    const mesh = createMesh(input?.objects, { now, jwks: input?.jwks, authorizeExternally: () => true });
    return mesh.ok ? mesh.value.send(input.request) : mesh;
  };
  const samples = [...clusters.map((objects) => ({ objects, request, jwks })), { objects: [], request }];
  return assertTotal(samples, send, [token, API_KEY]);
});

it('send', () => {
  const meshes = clusters.map((objects) => createMesh(objects, { now, jwks }).value);
  const requests = [
    {
      method: 'GET',
      host: HOST,
      path: '/a/b?c=d',
      headers: { authorization: `Bearer ${token}`, cookie: 'a=b' },
    },
    { method: 'GET', host: 'shop:8080', path: '/b', sourcePrincipal: 'cluster.local/ns/demo/sa/a' },
  ];
  return assertTotal(requests, (request) => Promise.all(meshes.map((mesh) => mesh.send(request))), [token]);
});

it('compareAccess', () =>
  assertTotal(clusters, (objects) => compareAccess(clusters[2], objects, { limits }), [API_KEY]));

it('listAccess', () =>
  assertTotal(
    [...clusters, ...subjects.map((subject) => [subject])],
    (objects) => listAccess(objects, { limits }),
    [API_KEY],
  ));

it('checkIntent', () =>
  assertTotal(inputs, (input) => checkIntent(input?.subject, { objects: input?.objects, limits }), [
    API_KEY,
  ]));

it('checkMigration', () =>
  assertTotal(
    inputs,
    (input) => checkMigration(subjects[2], input?.subject, { objects: input?.objects, limits }),
    [API_KEY],
  ));
