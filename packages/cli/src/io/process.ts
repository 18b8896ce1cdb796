import type { Host } from './host.js';

/** This process, with paths relative to `cwd`. */
export function processHost(cwd: string): Host {
  const { env, stdout, stderr } = process;
  return {
    cwd,
    env,
    stdout,
    stderr,
    // Opening standard input takes time, and most runs do not read it.
    get stdin() {
      return process.stdin;
    },
    now: () => new Date(),
  };
}
