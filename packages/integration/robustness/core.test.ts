import { planDelete, planPatch } from '@pureplane/core';
import { locateManifests, parseManifests, stringifyManifests } from '@pureplane/core/manifests';
import { applyPlan } from '@pureplane/core/testing';
import { it } from 'vitest';
import { assertTotal } from '../support/bad-input.js';

const PASSWORD = 'aHVudGVyMg==';
const metadata = { name: 'db', namespace: 'shop', uid: 'u', resourceVersion: '1', labels: { a: 'b' } };
const secret = { apiVersion: 'v1', kind: 'Secret', metadata, type: 'Opaque', data: { password: PASSWORD } };
const yaml = `apiVersion: v1\nkind: Secret\nmetadata: &m {name: db}\nother:\n  <<: *m\n  list: [1, "a", !!str b]\ndata:\n  password: ${PASSWORD}\n`;

it('parseManifests', () =>
  assertTotal([yaml, JSON.stringify({ kind: 'List', items: [secret] })], parseManifests, [PASSWORD]));

it('locateManifests', () =>
  assertTotal([yaml], (text) =>
    locateManifests(text).value?.map(({ locate }) => locate(['other', 'list', 1])),
  ));

it('stringifyManifests', () => assertTotal([[secret]], stringifyManifests, [PASSWORD]));

it('applyPlan', () => {
  const actions = [
    planPatch(secret, { ...secret, data: { user: 'YQ==' } }),
    planDelete(secret, { guard: 'fields' }),
    { type: 'create', object: { ...secret, metadata: { generateName: 'db-' } } },
  ];
  return assertTotal(
    [{ objects: [secret], plan: { actions } }],
    (input) => applyPlan(input?.objects, input?.plan),
    [PASSWORD],
  );
});
