import type { Client } from '../../examples/src/kubernetes/client.js';

interface Stored {
  metadata: { name: string; namespace?: string; labels?: Record<string, string> };
  rules?: Record<string, string[]>[] | null;
  aggregationRule?: { clusterRoleSelectors: { matchLabels: Record<string, string> }[] };
  roleRef?: { kind: string; name: string };
  subjects?: { kind: string; name: string; namespace?: string }[];
}

interface Discovered {
  name: string;
  kind: string;
  namespaced: boolean;
  shortNames?: string[];
}

const DEFAULTS_LABEL = 'kubernetes.io/bootstrapping';
const AGGREGATE_TO = 'rbac.authorization.k8s.io/aggregate-to-';

function aggregateOf(labels: Record<string, string> = {}): string {
  return Object.keys(labels)
    .filter((key) => key !== DEFAULTS_LABEL)
    .map((key) => key.replace(AGGREGATE_TO, ''))
    .join();
}

function describeRule({
  verbs,
  apiGroups,
  resources,
  resourceNames,
  nonResourceURLs,
}: Record<string, string[]>): string {
  const lists = nonResourceURLs ? [verbs, nonResourceURLs] : [verbs, apiGroups, resources, resourceNames];
  return lists.flatMap((list) => list?.join() ?? []).join('|');
}

function idOf({ name, namespace }: { name: string; namespace?: string }): string {
  return namespace ? `${namespace}/${name}` : name;
}

async function listDefaults(client: Client, ...resources: string[]): Promise<Stored[]> {
  const query = { labelSelector: `${DEFAULTS_LABEL}=rbac-defaults` };
  const lists = resources.map((resource) =>
    client.call<{ items: Stored[] }>('GET', `/apis/rbac.authorization.k8s.io/v1/${resource}`, { query }),
  );
  return (await Promise.all(lists)).flatMap(({ items }) => items);
}

async function discover(client: Client): Promise<string[]> {
  type Groups = { groups: { name: string; preferredVersion: { groupVersion: string } }[] };
  const { groups } = await client.call<Groups>('GET', '/apis');
  const paths = groups.map(({ name, preferredVersion }) => [name, `/apis/${preferredVersion.groupVersion}`]);
  const rows: string[] = [];
  for (const [group, path = ''] of [['', '/api/v1'], ...paths]) {
    const { resources } = await client.call<{ resources: Discovered[] }>('GET', path);
    for (const { name, kind, namespaced, shortNames = [] } of resources) {
      if (!name.includes('/'))
        rows.push([group, name, kind, namespaced ? 'Namespaced' : 'Cluster', shortNames].join('|'));
    }
  }
  return rows;
}

/** The default roles, bindings and resources of a fresh server, as `policy/kubernetes-1.34.ts` holds them. */
export async function readKubernetesTables(client: Client): Promise<Record<string, unknown[]>> {
  const roles = await listDefaults(client, 'clusterroles', 'roles');
  const bindings = await listDefaults(client, 'clusterrolebindings', 'rolebindings');
  return {
    DEFAULT_ROLES: roles.map(({ metadata, rules, aggregationRule }) => [
      idOf(metadata),
      aggregationRule ? '' : (rules ?? []).map(describeRule).join(' '),
      ...(aggregationRule || aggregateOf(metadata.labels) ? [aggregateOf(metadata.labels)] : []),
      ...(aggregationRule?.clusterRoleSelectors.map(({ matchLabels }) => aggregateOf(matchLabels)) ?? []),
    ]),
    DEFAULT_BINDINGS: bindings.map(({ metadata, roleRef, subjects = [] }) => [
      idOf(metadata),
      roleRef?.name,
      subjects.map((subject) => `${subject.kind}|${idOf(subject)}`).join(' '),
    ]),
    BUILT_IN_RESOURCES: await discover(client),
  };
}
