/** Labels or annotations. */
export type Labels = Record<string, string>;

/** An object as it stands in a manifest. */
export interface Manifest {
  apiVersion: string;
  kind: string;
  metadata: {
    name?: string;
    generateName?: string;
    namespace?: string;
    labels?: Labels;
    annotations?: Labels;
    creationTimestamp?: string;
  };
  spec?: object;
  data?: Record<string, string>;
}

interface Container {
  name: string;
  args?: string[];
  ports?: { name?: string; containerPort: number }[];
}

/** The part of a Pod's spec that decides where a request goes. */
export interface PodSpec {
  serviceAccountName?: string;
  hostNetwork?: boolean;
  containers: Container[];
  initContainers?: Container[];
}

/** A port of a Service. */
export interface ServicePort {
  name?: string;
  port: number;
  targetPort?: number | string;
  appProtocol?: string;
}

type Controller = { template: { metadata?: { labels?: Labels; annotations?: Labels }; spec: PodSpec } };

interface Specs {
  Pod: PodSpec;
  Service: { selector?: Labels; ports?: ServicePort[]; clusterIP?: string };
  'apps/Deployment': Controller;
  'apps/StatefulSet': Controller;
  'security.istio.io/AuthorizationPolicy': { provider?: { name: string } };
  'networking.istio.io/Gateway': { selector?: Labels; servers: { hosts: string[] }[] };
  'gateway.networking.k8s.io/Gateway': {
    gatewayClassName: string;
    infrastructure?: { labels?: Labels };
    addresses?: { value: string }[];
    listeners: {
      name: string;
      port: number;
      hostname?: string;
      tls?: { certificateRefs?: { name: string; namespace?: string }[] };
    }[];
  };
}

/** An object of a known kind, with its name and namespace. */
export type Typed<Kind extends keyof Specs> = Manifest & {
  metadata: { name: string; namespace: string };
  spec: Specs[Kind];
};

/** `group/Kind`, or the kind alone in the core group. */
export function kindOf({ apiVersion, kind }: Manifest): string {
  return apiVersion.replace(/[^/]*$/, kind);
}

/** The objects of one kind. Pilot checks their shape. */
export function ofKind<Kind extends keyof Specs>(objects: readonly Manifest[], kind: Kind): Typed<Kind>[] {
  return objects.filter((object): object is Typed<Kind> => kindOf(object) === kind);
}

/** Whether the labels have all that the selector asks for. */
export function selects(selector: Labels, labels: Labels): boolean {
  return Object.entries(selector).every(([key, value]) => labels[key] === value);
}
