import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { text } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import { expect, it } from 'vitest';
import { SAMPLES, sample } from './cli.js';

const checkout = fileURLToPath(new URL('../../..', import.meta.url));
const { scripts } = JSON.parse(readFileSync(`${checkout}/package.json`, 'utf8'));

/** Starts a script of the root package as pnpm does: in that package's folder, with the user's in INIT_CWD. */
function start(script, args) {
  const [, ...command] = scripts[script].split(' ');
  return spawn(process.execPath, [`${checkout}/node_modules/tsx/dist/cli.mjs`, ...command, ...args], {
    cwd: checkout,
    env: { ...process.env, INIT_CWD: SAMPLES, npm_lifecycle_event: script },
  });
}

async function finish(child) {
  const [stdout, stderr, [code]] = await Promise.all([
    text(child.stdout),
    text(child.stderr),
    once(child, 'exit'),
  ]);
  return { code, stdout, stderr };
}

it('runs the demo', async () => {
  expect(await finish(start('demo', []))).toEqual({
    code: 0,
    stdout: expect.stringContaining('4. Why did kcp'),
    stderr: '',
  });
});

it('reads standard input and paths from where the user is, and sets the exit code', async () => {
  const child = start('cli', ['validate', '-q', 'apirule/cluster.yaml', '-']);
  child.stdin.end(sample('apirule/shop-v1beta1.yaml').replace('[GET]', '[get]'));
  expect(await finish(child)).toEqual({
    code: 1,
    stdout: '<stdin>:1:1: APIRule demo/shop is invalid\n',
    stderr: expect.stringMatching(/^<stdin>:12:17: error/),
  });
});

it('stops quietly when its reader leaves, although the log goes on', async () => {
  const child = start('cli', ['explain']);
  const line = `${JSON.stringify(JSON.parse(sample('kcp/audit-event.json')))}\n`;
  const feed = () => child.stdin.write(line.repeat(100), (error) => error || feed());
  child.stdin.on('error', () => undefined);
  feed();
  child.stdout.once('data', () => child.stdout.destroy());
  const [stderr, [code]] = await Promise.all([text(child.stderr), once(child, 'exit')]);
  expect([code, stderr]).toEqual([0, '']);
});
