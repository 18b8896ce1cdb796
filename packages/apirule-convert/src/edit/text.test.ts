import { unwrap } from '@pureplane/core';
import { parseManifests } from '@pureplane/core/manifests';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { Document, visit } from 'yaml';
import { ory, rule } from '../../test/migration.js';
import { migrateApiRule } from '../index.js';
import { makeApiRule } from '../testing/index.js';
import { migrateText } from './index.js';

const migrated = (text, options?) => unwrap(migrateText(text, options)).text;
const OTHER = 'kind: Deployment\nimage:   shop:1.0  # {"$imagepolicy": "flux-system:shop"}\n';
const SHOP = `# The shop
${OTHER}---
apiVersion: "gateway.kyma-project.io/v1beta1"
kind: APIRule
metadata: {name: shop, namespace: demo}
spec:
  gateway: kyma-gateway.kyma-system.svc.cluster.local  # the default
  host: 'shop.example.com' # kpt-set: host

  rules:
  # Orders are public
  - path: /orders(/.*)? # with or without an id
    methods: [ GET ]
    accessStrategies:
    # no token needed
    - handler: no_auth
    # timeout: 5

  # Admins only
  - methods:
    - GET # read
    path: "/admin/.*"
    accessStrategies:
    - handler: jwt
      config:
        trusted_issuers: ['https://id.test']
        jwks_urls:
        - "https://id.test/keys" # rotated daily
  service: {port: 80, name: shop}
# The end
`;
const SHOP_V2 = `# The shop
${OTHER}---
apiVersion: "gateway.kyma-project.io/v2"
kind: APIRule
metadata: {name: shop, namespace: demo}
spec:
  gateway: kyma-system/kyma-gateway  # the default
  hosts:
  - 'shop.example.com' # kpt-set: host

  rules:
  # Orders are public
  - path: /orders # with or without an id
    methods: [ GET ]
    # no token needed
    noAuth: true
    # timeout: 5
  - path: /orders/{**}
    methods: [ GET ]
    noAuth: true

  # Admins only
  - methods:
    - GET # read
    path: "/admin/{**}"
    jwt:
      authentications:
      - issuer: 'https://id.test'
        jwksUri: "https://id.test/keys" # rotated daily
        fromHeaders:
        - name: Authorization
          prefix: "Bearer "
  service: {port: 80, name: shop}
# The end
`;

it.each([
  ['line feeds', (text) => text],
  ['CRLF and a byte order mark', (text) => `\ufeff${text.replaceAll('\n', '\r\n')}`],
  ['mixed line endings', (text) => text.replace('# The shop\n', '# The shop\r\n')],
  ['no final line feed', (text) => text.replace('\n# The end\n', '')],
])('changes only the lines that must, in a file with %s', (_, save) => {
  expect(migrated(save(SHOP))).toBe(save(SHOP_V2));
  expect(migrated(save(SHOP_V2))).toBe(save(SHOP_V2));
});

it('says where each rule went, and at which line it has a finding', () => {
  const { value, diagnostics } = migrateText(SHOP);
  expect(value.apiRules).toMatchObject([
    { status: 'migrated', ruleMap: [[0, 1], [2]], position: { line: 5 } },
  ]);
  expect(diagnostics.find(({ code }) => code === 'jwt-handler-changed').position.line).toBe(27);
});

it('gives no text if one APIRule of the file fails', () => {
  expect(migrateText(`${SHOP}---\n${SHOP.replace('/admin/.*', '/a[0-9]')}`).ok).toBe(false);
});

it('moves the host of v1alpha1 up, with its comment', () => {
  const head = (version) =>
    `apiVersion: gateway.kyma-project.io/${version}\nkind: APIRule\nmetadata:\n    name: a\nspec:\n`;
  const old = `${head('v1alpha1')}    service:\n        host: a.example.com # here\n        name: a\n        port: 80\n    gateway: x/y\n    rules: [{path: /.*, methods: [GET], accessStrategies: [{handler: noop}]}]\n`;
  expect(migrated(old)).toBe(
    `${head('v2')}    hosts:\n        - a.example.com # here\n    service:\n        name: a\n        port: 80\n    gateway: x/y\n    rules: [{path: "/{**}", methods: [GET], noAuth: true}]\n`,
  );
});

describe('any APIRule', () => {
  const anyRule = fc
    .record({
      path: fc.constantFrom('/.*', '/a(/.*)?', '/a/b', '/c|/d', '/e'),
      access: fc.constantFrom(['no_auth'], ['jwt', ory], ['noop'], ['unauthorized']),
      methods: fc.subarray(['GET', 'POST'], { minLength: 1 }),
      mutators: fc.constantFrom(
        undefined,
        [],
        [{ handler: 'header', config: { headers: { 'x-on': 'yes' } } }],
      ),
    })
    .map(({ path, access: [handler, config], ...rest }) => rule(path, handler, config, rest));
  const options = { overlaps: 'specific', keepCors: true };
  const apiRules = fc
    .array(anyRule, { minLength: 1, maxLength: 4 })
    .map((rules) => makeApiRule('v1beta1', { spec: { rules } }))
    .filter((apiRule) => migrateApiRule(apiRule, options).ok);
  const expectMigration = (apiRule, text) => {
    const edited = migrated(text, options);
    expect(unwrap(parseManifests(edited))).toEqual([unwrap(migrateApiRule(apiRule, options))]);
    expect(edited.match(/#c\d+/g)?.sort()).toEqual(text.match(/#c\d+/g)?.sort());
    expect(migrated(edited, options)).toBe(edited);
    return edited;
  };

  it('in any layout reads back as its migration, with each comment once', () => {
    const layout = fc.record({
      indent: fc.constantFrom(2, 4),
      indentSeq: fc.boolean(),
      defaultStringType: fc.constantFrom('PLAIN', 'QUOTE_SINGLE'),
      defaultKeyType: fc.constant('PLAIN'),
    });
    fc.assert(
      fc.property(apiRules, layout, fc.infiniteStream(fc.nat(9)), (apiRule, style, dice) => {
        const document = new Document(apiRule, { schema: 'yaml-1.1' });
        let count = 0;
        visit(document, {
          Node(key, node) {
            const roll = dice.next().value;
            if (roll === 0 && node.items && key !== null)
              return Object.assign(node, { flow: true }) && visit.SKIP;
            if (roll === 1 && key !== 'key' && !node.items) node.comment = `c${count++}`;
            if (roll === 2 && key !== 'value') node.commentBefore = `c${count++}`;
            if (roll === 3 && key !== 'value') node.spaceBefore = true;
          },
        });
        expectMigration(apiRule, document.toString(style));
      }),
    );
  });

  it('in JSON stays JSON, laid out as it was', () => {
    fc.assert(
      fc.property(apiRules, fc.constantFrom(2, '\t'), (apiRule, indent) => {
        const edited = expectMigration(apiRule, JSON.stringify(apiRule, undefined, indent));
        expect(edited).toBe(JSON.stringify(JSON.parse(edited), undefined, indent));
      }),
    );
  });
});

describe('a template', () => {
  const variable = (name) => `\${${name}}`;
  const chart = (version, host, access) => `{{- if .Values.expose }}
apiVersion: gateway.kyma-project.io/${version}
kind: APIRule
metadata:
  name: {{ include "shop.name" . }}
  labels:
    {{- include "shop.labels" . | nindent 4 }}
spec:
  ${host}{{ .Values.name }}.${variable('DOMAIN')}
  gateway: kyma-system/kyma-gateway
  service:
    name: "{{ .Release.Name }}"
    port: {{ .Values.port | default 80 }}
  rules:
    - path: /a
      methods: [GET]
      ${access}
{{- end }}
`;
  const old = chart(
    'v1beta1',
    'host: ',
    `accessStrategies:\n        - handler: jwt\n          config:\n            jwks_urls: ["{{ .Values.idp }}/keys"]\n            trusted_issuers:\n              - {{ .Values.idp | quote }}`,
  );

  it('keeps the values that are only moved', () => {
    const access = `jwt:\n        authentications:\n          - issuer: {{ .Values.idp | quote }}\n            jwksUri: "{{ .Values.idp }}/keys"\n            fromHeaders:\n              - name: Authorization\n                prefix: "Bearer "`;
    const expected = chart('v2', 'hosts:\n    - ', access);
    expect([migrated(old), migrated(expected)]).toEqual([expected, expected]);
  });

  it.each([
    [15, '/a', '{{ .Values.path }}'],
    [15, '/a', `/${variable('PREFIX')}/.*`],
    [18, 'handler: jwt', 'handler: {{ .Values.handler }}'],
    [10, 'kyma-system/kyma-gateway', '{{ .Values.gateway }}'],
    [15, '  rules:\n', '  rules:\n  {{- range .Values.paths }}\n'],
    [23, '{{- end }}', '{{- toYaml .Values.rules | nindent 4 }}\n{{- end }}'],
  ])('is refused at line %i when %j becomes %j', (line, text, replacement) => {
    expect(migrateText(old.replace(text, replacement))).toMatchObject({
      ok: false,
      diagnostics: [{ code: 'template-unmigratable', position: { line } }],
    });
  });

  it('is not what Oathkeeper fills in', () => {
    const text = SHOP.replace(
      '  service:',
      `    mutators: [{handler: header, config: {headers: {x-user: '{{ print .Subject }}'}}}]\n  service:`,
    );
    expect(migrateText(text).diagnostics.map(({ code }) => code)).toContain('mutator-unmigratable');
    expect(migrated(text, { dropMutators: true })).toBe(SHOP_V2);
  });
});
