import { expect, it } from 'vitest';
import { readVectors, replayMesh } from './recordings.js';

const meshes = readVectors('recorded-mesh');

it('has every recording', () => {
  expect([meshes.length, meshes.flatMap(({ requests }) => requests).length]).toEqual([137, 1598]);
});

it.each([...meshes, ...readVectors('recorded-differences')])('answers as Envoy did: $name', async (mesh) => {
  expect((await replayMesh(mesh)).filter(({ verdict }) => verdict !== 'agreed')).toEqual([]);
});
