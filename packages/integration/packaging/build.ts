import { CHECKOUT } from '../support/workspace.js';
import { run } from './consumer.js';

/** Builds the packages once for the whole suite. */
export async function setup(): Promise<void> {
  await run(CHECKOUT, 'pnpm', 'build');
}
