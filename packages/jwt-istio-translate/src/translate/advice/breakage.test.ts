import { unwrap } from '@pureplane/core';
import { expect, it } from 'vitest';
import {
  apiRule,
  basics,
  codesOf,
  issuer,
  jwt,
  now,
  open,
  oryJwt,
  strategy,
} from '../../../test/fixtures.js';
import { translate } from '../../../test/translating.js';
import { planApiRule } from '../../index.js';
import { makeGateway, makeService } from '../../testing/index.js';

const options = { inClusterCallers: [], isolateHost: true };
const setting = (headers, rule = open('/a')) => apiRule('v2', [{ ...rule, request: { headers } }]);
const cors = (more, version = 'v2') =>
  apiRule(version, [version === 'v2' ? open('/a') : strategy('no_auth', '/a')], {
    spec: { corsPolicy: { allowOrigins: [{ exact: 'https://a.example' }], ...more } },
  });
const reading = (more) =>
  apiRule('v2', [jwt('/a', 'GET', { authentications: [{ ...issuer.authentication, ...more }] })]);
const routeOf = (result) => unwrap(result).virtualService.spec.http[0];

it.each([
  ['path-invalid', apiRule('v1beta1', [strategy('allow', '/(?!docs/).*')])],
  ['path-invalid', apiRule('v2', [open('/{*}'.repeat(22))])],
  ['cors-invalid', cors({ allowOrigins: [{ regex: '*' }] })],
  ['cors-invalid', cors({ allowOrigins: [{ exact: '' }] })],
  ['host-invalid', apiRule('v1beta1', [strategy('allow', '/a')], { spec: { host: 'a_b.example.com' } })],
  [
    'gateway-invalid',
    apiRule('v1beta1', [strategy('allow', '/a')], { spec: { gateway: 'edge/my_gateway' } }),
  ],
  ['cors-invalid', cors({ allowMethods: ['get'] })],
  ['cors-invalid', cors({ allowHeaders: ['Accept, Origin'] })],
  ['authentication-invalid', reading({ jwksUri: 'file:///keys.json' })],
  ['authentication-invalid', reading({ fromParams: [''] })],
])('refuses with %s what Istio would, and lets upstream write it (%#)', (code, subject) => {
  expect(codesOf(translate(subject, options), 'error')).toEqual([code]);
  const emulated = translate(subject, { ...options, emulate: '3.10' });
  expect([emulated.ok, codesOf(emulated, 'warning')]).toEqual([true, [code]]);
});

it.each([
  [['host-rewritten'], setting({ Host: 'backend.internal' })],
  [['host-rewritten'], setting({ host: 'backend.internal' })],
  [[], setting({ Host: 'shop.example.com' })],
  [['token-overwritten'], setting({ Authorization: 'Basic YTpi' }, jwt('/a'))],
  [[], setting({ Authorization: 'Basic YTpi' })],
  [['path-invalid'], apiRule('v2', [open('/a//{*}')])],
  [['max-age-refused'], cors({ maxAge: '0s' }, 'v1beta1')],
  [[], cors({ maxAge: '1m30s' }, 'v1beta1')],
])('warns with %j (%#)', (codes, subject) => {
  expect(codesOf(translate(subject, options), 'warning')).toEqual(codes);
});

it.each([
  [{ Host: 'a.example', host: 'b.example' }, {}],
  [{ 'X-Rate': '100%' }, { envoyVariables: true }],
])('refuses the headers %j', (headers, more) => {
  expect(codesOf(translate(setting(headers), { ...options, ...more }), 'error')).toEqual(['header-invalid']);
});

it.each([
  ['1500ms', '1.500s', '1s'],
  ['0s', '0s', undefined],
  ['1us', '0.000001s', undefined],
])('writes the maxAge %s as upstream does, and plans one that Istio takes', (maxAge, written, planned) => {
  const subject = cors({ maxAge }, 'v1beta1');
  expect(routeOf(translate(subject)).corsPolicy.maxAge).toBe(written);
  const { actions } = unwrap(planApiRule(subject, { objects: basics, now }));
  const { spec } = actions.find(({ object }) => object?.kind === 'VirtualService').object;
  expect(spec.http[0].corsPolicy.maxAge).toBe(planned);
});

it("lets Envoy fill in the client's certificate, and nothing else", () => {
  const subject = setting({
    'X-Client': '%DOWNSTREAM_PEER_SUBJECT%',
    'X-Mixed': '%DOWNSTREAM_PEER_URI_SAN% %REQ(cookie)% 5%',
  });
  const gateway = makeGateway();
  for (const server of gateway.spec.servers) server.tls = { mode: 'MUTUAL' };
  const result = translate(subject, { ...options, objects: [makeService(), gateway] });
  expect(routeOf(result).headers.request.set).toMatchObject({
    'X-Client': '%DOWNSTREAM_PEER_SUBJECT%',
    'X-Mixed': '%DOWNSTREAM_PEER_URI_SAN% %%REQ(cookie)%% 5%%',
  });
  expect(result.diagnostics.filter(({ severity }) => severity === 'warning')).toMatchObject([
    { code: 'upstream-header-expanded', path: expect.arrayContaining(['X-Mixed']) },
  ]);
  expect(codesOf(translate(subject, options), 'warning')).toContain('certificate-header-forgeable');
});

it('names the v1beta1 APIRule that its policies shut out', () => {
  const legacy = apiRule('v1beta1', [strategy('allow', '/.*')], {
    name: 'old',
    spec: { host: 'old.example.com' },
  });
  const warningsOf = (more) =>
    translate(apiRule('v2', [open('/a')]), {
      ...options,
      objects: [...basics, legacy],
      ...more,
    }).diagnostics.filter(({ severity }) => severity === 'warning');
  expect(warningsOf({})).toMatchObject([
    { code: 'neighbour-cut-off', message: expect.stringContaining('old') },
  ]);
  expect(warningsOf({ jwtHandler: 'istio' })).toEqual([]);
});

it.each([
  [{ name: 'tcp-web' }, ['service-port-tcp']],
  [{ name: 'http', appProtocol: 'tcp' }, ['service-port-tcp']],
  [{ name: 'https' }, ['service-port-tcp']],
  [{ name: 'tcp', appProtocol: 'http' }, []],
  [{ name: 'web' }, []],
])('on the port %j warns with %j', (port, codes) => {
  const service = { ...makeService(), spec: { selector: { app: 'shop' }, ports: [{ port: 8080, ...port }] } };
  expect(
    codesOf(translate(apiRule('v2', [jwt('/a')]), { ...options, objects: [service] }), 'warning'),
  ).toEqual(codes);
});

const header = (value) => ({ handler: 'header', config: { headers: { 'X-User': value } } });
const mutating = (...mutators) => oryJwt('/a', 'GET', {}, { mutators });
const introspecting = (config) => strategy('oauth2_introspection', '/a', 'GET', config);

it.each([
  [['mutator-undone'], mutating(header('{{ print .Subject }}'), { handler: 'noop' })],
  [[], mutating({ handler: 'noop' }, header('{{ print .Extra.org.id | upper }}'))],
  ...['/a\\_b', '/\\pL+', '/\\Qa.b\\E', '/(?U).*x'].map((path) => [
    ['oathkeeper-path-invalid'],
    oryJwt(path),
  ]),
  [[], strategy('allow', '/a\\_b')],
  ...[{ token_from: {} }, { token_from: { header: 'a', cookie: 'b' } }, { cache: {} }].map((config) => [
    ['oathkeeper-config-invalid'],
    oryJwt('/a', 'GET', config),
  ]),
  [['oathkeeper-config-invalid'], introspecting({ jwks_urls: [] })],
  [['oathkeeper-config-invalid'], introspecting({ retry: { max_delay: 'long' } })],
  [[], introspecting({ retry: { max_delay: '2s' }, token_from: { cookie: 'id' } })],
  ...['{{ .Subject', '{{ .User }}', '{{ shout .Subject }}', 7].map((value) => [
    ['oathkeeper-config-invalid'],
    mutating(header(value)),
  ]),
  [['oathkeeper-config-invalid'], mutating({ handler: 'headers' })],
])('warns with %j of what Oathkeeper does (%#)', (codes, rule) => {
  expect(codesOf(translate(apiRule('v1beta1', [rule])), 'warning')).toEqual(codes);
});
