import {
  buildMigrationReport,
  checkKorifiUpgrade,
  formatCredentialsPlan,
  formatMigrationReport,
  formatUpgradeCheck,
  planBindingMigration,
  planCredentialsMigration,
  planCredentialsRotation,
  planCredentialsUpdate,
  planInstanceMigration,
} from '@pureplane/credentials-migrate';
import {
  makeInstance,
  makeLegacyInstance,
  makeMigratedInstance,
  makeNewBinding,
} from '@pureplane/credentials-migrate/testing';
import { expect, it } from 'vitest';
import { assertTotal } from '../support/bad-input.js';

const SECRETS = ['not-a-secret', btoa('not-a-secret')];
const at = { now: new Date(0), namespace: 'space-1', instance: 'db', binding: 'app-1-db' };
const pod = {
  apiVersion: 'v1',
  kind: 'Pod',
  metadata: { name: 'p', namespace: 'space-1' },
  spec: { volumes: [{ secret: { secretName: 'x' } }] },
};
const clusters = [
  makeLegacyInstance(),
  [...makeMigratedInstance(), ...makeNewBinding({ app: 'app-2', bindingName: 'orders' })],
  [...makeMigratedInstance({ phase: 'switch' }), pod],
  makeInstance(),
];
const withText = (result) => ({ result, message: result.ok && formatCredentialsPlan(result.value) });

it.each(['copy', 'switch', 'cleanup'])('planCredentialsMigration and planInstanceMigration: %s', (phase) =>
  assertTotal(
    clusters,
    (objects) =>
      [planCredentialsMigration, planInstanceMigration].map((plan) =>
        withText(plan(objects, { ...at, phase })),
      ),
    SECRETS,
  ),
);

it('planBindingMigration', () =>
  assertTotal(
    clusters,
    (objects) => withText(planBindingMigration(objects, { ...at, phase: 'switch' })),
    SECRETS,
  ));

it.each(['{"password":"not-a-secret"}', '{"type":"db","tls":{"key":"not-a-secret"}}'])(
  'planCredentialsUpdate to %s',
  async (credentialsJson) => {
    await assertTotal(
      clusters,
      (objects) => withText(planCredentialsUpdate(objects, { ...at, credentialsJson })),
      SECRETS,
    );
    await assertTotal(
      [credentialsJson],
      (text) => withText(planCredentialsUpdate(clusters[1], { ...at, credentialsJson: text })),
      SECRETS,
    );
  },
);

it('buildMigrationReport', () =>
  assertTotal(
    clusters,
    (objects) => {
      const result = buildMigrationReport(objects);
      return { result, message: result.ok && formatMigrationReport(result.value) };
    },
    SECRETS,
  ));

it('refuses too many objects by name', () => {
  expect(planCredentialsMigration(clusters[0], { ...at, limits: { maxObjects: 2 } })).toMatchObject({
    ok: false,
    diagnostics: [{ code: 'limit-exceeded', message: expect.stringContaining('maxObjects') }],
  });
});

it.each([undefined, '0.11', '0.14'])(
  'planCredentialsRotation and checkKorifiUpgrade, with the release %s',
  (korifi) =>
    assertTotal(
      clusters,
      (objects) => {
        const result = checkKorifiUpgrade(objects, { korifi, upgradeTo: '0.18' });
        const rotation = planCredentialsRotation(objects, {
          ...at,
          korifi,
          name: 'db',
          patchJson: '{"a":"not-a-secret"}',
        });
        return [{ result, message: result.ok && formatUpgradeCheck(result.value) }, withText(rotation)];
      },
      SECRETS,
    ),
);
