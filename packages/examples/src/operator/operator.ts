import type { Context } from '../kubernetes/follow.js';
import { type Loop, startController } from '../kubernetes/loop.js';
import { API_RULE_INPUTS, createApiRuleReconciler } from './api-rules.js';
import { type CredentialsOptions, createCredentialsReconciler, credentialsInputs } from './credentials.js';

/** What the operator looks after. */
export interface OperatorOptions {
  readonly apiRules?: boolean | undefined;
  readonly credentials?: CredentialsOptions | undefined;
}

/**
 * Runs the operator until the context's signal aborts. It keeps no state in the cluster but what the plans
 * write, so it can be killed at any point and started again.
 */
export async function runOperator(
  context: Context,
  { apiRules, credentials }: OperatorOptions,
): Promise<void> {
  const loops: Loop[] = [];
  if (apiRules) loops.push(await startController(context, API_RULE_INPUTS, createApiRuleReconciler(context)));
  if (credentials) {
    const reconcile = createCredentialsReconciler(context, credentials);
    loops.push(await startController(context, credentialsInputs(credentials), reconcile));
  }
  context.log('The operator is running.');
  await Promise.all(loops.map(({ done }) => done));
}
