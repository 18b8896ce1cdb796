import type { Shape } from './shape.js';

/** Kubernetes' own selector of labels. */
export const LABEL_SELECTOR = {
  matchLabels: 'labels',
  matchExpressions: [{ key: 'text', operator: 'one of In|NotIn|Exists|DoesNotExist', values: 'texts' }],
} as const;

const containers = [
  {
    name: 'text',
    args: 'any',
    ports: [{ name: 'text', containerPort: 'number', hostPort: 'unread', '*': 'harmless' }],
    '*': 'harmless',
  },
] as const;

const pod = {
  containers,
  initContainers: containers,
  serviceAccountName: 'text',
  hostNetwork: 'flag',
  '*': 'harmless',
} as const;

const controller = {
  template: { metadata: { labels: 'labels', annotations: 'labels', '*': 'harmless' }, spec: pod },
  '*': 'harmless',
} as const;

const handler = { handler: 'text', config: 'any' } as const;

/** The specs of what runs behind the proxies, and of Oathkeeper's Rules. */
export const WORKLOAD_FIELDS = {
  '/Namespace': { '*': 'harmless' },
  '/Service': {
    type: 'text',
    selector: 'labels',
    ports: [
      {
        name: 'text',
        port: 'number',
        targetPort: 'any',
        protocol: 'text',
        appProtocol: 'text',
        '*': 'harmless',
      },
    ],
    externalIPs: 'texts',
    loadBalancerSourceRanges: 'texts',
    externalName: 'unread',
    '*': 'harmless',
  },
  '/Pod': pod,
  'apps/DaemonSet': controller,
  'apps/Deployment': controller,
  'apps/StatefulSet': controller,
  'serverless.kyma-project.io/Function': { labels: 'labels', annotations: 'labels', '*': 'harmless' },
  'oathkeeper.ory.sh/Rule': {
    match: { url: 'text', methods: 'texts' },
    upstream: { url: 'text', preserveHost: 'flag', stripPath: 'unread' },
    authenticators: [handler],
    authorizer: handler,
    mutators: [handler],
    errors: 'unread',
    configMapName: 'unread',
  },
} as const satisfies Record<string, Shape>;
