import { unwrap } from '@pureplane/core';
import {
  buildMigrationReport,
  planCredentialsMigration,
  planCredentialsRotation,
  planCredentialsUpdate,
} from '@pureplane/credentials-migrate';
import { makeInstance, makeLegacyInstance, makeNewBinding } from '@pureplane/credentials-migrate/testing';
import * as vcap from '@pureplane/vcap-services-builder';
import { makeBinding } from '@pureplane/vcap-services-builder/testing';
import { describe, expect, it } from 'vitest';
import { fill, MiB, nested, outcomeOf, times } from '../support/hostile.js';

const { maxDiagnostics, maxDocumentBytes } = vcap.DEFAULT_VCAP_LIMITS;
const NEAR_LIMIT = maxDocumentBytes - 1000;
const at = { now: new Date(0), namespace: 'space-1', instance: 'db', app: 'app-1' };

const members = (count, keyOf, json = '1') =>
  `{${times(count, (index) => `"${keyOf(index)}":${json}`).join()}}`;
const keyed = (count, keyOf, value) => Object.fromEntries(times(count, (index) => [keyOf(index), value]));
const countOf = ({ diagnostics }, code) => diagnostics.filter((found) => found.code === code).length;
const asTree = (bindings) => vcap.buildBindingFiles(bindings, { feature: 'service-binding-k8s' });
const asVariable = (bindings) => vcap.buildVcapServices(bindings, { platform: 'korifi', encoding: 'korifi' });

const readers = {
  parse: (text) => vcap.parseCredentials(text, { encoding: 'korifi' }),
  project: (text) => vcap.projectCredentials(text),
  variable: (credentials) => asVariable([makeBinding({ credentials })]),
  tree: (credentials) => asTree([makeBinding({ credentials })]),
  request: (text) => vcap.parseInstanceUpdate(`{"credentials":${text}}`),
  services: (text) => vcap.parseServices(`{"a":[{"name":"a","credentials":${text}}]}`),
  printed: (text) => vcap.parseServices(`System-Provided:\nVCAP_SERVICES: {"a":[{"credentials":${text}}]}`),
  convert: (credentialsJson) =>
    vcap.convertServices([{ name: 'a', label: 'a', credentialsJson }], { to: 'secrets' }),
  patch: (patchJson) => planCredentialsRotation(makeLegacyInstance(), { ...at, name: 'db', patchJson }),
  update: (credentialsJson) => planCredentialsUpdate(makeLegacyInstance(), { ...at, credentialsJson }),
};
const outcomes = (text) => Object.values(readers).map((read) => outcomeOf(read(text)));

describe('a document', () => {
  it.each([
    ['deep nesting', 'maxDepth', () => `{"a":${'['.repeat(MiB)}${']'.repeat(MiB)}}`],
    ['a long string', 'maxDocumentBytes', () => `{"a":"${fill('<', 16 * MiB)}"}`],
    ['a string that is long in UTF-8', 'maxDocumentBytes', () => `{"a":"${fill('\ud800', 2 * MiB)}"}`],
    ['a long list', 'maxDocumentValues', () => `{"a":[${fill('0,', MiB)}0]}`],
    ['400,000 invalid keys', 'maxDocumentBytes', () => members(400_000, (index) => `!${index}`)],
    ['400,000 equal keys', 'maxDocumentValues', () => members(400_000, () => 'a')],
  ])('with %s is refused by %s everywhere', (_, limit, make) => {
    expect(new Set(outcomes(make()))).toEqual(new Set([limit]));
  });

  it('may grow sixfold from just within the limit', () => {
    const text = `{"a":${'[0,'.repeat(200)}"${fill('<', NEAR_LIMIT - 1000)}"${']'.repeat(200)}}`;
    expect(unwrap(readers.parse(text)).length).toBeGreaterThan(5 * maxDocumentBytes);
    expect(['variable', 'update'].map((name) => outcomeOf(readers[name](text)))).toEqual([
      'vcap-too-large',
      'secret-too-large',
    ]);
  });

  it('may have nearly as many invalid keys as the limit allows', () => {
    expect(outcomeOf(readers.update(members(99_000, (index) => `!${index}`)))).toBe('maxDiagnostics');
  });

  it('may be nothing but gaps', () => {
    expect(outcomeOf(readers.parse(fill('1 ', NEAR_LIMIT)))).toBe('credentials-invalid');
  });

  it('is taken once the limit is raised', () => {
    const text = members(200_000, (index) => index);
    expect(unwrap(vcap.parseCredentials(text, { limits: { maxDocumentValues: 300_000 } }))).toBe(text);
  });

  it.each([
    ['maxDepth', () => nested(100_000)],
    ['maxDocumentBytes', () => ({ a: fill('\0') })],
    ['maxDocumentValues', () => times(60, () => 0).reduce((inner) => ({ a: inner, b: inner }), {})],
  ])('given as a value is refused by %s', (limit, make) => {
    expect(outcomeOf(vcap.parseCredentials(make()))).toBe(limit);
  });
});

describe('diagnostics about one document', () => {
  const invalid = () => members(20_000, (index) => `!${index}`);
  const holes = () => times(250, () => 0).reduce((inner) => ({ a: inner }), new Array(1e9));
  const labels = () => `{"metadata":{"labels":${members(30_000, (index) => `!${index}`, '""')}}}`;
  const schema = { '~standard': { validate: () => ({ issues: times(5000, () => ({ message: '' })) }) } };

  it.each([
    ['a projection', 'key-invalid', () => readers.project(invalid())],
    ['repeated keys', 'key-replaced', () => readers.project(members(99_000, () => 'a'))],
    ['a conversion', 'key-renamed', () => readers.convert(invalid())],
    ['a tree', 'key-invalid', () => readers.tree(invalid())],
    ['a request', 'key-invalid', () => readers.request(invalid())],
    ['an update', 'key-invalid', () => readers.update(invalid())],
    ['a value', 'credentials-invalid', () => vcap.parseCredentials(holes())],
    [
      'the values of bindings',
      'credentials-invalid',
      () => asVariable(new Array(1000).fill(makeBinding({ credentials: holes() }))),
    ],
    ['bindings', 'input-invalid', () => asVariable(times(30_000, () => ({})))],
    ['labels', 'payload-invalid', () => vcap.parseBindingUpdate(labels())],
    ['unknown fields', 'field-ignored', () => vcap.parseInstanceUpdate(invalid(), { platform: 'korifi' })],
    ['services', 'services-invalid', () => vcap.parseServices(invalid())],
    ['files', 'binding-skipped', () => vcap.parseServices(keyed(30_000, (index) => `${index}/a`, ''))],
    [
      'a schema',
      'credentials-mismatch',
      () => vcap.findCredentials(unwrap(readers.services('{}')), {}, schema),
    ],
    ['objects', 'object-ignored', () => planCredentialsMigration(new Array(100_000).fill(0), at)],
  ])('stop, and say so, for %s', (_, code, run) => {
    const result = run();
    expect(countOf(result, code)).toBe(maxDiagnostics);
    expect(result.diagnostics.findLast((found) => found.code === code).message).toContain('maxDiagnostics');
  });

  it('hide no other kind, and keep an error even at a limit of 0', () => {
    const credentials = { '!': 1, '?': 2, big: fill('x', 2 * MiB) };
    const { ok, diagnostics } = vcap.projectCredentials(credentials, { limits: { maxDiagnostics: 0 } });
    expect([ok, ...diagnostics.map(({ code }) => code)]).toEqual([false, 'key-invalid', 'secret-too-large']);
  });
});

describe("an app's services, together", () => {
  const repeated = (options) => asVariable(new Array(50_000).fill(makeBinding(options)));
  const large = () => ({ a: fill('x', MiB) });

  it.each([
    [
      'many large credentials',
      'maxDocumentBytes',
      () => asVariable(new Array(5000).fill(makeBinding({ credentials: large() }))),
    ],
    ['a long name', 'maxDocumentBytes', () => asVariable([{ ...makeBinding(), name: fill('<') }])],
    ['many tags', 'maxDocumentValues', () => repeated({ tags: times(50_000, () => '') })],
    [
      'many mounts',
      'maxDocumentValues',
      () => asVariable([{ ...makeBinding(), volumeMounts: new Array(1e9) }]),
    ],
    ['many bindings', 'maxDocumentValues', () => asVariable(new Array(1_000_000).fill({}))],
    ['many entries', 'maxDocumentValues', () => vcap.parseServices(`{"a":[${fill('{},', MiB)}{}]}`)],
    [
      'many large files',
      'maxDocumentBytes',
      () => vcap.parseServices(keyed(5000, (index) => `${index}/type`, new Uint8Array(MiB))),
    ],
    [
      'files that JSON escapes',
      'maxDocumentBytes',
      () => vcap.parseServices({ 'a/type': fill('\0', NEAR_LIMIT) }),
    ],
    [
      'a descriptor that repeats a large file',
      'maxDocumentBytes',
      () =>
        vcap.parseServices({
          'a/type': fill('x', MiB),
          'a/.metadata': JSON.stringify({ metaDataProperties: times(20_000, () => ({ name: 'type' })) }),
        }),
    ],
    ['a long path', 'maxDocumentBytes', () => vcap.parseServices(new Map([[fill('/'), '']]))],
    [
      'many files',
      'maxDocumentValues',
      () => vcap.parseServices(keyed(200_000, (index) => `${index}/type`, '')),
    ],
  ])('with %s are refused by %s', (_, limit, run) => {
    expect(run().diagnostics.find(({ code }) => code === 'limit-exceeded').message).toContain(limit);
  });

  it('get unique names, though thousands share one', () => {
    const services = new Array(20_000).fill({ name: 'A', label: 'a', credentialsJson: '{}' });
    expect(Object.keys(unwrap(vcap.convertServices(services, { to: 'tree' })).files)).toContain(
      'a-20000/type',
    );
  });

  it('are not loaded from a tree without end', () => {
    const fs = {
      readdirSync: () => times(1000, String),
      statSync: () => ({ isFile: () => false, isDirectory: () => true }),
    };
    expect(outcomeOf(vcap.loadServices({ SERVICE_BINDING_ROOT: '/b' }, fs))).toBe('maxDocumentValues');
  });

  it('do not repeat a long name for each file', () => {
    const binding = makeBinding({ credentials: members(20_000, (index) => index) });
    expect(outcomeOf(asTree([{ ...binding, name: fill('a', MiB) }]))).toBe('binding-name-invalid');
  });
});

describe('a cluster', () => {
  const withData = (objects, data) =>
    objects.map((object) =>
      object.kind === 'Secret' && object.metadata.name === 'db' ? { ...object, data } : object,
    );
  const unbound = (text) => withData(makeInstance({ apps: [] }), { credentials: btoa(text) });
  const newApps = (count) => times(count, (index) => makeNewBinding({ app: `app-${index}` })).flat();
  const renamed = (object, name) => ({ ...object, metadata: { ...object.metadata, name } });
  const other = makeLegacyInstance({ name: 'other', apps: [] });

  it.each([
    ['a long value', 'maxDocumentBytes', () => ({ a: fill('AAAA') })],
    ['many keys', 'maxDocumentValues', () => keyed(200_000, (index) => `k${index}`, '')],
    ['many binary values', 'maxDiagnostics', () => keyed(20_000, (index) => `k${index}`, '/w==')],
    ['a value that JSON escapes', 'secret-too-large', () => ({ a: fill('AAAA', NEAR_LIMIT) })],
  ])('blocks only the instance whose Secret has %s', (_, outcome, make) => {
    const result = planCredentialsMigration([...withData(makeLegacyInstance(), make()), ...other], at);
    const errors = result.diagnostics.filter(({ severity }) => severity === 'error');
    expect([outcomeOf({ diagnostics: errors }), errors[0].object.name]).toEqual([outcome, 'db']);
    expect(unwrap(result).actions.flatMap(({ object }) => object?.metadata.name ?? [])).toEqual([
      'other-migrated',
    ]);
  });

  it('refuses a plan that copies a large document to thousands of apps', () => {
    const objects = [...unbound(`{"a":"${fill('x', 1_000_000)}"}`), ...newApps(2000)];
    expect(outcomeOf(planCredentialsMigration(objects, at))).toBe('maxPlanBytes');
    expect(outcomeOf(buildMigrationReport(objects, { limits: { maxPlanBytes: 4 * MiB } }))).toBe(
      'maxPlanBytes',
    );
  });

  it('counts the tags that every app would be given', () => {
    const [instance, secret] = unbound('{}');
    const tagged = { ...instance, spec: { ...instance.spec, tags: times(90_000, () => '') } };
    expect(outcomeOf(planCredentialsMigration([tagged, secret, ...newApps(500)], at))).toBe('maxPlanBytes');
  });

  it('shares the diagnostics about a document among its bindings, and blocks each', () => {
    const objects = [...unbound(members(200, (index) => `!${index}`)), ...newApps(1500)];
    expect(countOf(planCredentialsMigration(objects, at), 'key-invalid')).toBe(1500);
  });

  it('reads a Secret once for the thousands of instances that name it', () => {
    const [instance, secret] = unbound(`{"a":"${fill('x', 1_000_000)}"}`);
    const objects = [secret, ...times(3000, (index) => renamed(instance, `db-${index}`))];
    expect(unwrap(buildMigrationReport(objects)).instances).toHaveLength(3000);
  });

  it('counts a Secret for each binding that collects it', () => {
    const objects = withData(makeInstance(), { credentials: btoa(`{"a":"${fill('x', 1_000_000)}"}`) });
    const binding = objects.find(({ kind }) => kind === 'CFServiceBinding');
    const many = [...objects, ...times(3000, (index) => renamed(binding, `b-${index}`))];
    expect(outcomeOf(vcap.collectBindings(many, at))).toBe('maxDocumentBytes');
  });
});
