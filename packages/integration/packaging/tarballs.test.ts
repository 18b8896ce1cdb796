import { readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { requireProgram } from '../support/programs.js';
import { CHECKOUT, ENTRY_POINTS, PUBLISHED } from '../support/workspace.js';
import { expectCommandIn } from './command.js';
import { compile, createProject, install, run, SAMPLES } from './consumer.js';

const project = createProject();
const tarballOf = ({ name, manifest }) => join(project, `pureplane-${name}-${manifest.version}.tgz`);
const tool = (...args) => run(join(CHECKOUT, 'packages/integration'), 'pnpm', 'exec', ...args);
const evaluate = async (type, code) =>
  JSON.parse(await run(project, 'node', `--input-type=${type}`, '--eval', code));

beforeAll(async () => {
  for (const { folder } of PUBLISHED) await run(folder, 'pnpm', 'pack', '--pack-destination', project);
  await install(project, ...PUBLISHED.map(tarballOf), '@types/node', '@kubernetes/client-node');
});
afterAll(() => rmSync(project, { recursive: true }));

describe.each(PUBLISHED)('$name', (published) => {
  it('holds its build, README, licence and changelog, and nothing else', () => {
    const files = readdirSync(join(project, 'node_modules/@pureplane', published.name));
    expect(files.sort()).toEqual(['CHANGELOG.md', 'LICENSE', 'README.md', 'dist', 'package.json']);
  });

  it('passes publint', async () => {
    expect(await tool('publint', 'run', '--strict', tarballOf(published))).toContain('All good');
  });

  it.runIf(published.subpaths.length > 0)('passes attw', async () => {
    const report = JSON.parse(
      await tool('attw', '--profile', 'esm-only', '--format', 'json', tarballOf(published)),
    );
    expect(report.analysis.types).toEqual({ kind: 'included' });
  });
});

it('installs the command', () => expectCommandIn(project));

describe.each(ENTRY_POINTS)('@pureplane/%s', (entry) => {
  it('gives the same exports to require and to import', async () => {
    const [required, imported] = await evaluate(
      'commonjs',
      `const required = Object.keys(require('@pureplane/${entry}'));
       import('@pureplane/${entry}').then((module) => console.log(JSON.stringify([required, Object.keys(module)])));`,
    );
    expect(imported).not.toEqual([]);
    expect(required).toEqual(imported);
  });

  it("changes no global or built-in beyond zod's own", async () => {
    const added = await evaluate(
      'module',
      `const owners = [globalThis, Reflect, Symbol, ...[Object, Array, String, Function, Promise].flatMap((type) => [type, type.prototype])];
       const keys = () => owners.flatMap((owner, index) => Reflect.ownKeys(owner).map((key) => index + ' ' + String(key)));
       const before = new Set(keys());
       await import('@pureplane/${entry}');
       console.log(JSON.stringify(keys().filter((key) => !before.has(key))));`,
    );
    expect(added.filter((key) => !key.startsWith('0 __zod_'))).toEqual([]);
  });
});

it('has declarations that hold with neither DOM types nor skipLibCheck, under both resolutions', async () => {
  const code = ENTRY_POINTS.map(
    (entry, index) => `export * as entry${index} from '@pureplane/${entry}';`,
  ).join('\n');
  for (const options of [
    {},
    { module: 'ESNext', moduleResolution: 'Bundler', exactOptionalPropertyTypes: true },
  ]) {
    expect(await compile(project, [{ name: 'entries', code, runs: false }], '@pureplane/', options)).toBe('');
  }
});

describe("the docs' samples", () => {
  // The client's own declarations need types that it does not install.
  beforeAll(() => compile(project, SAMPLES, '@pureplane/', { skipLibCheck: true }));

  const runnable = SAMPLES.filter(({ runs }) => runs);
  // The two variables are debugging switches that the YAML parser looks at.
  const runtimes = [
    ['node'],
    ['deno', 'run', '--no-config', '--node-modules-dir=manual', '--allow-env=LOG_TOKENS,LOG_STREAM'],
    ['bun', '--no-install'],
  ];

  it.each(runnable.flatMap(({ name }) => runtimes.map((command) => [name, command[0], command.slice(1)])))(
    '%s runs in %s',
    async (name, program, args) => {
      await expect(run(project, requireProgram(program), ...args, `${name}.mjs`)).resolves.toBeTypeOf(
        'string',
      );
    },
  );
});
