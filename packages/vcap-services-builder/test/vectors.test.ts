import { unwrap } from '@pureplane/core';
import { describe, expect, it } from 'vitest';
import {
  applyInstanceUpdate,
  buildBindingFiles,
  buildErrorResponse,
  buildVcapServices,
  parseBindingCreate,
  parseCredentials,
  parseInstanceCreate,
  parseInstanceUpdate,
  projectCredentials,
  validateBindingCreate,
  validateInstanceRequest,
} from '../src/index.js';
import payloads from './vectors/payloads.json' with { type: 'json' };
import projections from './vectors/projection.json' with { type: 'json' };
import recorded from './vectors/recorded.json' with { type: 'json' };
import variables from './vectors/vcap.json' with { type: 'json' };

const errorsOf = ({ diagnostics }) => diagnostics.filter(({ severity }) => severity === 'error');

describe('VCAP_SERVICES', () => {
  it.each(variables)('byte for byte, with the options for that: $name', ({ flavour, input, expected }) => {
    const options = flavour === 'korifi' ? { encoding: 'korifi' } : { keepNull: true };
    const result = buildVcapServices(input.bindings, { platform: flavour, ...options });
    expect(result.ok ? { text: result.value.text } : { error: errorsOf(result)[0].code }).toEqual(expected);
  });

  it.each(variables.filter(({ defects, expected }) => !defects && expected.text))(
    'by default: $name',
    ({ flavour, input, expected }) => {
      const { text } = unwrap(buildVcapServices(input.bindings, { platform: flavour }));
      expect(JSON.parse(text)).toEqual(JSON.parse(expected.text));
    },
  );
});

describe('projection', () => {
  it.each(projections.filter(({ flavour }) => flavour.startsWith('korifi')))(
    '$name',
    ({ flavour, input, expected, defects }) => {
      const result = projectCredentials(input.credentialsJson, {
        instanceType: flavour === 'korifi' ? 'user-provided' : 'managed',
        ...(defects && { encoding: 'korifi' }),
      });
      if (expected.error) expect(errorsOf(result).map(({ path }) => path[0])).toEqual(expected.keys);
      else expect(unwrap(result)).toEqual({ serviceBinding: expect.anything(), ...expected });
    },
  );

  it.each(projections.filter(({ flavour }) => flavour.startsWith('cf')))(
    '$name',
    ({ flavour, input, expected }) => {
      const result = buildBindingFiles(input.bindings, {
        feature: flavour === 'cf-k8s' ? 'service-binding-k8s' : 'file-based-vcap-services',
      });
      if (expected.error) expect(errorsOf(result).map(({ message }) => message)).toEqual([expected.message]);
      else
        expect({ files: unwrap(result).files, countedBytes: unwrap(result).countedBytes }).toEqual(expected);
    },
  );
});

/** The least that an API server would do with this package. */
function serve({ request: { method, path, body }, given = {} }, platform) {
  const encoding = platform === 'korifi' ? 'korifi' : 'exact';
  const refuse = ({ diagnostics }) => {
    const response = buildErrorResponse(diagnostics, { platform });
    return { status: response.status, error: response.body.errors[0] };
  };
  if (method === 'GET')
    return { status: 200, body: unwrap(parseCredentials(given.storedCredentialsJson, { encoding })) };
  if (path === '/v3/service_credential_bindings') {
    const parsed = parseBindingCreate(body, { platform });
    const found = { instance: { type: 'user-provided', spaceGuid: 's' }, app: { spaceGuid: 's' } };
    const checked = parsed.ok ? validateBindingCreate(parsed.value, { platform, ...found }) : parsed;
    return checked.ok ? { status: 201 } : refuse(checked);
  }
  const parsed = (method === 'POST' ? parseInstanceCreate : parseInstanceUpdate)(body, { platform });
  const checked = parsed.ok
    ? validateInstanceRequest(parsed.value, { platform, existingNames: given.existingNames ?? [] })
    : parsed;
  if (!checked.ok) return refuse(checked);
  const stored = { credentialsJson: given.storedCredentialsJson, metadata: { labels: {}, annotations: {} } };
  const { credentialsJson } = method === 'POST' ? checked.value : applyInstanceUpdate(stored, checked.value);
  return {
    status: method === 'POST' ? 201 : 200,
    storedCredentialsJson: unwrap(parseCredentials(credentialsJson, { encoding })),
  };
}

describe.each(['korifi', 'cf'])('payloads on %s', (platform) => {
  it.each(payloads.filter(({ expected }) => expected[platform]))('$name', (vector) => {
    const expected = { ...vector.expected[platform] };
    // The platforms store null or [] for no credentials, which crashes readers.
    if (['null', '[]'].includes(expected.storedCredentialsJson)) expected.storedCredentialsJson = '{}';
    expect(serve(vector, platform)).toEqual(expected);
  });
});

describe('payloads with no platform named', () => {
  it.each(payloads.filter(({ request }) => request.body))('pass only if both accept: $name', (vector) => {
    const { korifi, cf = korifi } = vector.expected;
    expect(serve(vector, undefined).status).toBe(Math.max(korifi.status, cf.status));
  });
});

it.each(recorded)("gives what Korifi's own code wrote, or by default warns: $name", ({ input, expected }) => {
  expect(unwrap(projectCredentials(input.credentialsJson, { encoding: 'korifi' }))).toEqual(expected);
  expect(projectCredentials(input.credentialsJson).diagnostics).toMatchObject([{ severity: 'warning' }]);
});
