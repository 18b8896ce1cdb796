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
export type CredentialsOptions = Omit<PlanCredentialsMigrationOptions, 'now' | 'listed'> & {
  /** The one space to migrate. By default all are. */
  readonly namespace?: string | undefined;
  /** Log the plans, and write nothing. */
  readonly dryRun?: boolean | undefined;
};

const KORIFI = 'korifi.cloudfoundry.org';
const INSTANCES: Query = { group: KORIFI, kind: 'CFServiceInstance' };
const CREDENTIALS: Query[] = [
  INSTANCES,
  ...['CFServiceBinding', 'CFApp'].map((kind) => ({ group: KORIFI, kind })),
  { group: 'servicebinding.io', kind: 'ServiceBinding', optional: true },
  { group: '', kind: 'Secret' },
];
const CRDS: Query[] = ['cfserviceinstances', 'cfservicebindings'].map((plural) => ({
  group: 'apiextensions.k8s.io',
  kind: 'CustomResourceDefinition',
  name: `${plural}.${KORIFI}`,
}));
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
export function credentialsInputs({ phase, namespace }: CredentialsOptions): readonly Query[] {
  const queries = phase === 'cleanup' ? [...CREDENTIALS, ...WORKLOADS] : CREDENTIALS;
  return queries.map((query) => ({ ...query, ...(namespace && { namespace }) }));
}

/** Makes the pass that migrates credentials. Each space gets its own plan, so that a failure holds up no other. */
export function createCredentialsReconciler(
  { client, log, signal }: Context,
  options: CredentialsOptions,
): Reconcile {
  return async (pass) => {
    // The CRDs tell the release. An operator that may not read them needs the option.
    const crds = options.korifi ? [] : await listObjects(client, CRDS);
    const migrate = async (namespace: string): Promise<void> => {
      const queries = credentialsInputs({ ...options, namespace });
      const planned = planCredentialsMigration([...crds, ...(await listObjects(client, queries))], {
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
        log(
          `Space ${namespace}${options.dryRun ? ' (dry run)' : ''}\n${formatCredentialsPlan(planned.value)}`,
        );
      if (options.dryRun) return;
      await applyPlan(client, planned.value);
      pass.requeueAfter(planned.value.requeueAfterSeconds);
    };
    const instances = await listObjects(client, [
      { ...INSTANCES, ...(options.namespace && { namespace: options.namespace }) },
    ]);
    const spaces = new Set(instances.flatMap(({ metadata }) => metadata?.namespace ?? []));
    for (const space of spaces) if (!signal.aborted) await pass.attempt(() => migrate(space));
  };
}
