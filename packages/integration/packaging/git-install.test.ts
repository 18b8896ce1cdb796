import { rmSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { CHECKOUT } from '../support/workspace.js';
import { expectCommandIn } from './command.js';
import { compile, createProject, install, run, SAMPLES } from './consumer.js';

// npm clones the repository, so this checks the last commit and not the working tree.

const project = createProject();
const samples = SAMPLES.filter(({ name, runs }) => runs && name.includes('README'));

beforeAll(async () => {
  await install(project, `git+${pathToFileURL(CHECKOUT).href.replace(/\/$/, '')}`, '@types/node');
  await compile(project, samples, 'pureplane/');
});
afterAll(() => rmSync(project, { recursive: true }));

it.each(samples)('$name compiles and runs with imports from pureplane/', async ({ name }) => {
  await expect(run(project, 'node', `${name}.mjs`)).resolves.toBeTypeOf('string');
});

it('installs the command', () => expectCommandIn(project));
