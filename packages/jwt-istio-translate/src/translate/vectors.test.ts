import { readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { translateApiRule } from '../index.js';

const vectors = JSON.parse(
  readFileSync(new URL('../../test/vectors/translations.json', import.meta.url), 'utf8'),
);

/** The vectors number upstream's defects; these are the codes that report them. */
const CODES = {
  W1: 'upstream-root-opened',
  W2: 'upstream-same-path-opened',
  W4: 'upstream-literal-unescaped',
  W5: 'upstream-route-hidden',
};

function translate({ apiRule, context: { services, gateways, jwtHandler, migrationStep } }, emulate?) {
  return translateApiRule(apiRule, {
    objects: [...services, ...gateways],
    jwtHandler,
    migrationStep,
    emulate,
  });
}

/** The order of the objects is not significant. */
function asSets(translation) {
  return Object.entries(translation).map(([key, value]) => [
    key,
    Array.isArray(value) ? new Set(value) : value,
  ]);
}

const defectsOf = ({ diagnostics }) =>
  diagnostics.map(({ code }) => code).filter((code) => code.startsWith('upstream-'));

/** Untagged, but its catch-all leaves out two GET paths for POST as well, which upstream documents as a flaw. */
const UNTAGGED_DEFECTS = { 'v2/templates-and-not-paths': 'upstream-method-refused' };

const cases = vectors.map((vector) => ({
  ...vector,
  defect: CODES[vector.upstreamDefect] ?? UNTAGGED_DEFECTS[vector.name],
}));

it.each(cases)('emulates $name exactly', (vector) => {
  const result = translate(vector, vector.context.revision === 'current' ? '3.10' : 'v1beta2-era');
  expect(result.diagnostics.filter(({ severity }) => severity === 'error')).toEqual([]);
  expect(asSets(result.value)).toEqual(asSets(vector.expected));
  expect(defectsOf(result)).toEqual(expect.arrayContaining(vector.defect ? [vector.defect] : []));
});

it.each(cases.filter(({ context, defect }) => context.revision === 'current' && !defect))(
  'gives $name by default',
  (vector) => {
    const result = translate(vector);
    expect(asSets(result.value)).toEqual(asSets(vector.expected));
    expect(defectsOf(result)).toEqual([]);
  },
);

it.each(cases.filter(({ defect }) => defect))('corrects $name by default, and says so', (vector) => {
  const result = translate(vector);
  expect(asSets(result.value)).not.toEqual(asSets(vector.expected));
  expect(defectsOf(result)).toContain(vector.defect);
});
