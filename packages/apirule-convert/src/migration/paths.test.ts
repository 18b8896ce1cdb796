import { DEFAULT_LIMITS } from '@pureplane/core';
import { WorkBudget } from '@pureplane/core/internal';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { allPaths, matchesTemplate } from '../../test/arbitraries.js';
import { outline, rule } from '../../test/migration.js';
import { rewritePath as rewrite } from './paths.js';

const rewritePath = (expression) => rewrite(expression, 'ory', new WorkBudget(DEFAULT_LIMITS));

describe('paths', () => {
  it.each([
    ['/.*', ['/{**}'], true],
    ['.*', ['/{**}'], true],
    ['/foo/(.*)$', ['/foo/{**}'], true],
    ['/foo(/.*)?', ['/foo', '/foo/{**}'], true],
    ['/headers|/ip', ['/headers', '/ip'], true],
    ['/users/[^/]+/posts?', ['/users/{*}/post', '/users/{*}/posts'], true],
    ['/a/.*/z\\.js', ['/a/{**}/z.js'], true],
    ['/foo(.*)', ['/foo', '/foo/{**}'], false],
    ['/app.js', ['/app.js'], false],
    ['/a/.+', ['/a/{*}', '/a/{*}/{**}'], false],
    ['/*', ['/'], false],
  ])('%s becomes %j', (expression, templates, isExact) => {
    const rewritten = rewritePath(expression);
    expect([rewritten.templates, rewritten.lost.length === 0]).toEqual([templates, isExact]);
  });

  it.each([
    '/[0-9]+',
    '/.*\\.js',
    '/a/.*/b/.*',
    '(?i)/a',
    '/a/{*}',
    '/\\*',
    '/(a',
    'a',
    '/a b',
    '/a*',
    '/(a|b)'.repeat(6),
  ])('%s is left to the owner', (expression) => {
    expect(rewritePath(expression)).toBeUndefined();
  });

  it('never matches more than the expression, and knows where it matches less', () => {
    const piece = fc.constantFrom(
      '/',
      '/',
      '/a',
      '/b',
      'a',
      '.',
      '.*',
      '.+',
      '[^/]+',
      '[^/]*',
      '(/.*)?',
      '(a|b)',
      '?',
      '/*',
      '|/',
    );
    const paths = allPaths(['a', 'b', '', 'ab', '.'], 3);
    fc.assert(
      fc.property(fc.array(piece, { maxLength: 4 }), (pieces) => {
        const expression = `/${pieces.join('')}`;
        const rewritten = rewritePath(expression);
        fc.pre(rewritten !== undefined);
        const regex = new RegExp(`^(?:${expression})$`);
        const wrong = paths.filter((path) =>
          rewritten.templates.some((template) => matchesTemplate(template, path))
            ? !regex.test(path)
            : regex.test(path) && !rewritten.lost.some((start) => path.startsWith(start)),
        );
        expect(wrong).toEqual([]);
      }),
    );
  });

  it('reads /* as the handler did', () => {
    expect(outline([rule('/*', 'no_auth')])).toEqual(['GET / open']);
    expect(outline([rule('/*', 'no_auth')], { jwtHandler: 'istio' })).toEqual(['GET /{**} open']);
  });
});
