import { posix } from 'node:path';
import { unwrap } from '@pureplane/core';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { findings } from '../../test/helpers.js';
import { buildBindingFiles, projectCredentials } from '../index.js';
import { makeBinding } from '../testing/index.js';

const tree = (...bindings) =>
  buildBindingFiles(bindings.map(makeBinding), { feature: 'service-binding-k8s' });

describe('projectCredentials', () => {
  it('keeps numbers and __proto__', () => {
    const { entries } = unwrap(projectCredentials('{"__proto__":"x","id":9007199254740993,"n":[1.0]}'));
    expect(Object.entries(entries)).toEqual([
      ['__proto__', 'x'],
      ['id', '9007199254740993'],
      ['n', '[1.0]'],
      ['type', 'user-provided'],
    ]);
  });

  it.each([[''], [7], [null], [{ kind: 'db' }]])('replaces the type %j, and says so', (type) => {
    const result = projectCredentials({ type });
    expect(result.value).toEqual({
      secretType: 'servicebinding.io/user-provided',
      entries: { type: 'user-provided' },
      serviceBinding: { type: 'user-provided' },
    });
    expect(findings(result)).toEqual(['warning key-replaced type']);
  });

  it('gives a managed binding a type', () => {
    expect(unwrap(projectCredentials({}, { instanceType: 'managed' })).entries).toEqual({ type: 'managed' });
  });

  it('names all that it drops, replaces or cannot keep', () => {
    const result = projectCredentials('{"a":1,"a":2,"b c":1,"d":"\\ud800"}', { skipInvalidKeys: true });
    expect(findings(result)).toEqual([
      'warning key-replaced a',
      'warning key-dropped b c',
      'warning value-not-text d',
    ]);
  });

  it('counts values, not keys, against the size of a Secret', () => {
    const sized = (bytes) => projectCredentials({ type: 't', big: 'x'.repeat(bytes - 1) });
    expect([findings(sized(1_048_576)), findings(sized(1_048_577))]).toEqual([
      [],
      ['error secret-too-large big'],
    ]);
  });

  it('never overwrites a credential with the descriptor', () => {
    expect(findings(projectCredentials({ '.metadata': 'mine' }, { descriptor: true }))).toEqual([
      'error key-invalid .metadata',
    ]);
  });
});

describe('buildBindingFiles', () => {
  it('names every key that CF refuses, replaces or drops', () => {
    expect(
      findings(tree({ credentials: { clientId: 1, 'a\n': null, type: 'mysql', none: [], name: 'db' } })),
    ).toEqual([
      'error key-invalid 0 credentials clientId',
      'error key-invalid 0 credentials a\n',
      'warning key-dropped 0 credentials none',
      'warning key-replaced 0 credentials type',
    ]);
  });

  it.each(['service-binding-k8s', 'file-based-vcap-services'])(
    'allows %s a million bytes, and no more',
    (feature) => {
      const sized = (length) =>
        buildBindingFiles([makeBinding({ credentials: { a: 'x'.repeat(length) } })], { feature });
      const room = 1_000_000 - unwrap(sized(0)).countedBytes;
      expect(findings(sized(room))).toEqual([]);
      expect(sized(room + 1).diagnostics).toMatchObject([
        { message: 'Bindings exceed the maximum allowed bytesize of 1000000: 1000001' },
      ]);
    },
  );
});

it('lets no name or key out of its directory', () => {
  const step = fc
    .array(fc.constantFrom('a', 'a', '.', '..', '/', '\\', '\n', '\0'), { maxLength: 3 })
    .map((parts) => parts.join(''));
  fc.assert(
    fc.property(step, step, (name, key) => {
      const files = Object.keys(tree({ name, credentials: { [key]: 'x' } }).value?.files ?? {});
      const entries = Object.keys(
        unwrap(projectCredentials({ [key]: 'x' }, { skipInvalidKeys: true })).entries,
      );
      for (const path of [...files, ...entries.map((entry) => `db/${entry}`)]) {
        expect(posix.join('/root', path)).toMatch(/^\/root\/[\w.-]+\/[\w.-]+$/);
      }
    }),
  );
});
