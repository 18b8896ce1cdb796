import fc from 'fast-check';
import jsonPatch from 'fast-json-patch';
import { describe, expect, it } from 'vitest';
import { formatPlan, planDelete, planPatch } from '../index.js';

const target = { apiVersion: 'v1', kind: 'Secret', namespace: 'shop', name: 'db', plural: 'secrets' };
const metadata = { namespace: 'shop', name: 'db', uid: 'u1', resourceVersion: '7' };
const secret = { apiVersion: 'v1', kind: 'Secret', metadata, data: { 'a/b': 'b2xk' }, list: [1, 2] };
const testUid = { op: 'test', path: '/metadata/uid', value: 'u1' };
const testVersion = { op: 'test', path: '/metadata/resourceVersion', value: '7' };

describe('planPatch', () => {
  it('plans nothing for an equal object', () => {
    expect(planPatch(secret, { ...secret, type: undefined, status: { ready: true } })).toBeUndefined();
  });

  it('guards by uid and version', () => {
    expect(planPatch(secret, { ...secret, data: { 'a/b': 'bmV3' } })).toEqual({
      type: 'patch',
      target,
      patch: [testUid, testVersion, { op: 'replace', path: '/data/a~1b', value: 'bmV3' }],
    });
  });

  it('guards by the old values on request, and a list as a whole', () => {
    expect(planPatch(secret, { ...secret, data: {}, list: [1, 2, 3] }, { guard: 'fields' }).patch).toEqual([
      testUid,
      { op: 'test', path: '/list', value: [1, 2] },
      { op: 'test', path: '/data/a~1b', value: 'b2xk' },
      { op: 'add', path: '/list/2', value: 3 },
      { op: 'remove', path: '/data/a~1b' },
    ]);
  });

  it('writes only status through the subresource', () => {
    expect(
      planPatch(secret, { ...secret, data: {}, status: { ready: true } }, { subresource: 'status' }),
    ).toEqual({
      type: 'patch',
      target,
      subresource: 'status',
      patch: [testUid, testVersion, { op: 'add', path: '/status', value: { ready: true } }],
    });
  });

  it('gives a patch that fast-json-patch applies, whatever the keys', () => {
    const key = fc.constantFrom(
      'a',
      '0',
      '',
      '~/',
      '__proto__',
      'constructor',
      'prototype',
      'toJSON',
      'length',
    );
    const { value } = fc.letrec((tie) => ({
      value: fc.oneof(
        { maxDepth: 3 },
        fc.constantFrom(1, 'x', null),
        fc.array(tie('value'), { maxLength: 3 }),
        fc.dictionary(key, tie('value'), { maxKeys: 3 }),
      ),
    }));
    fc.assert(
      fc.property(value, value, (before, after) => {
        const [current, desired] = [before, after].map((spec) =>
          JSON.parse(JSON.stringify({ ...secret, spec })),
        );
        const patch = planPatch(current, desired)?.patch ?? [];
        expect(jsonPatch.applyPatch(current, patch).newDocument).toEqual(desired);
      }),
    );
  });
});

it('guards a delete', () => {
  expect(planDelete(secret)).toEqual({
    type: 'delete',
    target,
    preconditions: { uid: 'u1', resourceVersion: '7' },
  });
  expect(planDelete(secret, { guard: 'fields' }).preconditions).toEqual({ uid: 'u1' });
});

it('prints a plan without its values', () => {
  const patch = planPatch(secret, { ...secret, data: { 'a/b': 'bmV3' }, list: [1] });
  expect(formatPlan({ actions: [{ type: 'create', object: secret }, patch, planDelete(secret)] })).toBe(
    '1. create Secret shop/db\n2. patch Secret shop/db: remove list[1], replace data["a/b"]\n3. delete Secret shop/db',
  );
  expect(formatPlan({ actions: [] })).toBe('Nothing to do.');
});

it('tests no string that the server encodes its own way, but all that is around it', () => {
  const current = { apiVersion: 'v1', kind: 'Thing', spec: { list: [{ a: 'x & y', b: 1 }, 2], text: '<b>' } };
  expect(planPatch(current, { ...current, spec: { list: [{ a: 'x & y', b: 1 }], text: 'b' } }).patch).toEqual(
    [
      { op: 'test', path: '/spec/list/0/b', value: 1 },
      { op: 'test', path: '/spec/list/1', value: 2 },
      { op: 'replace', path: '/spec/text', value: 'b' },
      { op: 'remove', path: '/spec/list/1' },
    ],
  );
});
