import { readFileSync } from 'node:fs';
import { validateApiRule } from '@pureplane/apirule-convert';
import { describe, expect, it } from 'vitest';
import { codesOf } from '../../test/fixtures.js';
import { translateApiRule } from '../index.js';

// What api-gateway's own conversion, validation and processors made of each APIRule.
const recordings = JSON.parse(
  readFileSync(new URL('../../test/vectors/recorded-translations.json', import.meta.url), 'utf8'),
);

/** Where we refuse what upstream writes, or the reverse, even when emulating it. */
const DEPARTURES = {
  'max-age-overflow': ['cors-invalid'],
  'unbalanced-brackets': ['path-invalid'],
  'invalid-header': ['header-invalid'],
  'max-age-days': [],
};

/** Refused by both, but upstream names an attribute that we do not. */
const OTHER_ATTRIBUTES = [
  'v1beta1/wrongly-typed-authentications',
  'v1beta1/service-missing-checks-every-pod',
  'v1beta2/native-sidecar',
];

const objectsOf = ({ services, gateways, others = [] }) => [...services, ...gateways, ...others];

function translate({ apiRule, context }, emulate?) {
  const { jwtHandler, migrationStep } = context;
  return translateApiRule(apiRule, {
    objects: objectsOf(context),
    complete: true,
    jwtHandler,
    migrationStep,
    emulate,
  });
}

const emulated = (recording) =>
  translate(recording, recording.context.revision === 'current' ? '3.10' : 'v1beta2-era');
const named = (name) => recordings.find((recording) => recording.name === name);

/** The order of the objects is not significant. */
const asSets = (translation) =>
  Object.fromEntries(
    Object.entries(translation).map(([key, value]) => [key, Array.isArray(value) ? new Set(value) : value]),
  );

describe('emulation', () => {
  const predicted = recordings.filter(({ cause }) => !(cause in DEPARTURES));

  it.each(predicted.filter(({ expected }) => expected))(
    'writes what upstream does for $name',
    (recording) => {
      const result = emulated(recording);
      expect(codesOf(result, 'error')).toEqual([]);
      expect(asSets(result.value)).toEqual(asSets(recording.expected));
    },
  );

  it.each(predicted.filter(({ expected }) => !expected))('writes nothing for $name', (recording) => {
    const { ok, diagnostics } = emulated(recording);
    expect(ok).toBe(false);
    if (!recording.rejected || OTHER_ATTRIBUTES.includes(recording.name)) return;
    const attributes = diagnostics.flatMap(({ upstream }) => upstream?.attribute ?? []);
    // Upstream stops at a failed look-up of the gateway, and we go on.
    expect(new Set(attributes[0].startsWith('spec.') ? [attributes[0]] : attributes)).toEqual(
      new Set(recording.rejected),
    );
  });

  it.each(recordings.filter(({ cause }) => cause in DEPARTURES))(
    'departs on purpose at $name',
    (recording) => {
      expect(codesOf(emulated(recording), 'error')).toEqual(DEPARTURES[recording.cause]);
    },
  );
});

describe('by default', () => {
  it.each([
    ['v2/empty-cookies', []],
    ['v2/empty-authorizations', ['jwt-authorization-empty']],
    ['v2/empty-required-scopes', ['jwt-authorization-empty']],
    ['v1beta1/protocol-in-lower-case', []],
    ['v1beta1/max-age-fraction', ['max-age-refused']],
    ['v1beta1/max-age-under-a-second', ['max-age-refused']],
  ])('%s follows upstream', (name, warnings) => {
    const result = translate(named(name));
    expect(asSets(result.value)).toEqual(asSets(named(name).expected));
    expect(
      codesOf(result, 'warning').filter(
        (code) => !['callers-cut-off', 'policy-host-unscoped'].includes(code),
      ),
    ).toEqual(warnings);
  });

  it.each([
    ['v2/default-gateway-malformed', 'upstream-default-gateway-malformed'],
    ['v2/external-gateway-short-host', 'upstream-short-host-crashes'],
    ['v1beta1/policy-key-collision-open-last', 'upstream-policy-overwritten'],
    ['v1beta1/policy-key-collision-jwt-last', 'upstream-policy-overwritten'],
  ])('%s is translated, with a warning', (name, code) => {
    const result = translate(named(name));
    expect(result.ok).toBe(true);
    expect(codesOf(result, 'warning')).toContain(code);
  });

  it.each([
    ['v2/generated-gateway-missing', 'gateway-not-found'],
    ['v2/max-age-overflow', 'cors-invalid'],
  ])('%s is refused', (name, code) => {
    expect(codesOf(translate(named(name)), 'error')).toEqual([code]);
  });

  it('fails validation without the generated Gateway too', () => {
    const { apiRule, context } = named('v2/generated-gateway-missing');
    expect(codesOf(validateApiRule(apiRule, { objects: objectsOf(context) }), 'error')).toEqual([
      'gateway-not-found',
    ]);
  });
});
