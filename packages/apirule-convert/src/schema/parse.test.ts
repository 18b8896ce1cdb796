import { formatPath } from '@pureplane/core';
import { describe, expect, it } from 'vitest';
import verdicts from '../../test/vectors/schema-verdicts.json' with { type: 'json' };
import { parseApiRule } from './parse.js';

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
