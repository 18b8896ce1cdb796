import { BUNDLES, weighBundle } from '../../support/bundles.js';
import type { Suite } from '../measure.js';

export const suite: Suite = () =>
  Promise.all(
    BUNDLES.map(async ([entry, names, atMost]) => ({
      work: `browser bundle of ${names}`,
      unit: 'kB gzipped',
      figure: await weighBundle(entry, names),
      target: { atMost },
      detail: entry,
    })),
  );
