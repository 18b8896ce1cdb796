import type { Labels, Manifest, ServicePort } from '../harness/objects.js';
import type { Dice } from './dice.js';

const WEB = { name: 'http', port: 80, targetPort: 8080 };
const PORTS: ServicePort[][] = [
  ...[[WEB], [WEB], [WEB], [{ name: 'http', port: 80 }]],
  [WEB, { name: 'http-admin', port: 9000 }],
  [{ port: 80, targetPort: 8080 }],
  [
    { ...WEB, name: 'web' },
    { name: 'tcp-admin', port: 9000 },
  ],
  [{ ...WEB, targetPort: 'web' }],
  ...['tcp-web', 'http2', 'grpc-web'].map((name) => [{ ...WEB, name }]),
  [{ ...WEB, appProtocol: 'tcp' }],
  [{ ...WEB, name: 'tcp', appProtocol: 'http' }],
  [{ ...WEB, port: 8000 }],
];
const APP = { name: 'app', image: 'app', ports: [{ name: 'web', containerPort: 3000 }] };
const PROXY = { name: 'istio-proxy', image: 'proxy' };

/** An object with a spec. */
export function manifest(type: string, namespace: string, name: string, spec: object): Manifest {
  const [group, kind = ''] = type.split('/');
  return { apiVersion: group ? `${group}/v1` : 'v1', kind, metadata: { name, namespace }, spec };
}

function podMetadata(dice: Dice, app: string, version: string): { labels: Labels; annotations?: Labels } {
  const excluded = {
    'traffic.sidecar.istio.io/excludeInboundPorts': dice.pick(['8080', '9000', '80, 8080']),
  };
  return { labels: { app, version }, ...(dice.chance(0.03) && { annotations: excluded }) };
}

function makePod(dice: Dice, namespace: string, app: string, version: string): Manifest {
  const containers = dice.pick([
    { containers: [APP, PROXY] },
    { containers: [APP], initContainers: [PROXY] },
    { containers: [APP] },
  ]);
  const pod = manifest('/Pod', namespace, `${app}-${version}`, { serviceAccountName: app, ...containers });
  return { ...pod, metadata: { ...pod.metadata, ...podMetadata(dice, app, version) } };
}

function makeController(dice: Dice, namespace: string, app: string): Manifest {
  const metadata = podMetadata(dice, app, 'v1');
  if (dice.chance(0.3)) metadata.labels['sidecar.istio.io/inject'] = dice.pick(['false', 'true']);
  const template = { metadata, spec: { containers: [APP], ...(dice.chance(0.05) && { hostNetwork: true }) } };
  return manifest(dice.pick(['apps/Deployment', 'apps/StatefulSet']), namespace, app, { template });
}

/** A Service, and perhaps what runs behind it. */
export function makeWorkload(dice: Dice, namespace: string, app: string): Manifest[] {
  const ports = dice.pick(PORTS);
  const service = manifest('/Service', namespace, app, { selector: { app }, ports });
  if (dice.chance(0.03))
    service.metadata.annotations = { 'networking.istio.io/exportTo': dice.pick(['.', '*', 'istio-system']) };
  const needsPods = ports.some(({ targetPort }) => typeof targetPort === 'string');
  if (!needsPods && dice.chance(0.55)) return [service];
  if (dice.chance(0.4)) return [service, makeController(dice, namespace, app)];
  return [service, ...dice.some(1, 2, (index) => makePod(dice, namespace, app, `v${index + 1}`))];
}

/** A Namespace, most often with injection. */
export function makeNamespace(dice: Dice, name: string): Manifest {
  const enabled = { 'istio-injection': 'enabled' };
  const labels = dice.pick<Labels>([
    enabled,
    enabled,
    enabled,
    enabled,
    enabled,
    {},
    { 'istio-injection': 'disabled' },
  ]);
  return { apiVersion: 'v1', kind: 'Namespace', metadata: { name, labels } };
}

/** The Pod of a second gateway. */
export function makeGatewayPod(): Manifest {
  const containers = [{ ...PROXY, args: ['proxy', 'router'] }];
  const pod = manifest('/Pod', 'edge', 'internal-0', { serviceAccountName: 'internal', containers });
  return { ...pod, metadata: { ...pod.metadata, labels: { istio: 'internal' } } };
}
