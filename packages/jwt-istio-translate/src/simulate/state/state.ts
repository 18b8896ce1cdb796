import { type ApiRuleLimits, DEFAULT_APIRULE_LIMITS } from '@pureplane/apirule-convert';
import { apiRuleKeyOf, ownerKeyOf } from '@pureplane/apirule-convert/internal';
import { type Diagnostic, hasErrors, type Result } from '@pureplane/core';
import {
  type ClusterObject,
  capDiagnostics,
  fail,
  groupOf,
  type KindFilter,
  remember,
  type Selection,
  selectObjects,
  succeed,
  valueAt,
} from '@pureplane/core/internal';
import type { TranslateCode } from '../../codes.js';
import { clusterHost } from '../../istio/kyma.js';
import { shapeOf } from '../fields/table.js';
import type { SimulationLimits } from '../limits.js';
import { Inventory } from '../model/inventory.js';
import { Model } from '../model/model.js';
import { isOfType, type Resource } from '../model/resource.js';
import { type Deployment, deployApiRules } from './api-rules.js';
import { findExcess } from './excess.js';
import { CLUSTER_OPTIONS, type ClusterOptions } from './options.js';
import { Reader } from './reader.js';
import { objectsOfFunction } from './stand-ins.js';

/** The code of a diagnostic about the objects of a simulation. */
export type StateCode = TranslateCode;

/** A cluster at one time. */
export interface State {
  readonly model: Model;
  /** Of each APIRule whose objects were not given. */
  readonly deployments: readonly Deployment[];
  /** That of the APIRule with a namespace and a name. */
  deploymentOf(apiRule: Pick<Resource, 'namespace' | 'name'>): Deployment | undefined;
  /** Whether the caller has accepted an object as harmless. */
  isAccepted(resource: Resource): boolean;
}

/** The kinds in the table of fields, and those that translation looks at. */
const isWanted: KindFilter = (apiVersion, kind) => {
  const group = groupOf(apiVersion);
  return (
    shapeOf(`${group}/${kind}`) !== 'harmless' ||
    group === 'gateway.kyma-project.io' ||
    (group === '' && kind === 'ConfigMap')
  );
};

/** Selects the objects that matter. One that cannot be read fails the whole: it might be the policy that denies. */
export function selectMeshObjects(
  objects: unknown,
  options: ClusterOptions,
  limits: SimulationLimits,
): Result<Selection, StateCode> {
  const selected = selectObjects(objects, isWanted, limits, options.complete);
  const diagnostics = selected.diagnostics.map((found) =>
    found.code === 'object-ignored' && found.object ? { ...found, severity: 'error' as const } : found,
  );
  return selected.ok && !hasErrors(diagnostics) ? succeed(selected.value, diagnostics) : fail(diagnostics);
}

/** The resources of the objects, with those that Functions imply, and the faults in them. */
export function readResources(
  objects: readonly ClusterObject[],
  reader: Reader,
): { resources: Resource[]; faults: Diagnostic<StateCode>[] } {
  const faults: Diagnostic<StateCode>[] = [];
  const resources = objects.flatMap((object) => reader.read(object, faults));
  const functions = resources.filter((resource) => isOfType(resource, 'serverless.kyma-project.io/Function'));
  const services = new Set(
    functions.length > 0 ? resources.filter(({ type }) => type === '/Service').map(clusterHost) : [],
  );
  for (const origin of functions.filter((resource) => !services.has(clusterHost(resource))))
    resources.push(...objectsOfFunction(origin).flatMap((object) => reader.read(object, faults, origin)));
  return { resources, faults };
}

/** Reads objects as a cluster. Two states that share a `reader` share the resources that are the same in both. */
export function readState(
  objects: unknown,
  options: ClusterOptions,
  limits: SimulationLimits & Partial<ApiRuleLimits>,
  reader = new Reader(),
): Result<State, StateCode> {
  const selected = selectMeshObjects(objects, options, limits);
  if (!selected.ok) return selected;
  const { isComplete } = selected.value;
  const apiRules = new Set(options.retranslate ? selected.value.list('APIRule').map(apiRuleKeyOf) : []);
  const given = selected.value.objects.filter(
    (object) => apiRules.size === 0 || !apiRules.has(ownerKeyOf(object) ?? ''),
  );
  reader.next();
  const { resources, faults } = readResources(given, reader);
  if (faults.length > 0) return fail(capDiagnostics([...selected.diagnostics, ...faults], limits));
  const implied = resources.filter(({ origin }) => origin).map(({ object }) => object);
  const surroundings = {
    index:
      isIndex(objects) && implied.length === 0 && given.length === selected.value.objects.length
        ? objects
        : undefined,
    objects: [...given, ...implied],
    isComplete,
  };
  const { added, deployments } = deployApiRules(
    resources,
    surroundings,
    { ...options, limits: { ...DEFAULT_APIRULE_LIMITS, ...limits } },
    reader,
  );
  const state = stateOf(new Inventory([...resources, ...added]), isComplete, options, deployments);
  const excess = findExcess(state.model.inventory, limits);
  if (excess) return fail([excess]);
  return succeed(state, selected.diagnostics);
}

/** The state of some objects, read once for all calls that share an index and options. */
export function readSharedState(
  objects: unknown,
  options: ClusterOptions,
  limits: SimulationLimits,
): Result<State, StateCode> {
  const selected = selectMeshObjects(objects, options, limits);
  if (!selected.ok) return selected;
  const settings = Object.keys(CLUSTER_OPTIONS).map((name) => valueAt(options, [name]));
  return remember(selected.value.derive(noStatesYet), JSON.stringify([settings, limits]), () =>
    readState(objects, options, limits),
  );
}

const noStatesYet = (): Map<string, Result<State, StateCode>> => new Map();

/** What translation had to say. An APIRule that fails it leaves the rest of the cluster to be judged, so none is an error. */
export function warningsOf(deployments: readonly Deployment[]): Diagnostic<StateCode>[] {
  return deployments.flatMap(({ diagnostics }) =>
    diagnostics.map((found) => ({ ...found, severity: 'warning' as const })),
  );
}

function isIndex(objects: unknown): objects is { kind: 'ClusterIndex' } {
  return !Array.isArray(objects);
}

/** The state of some resources. */
export function stateOf(
  inventory: Inventory,
  isComplete: boolean,
  options: ClusterOptions,
  deployments: readonly Deployment[],
): State {
  const { harmless = [] } = options;
  const byName = new Map(deployments.map((each) => [`${each.apiRule.namespace}/${each.apiRule.name}`, each]));
  return {
    model: new Model(inventory, isComplete, options),
    deployments,
    deploymentOf: ({ namespace, name }) => byName.get(`${namespace}/${name}`),
    isAccepted: ({ ref }) =>
      harmless.some(
        ({ kind, name, namespace = ref.namespace }) =>
          kind === ref.kind && name === ref.name && namespace === ref.namespace,
      ),
  };
}
