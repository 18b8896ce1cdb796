import { formatPath } from '@pureplane/core';
import { describe, expect, it } from 'vitest';
import { found } from '../../test/helpers.js';
import verdicts from '../../test/vectors/schema-verdicts.json' with { type: 'json' };
import { makeApiRule } from '../testing/index.js';
import { parseApiRule } from './parse.js';
import { apiRuleSchema } from './zod.js';

const pathsOf = (result, severity) =>
  result.diagnostics
    .filter((found) => found.severity === severity)
    .map(({ path }) => formatPath(path))
    .sort();

describe('the verdicts recorded from kube-apiserver', () => {
  it.each(verdicts)('$name', ({ input, accepted, fields = [], unknownFields, object }) => {
    const result = parseApiRule(input);
    expect(result.ok).toBe(accepted);
    expect(pathsOf(result, 'error')).toEqual(fields);
    expect(pathsOf(result, 'warning')).toEqual(unknownFields.toSorted());
    expect(result.value).toStrictEqual(object);
  });
});

describe('the zod schemas', () => {
  // They check a status, and leave the rules for names to the server.
  it.each(verdicts.filter(({ input, fields }) => !input.status && !fields?.includes('metadata.name')))(
    'agree on $name',
    ({ input, object }) => {
      expect(apiRuleSchema.safeParse(input).data).toEqual(object);
    },
  );
});

describe('metadata, as kube-apiserver judged it', () => {
  const owner = { apiVersion: 'v1', kind: 'Pod', name: 'a' };

  it.each([
    [{ name: '' }, ['field-required metadata.name']],
    [{ name: '', generateName: 'a-' }, []],
    [{ name: '', generateName: 'A-' }, ['value-invalid metadata.name']],
    [{ labels: { 'a b': 'c' } }, ['value-invalid metadata.labels']],
    [{ annotations: { a: 'x'.repeat(262_144) } }, ['value-too-long metadata.annotations']],
    [{ finalizers: ['a b'] }, ['value-invalid metadata.finalizers']],
    [{ creationTimestamp: 'x' }, ['field-type-invalid metadata.creationTimestamp']],
    [{ ownerReferences: [owner] }, ['value-invalid metadata.ownerReferences.uid']],
    [
      { ownerReferences: [{ ...owner, uid: 'u', controller: 'x' }] },
      ['field-type-invalid metadata.ownerReferences[0].controller'],
    ],
  ])('case %# gives %j', (metadata, errors) => {
    expect(found(parseApiRule({ ...makeApiRule('v2'), metadata: { name: 'a', ...metadata } }))).toEqual(
      errors,
    );
  });
});

it('suggests what an unknown field was meant to be', () => {
  const spec = { host: 'a', tiemout: 1, corsPolicy: { AllowHeaders: [] }, colour: 'red' };
  expect(parseApiRule(makeApiRule('v2', { spec })).diagnostics.map(({ hint }) => hint)).toEqual([
    'Did you mean "allowHeaders"?',
    'It is a field of v1beta1. Later versions have the list "hosts".',
    'Did you mean "timeout"?',
    expect.stringMatching(/^Remove it, or use one of: hosts, /),
  ]);
});

it('takes a number past int64 for a float, which hides the CEL rules', () => {
  const parse = (maxAge) =>
    parseApiRule(makeApiRule('v2', { spec: { gateway: 'x', corsPolicy: { maxAge } } }));
  expect(found(parse(2 ** 53))).toEqual(['cel-rule-failed spec.gateway']);
  expect(found(parse(1e20))).toEqual(['field-type-invalid spec.corsPolicy.maxAge']);
  expect(found(parse(1e20), 'info')).toEqual(['cel-rule-skipped spec.gateway']);
});
