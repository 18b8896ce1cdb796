import { migrateFiles, migrateText } from '@pureplane/apirule-convert/edit';
import { makeApiRule } from '@pureplane/apirule-convert/testing';
import {
  migrateApiRules,
  migrateRepository,
  translateApiRules,
  validateApiRules,
} from '@pureplane/jwt-istio-translate/repository';
import { makeGateway, makeService } from '@pureplane/jwt-istio-translate/testing';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { sample } from '../../cli/test/cli.js';
import { assertTotal } from '../support/bad-input.js';

const apiRules = [
  makeApiRule('v1beta1'),
  makeApiRule('v1beta1', { name: 'other' }),
  makeApiRule('v2', { name: 'new' }),
];
const objects = [makeService(), makeGateway()];
const options = { noCompare: true, companions: true };
const kustomization = {
  resources: ['shop.json'],
  patches: [{ target: { kind: 'APIRule' }, path: 'patch.json' }],
};
const patch = [{ op: 'add', path: '/spec/rules/0/methods/-', value: 'PUT' }];

it.each([
  ['validateApiRules', validateApiRules],
  ['translateApiRules', translateApiRules],
  ['migrateApiRules', (input, more) => migrateApiRules(input, { ...options, ...more })],
])('%s is total', async (_, call) => {
  await assertTotal([apiRules], (input) => call(input, { objects }));
  await assertTotal([objects], (input) => call(apiRules, { objects: input }));
});

it('the migration of files is total over the files, and over what they hold', async () => {
  await assertTotal([[{ path: 'a.yaml', text: 'a: b' }]], (files) => [
    migrateFiles(files),
    migrateRepository(files),
  ]);
  const contents = { 'shop.json': apiRules[0], 'kustomization.yaml': kustomization, 'patch.json': patch };
  await assertTotal([contents], (given) =>
    migrateRepository(
      Object.entries(Object(given)).map(([path, value]) => ({
        path,
        text: JSON.stringify(value, undefined, 2) ?? '',
      })),
      { ...options, objects },
    ),
  );
});

it('a damaged text is refused, or migrated so that a second run changes nothing', () => {
  const text = sample('apirule/shop-v1beta1.yaml');
  const piece = fc.constantFrom(
    '',
    '\n',
    '# a',
    ' # a\n',
    '{{ a }}',
    '&a ',
    '*a',
    '"',
    '- ',
    '---\n',
    '  ',
    '\r\n',
  );
  fc.assert(
    fc.property(fc.noBias(fc.nat(text.length)), fc.nat(3), piece, (at, cut, added) => {
      const result = migrateText(text.slice(0, at) + added + text.slice(at + cut));
      if (result.ok) expect(migrateText(result.value.text).value.text).toBe(result.value.text);
      else expect(result.diagnostics).toContainEqual(expect.objectContaining({ severity: 'error' }));
    }),
  );
});
