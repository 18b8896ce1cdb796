import { unwrap } from '@pureplane/core';
import { parseManifests } from '@pureplane/core/manifests';
import { makeLegacyInstance } from '@pureplane/credentials-migrate/testing';
import { describe, expect, it } from 'vitest';
import { cli, folderWith, sample } from './cli.js';

const legacy = sample('korifi/legacy.yaml');
const credentialsIn = (text) => JSON.parse(text)['user-provided'].map(({ credentials }) => credentials);

describe('vcap', () => {
  it('keeps the credentials as written, also from PowerShell’s UTF-16', async () => {
    const file = Buffer.from('\ufeff{"z": 9007199254740993,\r\n "1": {"é": 1.0}}\r\n', 'utf16le');
    const { code, stdout } = await cli('vcap --credentials db=-', file);
    expect(code).toBe(0);
    expect(stdout).toContain('"credentials":{"z":9007199254740993,"1":{"é":1.0}},');
  });

  it('finds an app’s bindings, and adds those of files', async () => {
    const { stdout } = await cli('vcap --json --app web --credentials s2=korifi/credentials.json', legacy);
    expect(credentialsIn(JSON.parse(stdout).text)).toEqual([
      { password: 'not-a-secret', type: 'postgresql' },
      { a: 'b', c: { d: 'e' } },
    ]);
  });

  it('does not guess at an unknown or an ambiguous app', async () => {
    expect(await cli('vcap --app wbe', legacy)).toMatchObject({ code: 1, stdout: '' });
    const twice = `${legacy}---\n${legacy.replaceAll('space-1', 'space-2')}`;
    expect(await cli('vcap --app web', twice)).toMatchObject({ code: 2, stdout: '' });
    expect(credentialsIn((await cli('vcap --app web -n space-2', twice)).stdout)).toHaveLength(1);
  });

  it.each([
    ['{\n  "password": "hunter2",\n}', '<stdin>:3:1: '],
    ['{"password": hunter2}', '<stdin>:1:14: '],
    ['{"a": -1.5e3, "b": true,\n // hunter2\n}', '<stdin>:2:2: '],
    ['{"password": "hunter2"', '<stdin>:1:23: '],
    ['["hunter2"]', '<stdin>: '],
  ])('refuses %j without quoting it', async (json, place) => {
    const { code, stdout, stderr } = await cli('vcap --credentials db=-', json);
    expect([code, stdout]).toEqual([3, '']);
    expect(stderr).toContain(`${place}error[credentials-invalid]`);
    expect(stderr).not.toContain('hunter2');
  });
});

describe('binding-secret', () => {
  it('flattens nested credentials', async () => {
    const { stdout } = await cli('binding-secret --name s2 korifi/credentials.json');
    expect(unwrap(parseManifests(stdout))).toMatchObject([
      {
        kind: 'Secret',
        metadata: { name: 's2' },
        stringData: { a: 'b', c: '{"d":"e"}', type: 'user-provided' },
      },
    ]);
  });

  it('refuses a key that a Secret cannot hold, unless told to skip it', async () => {
    expect(await cli('binding-secret --name s2', '{"a b":1}')).toMatchObject({ code: 1, stdout: '' });
    expect((await cli('binding-secret --name s2 --skip-invalid-keys', '{"a b":1}')).code).toBe(0);
  });
});

describe('plan-credentials', () => {
  it('restarts nothing in copy, and says what switch restarts', async () => {
    expect((await cli('plan-credentials', legacy)).stdout).toMatch(
      /create Secret space-1\/db-migrated.*No app restarts/s,
    );
    const { restarts, canRetire } = JSON.parse(
      (await cli('plan-credentials --phase switch --json', legacy)).stdout,
    );
    expect([restarts, canRetire]).toMatchObject([[{ name: 'web' }], false]);
  });

  it.each(['copy', 'switch', 'copy --json', 'switch --json'])('shows no value in %s', async (args) => {
    const objects = makeLegacyInstance({ credentials: { password: 'hunter2' } });
    const { stdout, stderr } = await cli(`plan-credentials --phase ${args}`, JSON.stringify(objects));
    expect(stdout).toContain('db-migrated');
    const output = stdout + stderr;
    const decoded = output.match(/[\w+/]{8,}/g).map((word) => Buffer.from(word, 'base64').toString());
    expect(output + decoded).not.toContain('hunter2');
  });

  it('plans the other instances when one is blocked', async () => {
    const blocked = makeLegacyInstance({ name: 'lost', apps: [] }).filter(({ kind }) => kind !== 'Secret');
    const { code, stdout } = await cli('plan-credentials', `${JSON.stringify(blocked)}\n---\n${legacy}`);
    expect([code, stdout]).toEqual([1, expect.stringContaining('create Secret space-1/db-migrated')]);
  });

  it('neither cleans up nor retires on input that is partly unreadable', async () => {
    const broken = 'kind: [Pod\n';
    expect(await cli('plan-credentials --phase cleanup', `${legacy}---\n${broken}`)).toMatchObject({
      code: 3,
      stdout: '',
    });
    expect(
      JSON.parse(
        (await cli('plan-credentials --json', `apiVersion: v1\nkind: Namespace\n---\n${broken}`)).stdout,
      ).canRetire,
    ).toBe(false);
  });
});

it('says what an upgrade breaks, and exits with 1', async () => {
  expect(await cli('plan-credentials --korifi 0.13 --upgrade-to 0.14', legacy)).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('Run the phase switch before the upgrade.'),
  });
  expect((await cli('plan-credentials --korifi 0.12 --upgrade-to 0.13', legacy)).code).toBe(0);
});

describe('services', () => {
  const variable =
    '{"postgres":[{"label":"postgres","plan":"small","name":"Orders DB","tags":["sql"],"binding_name":null,"syslog_drain_url":null,"volume_mounts":[],"credentials":{"id":1.0,"password":"hunter2"}}]}';
  const printed = `Getting env variables for app shop...\nSystem-Provided:\nVCAP_SERVICES: ${variable}\n`;

  it.each(['secrets --workload shop', 'secrets --json', 'dotenv', 'default-env'])(
    'goes from cf env to %s and back',
    async (form) => {
      const { code, stdout } = await cli(`services --strict --to ${form}`, printed);
      expect([code, (await cli('services --to vcap', stdout)).stdout]).toEqual([0, `${variable}\n`]);
    },
  );

  it('writes a tree only to an empty folder, and reads it back', async () => {
    const host = { cwd: folderWith({}) };
    expect((await cli('services --to tree --out bindings', printed, host)).code).toBe(0);
    expect((await cli('services --to vcap bindings', '', host)).stdout).toBe(`${variable}\n`);
    expect((await cli('services --to tree --out bindings', printed, host)).code).toBe(2);
  });

  it('fakes, and writes nothing when cf env failed', async () => {
    expect((await cli('services --to vcap --fake', printed)).stdout).toContain('"password":"fake"');
    expect(await cli('services --to secrets', 'FAILED\n')).toMatchObject({ code: 3, stdout: '' });
  });

  it('is where binding-secret sends default-env.json', async () => {
    expect(await cli('binding-secret --name db', `{"VCAP_SERVICES":${variable}}`)).toMatchObject({
      code: 3,
      stderr: expect.stringContaining('services --to secrets'),
    });
  });
});

describe('rotate', () => {
  const rotate = (args) =>
    cli(`rotate ${args}`, JSON.stringify(makeLegacyInstance()), {
      cwd: folderWith({ 'new.json': '{"password":"hunter2"}' }),
    });

  it.each(['', ' --json'])('names the stale app and shows no value%s', async (form) => {
    const { code, stdout } = await rotate(`db --patch new.json${form}`);
    expect([code, stdout]).toEqual([0, expect.stringMatching(/"app-1" .*keeps the old|staleApps.*app-1/s)]);
    expect(stdout).not.toMatch(/hunter2|aHVudGVyMg/);
  });

  it('reports a dropped key, and needs one change', async () => {
    expect((await rotate('db --credentials new.json')).stderr).toMatch(/key-dropped.*"username"/);
    expect((await rotate('db')).code).toBe(2);
  });
});
