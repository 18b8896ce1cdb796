import { parseArgs } from 'node:util';
import { Client } from '../kubernetes/client.js';
import { choice, required, runProgram, UsageError } from '../kubernetes/program.js';
import { runOperator } from './operator.js';

const USAGE = `Usage: pnpm operator --kubeconfig FILE [--api-rules] [--credentials PHASE]

  --kubeconfig FILE    The cluster to write to. There is no default.
  --api-rules          Keep the Istio and Oathkeeper objects of every APIRule.
  --credentials PHASE  Migrate Korifi's credentials: copy, switch or cleanup.
  --encoding NAME      exact (the default), or korifi while Korifi's controllers run too.`;

await runProgram(USAGE, async (signal) => {
  const { values } = parseArgs({
    options: {
      kubeconfig: { type: 'string' },
      'api-rules': { type: 'boolean' },
      credentials: { type: 'string' },
      encoding: { type: 'string' },
    },
  });
  const apiRules = values['api-rules'];
  const phase = choice('credentials', values.credentials, ['copy', 'switch', 'cleanup']);
  const encoding = choice('encoding', values.encoding, ['exact', 'korifi']);
  if (!apiRules && !phase) throw new UsageError('Give --api-rules, --credentials or both.');
  const client = new Client(required('kubeconfig', values.kubeconfig));
  await runOperator(
    { client, log: console.error, signal },
    { apiRules, credentials: phase && { phase, encoding } },
  );
});
