import { fileURLToPath } from 'node:url';
import { defineConfig, type TestProjectInlineConfiguration } from 'vitest/config';
import { HAS_DATA } from './packages/integration/support/data-folder.js';

const packages = fileURLToPath(new URL('packages', import.meta.url));
const fuzzMeshes = Number(process.env.FUZZ_MESHES ?? 0);
const usingData = {
  globalSetup: 'packages/integration/support/data-folder.ts',
  exclude: HAS_DATA ? [] : ['**/*.upstream.test.ts'],
};

function suite(
  name: string,
  include: string[],
  timeout: number,
  more: TestProjectInlineConfiguration['test'] = {},
): TestProjectInlineConfiguration {
  return { extends: true, test: { name, include, testTimeout: timeout, hookTimeout: timeout, ...more } };
}

export default defineConfig({
  // Tests run on sources, so nothing has to be built first.
  resolve: {
    alias: [{ find: /^@pureplane\/([^/]+)(\/.+)?$/, replacement: `${packages}/$1/src$2/index.ts` }],
  },
  test: {
    setupFiles: [`${packages}/integration/support/seed.ts`],
    projects: [
      suite(
        'unit',
        ['packages/*/{src,test}/**/*.test.ts', 'packages/integration/{robustness,consumers}/**/*.test.ts'],
        // A longer fuzz run needs longer.
        60_000 * Math.max(1, Number(process.env.FUZZ_RUNS ?? 100) / 100),
      ),
      suite('conformance', ['packages/integration/conformance/**/*.test.ts'], 120_000),
      suite('limits', ['packages/integration/limits/**/*.test.ts'], 120_000, {
        execArgv: ['--max-old-space-size=256'],
      }),
      suite('browser', ['packages/integration/browser/**/*.test.ts'], 120_000),
      suite('cluster', ['packages/integration/cluster/**/*.test.ts'], 300_000, usingData),
      // A longer fuzz run needs longer.
      suite('proxies', ['packages/integration/proxies/**/*.test.ts'], 600_000 + 3000 * fuzzMeshes, {
        globalSetup: 'packages/integration/proxies/build.ts',
      }),
      suite('packaging', ['packages/integration/packaging/**/*.test.ts'], 900_000, {
        globalSetup: 'packages/integration/packaging/build.ts',
      }),
    ],
  },
});
