import { afterAll, expect, it } from 'vitest';
import { listFields } from '../../jwt-istio-translate/src/simulate/fields/table.js';
import { Dice } from './generator/dice.js';
import { admitted, draftMesh } from './generator/meshes.js';
import { kindOf } from './harness/objects.js';
import { startPilot } from './harness/pilot.js';
import { pathsIn } from './parts.js';

const pilot = startPilot();
afterAll(() => pilot.stop());

const GROUPS = [
  'networking.istio.io',
  'security.istio.io',
  'extensions.istio.io',
  'gateway.networking.k8s.io',
  'networking.k8s.io',
];
const SETTINGS = 'mesh.istio.io/MeshConfig';
const rows = listFields().filter(({ type }) => type === SETTINGS || GROUPS.includes(type.split('/')[0]));

/** Whether one path starts with the other. */
const isAlong = (one, other) =>
  one.slice(0, other.length).every((step, index) => step === '*' || step === other[index]);
/** Go's types leave out the keys of a map. */
const withoutKeys = (path) => path.filter((step, index) => step !== '*' || index === path.length - 1);
const nameOf = ({ type, path }) => `${type} ${path.join('.')}`;

async function goFields() {
  const { MeshConfig, ...kinds } = await pilot.listFields(GROUPS);
  return Object.entries({ ...kinds, [SETTINGS]: MeshConfig }).flatMap(([type, paths]) =>
    paths.map((path) => ({ type, path: path.split('.') })),
  );
}

it('the table has a verdict for every field of the pinned Go types', async () => {
  const fields = await goFields();
  const missing = fields.filter(
    ({ type, path }) => !rows.some((row) => row.type === type && isAlong(withoutKeys(row.path), path)),
  );
  expect(missing.map(nameOf)).toEqual([]);
  expect(fields.length).toBeGreaterThan(1500);
});

it('every field that the table calls modelled exists in those types', async () => {
  const names = new Set((await goFields()).map(nameOf));
  // Protocol Buffers take a field by its own name as well as in camel case.
  const inGo = (path) =>
    withoutKeys(path).map((step) => step.replace(/_(.)/g, (_, letter) => letter.toUpperCase()));
  const unknown = rows.filter(
    ({ type, path, verdict }) => verdict === 'modelled' && !names.has(nameOf({ type, path: inGo(path) })),
  );
  expect(unknown.map(nameOf)).toEqual([]);
});

/** Modelled fields that no generated mesh has, and why. */
const NEVER_SENT = {
  "Istio's CRDs refuse a reference to another namespace": [
    'AuthorizationPolicy',
    'RequestAuthentication',
  ].flatMap((kind) =>
    ['targetRef', 'targetRefs'].map((field) => `security.istio.io/${kind} ${field}.namespace`),
  ),
  'the harness has no authorizer that speaks gRPC': [
    `${SETTINGS} extensionProviders.envoyExtAuthzGrpc.failOpen`,
  ],
};

it('every modelled field is in generated meshes that Istio accepts', async () => {
  const exempt = Object.values(NEVER_SENT).flat();
  let unmet = rows.filter((row) => row.verdict === 'modelled' && !exempt.includes(nameOf(row)));
  for (let seed = 0; seed < 1000 && unmet.length > 0; seed++) {
    const has = (object, { type, path }) => {
      const [own, spec] = object.data
        ? [SETTINGS, JSON.parse(object.data.mesh)]
        : [kindOf(object), object.spec];
      const paths =
        own === type ? pathsIn(spec, []).map((each) => each.filter((step) => typeof step === 'string')) : [];
      return paths.some((each) => each.length === path.length && isAlong(path, each));
    };
    const news = draftMesh(new Dice(seed))
      .map((make) => make())
      .filter((object) => unmet.some((row) => has(object, row)));
    const accepted = await admitted(
      pilot,
      news.map((object) => () => object),
      1,
    );
    unmet = unmet.filter((row) => !accepted.some((object) => has(object, row)));
  }
  expect(unmet.map(nameOf)).toEqual([]);
});
