import { execFileSync } from 'node:child_process';
import { makeApiRule } from '@pureplane/apirule-convert/testing';
import { unwrap } from '@pureplane/core';
import { parseManifests, stringifyManifests } from '@pureplane/core/manifests';
import { migrateRepository } from '@pureplane/jwt-istio-translate/repository';
import { makePod, makeService } from '@pureplane/jwt-istio-translate/testing';
import { loadAll } from 'js-yaml';
import { CHECKOUT } from '../../support/workspace.js';
import { formatDuration, type Row, ratio, type Suite, timeCalls } from '../measure.js';

/** The manifests of one app. */
function app(index: number): string {
  const name = `shop-${index}`;
  const spec = { host: `${name}.example.com`, service: { name, port: 8080 } };
  const objects = [
    makeApiRule('v1beta1', { name, spec }),
    makeService({ name }),
    makePod({ name, labels: { app: name } }),
  ];
  return unwrap(stringifyManifests(objects));
}

function reading(): Promise<Row> {
  const text = Array.from({ length: 3000 }, (_, index) => app(index)).join('---\n');
  const read = (): unknown => unwrap(parseManifests(text));
  return ratio('read 9,000 objects in YAML', '× js-yaml', 1.5, read, () => loadAll(text));
}

function migrate(count: number): Promise<number> {
  const files = Array.from({ length: count }, (_, index) => ({ path: `${index}.yaml`, text: app(index) }));
  return timeCalls(() => {
    if (unwrap(migrateRepository(files)).files.length !== count) throw new Error('A file was not migrated.');
  }, 1);
}

async function migration(): Promise<Row> {
  const [, few, many] = [await migrate(200), await migrate(200), await migrate(2000)];
  return {
    work: 'migrate a repository',
    unit: '× time, 2,000 files against 200',
    figure: many / few,
    target: { atMost: 12 },
    detail: `${formatDuration(many)} against ${formatDuration(few)}`,
  };
}

/** The median of the clock's time, since the work is in another process. */
function timeProcess(...args: string[]): number {
  const times = Array.from({ length: 9 }, () => {
    const start = performance.now();
    execFileSync(process.execPath, args, { cwd: CHECKOUT, stdio: 'ignore' });
    return 1000 * (performance.now() - start);
  });
  return times.sort((a, b) => a - b)[4] ?? Number.NaN;
}

function start(): Row {
  const command = [
    'packages/cli/dist/cli/main.js',
    'validate',
    'packages/examples/samples/apirule/shop-v1beta1.yaml',
  ];
  const [ours, bare] = [timeProcess(...command), timeProcess('-e', '0')];
  const detail = `${formatDuration(ours)} against ${formatDuration(bare)}`;
  return {
    work: 'pureplane validate on one file',
    unit: '× node -e 0',
    figure: ours / bare,
    target: { atMost: 6 },
    detail,
  };
}

export const suite: Suite = async () => [start(), await reading(), await migration()];
