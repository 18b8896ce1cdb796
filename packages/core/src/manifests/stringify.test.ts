import fc from 'fast-check';
import { expect, it } from 'vitest';
import { awkwardManifest } from '../../test/awkward-manifest.js';
import { unwrap } from '../index.js';
import { parseManifests, stringifyManifests } from './index.js';

it('quotes only what would be read as something else', () => {
  const data = { on: 'yes', mode: '0644', time: '1:30', plain: 'a b', pem: 'a\nb\n', nel: '\u0085' };
  const object = { apiVersion: 'v1', kind: 'ConfigMap', metadata: { creationTimestamp: new Date(0) }, data };
  expect(unwrap(stringifyManifests([object, { apiVersion: 'v1', kind: 'Pod' }]))).toBe(`apiVersion: v1
kind: ConfigMap
metadata:
  creationTimestamp: "1970-01-01T00:00:00Z"
data:
  "on": "yes"
  mode: "0644"
  time: "1:30"
  plain: a b
  pem: |
    a
    b
  nel: "\\u0085"
---
apiVersion: v1
kind: Pod
`);
});

it('writes what the reader reads back', () => {
  fc.assert(
    fc.property(fc.array(awkwardManifest, { maxLength: 3 }), (objects) => {
      expect(JSON.stringify(unwrap(parseManifests(unwrap(stringifyManifests(objects)))))).toBe(
        JSON.stringify(objects),
      );
    }),
  );
});

it('refuses what JSON cannot hold', () => {
  expect(stringifyManifests([{ kind: 'A', spec: { size: Number.NaN } }])).toMatchObject({
    ok: false,
    diagnostics: [{ code: 'input-invalid', path: [0, 'spec', 'size'] }],
  });
});

it('escapes the marks that reorder text on screen', () => {
  const object = { apiVersion: 'v1', kind: 'ConfigMap', data: { 'a\u202eb': 'c\u2066d' } };
  const text = unwrap(stringifyManifests([object]));
  expect(text).toContain('"a\\u202eb": "c\\u2066d"');
  expect(unwrap(parseManifests(text))).toEqual([object]);
});
