import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { defineConfig, type Options } from 'tsup';

// One config serves the root and every package: the entries come from the `exports` of the folder being built.
const manifest: { name: string; bin?: object; exports: Record<string, string | { default: string }> } =
  JSON.parse(readFileSync('package.json', 'utf8'));

/** `core/testing/index` is `packages/core/src/testing/index.ts` at the root; in a package it is under `src`. */
function sourceOf(entry: string): string {
  return manifest.name === 'pureplane' ? `packages/${entry.replace('/', '/src/')}.ts` : `src/${entry}.ts`;
}

const entries = Object.values(manifest.exports).flatMap((target) =>
  typeof target === 'string' ? [] : [target.default.slice('./dist/'.length, -'.js'.length)],
);

// These import a library that bundlers cannot shake out. In a chunk of its own, it is dropped where it is not used.
const SEPARATE = ['core/plans/actions', 'core/plans/pointer', 'apirule-convert/cluster/config-maps'].flatMap(
  (module) => {
    const prefix = `${manifest.name.replace('@pureplane/', '')}/`;
    if (manifest.name === 'pureplane') return [module];
    return module.startsWith(prefix) ? [module.slice(prefix.length)] : [];
  },
);

const withSources = (names: string[]): Record<string, string> =>
  Object.fromEntries(names.map((name) => [name, sourceOf(name)]));

/** Whatever is bundled has its licence shipped with it, in a file beside the bundle. */
function withLicenses(file: string): Options {
  const folders = new Set<string>();
  const note = ({ path }: { path: string }): undefined => {
    const [folder] = /^.*node_modules[\\/](?:@[^\\/]+[\\/])?[^\\/]+/.exec(path) ?? [];
    if (folder !== undefined) folders.add(folder);
  };
  const write = async (): Promise<void> => {
    const licenses = [...folders].map((folder) => {
      const license = readdirSync(folder).find((name) => /^licen[cs]e/i.test(name)) ?? 'LICENSE';
      const { name } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
      return `# ${name}\n\n${readFileSync(join(folder, license), 'utf8')}`;
    });
    if (licenses.length > 0) writeFileSync(file, licenses.sort().join('\n'));
  };
  return {
    format: 'esm',
    platform: 'neutral',
    target: 'es2023',
    splitting: true,
    esbuildOptions: (options) => Object.assign(options, { mainFields: ['module', 'main'] }),
    esbuildPlugins: [
      { name: 'note-bundled', setup: ({ onLoad }) => onLoad({ filter: /node_modules/ }, note) },
    ],
    onSuccess: write,
  };
}

// The X.509 libraries are bundled from their ES builds, as devDependencies: the builds that Node would load
// put tslib's helpers on the global object.
const library: Options = {
  ...withLicenses('dist/THIRD-PARTY-LICENSES.txt'),
  entry: withSources([...entries, ...SEPARATE]),
  dts: { entry: withSources(entries) },
};

// The command bundles all that it uses, since loading hundreds of small modules would take most of a run.
const command: Options = {
  ...withLicenses('dist/cli/THIRD-PARTY-LICENSES.txt'),
  entry: { main: manifest.name === 'pureplane' ? 'packages/cli/src/main.ts' : 'src/main.ts' },
  outDir: 'dist/cli',
  noExternal: [/^(?!node:)/],
  external: [/^node:/],
  removeNodeProtocol: false,
};

function build(): Options[] {
  // Both write to one folder at once, so neither may clean it.
  rmSync('dist', { recursive: true, force: true });
  return [...(entries.length > 0 ? [library] : []), ...(manifest.bin ? [command] : [])];
}

// `prepare` is there for installs from git. pnpm also runs it when it sets up the workspace, which works on sources.
const { npm_config_user_agent, npm_lifecycle_event } = process.env;
const isWorkspaceInstall = npm_lifecycle_event === 'prepare' && npm_config_user_agent?.startsWith('pnpm/');

export default defineConfig(isWorkspaceInstall ? [] : build());
