import { unwrap } from '@pureplane/core';
import { stringifyManifests } from '@pureplane/core/manifests';
import { expect, it } from 'vitest';
import { ory, rule } from '../../test/migration.js';
import { makeApiRule } from '../testing/index.js';
import { migrateFiles } from './index.js';

const manifest = (name, rules) =>
  unwrap(stringifyManifests([makeApiRule('v1beta1', { name, spec: { rules } })]));
const BASE = {
  'base/kustomization.yaml': 'namePrefix: our-\nresources: [shop.yaml, docs.yaml]\n',
  'base/shop.yaml': manifest('shop', [rule('/orders(/.*)?', 'no_auth'), rule('/admin/.*', 'jwt', ory)]),
  'base/docs.yaml': manifest('docs', [rule('/a', 'no_auth'), rule('/b', 'no_auth')]),
};
const migrate = (overlay, more = {}) => {
  const tree = { ...BASE, 'prod/kustomization.yaml': `resources: [../base]\n${overlay}`, ...more };
  const { files, apiRules, patches } = unwrap(
    migrateFiles(Object.entries(tree).map(([path, text]) => ({ path, text }))),
  );
  return { written: Object.fromEntries(files.map(({ path, text }) => [path, text])), apiRules, patches };
};
const inline = (target, ...steps) =>
  `patches:\n- target: ${target}\n  patch: |-\n${steps.map((step) => `    ${step}\n`).join('')}`;
const DELETE = (index) => `- {op: add, path: /spec/rules/${index}/methods/-, value: DELETE}`;

it.each(['shop', 'our-shop', '"sh.*"'])('follows a rule that has moved, for the target %s', (name) => {
  const target = (version) => `{kind: APIRule, version: ${version}, name: ${name}}`;
  const { written } = migrate(
    inline(
      target('v1beta1'),
      '# admins',
      DELETE(1),
      DELETE(0),
      '- {op: replace, path: /spec/host, value: a.example.com}',
    ),
  );
  expect(written['prod/kustomization.yaml']).toBe(
    `resources: [../base]\n${inline(target('v2'), '# admins', DELETE(2), DELETE(0), DELETE(1), '- {op: replace, path: /spec/hosts/0, value: a.example.com}')}`,
  );
});

it('rewrites a strategic merge patch in its file', () => {
  const patch = (version, host) =>
    `apiVersion: gateway.kyma-project.io/${version}\nkind: APIRule\nmetadata: {name: shop, namespace: demo}\nspec:\n  ${host} a.example.com # prod\n`;
  const { written, apiRules } = migrate('patches:\n- path: host.yaml\n', {
    'prod/host.yaml': patch('v1beta1', 'host:'),
  });
  expect([written['prod/host.yaml'], apiRules.length]).toEqual([patch('v2', 'hosts:\n    -'), 2]);
});

it('rewrites replacements, and the patches of Flux', () => {
  const replacement = (field) =>
    `replacements:\n- source: {kind: ConfigMap, fieldPath: data.host}\n  targets:\n  - select: {kind: APIRule}\n    fieldPaths: [${field}]\n`;
  const flux = (index) =>
    `kind: Kustomization\nspec:\n${inline('{kind: APIRule, name: our-shop}', DELETE(index)).replace(/^(?=.)/gm, '  ')}`;
  const { written } = migrate(replacement('spec.host'), { 'flux.yaml': flux(1) });
  expect([written['prod/kustomization.yaml'], written['flux.yaml']]).toEqual([
    `resources: [../base]\n${replacement('spec.hosts.0')}`,
    flux(2),
  ]);
});

it.each([
  ['is for two APIRules whose rules move apart', inline('{kind: APIRule}', DELETE(1)), []],
  [
    'makes the APIRule unmigratable',
    inline('{kind: APIRule, name: shop}', '- {op: replace, path: /spec/rules/0/path, value: "/[0-9]"}'),
    ['base/docs.yaml'],
  ],
  [
    'is not among the files',
    'patches:\n- target: {kind: APIRule, name: shop}\n  path: ../../x.yaml\n',
    ['base/docs.yaml'],
  ],
])('holds the APIRule back for a patch that %s', (_, overlay, files) => {
  const { written, apiRules, patches } = migrate(overlay);
  expect(Object.keys(written)).toEqual(files);
  expect(apiRules[0]).toMatchObject({ file: 'base/shop.yaml', status: 'held-back' });
  expect(patches).toMatchObject([{ code: 'patch-unmigratable', file: 'prod/kustomization.yaml' }]);
});
