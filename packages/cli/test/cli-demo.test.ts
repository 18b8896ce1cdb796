import { cpSync, readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { runDemo } from '../demo/demo.js';
import { Capture, cli, folderWith, SAMPLES } from './cli.js';

it('the demo shows the main jobs within two screens of 45 lines', async () => {
  const [stdout, stderr] = [new Capture(), new Capture()];
  const code = await runDemo({ env: {}, stdout, stderr, now: () => new Date('2030-01-01') });
  expect([code, stderr.text]).toEqual([0, '']);
  const rows = stdout.text.split('\n').reduce((sum, line) => sum + Math.ceil((line.length || 1) / 120), 0);
  expect(rows).toBeLessThanOrEqual(90);
  for (const shown of ['now lets in anyone', '+      noAuth: true', '"db/port": "5432"', 'no verb=access'])
    expect(stdout.text).toContain(shown);
});

const readme = readFileSync(new URL('../../../README.md', import.meta.url), 'utf8');
const shown = [...readme.matchAll(/```console\n\$ pureplane (.*)\n([\s\S]*?)```/g)].map((match) =>
  match.slice(1),
);

it.each(shown)('the README has the real output of %s', async (command, output) => {
  const cwd = folderWith({});
  cpSync(SAMPLES, cwd, { recursive: true });
  const { stdout, stderr } = await cli(command, '', { cwd });
  const lines = `${stdout}${stderr}`.split('\n');
  expect(output.split('\n').filter((line) => line !== '…' && !lines.includes(line))).toEqual([]);
});
