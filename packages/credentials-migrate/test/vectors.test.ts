import { describe, expect, it } from 'vitest';
import {
  codes,
  condition,
  entries,
  find,
  migration,
  restartedApps,
  settle,
  update,
  vcap,
} from './cluster.js';
import vectors from './vectors/migration.json' with { type: 'json' };

/** Without what the server assigns, and without condition messages. */
function comparable(objects, expected) {
  const byName = objects.map((object) => {
    const { metadata, status, ...rest } = structuredClone(object);
    const { uid, resourceVersion, creationTimestamp, generation, ...kept } = metadata;
    for (const found of status?.conditions ?? []) found.message = '';
    if (status?.credentialsObservedVersion && !expected) {
      const isCurrent =
        status.credentialsObservedVersion ===
        find(objects, 'Secret', status.credentials.name).metadata.resourceVersion;
      status.credentialsObservedVersion = isCurrent;
    } else if (status?.credentialsObservedVersion) status.credentialsObservedVersion = true;
    return [`${object.kind}/${metadata.name}`, { ...rest, metadata: kept, status }];
  });
  return Object.fromEntries(byName);
}

function run({ before, update: change }, options = {}) {
  return settle(
    before,
    change ? update(change.credentialsJson, { ...change, ...options }) : migration('copy', options),
  );
}

const named = (start) => vectors.find(({ name }) => name.startsWith(start));

/** Where the tagged behaviour is the default here too, or an option gives it. */
const AS_KORIFI = { W2: { encoding: 'korifi' }, W4: { binaryValues: 'replace' }, W5: {}, W10: {}, W11: {} };

describe('as Korifi does', () => {
  const matching = vectors.filter(({ defects = [] }) => defects.every((defect) => defect in AS_KORIFI));
  it.each(matching)('$name', (vector) => {
    const outcome = run(vector, AS_KORIFI[vector.defects?.[0]]);
    const [actual, expected] = [comparable(outcome.objects, false), comparable(vector.after, true)];
    if (vector.defects?.[0] === 'W4') {
      // Korifi writes the replacement as an escape, and decodes it again for the variable.
      expect(vcap(outcome.objects)).toEqual(vcap(vector.after));
      for (const objects of [actual, expected]) delete objects['Secret/app-1-vcap-services'];
    }
    expect(actual).toEqual(expected);
    expect(outcome.restarts).toEqual(vector.restarts);
    expect(restartedApps(vector.before, outcome.objects)).toEqual(vector.restarts);
  });

  it.each(vectors.filter(({ defects }) => !defects))('leaves alone what Korifi wrote: $name', ({ after }) => {
    const stored = JSON.parse(JSON.stringify(after).replaceAll('$resourceVersion', '1'));
    expect(migration()(stored).value.actions).toEqual([]);
  });
});

describe('where Korifi is wrong', () => {
  it('blocks a binary value, naming its key', () => {
    const vector = named('legacy value that is not UTF-8');
    const outcome = run(vector);
    expect(outcome.diagnostics.find(({ severity }) => severity === 'error')).toMatchObject({
      code: 'value-not-text',
      message: expect.stringContaining('"keystore"'),
    });
    expect(outcome.actions.map(({ target, subresource }) => [target.kind, subresource])).toEqual([
      ['CFServiceInstance', 'status'],
    ]);
  });

  it('does not overwrite an unrelated Secret', () => {
    const outcome = run(named('unrelated Secret'));
    expect(codes(outcome, 'error')).toEqual(['name-taken']);
    expect(entries(outcome.objects, 'si-1-migrated')).toEqual({ other: 'belongs to someone else' });
  });

  it('refuses a key that no Secret can hold, before any write', () => {
    const { before, update: change } = named('update with a key');
    expect(update(change.credentialsJson, change)(before)).toMatchObject({
      ok: false,
      diagnostics: [{ code: 'key-invalid', path: ['credentials', 'api key'] }],
    });
  });

  it('writes {} for null credentials', () => {
    expect(vcap(run(named('credentials entry is null')).objects)[0].credentials).toEqual({});
  });

  it('migrates a hand-made flat Secret', () => {
    const { objects, restarts } = run(named('hand-made flat'));
    expect(entries(objects, 'si-1-migrated')).toEqual({
      credentials: '{"password":"not-a-secret","username":"alice"}',
    });
    expect(restarts).toEqual([]);
  });

  it('keeps a binding on a legacy Secret of another name', () => {
    const vector = named('legacy Secret with its own name');
    const outcome = run(vector);
    expect(restartedApps(vector.before, outcome.objects)).toEqual([]);
    expect(codes(outcome, 'warning')).toEqual(['release-assumed', 'controller-disagrees']);
  });

  it('puts a stuck condition right', () => {
    const { objects } = run(named('legacy binding reconciled before'));
    expect(condition(find(objects, 'CFServiceBinding', 'sb-1'), 'BindingSecretAvailable').status).toBe(
      'True',
    );
  });
});
