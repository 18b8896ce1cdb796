import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Extractor, ExtractorConfig } from '@microsoft/api-extractor';
import { afterAll, expect, it } from 'vitest';
import { PUBLISHED } from '../support/workspace.js';

const scratch = mkdtempSync(join(tmpdir(), 'pureplane-api-'));
afterAll(() => rmSync(scratch, { recursive: true }));

const entries = PUBLISHED.flatMap(({ name, folder, subpaths }) =>
  subpaths.filter((subpath) => subpath !== '/internal').map((subpath) => [name + subpath, folder, subpath]),
);

it.each(entries)('%s has the API of its report (pnpm api updates it)', async (entry, folder, subpath) => {
  const mainEntryPointFilePath = join(folder, 'dist', subpath, 'index.d.ts');
  const config = ExtractorConfig.prepare({
    configObjectFullPath: undefined,
    packageJsonFullPath: join(folder, 'package.json'),
    configObject: {
      projectFolder: folder,
      mainEntryPointFilePath,
      newlineKind: 'lf',
      compiler: {
        overrideTsconfig: {
          compilerOptions: { module: 'NodeNext', target: 'ES2023', types: [], skipLibCheck: true },
          files: [mainEntryPointFilePath],
        },
      },
      apiReport: {
        enabled: true,
        reportFileName: 'report',
        reportFolder: scratch,
        reportTempFolder: join(scratch, 'temp'),
        includeForgottenExports: true,
      },
    },
  });
  const { errorCount } = Extractor.invoke(config, {
    localBuild: true,
    messageCallback: (message) => {
      message.handled = message.logLevel !== 'error';
    },
  });
  expect(errorCount).toBe(0);
  const declarations = /^```ts\n(.*)^```/ms.exec(readFileSync(join(scratch, 'report.api.md'), 'utf8'))[1];
  const report = `// The public API of @pureplane/${entry}, written by \`pnpm api\`.\n${declarations.replace(/^ *\/\/.*\n/gm, '')}`;
  await expect(report).toMatchFileSnapshot(join(folder, 'api', `${subpath.slice(1) || 'index'}.api.txt`));
});
