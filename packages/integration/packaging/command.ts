import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { CHECKOUT } from '../support/workspace.js';
import { run } from './consumer.js';

/** Runs the command that a project has installed. The help loads every command, and so every chunk. */
export async function expectCommandIn(project: string): Promise<void> {
  const pureplane = (...args: string[]): Promise<string> =>
    run(project, 'npx', '--no', '--', 'pureplane', ...args);
  cpSync(join(CHECKOUT, 'packages/examples/samples'), join(project, 'samples'), { recursive: true });
  expect(await pureplane('--help')).toContain('\n  validate ');
  expect(await pureplane('validate', 'samples/apirule')).toContain('APIRule demo/shop is valid');
  expect(await pureplane('migrate', 'samples/apirule/shop-v1beta1.yaml')).toContain('kyma-project.io/v2');
  await expect(pureplane('can-i', 'get', 'nodes', '--as', 'ada', 'samples/rbac')).rejects.toThrow(/^no/m);
}
