import {
  formatCredentialsPlan,
  type PlanCredentialsMigrationOptions,
  planCredentialsMigration,
} from '@pureplane/credentials-migrate';
import { applyPlan } from '../kubernetes/apply.js';
import type { Context } from '../kubernetes/follow.js';
import { listObjects, type Query } from '../kubernetes/list.js';
import type { Reconcile } from '../kubernetes/loop.js';

/** Which phase to run, and how. */
export type CredentialsOptions = Omit<PlanCredentialsMigrationOptions, 'now' | 'listed'>;

const KORIFI = 'korifi.cloudfoundry.org';
const INSTANCES: Query = { group: KORIFI, kind: 'CFServiceInstance' };
const CREDENTIALS: Query[] = [
  INSTANCES,
  ...['CFServiceBinding', 'CFApp'].map((kind) => ({ group: KORIFI, kind })),
  { group: 'servicebinding.io', kind: 'ServiceBinding', optional: true },
  { group: '', kind: 'Secret' },
];
const WORKLOADS: Query[] = [
  ...['Pod', 'ReplicationController'].map((kind) => ({ group: '', kind })),
  ...['StatefulSet', 'Deployment', 'ReplicaSet', 'DaemonSet'].map((kind) => ({ group: 'apps', kind })),
  ...['Job', 'CronJob'].map((kind) => ({ group: 'batch', kind })),
  ...['Build', 'Image'].map((kind) => ({ group: 'kpack.io', kind, optional: true })),
  ...['AppWorkload', 'BuildWorkload', 'TaskWorkload'].map((kind) => ({
    group: KORIFI,
    kind,
    optional: true,
  })),
];

/** The objects on which the plans of a phase depend. Only `cleanup` must know what still uses a Secret. */
export function credentialsInputs({ phase }: CredentialsOptions): readonly Query[] {
  return phase === 'cleanup' ? [...CREDENTIALS, ...WORKLOADS] : CREDENTIALS;
}

/** Makes the pass that migrates credentials. Each space gets its own plan, so that a failure holds up no other. */
export function createCredentialsReconciler(
  { client, log, signal }: Context,
  options: CredentialsOptions,
): Reconcile {
  return async (pass) => {
    const migrate = async (namespace: string): Promise<void> => {
      const queries = credentialsInputs(options).map((query) => ({ ...query, namespace }));
      const planned = planCredentialsMigration(await listObjects(client, queries), {
        ...options,
        now: new Date(),
        listed:
          options.phase === 'cleanup'
            ? ['CFServiceBinding', 'ServiceBinding', 'Pod', 'StatefulSet']
            : ['CFServiceBinding', 'ServiceBinding'],
      });
      pass.report(planned.diagnostics);
      if (!planned.ok) return;
      if (planned.value.actions.length > 0)
        log(`Space ${namespace}\n${formatCredentialsPlan(planned.value)}`);
      await applyPlan(client, planned.value);
      pass.requeueAfter(planned.value.requeueAfterSeconds);
    };
    const instances = await listObjects(client, [INSTANCES]);
    const spaces = new Set(instances.flatMap(({ metadata }) => metadata?.namespace ?? []));
    for (const space of spaces) if (!signal.aborted) await pass.attempt(() => migrate(space));
  };
}
