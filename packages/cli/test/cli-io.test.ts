import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { Readable, Writable } from 'node:stream';
import { unwrap } from '@pureplane/core';
import { parseManifests } from '@pureplane/core/manifests';
import { describe, expect, it } from 'vitest';
import { loadCommands } from '../src/commands/index.js';
import { Capture, cli, folderWith, sample } from './cli.js';

const COMMANDS = await loadCommands();
const shop = sample('apirule/shop-v1beta1.yaml');
const billing = sample('apirule/billing-v1beta2.yaml');
const named = (name) => shop.replace('name: shop\n', `name: ${name}\n`);

describe('the command line', () => {
  it.each(COMMANDS)('has help for $name, with every flag', async ({ name, flags }) => {
    expect((await cli('--help')).stdout).toContain(`\n  ${name} `);
    const help = await cli(`${name} --help`);
    expect(help.code).toBe(0);
    for (const flag of Object.values(flags)) expect(help.stdout).toContain(`--${flag.name}`);
    expect(await cli(`-- help ${name}`)).toEqual(help);
  });

  it.each([
    ['conver', 'Start with a command: convert,'],
    ['convert', 'Give --to v1beta1|'],
    ['convert --to v3', '--to takes one of'],
    ['convert --to v2 --to v1beta1', 'only once'],
    ['validate --fast', "Unknown option '--fast'"],
    ['validate --limit size=1', 'maxInputBytes'],
    ['validate - --objects -', 'read only once'],
    ['simulate GET shop.example.com', 'a method and a URL'],
    ['simulate GET https://a.example --claims [1]', 'a JSON object'],
    ['can-i get pods --as ada --cluster team', 'both --kcp and --cluster'],
    ['migrate --access 0={"jwt":{"authentications":7}}', '--access jwt.authentications: '],
    ['migrate --access 0={}', '--access is invalid: '],
    ['vcap', '--app GUID'],
  ])('refuses %s', async (args, complaint) => {
    expect(await cli(args, shop)).toEqual({
      code: 2,
      stdout: '',
      stderr: expect.stringContaining(complaint),
    });
  });

  it('does not wait for someone to type the input', async () => {
    const stdin = Object.assign(new Readable({ read() {} }), { isTTY: true });
    expect((await cli('validate', '', { stdin })).code).toBe(2);
  });
});

describe('input', () => {
  it('walks folders in order, reads each file once, and passes over what is hidden or foreign', async () => {
    const cwd = folderWith({
      'b.YML': named('b'),
      'a/deep.yaml': Buffer.from(`\ufeff${named('a').replaceAll('\n', '\r\n')}`, 'utf16le'),
      '.git/x.yaml': '[',
      'node_modules/x.json': '[',
      'README.md': '[',
    });
    symlinkSync(cwd, join(cwd, 'loop'));
    const { code, stdout } = await cli('validate --json . b.YML', '', { cwd });
    expect([code, JSON.parse(stdout).results.map(({ file }) => file)]).toEqual([
      0,
      [join('a', 'deep.yaml'), 'b.YML'],
    ]);
  });

  it('goes on after a missing file and a broken document, whose text it does not quote', async () => {
    const secret = 'apiVersion: v1\nkind: Secret\nstringData:\n  password: "hunter2\\q"\n';
    const { code, stdout, stderr } = await cli(
      'convert -q --to v1beta1 nowhere.yaml -',
      `${secret}---\n${shop}`,
    );
    expect([code, unwrap(parseManifests(stdout))]).toEqual([3, unwrap(parseManifests(shop))]);
    expect(stderr).toMatch(
      /^nowhere.yaml: error\[file-unreadable\].*\n<stdin>:4:21: error\[syntax-invalid\]: Unknown/s,
    );
    expect(stderr).not.toContain('hunter2');
  });

  it('stops reading at the limit, which a flag changes', async () => {
    const stdin = new Readable({ read: () => stdin.push('# endless\n') });
    const { code, stderr } = await cli('validate --limit maxInputBytes=1000', '', { stdin });
    expect([code, stderr]).toEqual([3, expect.stringContaining('raise --limit maxInputBytes')]);
    expect((await cli('validate --limit maxRules=1', shop)).code).toBe(1);
  });
});

describe('a repository', () => {
  const repository = {
    'base/shop.yaml': shop,
    'base/kustomization.yaml': 'resources: [shop.yaml]\n',
    'prod/Kustomization': 'resources: [../base]\npatches:\n- path: host.yaml\n- path: ops.yaml\n',
    'prod/host.yaml': `${shop.split('spec:')[0]}spec: {host: prod.example.com}\n`,
    'prod/ops.yaml': '- {op: remove, path: /spec/timeout}\n',
    'chart/Chart.yaml': 'apiVersion: v2\nname: shop\n',
    'chart/values.yaml': 'host: a\n',
    'chart/templates/rule.yaml': shop.replace('name: shop', 'name: "{{ .Release.Name }}"'),
    'package.json': '{"name":"shop"}',
  };

  it('is read without the files that hold no manifest, and a template is told to be rendered', async () => {
    const cwd = folderWith(repository);
    const { code, stdout, stderr } = await cli('validate -q .', '', { cwd });
    expect([code, stdout]).toEqual([3, 'base/shop.yaml:1:1: APIRule demo/shop is valid\n']);
    expect(stderr).toMatch(
      /^chart.templates.rule.yaml: error\[template-unrendered\].*\n.*helm template.*\n$/,
    );
    for (const glob of ['templates', 'chart/**', './chart/', 'rule.*'])
      expect(await cli(`validate -q . --exclude ${glob}`, '', { cwd })).toEqual({
        code: 0,
        stdout,
        stderr: '',
      });
  });

  it.each(['validate', 'can-i get pods --as ada', 'simulate GET https://a.example', 'plan-credentials'])(
    'without any object gives no answer to %s',
    async (args) => {
      const cwd = folderWith({ 'values.yaml': 'a: 1' });
      for (const path of ['.', 'values.yaml', '-'])
        expect(await cli(`${args} ${path}`, '', { cwd })).toEqual({
          code: 3,
          stdout: '',
          stderr: expect.stringContaining('input-empty'),
        });
    },
  );

  it('passes --strict once its warnings are accepted, which errors cannot be', async () => {
    const odd = shop.replace('spec:', 'spec:\n  colour: red');
    expect((await cli('convert --to v1beta1 --strict', odd)).code).toBe(1);
    expect(await cli('convert --to v1beta1 --strict --ignore field-unknown', odd)).toMatchObject({
      code: 0,
      stderr: '',
    });
    expect((await cli('validate --ignore value-unsupported', shop.replace('[GET]', '[get]'))).code).toBe(1);
  });
});

describe('output', () => {
  const nasty = 'x\u001b[2J\u009b31m\u0007\r\u202e\nforged';
  const quoted = JSON.stringify(nasty);
  const configMap = { apiVersion: 'v1', kind: 'ConfigMap', data: { [nasty]: nasty, bidi: 'a\u202eb' } };
  const manifests = [named(quoted), shop.replace('/orders', quoted), JSON.stringify(configMap)].join('---\n');
  const event = {
    verb: nasty,
    user: { username: nasty },
    requestReceivedTimestamp: nasty,
    requestURI: nasty,
  };

  it.each([
    [['convert', '--to', 'v2'], manifests],
    [['migrate'], manifests],
    [['validate', '-', nasty], manifests],
    [['translate'], manifests],
    [['simulate', 'GET', `https://shop.example.com/${nasty}`], shop],
    [['vcap', '--credentials', `${nasty}=-`], `{"a":${quoted}}`],
    [['binding-secret', '--name', nasty], `{"a":${quoted}}`],
    [['plan-credentials'], sample('korifi/legacy.yaml').replaceAll('name: db', `name: ${quoted}`)],
    [['can-i', nasty, nasty, '--as', nasty], ''],
    [['explain'], JSON.stringify(event)],
    [['validate', `--${nasty}`], ''],
  ])('keeps users’ text from steering the terminal in case %#', async (args, input) => {
    for (const format of [[], ['--json']]) {
      const { code, stdout, stderr } = await cli([...args, ...format], input);
      expect(code).toBeLessThan(4);
      expect(stdout + stderr).not.toBe('');
      expect(stdout + stderr).not.toMatch(/[^\P{Cc}\n]|\p{Bidi_Control}|^forged/mu);
    }
  });

  it.each(['convert --to v2', 'convert --to v2 --json'])(
    'escapes without changing a value in %s',
    async (args) => {
      expect(unwrap(parseManifests((await cli(args, JSON.stringify(configMap))).stdout))).toEqual([
        configMap,
      ]);
    },
  );

  it('shows progress and colour in a terminal only, and leaves no progress behind', async () => {
    const stderrOf = async (isTTY, env, step) => {
      let time = 0;
      const [stderr, now] = [new Capture(isTTY), () => new Date(time++ * step)];
      await cli('translate --assume-services', `${billing}---\n${billing}`, { stderr, env, now });
      return stderr.text;
    };
    const slow = await stderrOf(true, {}, 1000);
    expect(slow).toContain('APIRule 2 of 2\r\u001b[K\u001b[2m<stdin>');
    expect(await stderrOf(true, { NO_COLOR: '1' }, 0)).not.toContain('\u001b');
    expect(await stderrOf(false, {}, 1000)).not.toContain('\u001b');
  });

  it.each([
    ['EPIPE', 1, ''],
    ['ENOSPC', 4, 'pureplane: The result could not be written (ENOSPC).\n'],
  ])('answers %s on standard output with the exit code %i', async (fault, code, stderr) => {
    const stdout = new Writable({
      write: (_, __, done) => done(Object.assign(new Error(), { code: fault })),
    });
    expect(
      await cli('can-i get nodes --as ada rbac --ignore rule-unmatchable', '', { stdout }),
    ).toMatchObject({ code, stderr });
  });
});
