import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { Readable, Writable } from 'node:stream';
import { fileURLToPath } from 'node:url';
import { onTestFinished } from 'vitest';
import type { Host } from '../src/io/host.js';
import { run } from '../src/run.js';

/** The folder of the bundled samples, where the CLI runs unless told otherwise. */
export const SAMPLES = fileURLToPath(new URL('../../examples/samples', import.meta.url));

/** The text of a sample. */
export function sample(path: string): string {
  return readFileSync(join(SAMPLES, path), 'utf8');
}

/** An output that keeps what it is given. */
export class Capture extends Writable {
  text = '';

  constructor(readonly isTTY = false) {
    super();
  }

  override _write(chunk: Buffer, _: string, done: () => void): void {
    this.text += chunk;
    done();
  }
}

/** Runs the CLI in this process. A command line given as one text is split at spaces. */
export async function cli(
  args: string | string[],
  input: string | Uint8Array = '',
  host: Partial<Host> = {},
): Promise<{ code: number; stdout: string; stderr: string }> {
  const [stdout, stderr] = [new Capture(), new Capture()];
  const stdin = Readable.from([Buffer.from(input)]);
  const defaults = { cwd: SAMPLES, env: {}, stdin, stdout, stderr, now: () => new Date('2030-01-01') };
  const code = await run(typeof args === 'string' ? args.split(' ') : args, { ...defaults, ...host });
  return { code, stdout: stdout.text, stderr: stderr.text };
}

/** A folder with these files, for the length of one test. */
export function folderWith(files: Record<string, string | Uint8Array>): string {
  const folder = mkdtempSync(join(tmpdir(), 'pureplane-cli-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), content);
  }
  return folder;
}

/** The values of JSON Lines. */
export function jsonLines(text: string): unknown[] {
  return text
    .split('\n')
    .filter(Boolean)
    .map((line) => JSON.parse(line));
}
