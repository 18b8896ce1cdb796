import { validateApiRule } from '@pureplane/apirule-convert';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { listObjects, planApiRule, translateApiRule } from '../src/index.js';
import { makeGateway, makeService } from '../src/testing/index.js';
import { anyApiRule } from './arbitraries.js';
import { apiRule, basics, codesOf, jwt, now, open, strategy } from './fixtures.js';

const bytesOf = (value) => new TextEncoder().encode(JSON.stringify(value)).length;
const long = (unit, count = 40) => unit.repeat(count);

/** Ways to make one part of an APIRule outweigh the allowance for the rest. */
const SWELLINGS = {
  hosts: (spec) => {
    const host = `${long('h', 60)}.${long('h', 60)}.${long('h', 60)}.example.com`;
    Object.assign(spec, spec.hosts ? { hosts: [host] } : { host });
  },
  shortHost: (spec) => Object.assign(spec, spec.hosts ? { hosts: ['shop'] } : { host: 'shop' }),
  origins: (spec) => {
    spec.corsPolicy = {
      allowOrigins: Array(200).fill({ exact: 'a', prefix: 'é', regex: 'c', a: 'b', b: 'c' }),
      allowHeaders: ['x'],
    };
  },
  paths: ({ rules }) => {
    for (const rule of rules.filter(({ path }) => path !== '/*')) rule.path = long('/a.b', 25) + rule.path;
  },
  methods: ({ rules }) => {
    for (const rule of rules) if (rule.methods.length > 1) rule.methods.push('CONNECT', 'DELETE', 'TRACE');
  },
  headers: ({ rules }) => {
    const [headers, cookies] = [{ 'x-a': long('%é"', 300) }, { a: long('%', 900) }];
    for (const rule of rules) {
      if (rule.accessStrategies) rule.mutators = [{ handler: 'header', config: { headers } }];
      else rule.request = { headers, cookies };
    }
  },
  claims: ({ rules }) => {
    for (const rule of rules) {
      const config = rule.jwt ?? rule.extAuth?.restrictions ?? rule.accessStrategies?.[0].config;
      if (!config?.authentications) continue;
      config.authentications = Array.from({ length: 30 }, (_, at) => ({
        issuer: `"é${at}`,
        jwksUri: 'https://k',
      }));
      config.authorizations = [
        { requiredScopes: Array(30).fill('\u0001'), audiences: Array(30).fill('a') },
        {},
      ];
    }
  },
};
const selector = Object.fromEntries(Array.from({ length: 60 }, (_, at) => [`key-${at}`, long('v')]));
const domain = `${long('d', 60)}.${long('d', 60)}.${long('d', 60)}.example.com`;
const clusters = [
  basics,
  [makeService({ selector }), makeService({ name: 'cart', selector }), makeGateway({ domain })],
];

it('validation refuses any APIRule whose objects would pass a limit', () => {
  let checked = 0;
  const options = fc.record({
    objects: fc.constantFrom(...clusters),
    migrationStep: fc.constantFrom(undefined, 1, 2),
    isolateHost: fc.boolean(),
    emulate: fc.constantFrom(undefined, '3.10'),
  });
  const property = fc.property(
    anyApiRule,
    fc.subarray(Object.keys(SWELLINGS)),
    options,
    (made, swellings, given) => {
      const subject = JSON.parse(JSON.stringify(made.subject));
      for (const name of swellings) SWELLINGS[name](subject.spec);
      const { jwtHandler } = made;
      const translated = translateApiRule(subject, { ...given, jwtHandler });
      if (!translated.ok) return;
      checked++;
      const sizes = listObjects(translated.value).map(bytesOf);
      const reached = {
        maxOutputObjects: sizes.length,
        maxObjectBytes: Math.max(...sizes),
        maxOutputBytes: sizes.reduce((sum, size) => sum + size),
      };
      for (const [limit, figure] of Object.entries(reached)) {
        const limits = { [limit]: figure - 1 };
        const { diagnostics } = validateApiRule(subject, { objects: given.objects, jwtHandler, limits });
        expect(diagnostics[0]?.message).toContain(`the limit ${limit}`);
      }
    },
  );
  fc.assert(property, { numRuns: 400 });
  expect(checked).toBeGreaterThan(300);
});

it.each([
  ['maxPathComparisons', 2],
  ['maxWork', 100],
])('validation and planning both refuse past %s', (limit, figure) => {
  const subject = apiRule('v2', [jwt('/a'), jwt('/b'), open('/*')]);
  const options = { objects: basics, limits: { [limit]: figure } };
  for (const { diagnostics } of [
    validateApiRule(subject, options),
    planApiRule(subject, { ...options, now }),
  ])
    expect(diagnostics.map(({ message }) => message)).toEqual([
      expect.stringContaining(`the limit ${limit}`),
    ]);
});

it('compares the paths of v1beta1 as the gateway sees them, with their escapes decoded', () => {
  const subject = apiRule('v1beta1', [strategy('no_auth', '/admin/.*'), strategy('no_auth', '/%61dmin/x')]);
  expect(codesOf(translateApiRule(subject, { objects: basics }))).toContain('rule-shadowed');
});
