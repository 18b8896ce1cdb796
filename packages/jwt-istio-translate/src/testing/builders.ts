import { readApiRule, serviceOf } from '@pureplane/apirule-convert/internal';
import type { KubernetesObject } from '@pureplane/core';
import { distinct } from '../collections.js';

/** Options of {@link makeService}. */
export interface MakeServiceOptions {
  readonly name?: string;
  readonly namespace?: string;
  readonly port?: number;
  /** By default `{ app: name }`. */
  readonly selector?: Readonly<Record<string, string>>;
}

/**
 * A Service, by default demo/shop on port 8080, as `makeApiRule` expects.
 *
 * @example
 * translateApiRule(makeApiRule('v2'), { objects: [makeService()] });
 */
export function makeService(options: MakeServiceOptions = {}): KubernetesObject {
  const { name = 'shop', namespace = 'demo', port = 8080, selector = { app: name } } = options;
  return {
    apiVersion: 'v1',
    kind: 'Service',
    metadata: { name, namespace },
    spec: { selector: { ...selector }, ports: [{ name: 'http', port }] },
  };
}

/**
 * The Services that an APIRule names, each selecting `app: <its name>`, for when you have only the APIRule.
 * An APIRule that cannot be read has none.
 *
 * @example
 * translateApiRule(apiRule, { objects: [...makeServicesFor(apiRule), makeGateway()] });
 */
export function makeServicesFor(apiRule: unknown): KubernetesObject[] {
  const read = readApiRule(apiRule);
  if (!read.ok) return [];
  const rules = read.value.spec?.rules ?? [];
  const addresses = [{}, ...rules].flatMap((rule) => serviceOf(read.value, rule) ?? []);
  return distinct(addresses, ({ namespace, name }) => `${namespace}/${name}`).map(makeService);
}

/** Options of {@link makePod}. */
export interface MakePodOptions {
  readonly name?: string;
  readonly namespace?: string;
  /** By default `{ app: 'shop' }`. */
  readonly labels?: Readonly<Record<string, string>>;
  /** Where Istio's proxy runs. By default as a `container`; `native` is an init container that stays. */
  readonly sidecar?: 'container' | 'native' | 'none';
}

/**
 * A Pod that the default Service selects.
 *
 * @example
 * translateApiRule(apiRule, { objects: [makeService(), makePod({ sidecar: 'none' })] }).ok; // false
 */
export function makePod(options: MakePodOptions = {}): KubernetesObject {
  const { name = 'shop-1', namespace = 'demo', labels = { app: 'shop' }, sidecar = 'container' } = options;
  const proxy = { name: 'istio-proxy', image: 'istio/proxyv2' };
  const containers = [{ name: 'app', image: 'example/app' }, ...(sidecar === 'container' ? [proxy] : [])];
  const spec =
    sidecar === 'native'
      ? { containers, initContainers: [{ ...proxy, restartPolicy: 'Always' }] }
      : { containers };
  return { apiVersion: 'v1', kind: 'Pod', metadata: { name, namespace, labels: { ...labels } }, spec };
}

/** Options of {@link makeGateway}. */
export interface MakeGatewayOptions {
  readonly name?: string;
  readonly namespace?: string;
  /** It serves `*.<domain>`. By default example.com. */
  readonly domain?: string;
}

/**
 * An Istio Gateway with one HTTPS server, by default kyma-system/kyma-gateway.
 *
 * @example
 * makeGateway({ domain: 'apps.example.org' });
 */
export function makeGateway(options: MakeGatewayOptions = {}): KubernetesObject {
  const { name = 'kyma-gateway', namespace = 'kyma-system', domain = 'example.com' } = options;
  const server = {
    port: { number: 443, name: 'https', protocol: 'HTTPS' },
    tls: { mode: 'SIMPLE', credentialName: `${name}-certs` },
    hosts: [`*.${domain}`],
  };
  return {
    apiVersion: 'networking.istio.io/v1beta1',
    kind: 'Gateway',
    metadata: { name, namespace },
    spec: { selector: { istio: 'ingressgateway' }, servers: [server] },
  };
}
