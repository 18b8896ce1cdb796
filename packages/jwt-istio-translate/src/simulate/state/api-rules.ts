import type { ApiRuleLimits } from '@pureplane/apirule-convert';
import { apiRuleKeyOf, ownerKeyOf, readApiRule, serviceOf } from '@pureplane/apirule-convert/internal';
import { type Diagnostic, indexObjects, type Objects, type Result } from '@pureplane/core';
import { type ClusterObject, remember, valueAt } from '@pureplane/core/internal';
import { textsAt } from '../../cluster/read.js';
import type { TranslateCode } from '../../codes.js';
import { distinct, groupBy } from '../../collections.js';
import { clusterHost, type ServiceAddress } from '../../istio/kyma.js';
import type { Exposure } from '../../translate/exposure/exposure.js';
import { type Translated, translateAmong } from '../../translate/translate.js';
import { listObjects } from '../../translate/translation.js';
import type { Resource } from '../model/resource.js';
import { API_RULE } from '../model/unread.js';
import type { ClusterOptions } from './options.js';
import type { Reader } from './reader.js';
import { assumedService, DEFAULT_GATEWAY } from './stand-ins.js';

/** What came of one APIRule. */
export interface Deployment {
  readonly apiRule: Resource;
  /** Absent if it cannot be translated. */
  readonly exposure: Exposure | undefined;
  /** Why it cannot be translated, or where Kyma's controller does other than it says. */
  readonly diagnostics: readonly Diagnostic<TranslateCode>[];
  /** The first reason why it, or one of its objects, would be refused. */
  readonly refusal: Diagnostic<TranslateCode> | undefined;
  /** The Services that it names and that were not given. */
  readonly assumed: readonly string[];
}

/** Under `emulate` these are warnings: the controller writes the object, and Istio refuses it. */
const REFUSED_BY_ISTIO = /^(?:(?:path|cors|authentication|host|gateway)-invalid|max-age-refused)$/;

/** The objects that APIRules are translated among. */
export interface Surroundings {
  /** What the caller gave, if it is an index and has all of `objects`. */
  readonly index: Objects | undefined;
  readonly objects: readonly ClusterObject[];
  readonly isComplete: boolean;
}

/** Translates the APIRules whose objects were not given, and gives the resources that this adds. */
export function deployApiRules(
  resources: readonly Resource[],
  { index, objects, isComplete }: Surroundings,
  options: ClusterOptions & { readonly limits: ApiRuleLimits },
  reader: Reader,
): { added: Resource[]; deployments: Deployment[] } {
  const all = resources.filter(({ type }) => type === API_RULE);
  const served = new Set(all.length > 0 ? objects.map(ownerKeyOf) : []);
  const apiRules = all.filter(({ object }) => !served.has(apiRuleKeyOf(object)));
  if (apiRules.length === 0) return { added: [], deployments: [] };
  const { emulate, jwtHandler, limits } = options;
  const translator = (among: Objects): ((apiRule: Resource) => Result<Translated, TranslateCode>) => {
    const indexed = Array.isArray(among) ? indexObjects(among, { limits }) : undefined;
    const settings = {
      objects: indexed?.ok ? indexed.value : among,
      emulate,
      jwtHandler,
      limits,
      complete: isComplete,
    };
    return ({ object }) => translateAmong(object, settings);
  };
  const first = translator(index ?? objects);
  const results = apiRules.map(first);

  const known = new Set(resources.filter(({ type }) => type === '/Service').map(clusterHost));
  const lacking = apiRules.map(({ object }, position) =>
    isComplete
      ? []
      : servicesOf(object, results[position]).filter((address) => !known.has(clusterHost(address))),
  );
  const standIns = [...groupBy(lacking.flat(), clusterHost).values()].flatMap(([address, ...more]) =>
    address ? [assumedService(address, distinct([address, ...more].map(({ port }) => port)))] : [],
  );
  let second: ReturnType<typeof translator> | undefined;
  // The controller refuses an APIRule whose Pods have no sidecar, but the objects that it made earlier keep serving.
  const retry = (apiRule: Resource): Result<Translated, TranslateCode> => {
    second ??= translator([
      ...(isComplete ? [] : [DEFAULT_GATEWAY]),
      ...standIns,
      ...objects.filter(({ kind }) => kind !== 'Pod'),
    ]);
    return second(apiRule);
  };

  const needers = new Map(
    lacking.flatMap((addresses, position) =>
      addresses.map((address) => [clusterHost(address), apiRules[position]]),
    ),
  );
  const added = standIns.flatMap((service) => {
    const { name = '', namespace = '' } = service.metadata;
    return reader.read(service, [], needers.get(clusterHost({ name, namespace })));
  });
  const deployments = apiRules.map((apiRule, position): Deployment => {
    const attempt = results[position];
    const result = attempt?.ok ? attempt : retry(apiRule);
    const assumed = distinct((lacking[position] ?? []).map(({ namespace, name }) => `${namespace}/${name}`));
    if (!result.ok) {
      added.push(remember(reader.untranslated, apiRule, () => untranslated(apiRule)));
      const errors = result.diagnostics.filter(({ severity }) => severity === 'error');
      return { apiRule, exposure: undefined, assumed, diagnostics: errors, refusal: errors[0] };
    }
    for (const object of listObjects(result.value.translation))
      added.push(...reader.read(object, [], apiRule));
    const refusal = result.diagnostics.find(({ code }) => REFUSED_BY_ISTIO.test(code));
    if (refusal) added.push(remember(reader.untranslated, apiRule, () => untranslated(apiRule)));
    const diagnostics = result.diagnostics.filter(
      (found) => found === refusal || found.code.startsWith('upstream-'),
    );
    return { apiRule, exposure: result.value.exposure, assumed, diagnostics, refusal };
  });
  return { added, deployments };
}

function servicesOf(
  object: ClusterObject,
  result: Result<Translated, TranslateCode> | undefined,
): ServiceAddress[] {
  if (result?.ok) return result.value.exposure.rules.map(({ service }) => service);
  const read = readApiRule(object);
  return read.ok ? (read.value.spec?.rules ?? []).flatMap((rule) => serviceOf(read.value, rule) ?? []) : [];
}

/** An APIRule that cannot be translated is unread on its hosts, where whatever it made earlier may still serve. */
function untranslated(apiRule: Resource): Resource {
  const host = valueAt(apiRule.spec, ['host']);
  const hosts = [...textsAt(apiRule.spec, 'hosts'), ...(typeof host === 'string' ? [host] : [])];
  return { ...apiRule, spec: { hosts }, unread: [['spec']] };
}
