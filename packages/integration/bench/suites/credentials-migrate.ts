import assert from 'node:assert/strict';
import { hasErrors, type KubernetesObject, unwrap } from '@pureplane/core';
import {
  buildMigrationReport,
  planCredentialsMigration,
  planCredentialsUpdate,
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
  const updating = await growth('planCredentialsUpdate', (count) => {
    const objects = makeCluster(count, false);
    const options = {
      now: new Date(0),
      namespace: 'space-0',
      instance: 'db-0',
      credentialsJson: '{"port":5432}',
    };
    return () => unwrap(planCredentialsUpdate(objects, options));
  });
  return [...rows, ...updating, ...reporting];
};
