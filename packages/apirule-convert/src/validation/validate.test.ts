import { expect, it } from 'vitest';
import { found } from '../../test/helpers.js';
import { failures, mesh, object, open, pod, toggle, v2, validate } from '../../test/validation.js';
import { detectJwtHandler, validateApiRule } from '../index.js';

it('reports each check whose facts were not given as not run', () => {
  const result = validateApiRule(v2({ extAuth: { authorizers: ['proxy'] } }));
  expect(result.ok).toBe(true);
  expect(found(result, 'info')).toEqual(
    ['spec.gateway', 'spec.rules[0]', 'spec.rules[0].extAuth', 'spec.hosts[0]'].map(
      (path) => `check-not-run ${path}`,
    ),
  );
});

it('does not check authorizers when only another ConfigMap is given', () => {
  const configMap = toggle('jwtHandler: ory');
  const result = validateApiRule(v2({ extAuth: { authorizers: ['proxy'] } }), { objects: [configMap] });
  expect(result.ok).toBe(true);
  expect(found(result, 'info')).toContain('check-not-run spec.rules[0].extAuth');
});

it('reads settings with anchors and tags', () => {
  const providers = 'x: &p [{name: proxy, envoyExtAuthzHttp: {}}]\nextensionProviders: *p';
  const check = (name) =>
    validateApiRule(v2({ extAuth: { authorizers: [name] } }), { objects: [mesh({ mesh: providers })] });
  expect([check('proxy').ok, check('other').ok]).toEqual([true, false]);
  expect(detectJwtHandler(open(), [toggle('jwtHandler: !!str istio')])).toBe('istio');
});

it('takes an empty typed list to say that there are none', () => {
  const objects = [{ apiVersion: 'networking.istio.io/v1', kind: 'VirtualServiceList', items: [] }];
  expect(found(validateApiRule(open(), { objects }), 'info')).not.toContain('check-not-run spec.hosts[0]');
});

it('still finds a missing sidecar when another item has no kind', () => {
  expect(failures(validate(open(), [{ metadata: {} }, pod('bare', {})]))).toEqual(['sidecar-missing R']);
});

it('finds an object among many', () => {
  const many = Array.from({ length: 20 }, (_, index) => object('v1', 'Service', 'demo', `other-${index}`));
  expect(failures(validate(open(), [...many, pod('bare', {})]))).toEqual(['sidecar-missing R']);
});

it('bounds the number of rules', () => {
  expect(found(validateApiRule(open(), { limits: { maxRules: 0 } }))).toEqual(['limit-exceeded spec.rules']);
});
