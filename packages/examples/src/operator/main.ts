import { parseArgs } from 'node:util';
import { KORIFI_VERSIONS } from '@pureplane/vcap-services-builder';
import { Client } from '../kubernetes/client.js';
import { choice, required, runProgram, UsageError } from '../kubernetes/program.js';
import { runOperator } from './operator.js';

const USAGE = `Usage: pnpm operator --kubeconfig FILE [--api-rules] [--credentials PHASE]

  --kubeconfig FILE    The cluster to write to. There is no default.
  --api-rules          Keep the Istio and Oathkeeper objects of every APIRule.
  --credentials PHASE  Migrate Korifi's credentials: copy, switch or cleanup.
  --encoding NAME      exact (the default), or korifi while Korifi's controllers run too.
  --korifi RELEASE     The release of Korifi, such as 0.14. By default its CRDs tell.
  --namespace NAME     Migrate the credentials of this space only.
  --dry-run            Log the plans for the credentials, and write nothing.`;

await runProgram(USAGE, async (signal) => {
  const { values } = parseArgs({
    options: {
      kubeconfig: { type: 'string' },
      'api-rules': { type: 'boolean' },
      credentials: { type: 'string' },
      encoding: { type: 'string' },
      korifi: { type: 'string' },
      namespace: { type: 'string' },
      'dry-run': { type: 'boolean' },
    },
  });
  const apiRules = values['api-rules'];
  const phase = choice('credentials', values.credentials, ['copy', 'switch', 'cleanup']);
  const encoding = choice('encoding', values.encoding, ['exact', 'korifi']);
  if (!apiRules && !phase) throw new UsageError('Give --api-rules, --credentials or both.');
  const { namespace, 'dry-run': dryRun } = values;
  const korifi = choice('korifi', values.korifi, KORIFI_VERSIONS);
  if (apiRules && (dryRun || namespace !== undefined))
    throw new UsageError(
      '--dry-run and --namespace are for credentials, so they cannot go with --api-rules.',
    );
  if (namespace === '') throw new UsageError('Give --namespace a name.');
  const client = new Client(required('kubeconfig', values.kubeconfig));
  await runOperator(
    { client, log: console.error, signal },
    { apiRules, credentials: phase && { phase, encoding, korifi, namespace, dryRun } },
  );
});
