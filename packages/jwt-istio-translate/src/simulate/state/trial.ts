import { apiRuleKeyOf, ownerKeyOf } from '@pureplane/apirule-convert/internal';
import type { Result } from '@pureplane/core';
import { fail, readObject, type Selection, succeed } from '@pureplane/core/internal';
import { groupBy } from '../../collections.js';
import type { GeneratedObject } from '../../istio/resources.js';
import type { Exposure } from '../../translate/exposure/exposure.js';
import type { SimulationLimits } from '../limits.js';
import { Inventory } from '../model/inventory.js';
import { findExcess } from './excess.js';
import type { ClusterOptions } from './options.js';
import { Reader } from './reader.js';
import { readResources, type State, type StateCode, selectMeshObjects, stateOf } from './state.js';

/** One form of an APIRule, with the objects that serve it. */
export interface Version {
  readonly exposure: Exposure;
  readonly generated: readonly GeneratedObject[];
}

/** The objects as they are, with no APIRule translated. Calls that share an index share this too. */
function readBase({ objects }: Selection) {
  const { resources, faults } = readResources(objects, new Reader());
  return {
    inventory: new Inventory(resources),
    faults,
    byOwner: groupBy(resources, ({ object }) => ownerKeyOf(object)),
  };
}

/** A state for each version of an APIRule, in which its objects have taken the place of what the APIRule had. */
export function readTrials(
  objects: unknown,
  versions: readonly Version[],
  options: ClusterOptions,
  limits: SimulationLimits,
): Result<State[], StateCode> {
  const selected = selectMeshObjects(objects, options, limits);
  if (!selected.ok) return selected;
  const { inventory, faults, byOwner } = selected.value.derive(readBase);
  if (faults.length > 0) return fail([...selected.diagnostics, ...faults]);
  const without = new Set(
    versions.flatMap(({ exposure }) => byOwner.get(apiRuleKeyOf(exposure.apiRule)) ?? []),
  );
  const reader = new Reader();
  const states: State[] = [];
  for (const { exposure, generated } of versions) {
    reader.next();
    const object = readObject(exposure.apiRule, limits);
    if (!object.ok) return object;
    const [apiRule] = reader.read(object.value, []);
    if (apiRule === undefined) throw new Error('An APIRule is always a resource.');
    const own = new Inventory([apiRule, ...generated.flatMap((each) => reader.read(each, [], apiRule))], {
      inventory,
      without,
    });
    const excess = findExcess(own, limits);
    if (excess) return fail([excess]);
    states.push(
      stateOf(own, selected.value.isComplete, options, [
        { apiRule, exposure, diagnostics: [], refusal: undefined, assumed: [] },
      ]),
    );
  }
  return succeed(states, selected.diagnostics);
}
