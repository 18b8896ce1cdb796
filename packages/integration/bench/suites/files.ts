import { makeApiRule } from '@pureplane/apirule-convert/testing';
import { unwrap } from '@pureplane/core';
import { parseManifests, stringifyManifests } from '@pureplane/core/manifests';
import { migrateRepository } from '@pureplane/jwt-istio-translate/repository';
import { makePod, makeService } from '@pureplane/jwt-istio-translate/testing';
import { loadAll } from 'js-yaml';
import { type Row, ratio, type Suite } from '../measure.js';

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

function migration(count: number): () => unknown {
  const files = Array.from({ length: count }, (_, index) => ({ path: `${index}.yaml`, text: app(index) }));
  return () => {
    if (unwrap(migrateRepository(files)).files.length !== count) throw new Error('A file was not migrated.');
  };
}

export const suite: Suite = async () => [
  await reading(),
  await ratio('migrate a repository', '× time, 2,000 files against 200', 12, migration(2000), migration(200)),
];
