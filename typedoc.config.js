import { readFileSync } from 'node:fs';

const { exports } = JSON.parse(readFileSync('package.json', 'utf8'));

/** @type {import('typedoc').TypeDocOptions} */
export default {
  entryPoints: Object.keys(exports)
    .filter((entry) => !/internal|package\.json/.test(entry))
    .map((entry) => entry.replace(/^\.\/([^/]+)(.*)/, 'packages/$1/src$2/index.ts')),
  tsconfig: 'tsconfig.docs.json',
  name: 'Pureplane',
  readme: 'none',
  out: 'reports/api',
  disableSources: true,
  // `pnpm typecheck` does that.
  skipErrorChecking: true,
  // The public surface is kept small, so some types that exports are made of have no name of their own.
  validation: { notExported: false, invalidLink: true },
  treatWarningsAsErrors: true,
};
