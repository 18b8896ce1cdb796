import { unwrap } from '@pureplane/core';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { rbacOf } from '../../test/policies.js';
import { readVectorFile } from '../../test/vectors.js';
import { authorizeRequest, buildForbiddenStatus, parseRequest } from '../index.js';
import { isLabelSelector, parseFieldSelector } from '../model/selectors.js';
import { parseQuery } from './url.js';

const recorded = JSON.parse(readVectorFile('request-info.json'));
const user = { name: 'reqinfo' };

describe('the requests recorded from kube-apiserver', () => {
  it.each(recorded.filter(({ error }) => !error))(
    '$method $url has its attributes',
    ({ attributes, ...request }) => {
      expect(parseRequest(request)).toStrictEqual({ ok: true, value: attributes, diagnostics: [] });
    },
  );

  it.each(recorded.filter(({ forbiddenMessage }) => forbiddenMessage))(
    '$method $url has its 403',
    (request) => {
      expect(buildForbiddenStatus({ user, ...request.attributes }).message).toBe(request.forbiddenMessage);
    },
  );

  it.each(recorded.filter(({ error }) => error))('$method $url fails', ({ method, url, code, message }) => {
    expect(parseRequest({ method, url })).toMatchObject({
      ok: false,
      diagnostics: [{ code: 'url-invalid' }],
    });
    expect(authorizeRequest(rbacOf([]), { user, method, url })).toMatchObject({
      decision: 'NoOpinion',
      rejection: { code, message },
    });
  });
});

describe('other requests', () => {
  const named = (query) =>
    unwrap(parseRequest({ method: 'GET', url: `/api/v1/pods?fieldSelector=metadata.name=a&${query}` })).name;

  it.each([
    ['limit=9223372036854775807', 'a'],
    ['limit=9223372036854775808', ''],
    ['limit=', ''],
    ['limit=%zz', 'a'],
    ['timeoutSeconds=1.5', ''],
  ])('keep or lose the name with %s', (query, name) => {
    expect(named(query)).toBe(name);
  });

  it('may have an origin, and bytes that are not UTF-8', () => {
    expect(unwrap(parseRequest({ method: 'GET', url: 'https://k8s:6443/a%ff%C3%A9#b' })).path).toBe(
      '/a\ufffdé#b',
    );
  });

  it.each([
    ['/a%2', 'url-invalid'],
    ['api/v1/pods', 'url-invalid'],
    [`/${'a'.repeat(20)}`, 'limit-exceeded'],
    [undefined, 'input-invalid'],
  ])('are refused for the URL %s', (url, code) => {
    expect(parseRequest({ method: 'GET', url }, { limits: { maxFieldBytes: 20 } })).toMatchObject({
      ok: false,
      diagnostics: [{ code }],
    });
  });

  it('have a whole Status', () => {
    expect(
      buildForbiddenStatus(
        { user, verb: 'get', apiGroup: 'apps', resource: 'deployments', name: 'a' },
        'why',
      ),
    ).toEqual({
      apiVersion: 'v1',
      kind: 'Status',
      metadata: {},
      status: 'Failure',
      reason: 'Forbidden',
      code: 403,
      details: { name: 'a', group: 'apps', kind: 'deployments' },
      message:
        'deployments.apps "a" is forbidden: User "reqinfo" cannot get resource "deployments" in API group "apps" at the cluster scope: why',
    });
  });

  it('have their query read as URLSearchParams reads it', () => {
    const text = fc.string({ unit: 'grapheme', maxLength: 4 });
    fc.assert(
      fc.property(fc.array(fc.tuple(text, text), { minLength: 1 }), (pairs) => {
        const reference = new URLSearchParams(pairs);
        expect(parseQuery(reference.toString())).toEqual(
          new Map(pairs.map(([key]) => [key, reference.get(key)])),
        );
      }),
    );
  });
});

describe('selectors', () => {
  it.each([
    '',
    ' ',
    'a',
    '!a,b',
    'a=',
    'a==b,c!=d',
    'a in (b,c)',
    'a notin ()',
    'a in (,)',
    'in in (in)',
    'a>1',
    'x.io/a<2',
    'a\0=b \0(',
  ])('%j selects labels', (selector) => {
    expect(isLabelSelector(selector)).toBe(true);
  });

  it.each([
    ',',
    'a,',
    'a b',
    '!a=b',
    '!',
    'a=b=c',
    'a in b',
    'a in (b',
    'a in (b c)',
    'a>b',
    'a>-1',
    'a=-',
    '-a',
    'a!b',
  ])('%j does not', (selector) => {
    expect(isLabelSelector(selector)).toBe(false);
  });

  it.each(['a', 'a=b=c', 'a=b\\', 'a=\\b'])('%j selects no fields', (selector) => {
    expect(parseFieldSelector(selector)).toBeUndefined();
  });

  it('give back any escaped field value', () => {
    fc.assert(
      fc.property(fc.string({ unit: fc.constantFrom('a', ',', '=', '\\', '!') }), (value) => {
        expect(parseFieldSelector(`,f!=${value.replace(/[\\,=]/g, '\\$&')}`)).toEqual([
          { field: 'f', equals: false, value },
        ]);
      }),
    );
  });
});
