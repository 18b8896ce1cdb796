import { type Action, type KubernetesObject, type Plan, refOf } from '@pureplane/core';
import type { Client } from './client.js';
import { collectionPath, objectPath } from './paths.js';

/** Without this, the server drops a field that its CRD lacks, and every later plan writes it again. */
const STRICT = { fieldValidation: 'Strict' };

/**
 * Applies a plan's actions in order. `onWritten` gets each object that is created or patched, as it now is.
 *
 * @throws An `ApiError` for the first action that the server refuses. The later ones are not tried.
 */
export async function applyPlan(
  client: Client,
  { actions }: Plan,
  onWritten?: (object: KubernetesObject) => void,
): Promise<void> {
  for (const action of actions) {
    const answer = await applyAction(client, action);
    if (action.type !== 'delete') onWritten?.(answer);
  }
}

function applyAction(client: Client, action: Action): Promise<KubernetesObject> {
  switch (action.type) {
    case 'create':
      return client.call('POST', collectionPath(refOf(action.object)), {
        query: STRICT,
        body: action.object,
      });
    case 'patch':
      return client.call('PATCH', objectPath(action.target) + (action.subresource ? '/status' : ''), {
        query: STRICT,
        body: action.patch,
        contentType: 'application/json-patch+json',
      });
    case 'delete':
      return client.call('DELETE', objectPath(action.target), {
        body: { apiVersion: 'v1', kind: 'DeleteOptions', preconditions: action.preconditions },
      });
  }
}
