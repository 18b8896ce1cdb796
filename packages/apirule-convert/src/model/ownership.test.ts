import { expect, it } from 'vitest';
import { isOwnedBy } from '../index.js';

it('knows an APIRule’s objects by either scheme of labels', () => {
  const owns = (labels) =>
    isOwnedBy({ metadata: { labels } }, { metadata: { name: 'shop', namespace: 'demo' } });
  const prefix = 'apirule.gateway.kyma-project.io';
  expect(owns({ [`${prefix}/name`]: 'shop', [`${prefix}/namespace`]: 'demo' })).toBe(true);
  expect(owns({ [`${prefix}/v1beta1`]: 'shop.demo' })).toBe(true);
  expect(owns({ [`${prefix}/v1beta1`]: 'shop.other' })).toBe(false);
  expect(owns({})).toBe(false);
});
