import { unwrap } from '@pureplane/core';
import { parseManifests } from '@pureplane/core/manifests';
import { createTokenIssuer } from '@pureplane/jwt-istio-translate/testing';
import { describe, expect, it } from 'vitest';
import { cli, folderWith, jsonLines, sample } from './cli.js';

const [shop, billing, cluster] = ['shop-v1beta1', 'billing-v1beta2', 'cluster'].map((name) =>
  sample(`apirule/${name}.yaml`),
);
const read = (text) => unwrap(parseManifests(text));
const kindsOf = (text) => read(text).map(({ kind }) => kind);
const join = (...documents) => documents.join('---\n');
const withoutIssuer = shop.replace(/.*trusted_issuers.*\n/, '');
const ORDERS = 'https://shop.example.com/orders';
const INVOICES = 'https://billing.example.com/invoices';

describe('convert', () => {
  it('goes there and back, and keeps the other objects in their places', async () => {
    const there = await cli('convert --to v1beta1', join(cluster, billing, cluster));
    expect(read(there.stdout)[6].apiVersion).toBe('gateway.kyma-project.io/v1beta1');
    const back = await cli('convert --to v1beta2', there.stdout);
    expect([there.code, back.code]).toEqual([0, 0]);
    expect(read(back.stdout)).toMatchObject(read(join(cluster, billing, cluster)));
  });

  it('writes an APIRule that fails as it came, and converts the next', async () => {
    const bad = billing.replace('port: 8080', 'port: http');
    const { code, stdout, stderr } = await cli('convert --to v2 --json', join(bad, billing));
    const { kind, items } = JSON.parse(stdout);
    expect([code, kind, items[0], items[1].apiVersion]).toEqual([
      1,
      'List',
      read(bad)[0],
      'gateway.kyma-project.io/v2',
    ]);
    expect(jsonLines(stderr)[0]).toMatchObject({ severity: 'error', file: '<stdin>', position: { line: 9 } });
  });

  it('fails on rules that the version cannot show only if asked to', async () => {
    expect((await cli('convert --to v2', shop)).code).toBe(0);
    expect((await cli('convert --to v2 --unconvertible-rules fail', shop)).code).toBe(1);
  });
});

describe('migrate', () => {
  it('writes v2, and the comparison to standard error', async () => {
    const { code, stdout, stderr } = await cli('migrate', join(shop, cluster));
    expect(code).toBe(0);
    expect(read(stdout)[0].spec.rules[0]).toEqual({ path: '/catalog/{**}', methods: ['GET'], noAuth: true });
    expect(read(stdout).slice(1)).toEqual(read(cluster));
    expect(stderr).toMatch(/wider +401 → 200 +GET \/orders +when the token expired less than a minute ago/);
  });

  it('gives the comparison in JSON, and warns of wider access', async () => {
    const { code, stdout, stderr } = await cli('migrate --json --strict apirule/shop-v1beta1.yaml');
    expect(code).toBe(1);
    expect(JSON.parse(stdout).comparisons).toMatchObject([{ object: { name: 'shop' }, exhaustive: true }]);
    expect(jsonLines(stderr).map((found) => found.code)).toContain('access-wider');
    expect(JSON.parse((await cli('migrate --json --no-compare', shop)).stdout).comparisons).toEqual([]);
  });

  it('names the flag that settles a failure', async () => {
    const failed = await cli('migrate', withoutIssuer);
    expect([failed.code, read(failed.stdout)]).toEqual([1, read(withoutIssuer)]);
    expect(failed.stderr).toContain('Give the iss claim of your tokens with --issuer.');
    for (const issuer of ['https://a.example', 'https://id.example/jwks=https://a.example']) {
      const { stdout } = await cli(`migrate --issuer ${issuer}`, withoutIssuer);
      expect(read(stdout)[0].spec.rules[1].jwt.authentications[0].issuer).toBe('https://a.example');
    }
  });

  it('takes paths and access, the latter for one APIRule only', async () => {
    const args = 'migrate --paths /catalog/.*=/catalog/{*} --access 1={"noAuth":true}';
    const { stdout, stderr } = await cli(args, shop);
    expect(read(stdout)[0].spec.rules).toMatchObject([{ path: '/catalog/{*}' }, { noAuth: true }]);
    expect(stderr).toMatch(/wider +401 → 200 +GET \/orders +when the request has no token/);
    expect(await cli(args, join(shop, billing))).toMatchObject({ code: 2, stdout: '' });
  });

  it('compares under the toggle that it migrates under, and with a short host', async () => {
    const stored = (await cli('convert --to v1beta1', billing)).stdout;
    const forIstio = stored.replace(/ {2}annotations:\n.*\n/, '').replace('billing.example.com', 'billing');
    expect(JSON.parse((await cli('migrate --json', forIstio)).stdout).comparisons).toHaveLength(1);
  });

  it('says so when it cannot compare', async () => {
    const { code, stdout, stderr } = await cli('migrate --emulate v1beta2-era', shop);
    expect([code, read(stdout)[0].apiVersion]).toEqual([0, 'gateway.kyma-project.io/v2']);
    expect(stderr).toContain('warning[comparison-not-run]');
  });
});

describe('validate', () => {
  it('places each diagnostic in its own APIRule, even among namesakes', async () => {
    const { code, stdout, stderr } = await cli('validate -q', join(shop.replace('[GET]', '[get]'), shop));
    expect(code).toBe(1);
    expect(stdout).toBe(
      '<stdin>:1:1: APIRule demo/shop is invalid\n<stdin>:24:1: APIRule demo/shop is valid\n',
    );
    expect(stderr).toMatch(
      /^<stdin>:12:17: error\[value-unsupported\] APIRule demo\/shop spec.rules\[0\].methods\[0\]/,
    );
  });

  it('checks the sidecar with the objects of --objects', async () => {
    const cwd = folderWith({
      'billing.yaml': billing,
      'cluster.yaml': cluster.replace(/.*istio-proxy.*\n/g, ''),
    });
    const { code, stdout, stderr } = await cli('validate --json billing.yaml --objects .', '', { cwd });
    expect([code, JSON.parse(stdout).results]).toMatchObject([1, [{ file: 'billing.yaml', valid: false }]]);
    expect(jsonLines(stderr).map((found) => found.code)).toContain('sidecar-missing');
    expect((await cli('validate --complete --strict apirule')).code).toBe(0);
  });

  it('does not pass an input without APIRules, or with a misspelt kind', async () => {
    expect(await cli('validate', cluster)).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('no APIRule'),
    });
    for (const kind of ['ApiRule', 'APIRule.', 'APIRules', 'ＡＰＩRule']) {
      expect((await cli('validate', join(shop, billing.replace('APIRule', kind)))).code).toBe(1);
    }
  });
});

describe('translate', () => {
  it('follows the toggle for v1beta1 alone', async () => {
    const translate = async (args, input) =>
      kindsOf((await cli(`translate --objects apirule/cluster.yaml${args}`, input)).stdout);
    expect(await translate('', shop)).toEqual(['Rule', 'VirtualService']);
    expect(await translate(' --jwt-handler ory', billing)).toEqual([
      'RequestAuthentication',
      'AuthorizationPolicy',
      'AuthorizationPolicy',
      'VirtualService',
    ]);
  });

  it('makes up a selector only when told to, and goes on with the other APIRules', async () => {
    const { code, stdout, stderr } = await cli('translate', join(billing, shop));
    expect([code, kindsOf(stdout)]).toEqual([1, ['Rule', 'VirtualService']]);
    expect(stderr).toContain('--assume-services');
    const short = billing.replace('billing.example.com', 'billing');
    const [first, , , last] = read(
      (await cli('translate --assume-services --domain a.example', short)).stdout,
    );
    expect([first.spec.selector.matchLabels, last.spec.hosts]).toEqual([
      { app: 'billing' },
      ['billing.a.example'],
    ]);
  });
});

describe('simulate', () => {
  const send = async (args, input = '') => {
    const { code, stdout } = await cli(`simulate --json ${args}`, input);
    const { status, decidedBy } = JSON.parse(stdout);
    return [code, status, decidedBy];
  };

  it.each([
    [`GET ${ORDERS}`, [1, 401, 'oathkeeper']],
    [`get ${ORDERS} --claims {"scope":"orders"}`, [0, 200, 'workload']],
    [`GET ${ORDERS} --claims {"scope":"other"}`, [1, 401, 'oathkeeper']],
    [`GET ${INVOICES}`, [1, 403, 'sidecar-rbac']],
    [`GET ${INVOICES} --claims {"exp":1}`, [1, 401, 'sidecar-jwt']],
    [`GET ${INVOICES}?access_token={token} --claims {}`, [0, 200, 'workload']],
    [`GET ${INVOICES} --claims {} -H x-other:{token}`, [1, 403, 'sidecar-rbac']],
    ['GET https://shop.example.com', [1, 404, 'gateway']],
  ])('decides %s', async (request, expected) => {
    expect(await send(`${request} apirule`)).toEqual(expected);
  });

  it('checks a real token against a file of keys, and never shows it', async () => {
    const issuer = await createTokenIssuer({ issuer: 'https://id.example' });
    const token = await issuer.sign();
    const cwd = folderWith({
      'keys.json': JSON.stringify(Object.values(issuer.jwks)[0]),
      'bad.json': 'null',
    });
    const args = ['simulate', '--json', 'GET', INVOICES, '-H', `Authorization: Bearer ${token}`, '--jwks'];
    const { code, stdout } = await cli([...args, 'https://id.example/jwks=keys.json'], billing, { cwd });
    expect([code, stdout.includes(token)]).toEqual([0, false]);
    expect((await cli([...args, 'https://id.example/jwks=bad.json'], billing, { cwd })).code).toBe(3);
  });

  it('puts a translation in the place of the deployed objects, unless told to use those', async () => {
    const deployed = (await cli('translate', shop)).stdout;
    const edited = join(deployed, shop.replace('[orders]', '[admin]'));
    const request = `GET ${ORDERS} --claims {"scope":"admin"}`;
    expect(await send(request, edited)).toEqual([0, 200, 'workload']);
    expect(await send(`${request} --deployed`, edited)).toEqual([1, 401, 'oathkeeper']);
  });
});
