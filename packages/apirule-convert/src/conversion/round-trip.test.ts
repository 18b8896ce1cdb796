import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { validSpecs } from '../../test/arbitraries.js';
import { found, normalized, via } from '../../test/helpers.js';
import { API_RULE_VERSIONS, parseApiRule } from '../index.js';
import { makeApiRule } from '../testing/index.js';

const apiRules = (version) => validSpecs[version].map((spec) => ({ ...makeApiRule(version), spec }));
const pairs = API_RULE_VERSIONS.flatMap((from) =>
  API_RULE_VERSIONS.filter((to) => to !== from).map((to) => [from, to]),
);

describe.each(API_RULE_VERSIONS)('any valid %s spec', (version) => {
  it('survives any chain of conversions', () => {
    const chain = fc.array(fc.constantFrom(...API_RULE_VERSIONS), { minLength: 2, maxLength: 5 });
    fc.assert(
      fc.property(apiRules(version), chain, (apiRule, versions) => {
        expect(found(parseApiRule(apiRule))).toEqual([]);
        expect(normalized(via(apiRule, ...versions, version))).toEqual(normalized(apiRule));
      }),
    );
  });
});

describe.each(pairs)('%s through %s', (from, to) => {
  it('gives the spec back', () => {
    fc.assert(
      fc.property(apiRules(from), (apiRule) => {
        expect(normalized(via(apiRule, to, from))).toEqual(normalized(apiRule));
      }),
    );
  });

  it('lets a new spec win over all that was saved', () => {
    fc.assert(
      fc.property(apiRules(from), validSpecs[to], (apiRule, spec) => {
        const edited = { ...via(apiRule, to), spec };
        expect(normalized(via(edited, from, to))).toEqual(normalized(edited));
      }),
    );
  });

  it('keeps the rest when one field is edited', () => {
    fc.assert(
      fc.property(apiRules(from), (apiRule) => {
        const view = via(apiRule, to);
        const edited = { ...view, spec: { ...view.spec, timeout: 7 } };
        expect(normalized(via(edited, from))).toEqual({ ...normalized(apiRule), timeout: 7 });
      }),
    );
  });

  it('lets one replaced rule win', () => {
    fc.assert(
      fc.property(apiRules(from), validSpecs[to], (apiRule, { rules: [rule] }) => {
        const view = via(apiRule, to);
        const [first = rule, ...others] = view.spec.rules ?? [];
        const edited = {
          ...view,
          spec: { ...view.spec, rules: [{ ...rule, path: first.path, methods: first.methods }, ...others] },
        };
        expect(normalized(via(edited, from, to)).rules).toEqual(normalized(edited).rules);
      }),
    );
  });
});
