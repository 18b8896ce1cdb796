import { liftV1alpha1, namespaceOf } from '@pureplane/apirule-convert/internal';
import {
  type InputCode,
  indexObjects,
  type KubernetesObject,
  type Limits,
  type ObjectIndex,
  type Result,
} from '@pureplane/core';
import { append, fail, type KindFilter, readObjects, succeed, valueAt } from '@pureplane/core/internal';
import { makeGateway, makeServicesFor } from '../testing/builders.js';

/** What may stand in for objects that a repository does not hold. */
export interface AssumeOptions {
  /** The domain of short hosts, if the Gateway kyma-system/kyma-gateway is not among the objects. */
  readonly domain?: string | undefined;
}

/** The option through which long work says how far it is. */
export interface Progress {
  /** Called before each APIRule. */
  readonly onProgress?: ((done: number, total: number) => void) | undefined;
}

/** A caller's objects, with what had to be made up for some APIRules. */
export interface Assumed {
  /** The caller's objects, and the made-up ones. */
  readonly all: readonly KubernetesObject[];
  readonly index: ObjectIndex;
  /** By `namespace/name`, a sentence about each Service that was not given as it is. */
  readonly services: ReadonlyMap<string, string>;
}

/** Every kind may bear on a comparison. */
export const ANY_KIND: KindFilter = () => true;

/** How a Service is looked up. */
export function serviceKeyOf(service: KubernetesObject): string {
  return `${namespaceOf(service)}/${service.metadata?.name}`;
}

/** The Services that an APIRule names, as they would be if each selected `app: <its name>` and had any port. */
export function servicesOf(apiRule: unknown): KubernetesObject[] {
  return makeServicesFor(liftV1alpha1(apiRule));
}

/** Adds the Services that `apiRules` name and the objects lack, and Kyma's Gateway if a `domain` is given. */
export function assume(
  objects: unknown,
  apiRules: readonly unknown[],
  domain: string | undefined,
  limits: Limits,
): Result<Assumed, InputCode> {
  const read = readObjects(objects, ANY_KIND, limits);
  if (!read.ok) return read;
  const given = new Map<string | undefined, KubernetesObject[]>();
  for (const object of read.value) if (object.kind === 'Service') append(given, object.metadata.name, object);
  const [made, services] = [new Map<string, KubernetesObject>(), new Map<string, string>()];
  for (const apiRule of apiRules) {
    for (const service of servicesOf(apiRule)) {
      const [key, name] = [serviceKeyOf(service), service.metadata?.name];
      const namesakes = given.get(name) ?? [];
      if (namesakes.some((each) => serviceKeyOf(each) === key)) continue;
      // A manifest without a namespace gets the one that it is applied in.
      const adopted = namesakes.find(
        ({ metadata }) => !metadata?.namespace || !valueAt(apiRule, ['metadata', 'namespace']),
      );
      const portsOf = (object: unknown): unknown[] => [valueAt(object, ['spec', 'ports']) ?? []].flat();
      const ports = new Map(
        [made.get(key), service].flatMap(portsOf).map((port) => [valueAt(port, ['port']), port]),
      );
      const spec = adopted?.spec ?? {
        selector: { app: name },
        ports: [...ports.keys()].map((port) => ({ name: `http-${port}`, port })),
      };
      made.set(key, { ...service, spec });
      services.set(
        key,
        adopted
          ? `The Service ${name} is in the APIRule’s namespace.`
          : `The Service ${name} selects app: ${name}.`,
      );
    }
  }
  const hasGateway = read.value.some(
    ({ kind, metadata }) => kind === 'Gateway' && metadata.name === 'kyma-gateway',
  );
  const all = [
    ...(domain === undefined || hasGateway ? [] : [makeGateway({ domain })]),
    ...made.values(),
    ...read.value,
  ];
  const index = indexObjects(all, { limits });
  return index.ok
    ? succeed({ all, index: index.value, services }, read.diagnostics)
    : fail(index.diagnostics);
}

/** Maps APIRules, telling the caller how far it is. */
export function eachOf<Item, Value>(
  apiRules: readonly Item[],
  { onProgress }: Progress,
  map: (apiRule: Item, index: number) => Value,
): Value[] {
  return apiRules.map((apiRule, index) => {
    onProgress?.(index, apiRules.length);
    return map(apiRule, index);
  });
}

/** The refusal for APIRules that are not a list. */
export function notAList(): Result<never, 'input-invalid'> {
  const [message, hint] = ['Expected a list of APIRules.', 'Wrap a single one in an array.'];
  return fail([{ code: 'input-invalid', severity: 'error', message, path: [], hint }]);
}
