import { execFile } from 'node:child_process';
import { mkdtempSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { CHECKOUT, listPages, readManifest, readPage } from '../support/workspace.js';

/** A TypeScript block of the docs. */
export interface Sample {
  /** Its page and line, as a file name without an extension. */
  name: string;
  code: string;
  /** False for one that needs a cluster or a file. */
  runs: boolean;
}

/** Every TypeScript block of the docs. */
export const SAMPLES: Sample[] = listPages().flatMap((page) => {
  const text = readPage(page);
  return [...text.matchAll(/^```ts( no-run)?\n(.*?)^```/gms)].map(({ 1: noRun, 2: code = '', index }) => ({
    name: `${page.replaceAll('/', '_')}_${text.slice(0, index).split('\n').length}`,
    code,
    runs: noRun === undefined,
  }));
});

/** What a program prints. It rejects with all of the output if the program fails. */
export function run(cwd: string, program: string, ...args: string[]): Promise<string> {
  // pnpm's settings for the running script would reach the npm that stands for a user's.
  const inherited = Object.entries(process.env).filter(
    ([name]) => !/^npm_(?:lifecycle|package|config_user_agent)/.test(name),
  );
  const env = { ...Object.fromEntries(inherited), DENO_NO_UPDATE_CHECK: '1', DO_NOT_TRACK: '1' };
  return new Promise((resolve, reject) => {
    execFile(program, args, { cwd, env, maxBuffer: 1 << 26 }, (error, stdout) => {
      if (error) reject(new Error(`${error.message}\n${stdout}`));
      else resolve(stdout);
    });
  });
}

/** An empty project outside the checkout. */
export function createProject(): string {
  const folder = mkdtempSync(join(tmpdir(), 'pureplane-consumer-'));
  writeFileSync(join(folder, 'package.json'), '{ "private": true, "type": "module" }');
  return folder;
}

/** Installs with npm. A name that the repository depends on gets the same range. */
export function install(project: string, ...specs: string[]): Promise<string> {
  const manifests = [CHECKOUT, join(CHECKOUT, 'packages/integration')].map(readManifest);
  const ranges = new Map(
    manifests.flatMap((manifest) =>
      Object.entries({ ...manifest.dependencies, ...manifest.devDependencies }),
    ),
  );
  const pinned = specs.map((spec) => (ranges.has(spec) ? `${spec}@${ranges.get(spec)}` : spec));
  return run(project, 'npm', 'install', '--no-audit', '--no-fund', ...pinned);
}

/** Compiles samples in a project, as `.mts` beside `.mjs`, with their imports under `prefix`. */
export function compile(
  project: string,
  samples: readonly Sample[],
  prefix: '@pureplane/' | 'pureplane/',
  compilerOptions: object = {},
): Promise<string> {
  for (const { name, code } of samples) {
    writeFileSync(join(project, `${name}.mts`), code.replace(/(?<=from ')@?pureplane\//g, prefix));
  }
  const config = {
    compilerOptions: {
      strict: true,
      target: 'ES2023',
      lib: ['ES2023'],
      module: 'NodeNext',
      types: ['node'],
      ...compilerOptions,
    },
    files: samples.map(({ name }) => `${name}.mts`),
  };
  writeFileSync(join(project, 'tsconfig.json'), JSON.stringify(config));
  return run(project, process.execPath, join(CHECKOUT, 'node_modules/typescript/bin/tsc'));
}
