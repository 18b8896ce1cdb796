import type { Jobs, Reply } from '../work/jobs.js';

declare const trustedTypes:
  | {
      createPolicy(
        name: string,
        rules: { createScriptURL(): string },
      ): { createScriptURL(url: string): string };
    }
  | undefined;

// The content security policy lets only such a policy name a script, and this one names no other.
const WORKER_URL =
  typeof trustedTypes === 'undefined'
    ? 'worker.js'
    : trustedTypes.createPolicy('worker', { createScriptURL: () => 'worker.js' }).createScriptURL('');

/** Runs one kind of job in a worker. A new input ends the work on the one before it. */
export function createJob<Name extends keyof Jobs>(
  name: Name,
  show: (value: ReturnType<Jobs[Name]>) => void,
  fail: (message: string) => void,
): (input: Parameters<Jobs[Name]>[0]) => void {
  let worker: Worker | undefined;
  let isBusy = false;
  return (input) => {
    if (isBusy) worker?.terminate();
    if (isBusy || worker === undefined) {
      worker = new Worker(WORKER_URL);
      worker.addEventListener('error', () => fail('The worker could not run. Serve the page over HTTP.'));
      worker.addEventListener('message', ({ data }: MessageEvent<Reply<ReturnType<Jobs[Name]>>>) => {
        isBusy = false;
        if ('value' in data) show(data.value);
        else fail(data.failure);
      });
    }
    isBusy = true;
    worker.postMessage({ name, input });
  };
}
