import type { FieldPath } from '@pureplane/core';
import { type Comparison, compareMeshes, shapeFor, simulate } from './compare.js';
import type { Pilot } from './harness/pilot.js';
import { pathsIn, without } from './parts.js';
import { type RecordedRequest, type Recording, toExpectation, toTrial } from './recording.js';

/** Members without which an object or a request means nothing, or that the harness would make up. */
const NEEDED =
  /^(?:objects\.\d+\.(?:apiVersion|kind|spec|data|data\.mesh|metadata|metadata\.name(?:space)?)|requests\.0(?:\.(?:method|host|path|sourceIp|gatewayIp|token\.claims|token\.location.*))?)$/;
const KEPT_WHOLE = /\.(?:listeners\.\d+\.tls|addresses)(?:\.|$)/;
const WORKLOAD_KINDS = ['Service', 'Pod', 'Deployment', 'StatefulSet'];

/** The parts that may be taken out, at one depth. */
function removable({ objects, requests }: Recording, depth: number): FieldPath[] {
  return pathsIn({ objects, requests }, []).filter((path) => {
    const isInWorkload =
      path[0] === 'objects' &&
      path.length > 2 &&
      WORKLOAD_KINDS.includes(objects[Number(path[1])]?.kind ?? '');
    return (
      path.length === depth &&
      !isInWorkload &&
      ![NEEDED, KEPT_WHOLE].some((kept) => kept.test(path.join('.')))
    );
  });
}

/** Takes parts out of a mesh, the large ones first, for as long as the request still gets a wrong answer of the same kind. */
export async function shrink(
  pilot: Pilot,
  mesh: Recording,
  request: RecordedRequest,
  wrong: Comparison,
): Promise<Recording> {
  let smallest: Recording = { ...mesh, requests: [request] };
  let shown = wrong;
  async function stillWrong(candidate: Recording): Promise<boolean> {
    // Asking the simulator is quick. What it assumes of objects that were taken out is no mistake of its own.
    const now = new Date();
    for (const complete of [false, true]) {
      const [simulated] = await simulate(toTrial(candidate, now), now, complete);
      if (simulated?.status !== wrong.simulated.status) return false;
    }
    if ((await pilot.validate(candidate.objects)).some(Boolean)) return false;
    const [[comparison] = []] = await compareMeshes(pilot, [candidate]);
    if (!comparison || comparison.part !== wrong.part || comparison.real.status !== wrong.real.status)
      return false;
    shown = comparison;
    return true;
  }
  /** The most of `paths` that can go, beside those that are gone already. */
  async function dropSome(gone: FieldPath[], paths: FieldPath[]): Promise<FieldPath[]> {
    if (paths.length === 0 || (await stillWrong(without(smallest, [...gone, ...paths]))))
      return [...gone, ...paths];
    if (paths.length === 1) return gone;
    const half = paths.length >> 1;
    return dropSome(await dropSome(gone, paths.slice(0, half)), paths.slice(half));
  }
  for (let depth = 2; pathsIn(smallest, []).some(({ length }) => length >= depth); depth++)
    smallest = without(smallest, await dropSome([], removable(smallest, depth)));
  const expect = toExpectation(shown.real, shapeFor(shown));
  return { ...smallest, requests: smallest.requests.map((each) => ({ ...each, expect })) };
}
