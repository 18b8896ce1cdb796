import fc from 'fast-check';
import { expect, it } from 'vitest';
import { allPaths, matchesTemplate, methods } from '../../test/arbitraries.js';
import { migrate, ory, rule } from '../../test/migration.js';

it('never lets a request in on less than Ory demanded', () => {
  const needs = { allow: 0, no_auth: 0, noop: 0, jwt: 1, admin: 2, unauthorized: 3 };
  const source = fc.record({
    path: fc.constantFrom(
      '/',
      '/a',
      '/a/b',
      '/.*',
      '/a/.*',
      '/a.*',
      '/[^/]+/b',
      '/a/.+',
      '/.',
      '/.*/b',
      '/a|/b',
      '/a/*',
    ),
    methods,
    kind: fc.constantFrom(...Object.keys(needs), 'jwt', 'no_auth'),
  });
  const options = fc.record(
    { overlaps: fc.constant('protected'), keepCors: fc.boolean(), exactRuleOrder: fc.boolean() },
    { requiredKeys: [] },
  );
  const toRule = ({ path, methods, kind }) =>
    kind === 'jwt' || kind === 'admin'
      ? rule(path, 'jwt', { ...ory, required_scope: kind === 'admin' ? ['admin'] : [] }, { methods })
      : rule(path, kind, undefined, { methods });
  const paths = allPaths(['a', 'b', '', 'ab'], 3);

  /** The gateway takes the first route; behind it, Oathkeeper takes every Rule that matches. */
  function demanded(sources, method, path) {
    const isDirect = ({ kind }) => kind === 'allow' || kind === 'no_auth';
    const matching = sources.filter((entry) => new RegExp(`^(?:${entry.path})$`).test(path));
    const routes = matching.filter((entry) => sources.find((other) => other.path === entry.path) === entry);
    const route = routes.find((entry) => entry.kind !== 'no_auth' || entry.methods.includes(method));
    if (route && isDirect(route)) return 0;
    const applying = matching.filter((entry) => entry.methods.includes(method) && !isDirect(entry));
    return Math.max(0, ...applying.map(({ kind }) => needs[kind]));
  }

  fc.assert(
    fc.property(fc.array(source, { minLength: 1, maxLength: 4 }), options, (sources, given) => {
      const result = migrate(sources.map(toRule), given);
      fc.pre(result.ok);
      const opened = ['GET', 'POST', 'OPTIONS'].flatMap((method) =>
        paths.filter((path) => {
          const decider = result.value.spec.rules.find(
            (entry) => entry.methods.includes(method) && matchesTemplate(entry.path, path),
          );
          return (
            decider &&
            (decider.noAuth ? 0 : decider.jwt.authorizations ? 2 : 1) < demanded(sources, method, path)
          );
        }),
      );
      expect(opened).toEqual([]);
    }),
  );
});
