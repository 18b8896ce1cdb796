import { expect, it } from 'vitest';
import { found } from '../../test/helpers.js';
import { failures, mesh, object, open, pod, toggle, v2, validate } from '../../test/validation.js';
import { validateApiRule } from '../index.js';

it('reports each check whose facts were not given as not run', () => {
  const result = validateApiRule(v2({ extAuth: { authorizers: ['proxy'] } }));
  expect(result.ok).toBe(true);
  expect(found(result, 'info')).toEqual(
    ['spec.gateway', 'spec.rules[0]', 'spec.rules[0].extAuth', 'spec.hosts[0]'].map(
      (path) => `check-not-run ${path}`,
    ),
  );
});

it.each([
  ['only another ConfigMap is given', toggle('jwtHandler: ory')],
  ['the mesh configuration has an anchor', mesh({ mesh: 'extensionProviders: &none []' })],
])('does not check authorizers when %s', (_, configMap) => {
  const result = validateApiRule(v2({ extAuth: { authorizers: ['proxy'] } }), { objects: [configMap] });
  expect(result.ok).toBe(true);
  expect(found(result, 'info')).toContain('check-not-run spec.rules[0].extAuth');
});

it('finds the same objects through its indexes as by a scan', () => {
  const many = Array.from({ length: 20 }, (_, index) => object('v1', 'Service', 'demo', `other-${index}`));
  expect(failures(validate(open(), [...many, pod('bare', {})]))).toEqual(['sidecar-missing R']);
});

it('bounds the number of rules', () => {
  expect(found(validateApiRule(open(), { limits: { maxRules: 0 } }))).toEqual(['limit-exceeded spec.rules']);
});
