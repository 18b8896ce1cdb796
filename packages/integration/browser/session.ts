import { spawn } from 'node:child_process';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import { type Browser, chromium } from 'playwright-core';
import { findProgram, requireProgram } from '../support/programs.js';

const checkout = fileURLToPath(new URL('../../..', import.meta.url));

/** Runs what `pnpm page` runs, on a free port. */
export async function servePage(): Promise<{ url: string; stop(): void }> {
  const args = ['--import', 'tsx', 'packages/examples/src/page/serve.ts', '--port', '0'];
  const server = spawn(process.execPath, args, { cwd: checkout, stdio: ['ignore', 'pipe', 'inherit'] });
  for await (const line of createInterface(server.stdout)) {
    const url = /^Serving (\S+)/.exec(line)?.[1];
    if (url) return { url, stop: () => void server.kill() };
  }
  throw new Error('The page was not built.');
}

/** The Chromium on the `PATH`, kept from calling home. */
export function launchChromium(): Promise<Browser> {
  return chromium.launch({
    executablePath:
      findProgram('chromium-browser') ?? findProgram('google-chrome') ?? requireProgram('chromium'),
    args: [
      '--disable-gpu',
      '--disable-quic',
      '--no-first-run',
      '--disable-background-networking',
      '--disable-component-update',
      '--disable-sync',
    ],
  });
}
