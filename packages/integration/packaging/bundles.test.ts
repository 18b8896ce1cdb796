import { expect, it } from 'vitest';
import { BUNDLES, weighBundle } from '../support/bundles.js';

it.each(BUNDLES)('a browser bundle from %s of %s is at most %i kB', async (entry, names, limit) => {
  expect(await weighBundle(entry, names)).toBeLessThanOrEqual(limit);
});
