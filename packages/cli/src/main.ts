import { run } from './run.js';

const { env, stdin, stdout, stderr } = process;

// pnpm runs a script in its package's folder, and keeps the user's in INIT_CWD.
const cwd = (env.npm_lifecycle_event === 'cli' && env.INIT_CWD) || process.cwd();

process.exitCode = await run(process.argv.slice(2), {
  cwd,
  env,
  stdin,
  stdout,
  stderr,
  now: () => new Date(),
});
