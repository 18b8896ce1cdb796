import { chmodSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { cli, folderWith, sample } from './cli.js';

const shop = sample('apirule/shop-v1beta1.yaml');
const named = (name) => shop.replaceAll(/(name: |host: )shop/g, `$1${name}`);
const withoutIssuer = (text) => text.replace(/.*trusted_issuers.*\n/, '');
const textOf = (cwd, path) => readFileSync(join(cwd, path), 'utf8');

it('edits a file where it is, in its encoding and with its mode, once', async () => {
  const cwd = folderWith({
    'shop.yaml': Buffer.from(`\ufeff# ours\r\n${shop.replaceAll('\n', '\r\n')}`, 'utf16le'),
    'values.yaml': '{{',
  });
  chmodSync(join(cwd, 'shop.yaml'), 0o600);
  expect(await cli('migrate --write .', '', { cwd })).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('1 of 1 migrated'),
  });
  const written = readFileSync(join(cwd, 'shop.yaml'), 'utf16le');
  expect(written).toMatch(/^\ufeff# ours\r\napiVersion: gateway.kyma-project.io\/v2\r\n/);
  expect([statSync(join(cwd, 'shop.yaml')).mode & 0o777, readdirSync(cwd)]).toEqual([
    0o600,
    ['shop.yaml', 'values.yaml'],
  ]);
  expect(await cli('migrate --check .', '', { cwd })).toMatchObject({ code: 0, stdout: '' });
});

it('prints the diff with --check, and writes nothing', async () => {
  const cwd = folderWith({ 'shop.yaml': shop });
  const { code, stdout } = await cli('migrate --check shop.yaml', '', { cwd });
  expect([code, textOf(cwd, 'shop.yaml')]).toEqual([0, shop]);
  expect(stdout).toMatch(
    /^--- a\/shop.yaml\n\+\+\+ b\/shop.yaml\n@@.*\n-apiVersion: .*v1beta1\n\+apiVersion: .*v2\n/,
  );
});

it('leaves a file in which one APIRule fails, until a file of options settles it', async () => {
  const both = `${named('a')}---\n${withoutIssuer(named('b'))}`;
  const cwd = folderWith({
    'k8s/both.yaml': both,
    'k8s/c.yaml': named('c'),
    'options.yaml': 'demo/b:\n  issuers: {"https://id.example/jwks": "https://b.example"}\n',
    'bad.yaml': 'demo/b: {issuer: x}',
  });
  const failed = await cli('migrate --write k8s', '', { cwd });
  expect([failed.code, textOf(cwd, 'k8s/both.yaml')]).toEqual([1, both]);
  expect(failed.stdout).toMatch(/demo\/a is held back.*demo\/b needs a decision.*demo\/c migrated/s);
  expect(failed.stderr).toMatch(/both.yaml:\d+:\d+: error\[issuer-required\]/);
  expect((await cli('migrate --write k8s --options bad.yaml', '', { cwd })).code).toBe(2);
  expect((await cli('migrate --write k8s --options options.yaml', '', { cwd })).code).toBe(0);
  expect(textOf(cwd, 'k8s/both.yaml')).toContain('issuer: https://b.example');
});

it('gives a line for each APIRule, and says once what holds for all', async () => {
  const cwd = folderWith(
    Object.fromEntries(Array.from({ length: 20 }, (_, index) => [`${index}.yaml`, named(`app${index}`)])),
  );
  for (const args of ['migrate .', 'migrate --write .']) {
    const { stdout, stderr } = await cli(args, '', { cwd });
    expect((args.includes('write') ? stdout + stderr : stderr).split('\n').length).toBeLessThan(45);
  }
});

it('warns that it has not seen the overlays of a base', async () => {
  const tree = {
    'base/kustomization.yaml': 'resources: [shop.yaml]\n',
    'base/shop.yaml': shop.replace('/catalog/.*', '/catalog(/.*)?'),
  };
  expect((await cli('migrate --write base', '', { cwd: folderWith(tree) })).stderr).toContain(
    'overlays-unread',
  );
  expect((await cli('migrate --write .', '', { cwd: folderWith(tree) })).stderr).not.toContain(
    'overlays-unread',
  );
});

it('adds companions to the file of their APIRule', async () => {
  const cwd = folderWith({ 'shop.yaml': shop, 'cluster.yaml': sample('apirule/cluster.yaml') });
  expect(
    (await cli('migrate --write --companions --in-cluster-callers cluster.local/ns/demo/* .', '', { cwd }))
      .code,
  ).toBe(0);
  expect(textOf(cwd, 'shop.yaml')).toMatch(
    /\n---\napiVersion: security.istio.io\/v1\nkind: AuthorizationPolicy\n.*cluster.local\/ns\/demo\/\*/s,
  );
});

it('writes nothing while a companion that was asked for cannot be made', async () => {
  const cwd = folderWith({ 'shop.yaml': shop });
  const command = 'migrate --write --companions --in-cluster-callers cluster.local/ns/demo/* .';
  expect(await cli(command, '', { cwd })).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('0 of 1 migrated'),
    stderr: expect.stringContaining('companion-not-written'),
  });
  expect(textOf(cwd, 'shop.yaml')).toBe(shop);
});

it('says that an APIRule which is v2 already gets no companion', async () => {
  const cwd = folderWith({ 'orders.yaml': sample('change/before/orders.yaml') });
  const { stdout, stderr } = await cli('migrate --write --companions --in-cluster-callers a/* .', '', {
    cwd,
  });
  expect(stdout + stderr).toContain('warning[companion-not-written]');
});
