import { unwrap } from '@pureplane/core';
import { expect, it } from 'vitest';
import { findings } from '../../test/helpers.js';
import { makeBinding } from '../testing/index.js';
import { buildVcapServices, MAX_VCAP_SERVICES_BYTES } from './build.js';

const korifi = { platform: 'korifi' };
const holding = (text) => [
  makeBinding({ name: 'small' }),
  makeBinding({ name: 'large', credentials: { text } }),
];

it('allows the last byte that a process can start with, and not one more', () => {
  const room = MAX_VCAP_SERVICES_BYTES - unwrap(buildVcapServices(holding('é'), korifi)).bytes;
  const { text, bytes, shares } = unwrap(buildVcapServices(holding(`é${'x'.repeat(room)}`), korifi));
  expect([bytes, Buffer.byteLength(text)]).toEqual([131_057, 131_057]);
  expect(shares.map((share) => share.bytes)).toEqual(
    JSON.parse(text)['user-provided'].map((entry) => Buffer.byteLength(JSON.stringify(entry))),
  );
  expect(buildVcapServices(holding(`é${'x'.repeat(room + 1)}`), korifi)).toMatchObject({
    ok: false,
    diagnostics: [
      { code: 'vcap-too-large', message: expect.stringMatching(/131058 bytes.*"large".*"small"/) },
    ],
  });
});

it("warns when only Korifi's escapes make it too large", () => {
  expect(findings(buildVcapServices(holding('&'.repeat(30_000)), korifi))).toEqual([
    'warning vcap-too-large',
  ]);
  expect(findings(buildVcapServices(holding('&'.repeat(30_000)), { platform: 'cf' }))).toEqual([]);
});

it('names a binding that is not ready, and can go without it', () => {
  const bindings = [makeBinding(), { ...makeBinding({ name: 'late' }), credentials: undefined }];
  expect(buildVcapServices(bindings, korifi).diagnostics).toMatchObject([
    { severity: 'error', message: expect.stringContaining('"late"') },
  ]);
  expect(unwrap(buildVcapServices(bindings, { ...korifi, skipUnavailable: true })).shares).toHaveLength(1);
});

it('writes {} for null, and says so', () => {
  const result = buildVcapServices([makeBinding({ credentials: 'null' })], korifi);
  expect([result.value.text.includes('"credentials":{}'), findings(result)]).toEqual([
    true,
    ['info credentials-null 0 credentialsJson'],
  ]);
});

it('keeps labels that an object would reorder or lose', () => {
  const bindings = ['9', '__proto__', '10'].map((offering) => makeBinding({ name: offering, offering }));
  const labels = (platform) =>
    unwrap(buildVcapServices(bindings, { platform })).text.match(/[^"]+(?=":\[\{)/g);
  expect([labels('cf'), labels('korifi')]).toEqual([
    ['9', '__proto__', '10'],
    ['10', '9', '__proto__'],
  ]);
});

it('reports all wrong fields in one pass', () => {
  const wrong = { ...makeBinding({ tags: [1], credentials: { a: [undefined] } }), guid: 7 };
  expect(findings(buildVcapServices([wrong], korifi))).toEqual([
    'error input-invalid 0 guid',
    'error input-invalid 0 instance tags 0',
    'error credentials-invalid 0 credentials a 0',
  ]);
});

it('throws for an unknown platform', () => {
  expect(() => buildVcapServices([], { platform: 'CF' })).toThrow(RangeError);
});
