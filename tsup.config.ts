import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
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

// The X.509 libraries are bundled from their ES builds, as devDependencies: the builds that Node would load
// put tslib's helpers on the global object. Whatever is bundled has its licence shipped with it.
const bundledFolders = new Set<string>();

function noteBundled({ path }: { path: string }): undefined {
  const [folder] = /^.*node_modules[\\/](?:@[^\\/]+[\\/])?[^\\/]+/.exec(path) ?? [];
  if (folder !== undefined) bundledFolders.add(folder);
}

async function writeBundledLicenses(): Promise<void> {
  const licenses = [...bundledFolders].map((folder) => {
    const file = readdirSync(folder).find((name) => name.startsWith('LICENSE')) ?? 'LICENSE';
    const { name } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
    return `# ${name}\n\n${readFileSync(join(folder, file), 'utf8')}`;
  });
  if (licenses.length > 0) writeFileSync('dist/THIRD-PARTY-LICENSES.txt', licenses.sort().join('\n'));
}

const build: Options = {
  entry: Object.fromEntries(entries.map((entry) => [entry, sourceOf(entry)])),
  format: 'esm',
  platform: 'neutral',
  target: 'es2023',
  splitting: true,
  dts: true,
  clean: true,
  esbuildOptions: (options) => Object.assign(options, { mainFields: ['module', 'main'] }),
  esbuildPlugins: [
    { name: 'note-bundled', setup: ({ onLoad }) => onLoad({ filter: /node_modules/ }, noteBundled) },
  ],
  onSuccess: writeBundledLicenses,
};

// `prepare` is there for installs from git. pnpm also runs it when it sets up the workspace, which works on sources.
const { npm_config_user_agent, npm_lifecycle_event } = process.env;
const isWorkspaceInstall = npm_lifecycle_event === 'prepare' && npm_config_user_agent?.startsWith('pnpm/');

export default defineConfig(isWorkspaceInstall ? [] : build);
