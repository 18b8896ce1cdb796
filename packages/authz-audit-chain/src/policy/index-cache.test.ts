import { expect, it } from 'vitest';
import { IndexCache } from './index-cache.js';

const many = (count) => Array.from({ length: count }, (_, at) => `${at}`);
const binding = { name: 'b', roleKind: 'ClusterRole', roleName: 'r' };
const holdings = (count) => ({ grants: Array(count).fill({ binding, position: 0 }), isSorted: true });

it('keeps indexes while there is room, and is outgrown once many bindings were turned away', () => {
  const values = many(60_000);
  const rule = {
    verbs: values,
    apiGroups: values,
    resources: values,
    resourceNames: values,
    nonResourceURLs: values,
  };
  const cache = new IndexCache(0, () => [rule, rule]);
  const first = holdings(2);
  const index = cache.get(first);
  expect([index.size, cache.get(holdings(1)).size]).toEqual([300_000, 300_000]);
  expect([cache.get(holdings(1_000_000)), cache.isOutgrown]).toEqual([undefined, false]);
  expect(cache.get(first) === index).toBe(true);
  expect([cache.get(holdings(1)), cache.isOutgrown]).toEqual([undefined, true]);
});
