import { describe, expect, it } from 'vitest';
import { DEFAULT_LIMITS, resolveLimits } from '../limits.js';
import { readObjects } from './object-index.js';
import { readObject } from './read.js';

const pod = (metadata, fields = {}) => ({ apiVersion: 'v1', kind: 'Pod', metadata, ...fields });
const isPod = (_, kind) => kind === 'Pod';

describe('readObject', () => {
  it("turns a client's object into wire JSON", () => {
    class Meta {
      name = 'a';
      uid = undefined;
      labels = null;
      creationTimestamp = new Date(0);
    }
    expect(readObject(pod(new Meta())).value).toStrictEqual(
      pod({ name: 'a', creationTimestamp: '1970-01-01T00:00:00Z' }),
    );
  });

  it('reports every value that JSON cannot hold', () => {
    const { diagnostics } = readObject(pod({ name: 'a' }, { spec: [Number.NaN, undefined, 1n, new Map()] }));
    expect(diagnostics.map(({ path, object }) => [object.name, ...path])).toEqual(
      [0, 1, 2, 3].map((i) => ['a', 'spec', i]),
    );
  });

  it('ends on a cycle, and on shared values that multiply', () => {
    const cyclic = pod({});
    cyclic.spec = [cyclic, cyclic];
    let spec = [];
    for (let level = 0; level < 60; level++) spec = [spec, spec];
    expect(readObject(cyclic).diagnostics).toMatchObject([{ message: expect.stringContaining('maxDepth') }]);
    expect(readObject(pod({}, { spec })).diagnostics).toMatchObject([
      { message: expect.stringContaining('maxValues') },
    ]);
  });
});

describe('readObjects', () => {
  it('opens lists, skips other kinds in silence, and warns of what it cannot read', () => {
    const list = { apiVersion: 'v1', kind: 'PodList', items: [{ metadata: { name: 'a' } }] };
    const result = readObjects(
      [list, { ...pod(7), kind: 'Node' }, { metadata: {} }, pod({ labels: { a: 1 } })],
      isPod,
    );
    expect(result.value).toEqual([pod({ name: 'a' })]);
    expect(result.diagnostics).toMatchObject([
      { code: 'object-ignored', path: [2] },
      { code: 'object-ignored', path: ['metadata', 'labels', 'a'] },
    ]);
  });

  it('fails past a limit', () => {
    const result = readObjects([pod({}), pod({})], isPod, { ...DEFAULT_LIMITS, maxObjects: 1 });
    expect(result).toMatchObject({ ok: false, diagnostics: [{ code: 'limit-exceeded' }] });
  });
});

it('takes a limit that is not a number for a programming error', () => {
  expect(() => resolveLimits(DEFAULT_LIMITS, { maxDepth: Number.NaN })).toThrow('limits.maxDepth');
});
