import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { migrateApiRule } from '@pureplane/apirule-convert';
import { makeApiRule } from '@pureplane/apirule-convert/testing';
import { unwrap } from '@pureplane/core';
import { parseManifests, stringifyManifests } from '@pureplane/core/manifests';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { ory, rule } from '../../apirule-convert/test/migration.js';
import { cli, folderWith } from '../../cli/test/cli.js';
import { requireProgram } from '../support/programs.js';

// Rendering and then migrating must equal migrating and then rendering.

const render = (program, ...args) =>
  unwrap(parseManifests(execFileSync(requireProgram(program), args, { stdio: 'pipe' })));
const migrateAll = (objects) => objects.map((object) => unwrap(migrateApiRule(object)));
const yaml = (value) => unwrap(stringifyManifests([value]));

const base = makeApiRule('v1beta1', {
  spec: { rules: [rule('/orders(/.*)?', 'no_auth'), rule('/admin/.*', 'jwt', ory), rule('/health', 'noop')] },
});
const index = fc.nat(2);
const operation = fc.oneof(
  fc
    .tuple(index, fc.constantFrom('PUT', 'DELETE'))
    .map(([at, value]) => ({ op: 'add', path: `/spec/rules/${at}/methods/-`, value })),
  index.map((at) => ({ op: 'add', path: `/spec/rules/${at}/timeout`, value: 7 })),
  index.map((at) => ({ op: 'replace', path: `/spec/rules/${at}/path`, value: `/v${at}/.*` })),
  index.map((at) => ({
    op: 'replace',
    path: `/spec/rules/${at}/accessStrategies`,
    value: [{ handler: 'jwt', config: ory }],
  })),
  fc.constantFrom(
    { op: 'remove', path: '/spec/rules/0' },
    { op: 'add', path: '/spec/rules/-', value: rule('/new(/.*)?', 'allow') },
    { op: 'replace', path: '/spec/host', value: 'prod.example.com' },
    { op: 'replace', path: '/spec/gateway', value: 'gw.edge.svc.cluster.local' },
    { op: 'replace', path: '/spec/timeout', value: 9 },
  ),
);
const patch = fc.oneof(
  { weight: 3, arbitrary: fc.array(operation, { minLength: 1, maxLength: 2 }) },
  fc
    .subarray(
      [{ host: 'stage.example.com' }, { service: { port: 81 } }, { rules: [rule('/only(/.*)?', 'noop')] }],
      { minLength: 1 },
    )
    .map((parts) => ({ ...base, spec: Object.assign({}, ...parts) })),
);

it('kustomize builds from a migrated repository what it built before, migrated', async () => {
  const outcomes = [];
  for (const [first, second] of fc.sample(fc.tuple(patch, patch), 40)) {
    const target = (name) => ({
      group: 'gateway.kyma-project.io',
      version: 'v1beta1',
      kind: 'APIRule',
      name,
    });
    const cwd = folderWith({
      'base/kustomization.yaml': 'resources: [shop.yaml]\n',
      'base/shop.yaml': yaml(base),
      'stage/kustomization.yaml': yaml({
        resources: ['../base'],
        namePrefix: 'a-',
        patches: [{ path: 'patch.yaml', ...(Array.isArray(first) && { target: target('shop') }) }],
      }),
      'stage/patch.yaml': yaml(first),
      'prod/kustomization.yaml': yaml({
        resources: ['../stage'],
        patches: [{ target: target('a-shop'), patch: yaml(second) }],
      }),
    });
    const build = () =>
      ['stage', 'prod'].flatMap((overlay) => render('kustomize', 'build', join(cwd, overlay)));
    const before = await Promise.resolve()
      .then(build)
      .catch(() => undefined);
    // Two random patches may not fit together.
    if (before === undefined) continue;
    const { code, stderr } = await cli('migrate --write --no-compare .', '', { cwd });
    outcomes.push(code);
    expect(build(), stderr).toEqual(code === 0 ? migrateAll(before) : before);
    if (code !== 0) expect(stderr).toMatch(/\.yaml:\d+:1: error\[patch-unmigratable\]/);
  }
  expect(outcomes.filter((code) => code === 0).length).toBeGreaterThan(25);
});

const TEMPLATE = `{{- if .Values.expose }}
apiVersion: gateway.kyma-project.io/v1beta1
kind: APIRule
metadata:
  name: {{ .Release.Name }}
  labels:
    {{- toYaml .Values.labels | nindent 4 }}
spec:
  host: {{ .Release.Name }}.{{ .Values.domain }}
  gateway: kyma-gateway.{{ .Values.system }}.svc.cluster.local
  service:
    name: "{{ .Release.Name }}"
    port: {{ .Values.port | default 80 }}
  rules:
    - path: /orders(/.*)?
      methods: [GET]
      accessStrategies:
        - handler: jwt
          config:
            trusted_issuers:
              - {{ .Values.idp | quote }}
            jwks_urls: ["{{ .Values.idp }}/keys"]
{{- end }}
`;
const chartWith = (template) =>
  folderWith({
    'Chart.yaml': 'apiVersion: v2\nname: shop\nversion: 1.0.0\n',
    'values.yaml':
      'expose: true\nlabels: {a: b}\ndomain: example.com\nsystem: edge\nidp: https://id.test\npath: /a/.*\n',
    'templates/rule.yaml': template,
  });

it('helm renders from a migrated chart what it rendered before, migrated', async () => {
  const cwd = chartWith(TEMPLATE);
  const renderAll = () =>
    [[], ['--set', 'port=81,domain=a.example']].flatMap((values) =>
      render('helm', 'template', 'shop', cwd, ...values),
    );
  const before = renderAll();
  expect((await cli('migrate --write .', '', { cwd })).code).toBe(0);
  expect(renderAll()).toEqual(migrateAll(before));
});

it('a template that cannot be edited is shown as it must come to render', async () => {
  const cwd = chartWith(TEMPLATE.replace('/orders(/.*)?', '{{ .Values.path }}'));
  const env = { PATH: join(requireProgram('helm'), '..') };
  const { code, stderr } = await cli('migrate --write .', '', { cwd, env });
  expect(code).toBe(1);
  expect(stderr).toMatch(
    /rule.yaml:15:\d+: error\[template-unmigratable\].*must come to render this.*path: \/a\/\{\*\*\}/s,
  );
});
