import assert from 'node:assert/strict';
import type { Attributes } from '@pureplane/authz-audit-chain';
import { Client } from '../../examples/src/kubernetes/client.js';
import { startCluster } from '../support/cluster.js';
import { create, mapConcurrently } from '../support/cluster-objects.js';
import { eventually } from '../support/process.js';
import type { BenchPolicy } from './rbac-policy.js';

const ROUNDS = 9;
const PAIRS_PER_ROUND = 100;

/** The sum or the count of the server's histogram, over all results. */
function total(metrics: string, series: 'sum' | 'count'): number {
  return metrics
    .split('\n')
    .filter((line) => line.startsWith(`authorization_duration_seconds_${series}{`))
    .reduce((sum, line) => sum + Number(line.split(' ').at(-1)), 0);
}

/**
 * The microseconds that kube-apiserver takes to authorize a request under a policy, by its own
 * `authorization_duration_seconds`. It is the median of some rounds, in which half the requests are allowed.
 * That metric is by the clock, where ours is processor time, so a busy machine flatters us.
 */
export async function timeServerDecision({ objects, allowed, refused }: BenchPolicy): Promise<number> {
  const { name = '', groups = [] } = allowed.user ?? {};
  const cluster = await startCluster({ [name]: groups });
  try {
    const [admin, user] = [cluster.client, new Client(cluster.kubeconfig(name))];
    const ask = async ({ apiGroup, apiVersion, namespace, resource }: Attributes): Promise<number> =>
      (await user.send('GET', `/apis/${apiGroup}/${apiVersion}/namespaces/${namespace}/${resource}`)).code;
    // Nothing serves the resource, so a request that is allowed ends in 404.
    const askBoth = async (): Promise<void> =>
      assert.deepEqual([await ask(allowed), await ask(refused)], [404, 403]);
    const metrics = async (): Promise<string> => (await admin.send('GET', '/metrics')).body;

    await mapConcurrently(objects, (object) => create(admin, object));
    await eventually(askBoth);
    const means: number[] = [];
    for (let before = await metrics(); means.length < ROUNDS; ) {
      for (let pair = 0; pair < PAIRS_PER_ROUND; pair++) await askBoth();
      const after = await metrics();
      const count = total(after, 'count') - total(before, 'count');
      assert(count >= 2 * PAIRS_PER_ROUND, 'The metric does not count the requests.');
      means.push((1e6 * (total(after, 'sum') - total(before, 'sum'))) / count);
      before = after;
    }
    return means.toSorted((a, b) => a - b)[ROUNDS >> 1] ?? Number.NaN;
  } finally {
    await cluster.stop();
  }
}
