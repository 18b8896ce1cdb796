import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { context } from 'esbuild';

const pathTo = (relative: string): string => fileURLToPath(new URL(relative, import.meta.url));
const { values } = parseArgs({
  options: { port: { type: 'string' }, 'build-only': { type: 'boolean' } },
  // pnpm passes on the `--` that npm needs.
  args: process.argv.slice(2).filter((arg) => arg !== '--'),
});
const outdir = pathTo('../../dist/page');

const page = await context({
  entryPoints: ['app/index.html', 'app/main.ts', 'app/style.css', 'work/worker.ts'].map(pathTo),
  entryNames: '[name]',
  loader: { '.html': 'copy', '.yaml': 'text' },
  // It points the packages' names at their sources.
  tsconfig: pathTo('../../../../tsconfig.base.json'),
  target: 'es2023',
  bundle: true,
  minify: true,
  outdir,
});
await page.rebuild();
console.log(`Built ${outdir}`);

if (values['build-only']) {
  await page.dispose();
} else {
  const port = values.port === undefined ? {} : { port: Number(values.port) };
  const server = await page.serve({ host: '127.0.0.1', ...port });
  console.log(`Serving http://127.0.0.1:${server.port}/`);
}
