import { describe, expect, it } from 'vitest';
import { Capture, cli, folderWith } from './cli.js';

const JWT = 'jwt: {authentications: [{issuer: "https://id.example", jwksUri: "https://id.example/keys"}]}';
const rule = (path, access = 'noAuth: true', methods = 'GET') =>
  `    - {path: "${path}", methods: [${methods}], ${access}}\n`;
const shop = (...rules) => `apiVersion: v1
kind: Service
metadata: {name: shop, namespace: demo}
spec: {selector: {app: shop}, ports: [{name: http, port: 80, targetPort: 8080}]}
---
apiVersion: gateway.kyma-project.io/v2
kind: APIRule
metadata: {name: shop, namespace: demo}
spec:
  hosts: [shop.example.com]
  gateway: kyma-system/kyma-gateway
  service: {name: shop, port: 80}
  rules:
${rules.join('')}`;
const binding = (role, name = 'ada') => `---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: ${JSON.stringify(name)}}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: ${role}}
subjects: [{apiGroup: rbac.authorization.k8s.io, kind: User, name: ada}]
`;
const filter = (value) => `---
apiVersion: networking.istio.io/v1alpha3
kind: EnvoyFilter
metadata: {name: proxy-protocol, namespace: istio-system}
spec: {configPatches: [{patch: {value: {a: ${value}}}}]}
`;
const [closed, opened] = [
  shop(rule('/health'), rule('/orders/{**}', JWT)),
  shop(rule('/health'), rule('/orders/{**}')),
];

function diff(base, head, flags = '', more = {}, host = {}) {
  const cwd = folderWith({ 'base/shop.yaml': base, 'head/shop.yaml': head, ...more });
  return cli(`diff base head ${flags}`.trim(), '', { cwd, ...host });
}
const json = async (base, head, flags = '') =>
  JSON.parse((await diff(base, head, `--format json ${flags}`)).stdout);

describe('diff', () => {
  it('shows one edit in a few lines, at its rule', async () => {
    const { code, stdout, stderr } = await diff(closed, opened);
    expect([code, stderr]).toEqual([1, '']);
    expect(stdout.replace(/\[\w{16}\]/, '[…]').split('\n')).toEqual([
      'head/shop.yaml:15: APIRule demo/shop, spec.rules[1]',
      '  opens     GET /orders/{**} on shop.example.com now lets in anyone (403 becomes 200 at demo/shop:8080). […]',
      expect.stringContaining('more changes let nobody new in'),
      "Kyma's default Gateway, kyma-system/kyma-gateway, was not given and is assumed.",
      '1 opening.',
      '',
    ]);
  });

  it('passes a change that only closes, and colours a terminal', async () => {
    const stdout = new Capture(true);
    expect((await diff(opened, closed, '', {}, { stdout })).code).toBe(0);
    expect(stdout.text).toContain('\u001b[32mNothing opens.');
  });

  it('predicts release 3.10 unless told not to', async () => {
    const [base, head] = [shop(rule('/', JWT)), shop(rule('/', JWT), rule('/{**}'))];
    const opensRoot = async (flags) =>
      (await json(base, head, flags)).changes
        .filter(({ kind }) => kind === 'wider')
        .some(({ request }) => request.path === '/');
    expect([await opensRoot(''), await opensRoot('--emulate none')]).toEqual([true, false]);
  });

  it('takes one side from standard input, and refuses a HEAD with nothing in it', async () => {
    const cwd = folderWith({ 'base.yaml': closed });
    expect([
      (await cli('diff base.yaml -', opened, { cwd })).code,
      (await cli('diff base.yaml -', '', { cwd })).code,
    ]).toEqual([1, 3]);
  });

  it('accepts an opening by a fingerprint that survives reordering, and reports a stale one', async () => {
    const [{ fingerprint }] = (await json(closed, opened)).changes;
    const reordered = shop(rule('/orders/{**}'), rule('/health')).replace(
      'hosts: [shop.example.com]',
      'hosts:\n    - shop.example.com',
    );
    const accepted = { 'ok.txt': `# reviewed\r\n${fingerprint}  orders are public\r\n0123456789abcdef\r\n` };
    expect(await diff(closed, reordered, '--accept ok.txt', accepted)).toMatchObject({
      code: 0,
      stderr: expect.stringMatching(/^ok.txt:3:1: .*accept-stale/),
    });
    expect(
      (
        await diff(
          closed,
          shop(rule('/health'), rule('/orders/{**}', undefined, 'GET, POST')),
          '--accept ok.txt',
          accepted,
        )
      ).code,
    ).toBe(1);
  });

  it.each([
    [1, closed + filter(1), closed + filter(2), ''],
    [0, closed + filter(1), closed + filter(1), ''],
    [1, opened + filter(1), closed + filter(1), ''],
    [0, opened + filter(1), closed + filter(1), '--harmless EnvoyFilter/istio-system/proxy-protocol'],
  ])('exits with %i beside an EnvoyFilter (%#)', async (code, base, head, flags) => {
    expect((await diff(base, head, flags)).code).toBe(code);
  });

  it('does not take a changed patch for no change', async () => {
    const files = (value) => ({
      'kustomization.yaml': 'patches: [{path: patch.yaml}]',
      'patch.yaml': `a: ${value}`,
    });
    const more = Object.fromEntries(
      ['base', 'head'].flatMap((side, value) =>
        Object.entries(files(value)).map(([name, text]) => [`${side}/${name}`, text]),
      ),
    );
    expect(await diff(closed, closed, '', more)).toMatchObject({
      code: 1,
      stdout: expect.stringContaining('head/patch.yaml'),
    });
  });

  it('never says that nothing opens of input that it could not read', async () => {
    expect(
      await diff(closed, closed, '', { 'head/bad.yaml': 'apiVersion: v1\nkind: Service\nspec: [' }),
    ).toMatchObject({
      code: 3,
      stdout: expect.stringContaining('could not be read'),
    });
  });

  it('has one entry for a binding, and the way to cluster-admin that it makes', async () => {
    expect((await json(closed, closed + binding('view'))).rbac).toMatchObject([
      { kind: 'wider', locations: [{ file: 'head/shop.yaml' }] },
    ]);
    expect(await json(closed, closed + binding('cluster-admin'))).toMatchObject({
      passes: false,
      escalations: [{ subject: { name: 'ada' } }],
    });
  });

  it('keeps users’ text from becoming Markdown', async () => {
    const { stdout } = await diff(
      closed,
      closed + binding('view', '<img src=x>|[a](b) @team `c`'),
      '--format markdown',
    );
    expect(stdout).toContain('&#60;img src=x&#62;\\|\\[a\\]\\(b\\) @<span></span>team \\`c\\`');
  });

  it('writes SARIF with a location and a fingerprint', async () => {
    const { version, runs } = JSON.parse((await diff(closed, opened, '--format sarif')).stdout);
    expect([version, runs[0].results]).toMatchObject([
      '2.1.0',
      [
        {
          ruleId: 'access-wider',
          level: 'error',
          locations: [
            { physicalLocation: { artifactLocation: { uri: 'head/shop.yaml' }, region: { startLine: 15 } } },
          ],
          partialFingerprints: { 'pureplane/v1': expect.stringMatching(/^[\da-f]{16}$/) },
        },
      ],
    ]);
  });
});

describe('audit', () => {
  it('lists open routes first, and who is cluster-admin', async () => {
    const { code, stdout } = await cli(
      'audit',
      shop(rule('/orders/{**}', JWT), rule('/health')) + binding('cluster-admin'),
    );
    expect(code).toBe(0);
    expect(stdout).toMatch(
      /GET \/health +nothing +demo\/shop:8080 +<stdin>:15\n.*GET \/orders\/\{\*\*\} +any token of "https:\/\/id.example".*User ada is cluster-admin/s,
    );
  });

  it("fails where Kyma's controller leaves a protected path open", async () => {
    const { code, stdout } = await cli('audit --json', shop(rule('/', JWT), rule('/{**}')));
    expect([code, JSON.parse(stdout).findings]).toMatchObject([1, [{ code: 'protected-path-open' }]]);
  });

  it('names the APIRules that are still v1beta1', async () => {
    expect(JSON.parse((await cli('audit --json apirule')).stdout).legacy).toContainEqual(
      expect.objectContaining({ name: 'shop' }),
    );
  });
});

describe('simulate', () => {
  it('warns where Kyma would answer otherwise', async () => {
    const { stdout, stderr } = await cli(
      'simulate GET https://shop.example.com/',
      shop(rule('/', JWT), rule('/{**}')),
    );
    expect([stdout.slice(0, 3), stderr]).toEqual(['403', expect.stringContaining('upstream-root-opened')]);
  });

  it('takes the scheme, the address and the certificate', async () => {
    const gateway = `---
apiVersion: networking.istio.io/v1
kind: Gateway
metadata: {name: kyma-gateway, namespace: kyma-system}
spec: {selector: {istio: ingressgateway}, servers: [{port: {number: 443, protocol: HTTPS}, tls: {mode: MUTUAL}, hosts: ["*"]}]}
`;
    const statusOf = async (args, input) =>
      JSON.parse((await cli(`simulate --json GET ${args}`, input)).stdout).status;
    expect([
      await statusOf('http://shop.example.com/health', closed),
      await statusOf('https://shop.example.com/health', closed + gateway),
      await statusOf(
        'https://shop.example.com/health --client-certificate --source-ip 192.0.2.1',
        closed + gateway,
      ),
    ]).toEqual([301, 0, 200]);
  });
});
