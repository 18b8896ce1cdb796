import type { Diagnostic, InputCode, Result } from '@pureplane/core';
import { type ClusterObject, succeed } from '@pureplane/core/internal';
import type { SimulationLimits } from '../../limits.js';
import { OathkeeperRules } from './oathkeeper-rules.js';
import { readMeshObjects, readSpecs } from './specs.js';
import { VirtualHosts } from './virtual-hosts.js';
import { Workloads } from './workloads.js';

/** A cluster's gateway, Oathkeeper and sidecars, indexed so that a request touches only its own part. */
export interface Model {
  readonly virtualHosts: VirtualHosts;
  readonly oathkeeper: OathkeeperRules;
  readonly workloads: Workloads;
}

/** Builds the model of some objects. */
export function readModel(objects: unknown, limits: SimulationLimits): Result<Model, InputCode> {
  const read = readMeshObjects(objects, limits);
  return read.ok ? modelOf(read.value, read.diagnostics) : read;
}

/** Builds the model of objects that have been read, with the diagnostics of reading them. */
export function modelOf(
  objects: readonly ClusterObject[],
  diagnostics: Diagnostic<InputCode>[],
): Result<Model, InputCode> {
  const specs = readSpecs(objects, diagnostics);
  if (!specs.ok) return specs;
  const model = {
    virtualHosts: new VirtualHosts(specs.value),
    oathkeeper: new OathkeeperRules(specs.value),
    workloads: new Workloads(specs.value),
  };
  return succeed(model, specs.diagnostics);
}
