import type { Manifest } from '../harness/objects.js';
import type { Pilot } from '../harness/pilot.js';
import { pathsIn, without } from '../parts.js';
import type { Dice } from './dice.js';
import { admitted, draftMesh } from './meshes.js';

/** The simulator assumes one of these where it is missing, so taking it out would be no edit to it. */
const ASSUMED = /^(?:Service|Gateway|Namespace|Pod|Deployment|StatefulSet|ConfigMap)$/;

const idOf = ({ kind, metadata }: Manifest): string => `${kind} ${metadata.namespace}/${metadata.name}`;

/** One object is added, removed or replaced by another of its name, or it loses one of its parts. */
function edit(dice: Dice, objects: Manifest[], others: Manifest[]): Manifest[] {
  const any = <T>(items: T[]): T | undefined => items[Math.floor(dice.next() * items.length)];
  const [own, other] = [any(objects.filter(({ kind }) => !ASSUMED.test(kind))), any(others)];
  if (!own || !other) return objects;
  const rest = objects.filter((object) => object !== own);
  if (dice.chance(0.2)) return rest;
  if (dice.chance(0.5)) return [...objects.filter((object) => idOf(object) !== idOf(other)), other];
  const part = any(pathsIn(own.spec, ['spec']));
  return part ? [...rest, without(own, [part])] : rest;
}

/** The objects after one random edit that a cluster would accept. */
export async function editMesh(pilot: Pilot, dice: Dice, objects: Manifest[]): Promise<Manifest[]> {
  const others = await admitted(pilot, draftMesh(dice));
  for (;;) {
    const edited = edit(dice, objects, others);
    const changed = edited.filter((object) => !objects.includes(object));
    if (!(await pilot.validate(changed)).some(Boolean)) return edited;
  }
}
