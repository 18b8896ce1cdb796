// `pnpm cli` and `pnpm demo`: the command, run from its sources. Without arguments it shows the demo.
import { processHost } from '../src/io/process.js';
import { run } from '../src/run.js';
import { runDemo } from './demo.js';

const { env } = process;
// pnpm runs a script in its package's folder, and keeps the user's in INIT_CWD.
const host = processHost((env.npm_lifecycle_event === 'cli' && env.INIT_CWD) || process.cwd());
// pnpm passes on the `--` that npm needs.
const args = process.argv.slice(process.argv[2] === '--' ? 3 : 2);

process.exitCode = await (args.length > 0 ? run(args, host) : runDemo(host));
