import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { CHECKOUT } from './workspace.js';

/** Where other projects' files are looked for. */
export const DATA_FOLDER: string = resolve(CHECKOUT, process.env.CONFORMANCE_DATA || '../shared/data');

/** Whether the tests that need those files can run. */
export const HAS_DATA: boolean = existsSync(DATA_FOLDER);

/** Says what is skipped, once before a suite that uses the files. */
export function setup(): void {
  if (HAS_DATA) return;
  console.warn(
    `SKIPPED: the tests on other projects' CRDs and manifests, since there is no ${DATA_FOLDER}.`,
    'Set CONFORMANCE_DATA to run them; docs/contributing.md lists the files.',
  );
}
