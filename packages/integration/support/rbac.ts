import assert from 'node:assert/strict';
import { Agent, request } from 'node:https';
import { text } from 'node:stream/consumers';
import type { Attributes } from '@pureplane/authz-audit-chain';
import { makeAccessReview, makeBinding, makeRole } from '@pureplane/authz-audit-chain/testing';
import type { KubernetesObject } from '@pureplane/core';
import { Client } from '../../examples/src/kubernetes/client.js';
import { listObjects } from '../../examples/src/kubernetes/list.js';
import type { Cluster } from './cluster.js';
import { apply, create, mapConcurrently, namespaceNamed } from './cluster-objects.js';
import { eventually } from './process.js';

/** Gives a random case its own subjects, namespaces, roles and bindings, so that all can share one server. */
export function setApart<T>(value: T, index: number | string): T {
  return JSON.parse(
    JSON.stringify(value).replace(/\b(ada|bob|eve|ops|x|y|r\d|b\d+|__proto__)\b/g, `$1-${index}`),
  );
}

/** The server's answer to an access review. */
export async function askServer(
  client: Client,
  attributes: Attributes,
): Promise<{ allowed: boolean; reason?: string }> {
  const body = makeAccessReview(attributes);
  type Review = { status: { allowed: boolean; reason?: string } };
  return (await client.call<Review>('POST', '/apis/authorization.k8s.io/v1/subjectaccessreviews', { body }))
    .status;
}

let markers = 0;

/** Waits until the authorizer knows every write so far. It caches each kind in order, so the last of each will do. */
export async function settle(client: Client): Promise<void> {
  for (const namespace of [undefined, 'default']) {
    const [name, rules] = [`marker-${++markers}`, [{ verbs: ['get'], resources: ['limitranges'] }]];
    await create(client, makeRole({ name, namespace, rules }));
    await create(
      client,
      makeBinding({
        name,
        users: [name],
        ...(namespace ? { namespace, role: name } : { clusterRole: name }),
      }),
    );
    const action = { user: { name }, verb: 'get', resource: 'limitranges', namespace };
    await eventually(async () => assert((await askServer(client, action)).allowed));
  }
}

/** Applies objects with their namespaces, and waits until they count. */
export async function install(client: Client, objects: readonly KubernetesObject[]): Promise<void> {
  const namespaces = new Set(objects.flatMap(({ metadata }) => metadata?.namespace ?? []));
  await mapConcurrently([...namespaces], (name) => apply(client, namespaceNamed(name)));
  await mapConcurrently(objects, (object) => apply(client, object));
  await settle(client);
}

/** All of the server's roles and bindings. */
export function dumpRbac(client: Client): ReturnType<typeof listObjects> {
  const kinds = ['ClusterRole', 'ClusterRoleBinding', 'Role', 'RoleBinding'];
  return listObjects(
    client,
    kinds.map((kind) => ({ group: 'rbac.authorization.k8s.io', kind })),
  );
}

/** Makes one request, whatever its status. */
export type Send = (
  method: string,
  path: string,
  body?: unknown,
  headers?: Record<string, string | string[]>,
) => Promise<{ code: number; body: Record<string, unknown> }>;

/** Sends requests as one of the cluster's users, by default its administrator. A header can bring another token. */
export function senderFor(cluster: Cluster, user?: string): Send {
  const { config } = new Client(cluster.kubeconfig(user));
  const agent = new Agent({ keepAlive: true });
  return async (method, path, body, headers) => {
    const settings = { method, headers: {} };
    await config.applyToHTTPSOptions(settings);
    const all = { 'Content-Type': 'application/json', ...settings.headers, ...headers };
    return new Promise((resolve, reject) => {
      request(
        `${config.getCurrentCluster()?.server}${path}`,
        { ...settings, agent, headers: all },
        (response) => {
          const code = response.statusCode ?? 0;
          text(response).then(
            (answer) => resolve({ code, body: answer.startsWith('{') ? JSON.parse(answer) : {} }),
            reject,
          );
        },
      )
        .on('error', reject)
        .end(body === undefined ? undefined : JSON.stringify(body));
    });
  };
}
