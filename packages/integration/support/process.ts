import { type ChildProcess, spawn } from 'node:child_process';
import { setTimeout as delay } from 'node:timers/promises';

/** A program that a suite started. */
export interface Process {
  /** The end of what it has written to either stream. */
  output(): string;
  isRunning(): boolean;
  /** Sends a signal, by default SIGKILL, and gives the exit code once it has ended. */
  stop(signal?: NodeJS.Signals): Promise<number | null>;
  readonly exited: Promise<number | null>;
}

const KEPT_CHARACTERS = 200_000;
const running = new Set<ChildProcess>();
process.on('exit', () => {
  for (const child of running) child.kill('SIGKILL');
});

/** Starts a program, which ends with this process at the latest. */
export function startProcess(program: string, args: string[], env: NodeJS.ProcessEnv = process.env): Process {
  const child = spawn(program, args, { env, stdio: ['ignore', 'pipe', 'pipe'] });
  running.add(child);
  let output = '';
  const keep = (text: unknown): void => {
    output = (output + String(text)).slice(-KEPT_CHARACTERS);
  };
  for (const stream of [child.stdout, child.stderr]) stream.setEncoding('utf8').on('data', keep);
  const exited = new Promise<number | null>((resolve) =>
    child.on('error', keep).on('close', resolve),
  ).finally(() => running.delete(child));
  return {
    output: () => output,
    isRunning: () => running.has(child),
    stop(signal = 'SIGKILL') {
      child.kill(signal);
      return exited;
    },
    exited,
  };
}

/** Repeats `check` until it no longer throws, and gives its result. After `seconds`, its error stands. */
export async function eventually<T>(check: () => T | Promise<T>, seconds = 60): Promise<T> {
  const deadline = Date.now() + seconds * 1000;
  for (;;) {
    try {
      return await check();
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
    await delay(100);
  }
}
