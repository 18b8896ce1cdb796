import { describe, expect, it } from 'vitest';
import { unwrap } from '../diagnostics/format.js';
import { indexObjects, selectObjects } from './object-index.js';
import { kindFilter } from './selection.js';

const pod = (name, more = {}) => ({ apiVersion: 'v1', kind: 'Pod', metadata: { name, ...more } });
const podList = (items, metadata = {}) => ({ apiVersion: 'v1', kind: 'PodList', metadata, items });
const WANTED = kindFilter({ Pod: '', Service: '' });

describe.each([
  ['a list', (objects) => objects],
  ['an index', (objects) => unwrap(indexObjects(objects))],
])('selecting from %s', (_, wrap) => {
  const select = (objects, complete) => unwrap(selectObjects(wrap(objects), WANTED, undefined, complete));
  const codesOf = ({ diagnostics }) => diagnostics.map(({ code }) => code);

  it('takes the later of two copies, and warns only if they differ', () => {
    const edited = pod('a', { labels: { v: '2' } });
    const selection = select([pod('a'), pod('b'), edited, pod('b')]);
    expect(selection.objects).toEqual([edited, pod('b')]);
    expect(selection.diagnostics).toMatchObject([{ code: 'object-duplicate', object: { name: 'a' } }]);
  });

  it('tells namesakes apart by namespace and by logical cluster, and keeps all that have no name', () => {
    const objects = [
      pod('a'),
      pod('a', { namespace: 'x' }),
      pod('a', { annotations: { 'kcp.io/cluster': 'w' } }),
      pod(undefined, { generateName: 'a-' }),
      pod(undefined, { generateName: 'a-' }),
    ];
    const selection = select(objects);
    expect([selection.objects, selection.diagnostics]).toEqual([objects, []]);
  });

  it('does not leave an earlier copy in force when the later cannot be read', () => {
    const selection = select([pod('a'), pod('a', { labels: { v: 2 } })], true);
    expect([selection.objects, codesOf(selection)]).toEqual([[], ['object-ignored']]);
    expect([selection.isListed('Pod'), selection.isListed('Service')]).toEqual([false, true]);
  });

  it('says nothing of kinds that are not wanted', () => {
    const selection = select([{ ...pod('a', { labels: 1 }), kind: 'Node' }], true);
    expect([selection.diagnostics, selection.isComplete]).toEqual([[], true]);
  });

  it.each([
    ['nothing', [], false],
    ['one of them', [pod('a')], true],
    ['an empty typed list', [podList([])], true],
    ["another group's list", [{ ...podList([]), apiVersion: 'metrics.k8s.io/v1' }], false],
    ['a first page', [podList([pod('a')], { continue: 'x' })], false],
    ['all pages', [podList([pod('a')], { _continue: 'x' }), podList([])], true],
    ['an item without a kind', [pod('a'), { metadata: { name: 'b' } }], false],
  ])('knows whether Pods are listed, given %s', (_, objects, expected) => {
    expect(select(objects).isListed('Pod')).toBe(expected);
  });

  it('takes complete from the call', () => {
    expect([select([]).isListed('Pod'), select([], true).isListed('Pod')]).toEqual([false, true]);
  });
});

it('is a snapshot', () => {
  const objects = [pod('a')];
  const index = unwrap(indexObjects(objects));
  objects[0].metadata.name = 'b';
  expect(unwrap(selectObjects(index, WANTED)).objects).toEqual([pod('a')]);
});

it('indexes an index, leaving the first as it was', () => {
  const index = unwrap(indexObjects([]));
  const complete = unwrap(indexObjects(index, { complete: true }));
  expect([index, complete].map((each) => unwrap(selectObjects(each, WANTED)).isComplete)).toEqual([
    false,
    true,
  ]);
});

it('names an option that has none of its values', () => {
  expect(() => indexObjects([], { complete: 'false' })).toThrow('The option complete must be true or false.');
  expect(() => indexObjects([], null)).toThrow(new RangeError('Pass an object of options.'));
});
