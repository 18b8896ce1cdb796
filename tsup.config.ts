import { readFileSync } from 'node:fs';
import { defineConfig, type Options } from 'tsup';

// One config serves the root and every package: the entries come from the `exports` of the folder being built.
const manifest: { name: string; exports: Record<string, string | { default: string }> } = JSON.parse(
  readFileSync('package.json', 'utf8'),
);

/** `core/testing/index` is `packages/core/src/testing/index.ts` at the root; in a package it is under `src`. */
function sourceOf(entry: string): string {
  return manifest.name === 'pureplane' ? `packages/${entry.replace('/', '/src/')}.ts` : `src/${entry}.ts`;
}

const entries = Object.values(manifest.exports).flatMap((target) =>
  typeof target === 'string' ? [] : [target.default.slice('./dist/'.length, -'.js'.length)],
);

const build: Options = {
  entry: Object.fromEntries(entries.map((entry) => [entry, sourceOf(entry)])),
  format: 'esm',
  platform: 'neutral',
  target: 'es2023',
  splitting: true,
  dts: true,
  clean: true,
};

// `prepare` is there for installs from git. pnpm also runs it when it sets up the workspace, which works on sources.
const { npm_config_user_agent, npm_lifecycle_event } = process.env;
const isWorkspaceInstall = npm_lifecycle_event === 'prepare' && npm_config_user_agent?.startsWith('pnpm/');

export default defineConfig(isWorkspaceInstall ? [] : build);
