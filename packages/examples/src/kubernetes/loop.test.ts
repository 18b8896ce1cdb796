import { beforeEach, expect, it, onTestFinished, vi } from 'vitest';
import { ApiError } from './client.js';
import { startLoop } from './loop.js';

beforeEach(() => {
  vi.useFakeTimers({ now: 0 });
  return () => vi.useRealTimers();
});

/** Runs `reconcile` in a loop, noting the millisecond at which each pass starts. */
function start(reconcile) {
  const [stop, logged, starts] = [new AbortController(), [], []];
  const loop = startLoop({ log: (line) => logged.push(line), signal: stop.signal }, async (pass) => {
    starts.push(Date.now());
    await reconcile(pass, starts.length);
  });
  onTestFinished(() => stop.abort());
  return { ...loop, stop, logged, starts };
}

const refusal = (code) => new ApiError('PATCH', '/things/a', { code, headers: {}, body: '' });

it('runs again at the soonest time that a pass asked for', async () => {
  const { starts } = start((pass) => [60, undefined, 5].forEach(pass.requeueAfter));
  await vi.advanceTimersByTimeAsync(12_000);
  expect(starts).toEqual([0, 5000, 10_000]);
});

it('runs one more pass for all the changes that come during one', async () => {
  const { starts, wake } = start(() => new Promise((resolve) => setTimeout(resolve, 100)));
  wake();
  wake();
  await vi.advanceTimersByTimeAsync(1000);
  wake();
  await vi.advanceTimersByTimeAsync(1000);
  expect(starts).toEqual([0, 100, 1000]);
});

it.each([
  ['a conflict almost at once', 409, [0, 10, 30, 70]],
  ['another failure later', 500, [0, 1000, 3000, 7000]],
])('plans again after %s, and backs off', async (_, code, expected) => {
  const { starts } = start((_, count) => count < 4 && Promise.reject(refusal(code)));
  await vi.advanceTimersByTimeAsync(60_000);
  expect(starts).toEqual(expected);
});

it('goes on with a pass when one part of it fails', async () => {
  const second = vi.fn(async () => {});
  const { logged } = start(async (pass) => {
    await pass.attempt(() => Promise.reject(new Error('no\u001b[2J')));
    await pass.attempt(second);
  });
  await vi.advanceTimersByTimeAsync(0);
  expect(second).toHaveBeenCalledOnce();
  expect(logged).toEqual([expect.stringMatching(/^Failed; planning again in 1 s\. no[ -~]+$/)]);
});

it('logs a finding when it appears, and not on every pass', async () => {
  const finding = { code: 'host-occupied', severity: 'error', message: 'Taken.', path: [] };
  const { logged } = start((pass, count) => {
    pass.report(count === 3 ? [] : [finding, { ...finding, severity: 'info' }]);
    pass.requeueAfter(1);
  });
  await vi.advanceTimersByTimeAsync(4000);
  expect(logged).toEqual(['error[host-occupied]: Taken.', 'error[host-occupied]: Taken.']);
});

it('ends when its signal aborts, and leaves no timer', async () => {
  const { done, stop, starts } = start(() => {});
  await vi.advanceTimersByTimeAsync(1);
  stop.abort();
  await done;
  expect([starts, vi.getTimerCount()]).toEqual([[0], 0]);
});
