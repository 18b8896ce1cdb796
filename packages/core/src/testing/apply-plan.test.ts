import { describe, expect, it } from 'vitest';
import { planDelete, planPatch, refOf, unwrap } from '../index.js';
import { applyPlan } from './index.js';

const apply = (objects, ...actions) => applyPlan(objects, { actions });
const create = (object) => ({ type: 'create', object });
const patch = (object, ...steps) => ({ type: 'patch', target: refOf(object), patch: steps });
const newSecret = (fields = {}) => ({
  apiVersion: 'v1',
  kind: 'Secret',
  metadata: { name: 'db' },
  ...fields,
});
const newApp = { apiVersion: 'a.io/v1', kind: 'App', metadata: { generateName: 'shop-' }, spec: { size: 1 } };
const [secret, app] = unwrap(apply([], create(newSecret({ stringData: { user: 'ada' } })), create(newApp)));

describe('applyPlan', () => {
  it('fills in what a server does', () => {
    const assigned = {
      uid: expect.stringMatching(/^[-\da-f]{36}$/),
      creationTimestamp: '1970-01-01T00:00:00Z',
    };
    expect(secret).toEqual(
      newSecret({
        metadata: { name: 'db', resourceVersion: '1', ...assigned },
        type: 'Opaque',
        data: { user: 'YWRh' },
      }),
    );
    expect(app.metadata).toMatchObject({
      name: expect.stringMatching(/^shop-\w{5}$/),
      generation: 1,
      ...assigned,
    });
  });

  it('gives each generated object its own name and uid', () => {
    const apps = unwrap(apply([app], ...Array(50).fill(create(newApp))));
    expect(new Set(apps.flatMap(({ metadata }) => [metadata.name, metadata.uid])).size).toBe(102);
  });

  it('raises the generation for the spec alone, and the version for any real change', () => {
    const versions = (action) => {
      const [{ metadata }] = unwrap(apply([app], action));
      return [metadata.generation, metadata.resourceVersion];
    };
    expect(versions(planPatch(app, { ...app, spec: { size: 2 } }))).toEqual([2, '3']);
    expect(versions(planPatch(app, { ...app, status: { up: true } }, { subresource: 'status' }))).toEqual([
      1,
      '3',
    ]);
    expect(versions(patch(app, { op: 'replace', path: '/spec/size', value: 1 }))).toEqual([1, '2']);
  });

  it('writes status through its subresource only', () => {
    const both = patch(
      app,
      { op: 'add', path: '/status', value: 'up' },
      { op: 'replace', path: '/spec/size', value: 2 },
    );
    const [main, sub] = [both, { ...both, subresource: 'status' }].map((action) => apply([app], action));
    expect([main.value[0].status, main.value[0].spec]).toEqual([undefined, { size: 2 }]);
    expect([sub.value[0].status, sub.value[0].spec]).toEqual(['up', { size: 1 }]);
    expect(main.diagnostics).toMatchObject([{ code: 'write-ignored', severity: 'warning' }]);
    expect(unwrap(apply([], create({ ...newApp, status: 'up' })))[0]).not.toHaveProperty('status');
  });

  it('holds a deleted object until its last finalizer goes', () => {
    const held = { ...app, metadata: { ...app.metadata, finalizers: ['a.io/hold'] } };
    const marked = unwrap(apply([held], planDelete(held)));
    expect(marked[0].metadata.deletionTimestamp).toBe('1970-01-01T00:00:00Z');
    expect(unwrap(apply(marked, patch(app, { op: 'remove', path: '/metadata/finalizers' })))).toEqual([]);
  });

  const stale = { ...app, metadata: { ...app.metadata, resourceVersion: '1' } };
  const named = (metadata, fields = {}) =>
    create(newSecret({ metadata: { name: 'x', ...metadata }, ...fields }));
  it.each([
    ['precondition-failed', planPatch(stale, { ...stale, spec: {} })],
    ['precondition-failed', patch(app, { op: 'replace', path: '/metadata/resourceVersion', value: '1' })],
    ['precondition-failed', planDelete(stale)],
    ['precondition-failed', { ...planDelete(app), preconditions: { uid: 'other' } }],
    ['already-exists', create(newSecret())],
    ['not-found', planDelete(newSecret({ metadata: { name: 'other' } }))],
    ['field-immutable', planPatch(secret, { ...secret, type: 'servicebinding.io/x' })],
    ['field-immutable', patch(secret, { op: 'replace', path: '/metadata/name', value: 'other' })],
    ['patch-invalid', patch(secret, { op: 'remove', path: '/data/absent' })],
    ['object-invalid', named({ name: 'Upper' })],
    ['object-invalid', named({ labels: { a: 'x'.repeat(64) } })],
    ['object-invalid', named({}, { data: { 'a b': '' } })],
    ['object-invalid', named({}, { stringData: { a: 'x'.repeat(2 ** 20 + 1) } })],
    ['input-invalid', { type: 'replace' }],
  ])('refuses with %s', (code, action) => {
    const result = apply([secret, app], action);
    expect(result).toMatchObject({ ok: false, diagnostics: [{ code }] });
    expect(JSON.stringify(result)).not.toContain('YWRh');
  });

  it('refuses new data for an immutable Secret', () => {
    const frozen = { ...secret, immutable: true };
    expect(apply([frozen], planPatch(frozen, { ...frozen, data: {} })).diagnostics).toMatchObject([
      { code: 'field-immutable', path: ['data'] },
    ]);
  });

  it('keeps __proto__ as a Secret key', () => {
    const data = JSON.parse('{"__proto__":"YQ==","hasOwnProperty":"Yg=="}');
    const [changed] = unwrap(apply([secret], planPatch(secret, { ...secret, data })));
    const [emptied] = unwrap(
      apply([changed], planPatch(changed, { ...changed, data: {} }, { guard: 'fields' })),
    );
    expect(JSON.stringify([changed.data, emptied.data])).toBe(`[${JSON.stringify(data)},null]`);
  });
});
