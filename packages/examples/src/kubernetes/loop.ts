import { type Diagnostic, formatDiagnostic } from '@pureplane/core';
import { ApiError } from './client.js';
import { type Context, follow } from './follow.js';
import type { Query } from './list.js';
import { describeError } from './log.js';

/** What a pass tells the loop that runs it. */
export interface Pass {
  /** Logs the errors and warnings that the last pass did not have. */
  report(diagnostics: readonly Diagnostic[]): void;
  /** Asks for another pass after some time, even if nothing changes. The soonest request counts. */
  requeueAfter(seconds: number | undefined): void;
  /** Does one part of the work. If it fails, the other parts go on, and another pass follows. */
  attempt(work: () => Promise<void>): Promise<void>;
}

/** Reads the cluster, plans, and applies the plans. */
export type Reconcile = (pass: Pass) => Promise<void>;

/** Runs passes, one at a time. */
export interface Loop {
  /** Asks for a pass now, or as soon as the one that is running ends. */
  wake(): void;
  /** Settles once the signal has aborted and the last pass has ended. */
  readonly done: Promise<void>;
}

const MAX_BACKOFF_SECONDS = 60;
const IDLE_SECONDS = 3600;

/** Runs a pass at once, and another whenever one of the `watched` objects changes or a pass asked for it. */
export async function startController(
  context: Context,
  watched: readonly Query[],
  reconcile: Reconcile,
): Promise<Loop> {
  let loop: Loop | undefined;
  const wake = (): void => loop?.wake();
  await follow(context, watched, { onList: wake, onEvent: wake });
  loop = startLoop(context, reconcile);
  return loop;
}

/** Runs a pass at once, and another whenever it is woken or a pass asked for it. */
export function startLoop({ log, signal }: Omit<Context, 'client'>, reconcile: Reconcile): Loop {
  let ring = (): void => {};
  let failedPasses = 0;
  let reported = new Set<string>();

  const runPass = async (): Promise<number> => {
    const [known, backoff] = [reported, 2 ** failedPasses];
    let [wait, hasFailed] = [IDLE_SECONDS, false];
    reported = new Set();
    const pass: Pass = {
      report(diagnostics) {
        for (const line of diagnostics.filter(({ severity }) => severity !== 'info').map(formatDiagnostic)) {
          if (!known.has(line) && !reported.has(line)) log(line);
          reported.add(line);
        }
      },
      requeueAfter(seconds = wait) {
        wait = Math.min(wait, seconds);
      },
      attempt: (work) =>
        work().catch((error: unknown) => {
          const isConflict = error instanceof ApiError && error.isConflict;
          const seconds = Math.min((isConflict ? 0.01 : 1) * backoff, MAX_BACKOFF_SECONDS);
          log(
            `${isConflict ? 'Conflict' : 'Failed'}; planning again in ${seconds} s. ${describeError(error)}`,
          );
          pass.requeueAfter(seconds);
          hasFailed = true;
        }),
    };
    await pass.attempt(() => reconcile(pass));
    failedPasses = hasFailed ? failedPasses + 1 : 0;
    return wait;
  };

  const run = async (): Promise<void> => {
    while (!signal.aborted) {
      // Set before the pass, so that a change during it is not missed.
      const alarm = new Promise<void>((resolve) => {
        ring = resolve;
      });
      const timer = setTimeout(ring, 1000 * (await runPass()));
      await alarm;
      clearTimeout(timer);
    }
  };
  const wake = (): void => ring();
  signal.addEventListener('abort', wake, { once: true });
  return { wake, done: run() };
}
