import {
  convertApiRule,
  type HttpMethod,
  handleMutatingReview,
  handleValidatingReview,
  migrateApiRule,
  type RuleV1beta1,
  type RuleV2,
  validateApiRule,
} from '@pureplane/apirule-convert';
import { makeApiRule } from '@pureplane/apirule-convert/testing';
import type { KubernetesObject } from '@pureplane/core';
import { planApiRule, translateApiRule } from '@pureplane/jwt-istio-translate';
import { makeGateway, makeService } from '@pureplane/jwt-istio-translate/testing';
import { times } from './hostile.js';

const METHODS: HttpMethod[] = [
  'GET',
  'POST',
  'PUT',
  'HEAD',
  'PATCH',
  'DELETE',
  'TRACE',
  'OPTIONS',
  'CONNECT',
];
const authentication = (index: number) => ({
  issuer: `https://i${index}.example`,
  jwksUri: 'https://k.example',
});
const oneMethod = (index: number): HttpMethod[] => METHODS.slice(index % 9, (index % 9) + 1);
const allBut = (index: number): HttpMethod[] => METHODS.toSpliced(index % 9, 1);
const binary = (index: number, zero: string, one: string, digits = 10): string =>
  times(digits, (digit) => ((index >> (digit % 10)) & 1 ? one : zero)).join('');

const open = (path: string, methods: HttpMethod[] = ['GET']): RuleV2 => ({ path, methods, noAuth: true });
const scoped = (path: string, index: number, methods: HttpMethod[] = ['GET']): RuleV2 => ({
  path,
  methods,
  jwt: { authentications: [authentication(0)], authorizations: [{ requiredScopes: [`s${index}`] }] },
});
const issued = (path: string, index: number, methods: HttpMethod[] = ['GET']): RuleV2 => ({
  path,
  methods,
  jwt: { authentications: [authentication(index)] },
});
const v2 = (count: number, ruleOf: (index: number) => RuleV2, spec = {}): KubernetesObject =>
  makeApiRule('v2', { spec: { ...spec, rules: times(count, ruleOf) } });

const istioJwt = (index: number): RuleV1beta1['accessStrategies'] => [
  { handler: 'jwt', config: { authentications: [authentication(index)] } },
];
const legacy = (count: number, ruleOf: (index: number) => Partial<RuleV1beta1> & { path: string }) =>
  makeApiRule('v1beta1', {
    spec: {
      rules: times(count, (index) => ({
        methods: ['GET'],
        accessStrategies: [{ handler: 'no_auth' }],
        ...ruleOf(index),
      })),
    },
  });

/** The options under which the outcomes below hold. */
export const SURROUNDINGS = { objects: [makeService(), makeGateway()], jwtHandler: 'istio' } as const;

const reviewOf = (object: KubernetesObject) => ({ request: { uid: 'u', operation: 'CREATE', object } });

/** What a webhook or an operator does with a tenant's APIRule. */
export const TENANT_CALLS: Record<string, (apiRule: KubernetesObject) => unknown> = {
  convertApiRule: (apiRule) => [convertApiRule(apiRule, 'v1beta1'), convertApiRule(apiRule, 'v2')],
  'the admission reviews': (apiRule) => [
    handleMutatingReview(reviewOf(apiRule)),
    handleValidatingReview(reviewOf(apiRule), { jwtHandler: 'istio' }),
  ],
  validateApiRule: (apiRule) => validateApiRule(apiRule, SURROUNDINGS),
  migrateApiRule: (apiRule) =>
    migrateApiRule(apiRule, { ...SURROUNDINGS, authorizer: 'sso', overlaps: 'protected' }),
  translateApiRule: (apiRule) => translateApiRule(apiRule, SURROUNDINGS),
  'translateApiRule with emulate': (apiRule) =>
    translateApiRule(apiRule, { ...SURROUNDINGS, emulate: '3.10' }),
  planApiRule: (apiRule) => planApiRule(apiRule, { ...SURROUNDINGS, now: new Date(0) }),
};

/** The costliest APIRules that we know of, each with the limit or error for which it is refused, or `ok`. */
export const COSTLY_API_RULES: Record<string, readonly [outcome: string, make: () => KubernetesObject]> = {
  'ordinary open rules': ['ok', () => v2(1000, (index) => open(`/api/v1/things-${index}/{*}`))],
  'ordinary scoped rules': [
    'ok',
    () => v2(1000, (index) => scoped(`/api/v1/resource-${index}/{**}`, index, ['GET', 'POST'])),
  ],
  'scoped rules and a catch-all': [
    'ok',
    () => v2(1000, (index) => (index < 999 ? scoped(`/${index}/{**}`, index) : open('/*', METHODS))),
  ],
  'the most output': ['ok', () => v2(1000, (index) => open(`/${'a'.repeat(115)}${index}`))],
  'the most listed paths': ['ok', () => v2(1000, (index) => scoped(`/${'a'.repeat(31)}${index}`, index))],
  'templates that overlap crosswise': [
    'maxPathComparisons',
    () =>
      v2(1000, (index) => issued(index % 2 ? `/{*}/${index}` : `/${index}/{*}`, index, allBut(index >> 1))),
  ],
  'short templates that overlap crosswise': [
    'maxPathComparisons',
    () =>
      v2(800, (index) => issued(index % 2 ? `/{*}/${index}` : `/${index}/{*}`, index, allBut(index >> 1))),
  ],
  'templates that cover each other': [
    'maxPathComparisons',
    () => v2(1000, (index) => issued(binary(index, '/a', '/{*}'), index, allBut(index).slice(0, 3))),
  ],
  'long templates that differ everywhere': [
    'maxWork',
    () => v2(1000, (index) => open(`/{**}${binary(index, '/a', '/', 290)}`, oneMethod(index))),
  ],
  'long templates that differ in the middle': [
    'maxWork',
    () =>
      v2(1000, (index) =>
        open(index < 999 ? `/x${'/'.repeat(220)}${index}${'/'.repeat(220)}` : `/{**}${'/a'.repeat(440)}`, [
          ...oneMethod(index),
          ...(index < 2 ? oneMethod(index + 1) : []),
        ]),
      ),
  ],
  'long paths after {**}': ['maxWork', () => v2(1000, (index) => open(`/{**}${'/'.repeat(460)}${index}`))],
  'one path in every rule': ['path-conflict', () => v2(1000, (index) => issued('/a', index, METHODS))],
  'a repeated method': [
    'ok',
    () =>
      v2(2, (index) =>
        open(
          index ? '/{*}' : '/a',
          times(40_000, () => (index ? 'PUT' : 'GET')),
        ),
      ),
  ],
  'many origins on many routes': [
    'maxObjectBytes',
    () =>
      v2(1000, (index) => open(`/${index}`), {
        corsPolicy: { allowOrigins: times(15_000, (index) => ({ exact: `o${index}` })) },
      }),
  ],
  'many regular expressions as origins': [
    'ok',
    () =>
      v2(1, () => open('/'), {
        corsPolicy: { allowOrigins: times(20_000, () => ({ regex: '[a-z][\\pL]' })) },
      }),
  ],
  'many issuers in many policies': [
    'maxOutputBytes',
    () =>
      v2(1, () => ({
        path: '/',
        methods: ['GET'],
        jwt: {
          authentications: times(3000, authentication),
          authorizations: times(3000, (index) => ({ requiredScopes: [`s${index}`] })),
        },
      })),
  ],
  'the most policies': [
    'ok',
    () =>
      v2(1, () => ({
        path: '/',
        methods: ['GET'],
        jwt: {
          authentications: times(70, authentication),
          authorizations: times(8500, (index) => ({ requiredScopes: [`*${index}`] })),
        },
      })),
  ],
  'the most conditions': [
    'maxWork',
    () =>
      v2(14, (index) => ({
        path: `/${index}`,
        methods: ['GET'],
        jwt: {
          authentications: [authentication(0)],
          authorizations: [{ requiredScopes: times(9000, () => '*') }],
        },
      })),
  ],
  'many headers and issuers': [
    'ok',
    () =>
      v2(1, () => ({
        ...issued('/', 0),
        jwt: { authentications: times(3000, authentication) },
        request: { headers: Object.fromEntries(times(20_000, (index) => [`h${index}`, '%'])) },
      })),
  ],
  'ordinary expressions': [
    'ok',
    () =>
      legacy(1000, (index) => ({ path: `/api/v1/things-${index}/.*`, accessStrategies: istioJwt(index) })),
  ],
  'long expressions': ['ok', () => legacy(1000, (index) => ({ path: `${'/a'.repeat(200)}/${index}/.*` }))],
  'long expressions with classes': [
    'ok',
    () =>
      legacy(1000, (index) => ({
        path: `/${index}/${'[a]'.repeat(135)}`,
        accessStrategies: [{ handler: 'noop' }],
      })),
  ],
  'long expressions with dots': [
    'ok',
    () => legacy(1000, (index) => ({ path: `/${index}/${'a.\\-'.repeat(80)}` })),
  ],
  'long alternatives': [
    'maxWork',
    () => legacy(1000, (index) => ({ path: `/${index}/${'(a|b)'.repeat(5)}${'/a'.repeat(180)}` })),
  ],
  'alternatives that start alike': [
    'maxOutputBytes',
    () => legacy(1000, (index) => ({ path: `/(a|b)(c|d)(e|f)(g|h)(i|j)${index}/.*` })),
  ],
  'prefixes and suffixes': [
    'maxPathComparisons',
    () =>
      legacy(1000, (index) => ({
        path: index % 2 ? `/.*(x|y)${index}` : `/(x|y)${index}.*`,
        methods: allBut(index >> 1).slice(0, 2),
        accessStrategies: istioJwt(index),
      })),
  ],
  'nested prefixes': [
    'ok',
    () =>
      legacy(700, (index) => ({
        path: `/${'a'.repeat((700 - index) >> 3)}${'b?'.repeat(index % 2)}${'(c|)'.repeat((index >> 1) % 2)}${'.*'.repeat(1 + ((index >> 2) % 2))}`,
        methods: oneMethod(index),
        accessStrategies: istioJwt(index),
      })),
  ],
  'routes that take any method': [
    'ok',
    () =>
      legacy(1000, (index) => ({
        path: `/(${index}).*`,
        methods: oneMethod(index),
        accessStrategies: [{ handler: index % 2 ? 'allow' : 'noop' }],
      })),
  ],
  'large rules that overlap': [
    'ok',
    () =>
      legacy(150, (index) => ({
        path: index % 2 ? `/.*\\.${index}` : `/${index}/.*`,
        accessStrategies: [
          {
            handler: 'jwt',
            config: {
              authentications: [authentication(0)],
              authorizations: times(8, () => ({
                audiences: [...times(55, (each) => `${each}`), `x${index}`],
              })),
            },
          },
        ],
      })),
  ],
};
