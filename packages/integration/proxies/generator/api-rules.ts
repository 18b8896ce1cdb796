import type { JsonObject, JsonValue } from '@pureplane/core';
import type { Dice } from './dice.js';
import { ISSUER } from './names.js';

/** A plain value most of the time, and otherwise one at an edge of what an APIRule's schema takes. */
function edgy<T extends JsonValue>(dice: Dice, plain: T, ...edges: T[]): T {
  return dice.chance(0.85) ? plain : dice.pick(edges);
}

function makeJwt(dice: Dice): JsonObject {
  const authentication = {
    issuer: edgy(dice, ISSUER, 'name', '*', 'urn:issuer:a'),
    jwksUri: edgy(
      dice,
      `${ISSUER}/keys`,
      'file:///keys',
      'http://keys.demo:8080',
      '/keys',
      `${ISSUER}/${'k'.repeat(2048)}`,
    ),
    ...edgy<JsonObject>(
      dice,
      {},
      { fromHeaders: [{ name: 'x-jwt', prefix: 'a ' }] },
      { fromParams: [''] },
      { fromHeaders: [{ name: '' }] },
      { fromParams: ['a b'] },
    ),
  };
  const authorization = {
    requiredScopes: [edgy(dice, 'read', 'a b', '*', 'a[b]')],
    audiences: [edgy(dice, 'shop', '*')],
  };
  return { authentications: [authentication], ...(dice.chance(0.5) && { authorizations: [authorization] }) };
}

function makeCors(dice: Dice, isLegacy: boolean): JsonObject {
  return {
    allowOrigins: [
      edgy<JsonObject>(
        dice,
        { exact: 'https://a.example' },
        { regex: '.*' },
        { regex: '*' },
        { prefix: '' },
        { regex: '(?!a).*' },
      ),
    ],
    allowMethods: [edgy(dice, 'GET', '*', 'get', 'GET, POST', 'PURGE')],
    allowHeaders: [edgy(dice, 'x-role', '*', '', 'a, b', ':path')],
    exposeHeaders: [edgy(dice, 'ETag', 'é', 'a_b')],
    maxAge: isLegacy
      ? edgy(dice, '5m', '1500ms', '0s', '-1s', '1d', '500us')
      : edgy(dice, 300, 1, 9_223_372_036),
  };
}

function makeRule(dice: Dice, version: string, index: number): JsonObject {
  const path =
    version === 'v2'
      ? edgy(
          dice,
          `/${index}/{*}`,
          '/*',
          '/a//{*}',

          "/a+b/$x/(y)/'/{**}",
          '/%41/%2F',
          '/{*}'.repeat(22),
          `/${'a'.repeat(1030)}`,
        )
      : edgy(
          dice,
          `/${index}/.*`,
          '/*',
          '/(?!docs/).*',
          '/a{2}',
          '/a++',
          '*',
          '/(a|b)',
          '/\\d+',
          '/a\\{b\\}',
          '/[a',
          '(?i)/a',
          '/a b',
        );
  const methods = [edgy(dice, 'GET', 'CONNECT', 'TRACE')];
  const headers = edgy<JsonObject>(
    dice,
    { 'x-a': 'b' },
    { Host: 'b' },
    { 'x-a': '5%' },
    { 'x-a': '' },
    { 'x-a': 'é\t' },
    { a: '%DOWNSTREAM_PEER_SUBJECT%' },
  );
  if (version === 'v1beta1') {
    const strategy = dice.pick<JsonObject>([
      { handler: 'jwt', config: makeJwt(dice) },
      { handler: 'no_auth' },
      { handler: 'noop' },
    ]);
    return {
      path,
      methods,
      accessStrategies: [strategy],
      mutators: [{ handler: 'header', config: { headers } }],
    };
  }
  const accesses: JsonObject[] = [{ jwt: makeJwt(dice) }, { noAuth: true }];
  if (version !== 'v2') return { path, methods, ...dice.pick(accesses) };
  accesses.push({ extAuth: { authorizers: [edgy(dice, 'proxy', '', 'a b')] } });
  return {
    path,
    methods,
    ...dice.pick(accesses),
    request: { headers, cookies: edgy<JsonObject>(dice, {}, { a: '5%' }) },
  };
}

/** A random APIRule that seeks what Istio's validation refuses, and the options to translate it with. */
export function makeEdgyApiRule(dice: Dice): {
  apiRule: JsonObject;
  jwtHandler: 'istio';
  migrationStep: 1 | 2 | 3;
} {
  const version = dice.pick(['v2', 'v1beta1', 'v1beta2']);
  const isLegacy = version === 'v1beta1';
  const host = edgy(
    dice,
    'shop.example.com',
    'shop',
    '*.example.com',
    'Shop.example.com',
    'a_b.example.com',
    '10.0.0.1',
    `${'a'.repeat(64)}.example.com`,
    'shop.example.com.',
    'a..b',
  );
  const spec = {
    ...(isLegacy ? { host } : { hosts: [host] }),
    gateway: edgy(
      dice,
      'kyma-system/kyma-gateway',
      'kyma-gateway.kyma-system.svc.cluster.local',
      'kyma-gateway',
      '-a/b',
      'a/b_c',
      'a/b.c',
    ),
    service: { name: 'shop', port: 8080 },
    timeout: edgy(dice, 180, 1, 3900),
    ...(dice.chance(0.4) && { corsPolicy: makeCors(dice, isLegacy) }),
    rules: dice.some(1, 3, (index) => makeRule(dice, version, index)),
  };
  const metadata = { name: 'shop', namespace: 'demo' };
  const apiRule = { apiVersion: `gateway.kyma-project.io/${version}`, kind: 'APIRule', metadata, spec };
  return { apiRule, jwtHandler: 'istio', migrationStep: edgy<1 | 2 | 3>(dice, 3, 2) };
}
