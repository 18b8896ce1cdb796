// Rewrites the table of Kubernetes' defaults from a real kube-apiserver. Run it with tsx, then `pnpm format`.
import { writeFileSync } from 'node:fs';
import { startCluster } from '../support/cluster.js';
import { readKubernetesTables } from '../support/rbac-tables.js';

const cluster = await startCluster();
try {
  const { major, minor } = await cluster.client.call<Record<string, string>>('GET', '/version');
  const tables = await readKubernetesTables(cluster.client);
  const source = `// Generated from kube-apiserver ${major}.${minor} by packages/integration/scripts/rbac-tables.ts. Do not edit.
// The default policy is the work of The Kubernetes Authors, under the Apache License 2.0.

/** A rule is \`verbs|groups|resources|names\` or \`verbs|URLs\`. A role may feed one aggregate and collect another. */
export const DEFAULT_ROLES: readonly (readonly [id: string, rules: string, feeds?: string, collects?: string])[] =
  ${JSON.stringify(tables.DEFAULT_ROLES)};

/** A subject is \`kind|name\`. A binding in a namespace refers to a Role. */
export const DEFAULT_BINDINGS: readonly (readonly [id: string, role: string, subjects: string])[] =
  ${JSON.stringify(tables.DEFAULT_BINDINGS)};

/** Each is \`group|plural|kind|scope|short names\`, in the order of discovery. */
export const BUILT_IN_RESOURCES: readonly string[] = ${JSON.stringify(tables.BUILT_IN_RESOURCES)};
`;
  const file = `../../authz-audit-chain/src/policy/kubernetes-${major}.${minor}.ts`;
  writeFileSync(new URL(file, import.meta.url), source);
} finally {
  await cluster.stop();
}
