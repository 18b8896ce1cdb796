import assert from 'node:assert/strict';
import { hasErrors, type KubernetesObject, unwrap } from '@pureplane/core';
import {
  buildMigrationReport,
  planBindingMigration,
  planCredentialsMigration,
  planCredentialsUpdate,
  planInstanceMigration,
} from '@pureplane/credentials-migrate';
import { makeLegacyInstance, makeMigratedInstance } from '@pureplane/credentials-migrate/testing';
import { growth, type Suite } from '../measure.js';

/** About `count` objects: instances with one app each, in 20 spaces. */
function makeCluster(count: number, switched: boolean): KubernetesObject[] {
  const objects: KubernetesObject[] = [];
  for (let index = 0; objects.length < count; index++) {
    const options = { name: `db-${index}`, namespace: `space-${index % 20}`, apps: [`app-${index}`] };
    objects.push(
      ...(switched ? makeMigratedInstance({ ...options, phase: 'switch' }) : makeLegacyInstance(options)),
    );
  }
  return objects;
}

export const suite: Suite = async () => {
  const rows = [];
  for (const phase of ['copy', 'switch', 'cleanup'] as const) {
    const measured = await growth(`planCredentialsMigration, ${phase}`, (count) => {
      const objects = makeCluster(count, phase === 'cleanup');
      return () => {
        const result = planCredentialsMigration(objects, {
          now: new Date(0),
          phase,
          listed: ['Pod', 'StatefulSet'],
        });
        assert.ok(!hasErrors(result.diagnostics) && unwrap(result).actions.length > 0);
        return result;
      };
    });
    rows.push(...measured);
  }
  const reporting = await growth('buildMigrationReport', (count) => {
    const objects = makeCluster(count, false);
    return () => unwrap(buildMigrationReport(objects));
  });
  rows.push(...reporting);
  const one = {
    now: new Date(0),
    phase: 'switch',
    namespace: 'space-1',
    instance: 'db',
    binding: 'app-0-db',
    credentialsJson: '{"port":5432}',
  } as const;
  const planners = { planInstanceMigration, planBindingMigration, planCredentialsUpdate };
  for (const [name, plan] of Object.entries(planners)) {
    const measured = await growth(`${name}, one instance bound to every app`, (count) => {
      const objects = makeLegacyInstance({
        apps: Array.from({ length: count / 4 }, (_, index) => `app-${index}`),
      });
      return () => unwrap(plan(objects, one));
    });
    rows.push(...measured);
  }
  return rows;
};
