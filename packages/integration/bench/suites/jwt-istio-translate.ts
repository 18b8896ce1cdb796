import assert from 'node:assert/strict';
import type { ApiRule, JwtAuthentication, JwtHandler, RuleV2 } from '@pureplane/apirule-convert';
import { makeApiRule } from '@pureplane/apirule-convert/testing';
import { type ObjectLike, unwrap } from '@pureplane/core';
import { indexCluster, listObjects, planApiRule, translateApiRule } from '@pureplane/jwt-istio-translate';
import { createMesh } from '@pureplane/jwt-istio-translate/simulate';
import { createTokenIssuer, makeGateway, makePod, makeService } from '@pureplane/jwt-istio-translate/testing';
import { importJWK, jwtVerify } from 'jose';
import { readData } from '../../support/conformance-data.js';
import { HAS_DATA } from '../../support/data-folder.js';
import { againstJsonCost, growth, type Row, ratio, type Suite } from '../measure.js';

const now = new Date('2030-01-01T00:00:00Z');
const issuer = await createTokenIssuer();
const authentications: JwtAuthentication[] = [issuer.authentication];

function protectedRule(path: string, scope: string): RuleV2 {
  return {
    path,
    methods: ['GET', 'POST'],
    jwt: { authentications, authorizations: [{ requiredScopes: [scope], audiences: ['shop'] }] },
  };
}

/** An APIRule with three rules, and its Service and Pod. */
function app(name: string): { apiRule: ApiRule; objects: ObjectLike[] } {
  const rules: RuleV2[] = [
    { path: '/health', methods: ['GET'], noAuth: true },
    protectedRule('/admin/{**}', 'admin'),
    protectedRule('/orders/{*}', 'read'),
  ];
  const apiRule = makeApiRule('v2', {
    name,
    spec: { hosts: [`${name}.example.com`], service: { name, port: 8080 }, rules },
  });
  return { apiRule, objects: [makeService({ name }), makePod({ name, labels: { app: name } })] };
}

function deploy(apiRule: ApiRule, objects: ObjectLike[]): ObjectLike[] {
  const generated = listObjects(unwrap(translateApiRule(apiRule, { objects })));
  return [
    ...objects,
    ...generated.map((object, index) => ({
      ...object,
      metadata: { ...object.metadata, name: `${apiRule.metadata.name}-${index}` },
    })),
  ];
}

function fleet(size: number): { apiRules: ApiRule[]; objects: ObjectLike[] } {
  const apps = Array.from({ length: size }, (_, index) => app(`app-${index}`));
  return {
    apiRules: apps.map(({ apiRule }) => apiRule),
    objects: [
      makeGateway(),
      ...apps.flatMap(({ apiRule, objects }) => [apiRule, ...deploy(apiRule, objects)]),
    ],
  };
}

async function sendRow(): Promise<Row> {
  const mesh = unwrap(createMesh(fleet(1000).objects, { now, jwks: issuer.jwks }));
  const token = await issuer.sign({ scope: 'read', aud: 'shop' });
  const request = {
    method: 'GET',
    host: 'app-500.example.com',
    path: '/orders/7',
    headers: { authorization: `Bearer ${token}` },
  };
  const key = await importJWK(issuer.jwks[issuer.authentication.jwksUri]?.keys[0] ?? {});
  assert.equal((await mesh.send(request)).status, 200);
  return ratio(
    'mesh.send with a token, 1,000 APIRules loaded',
    '× jwtVerify',
    1.5,
    () => mesh.send(request),
    () => jwtVerify(token, key),
  );
}

/** The APIRules of upstream's own tests, against the JSON cost of each APIRule and its output. */
function scenariosRow(): Promise<Row> {
  const scenarios: {
    apiRule: ApiRule;
    services: ObjectLike[];
    gateways: ObjectLike[];
    jwtHandler?: JwtHandler;
  }[] = JSON.parse(readData('istio/scenarios.json'));
  const cases = scenarios.map(({ apiRule, services, gateways, jwtHandler }) => {
    const options = { objects: unwrap(indexCluster([...services, ...gateways])), jwtHandler };
    const translate = (): unknown => unwrap(translateApiRule(apiRule, options));
    return { translate, text: JSON.stringify(apiRule), output: translate() };
  });
  return ratio(
    'translate upstream’s scenarios, with an index',
    '× JSON cost',
    4,
    () => cases.map(({ translate }) => translate()),
    () => cases.map(({ text, output }) => [JSON.parse(text), JSON.stringify(output)]),
  );
}

/** Each APIRule brings eight objects. */
const fleetOf = (objects: number): ReturnType<typeof fleet> => fleet(objects / 8);

export const suite: Suite = async () => [
  await againstJsonCost('translate an APIRule', 4, app('shop'), ({ apiRule, objects }) =>
    unwrap(translateApiRule(apiRule, { objects })),
  ),
  ...(HAS_DATA ? [await scenariosRow()] : []),
  await sendRow(),
  ...(await growth('indexCluster, then planApiRule for every APIRule', (size) => {
    const { apiRules, objects } = fleetOf(size);
    return () => {
      const index = unwrap(indexCluster(objects));
      return [index, apiRules.map((apiRule) => unwrap(planApiRule(apiRule, { objects: index, now })))];
    };
  })),
  ...(await growth('createMesh', (size) => {
    const { objects } = fleetOf(size);
    return () => unwrap(createMesh(objects, { now }));
  })),
];
