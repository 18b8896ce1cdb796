import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { unwrap } from '@pureplane/core';
import { compareAccess } from '@pureplane/jwt-istio-translate/simulate';
import { expect, it } from 'vitest';
import { claimsAt, withTokenText } from '../../jwt-istio-translate/src/simulate/explore/example.js';
import { covers } from '../../jwt-istio-translate/test/changes.js';
import { signToken } from '../../jwt-istio-translate/test/recorded-tokens.js';
import { CHECKOUT } from '../support/workspace.js';
import { inBatches, seedsOfRun } from './batches.js';
import { simulate } from './compare.js';
import { Dice } from './generator/dice.js';
import { editMesh } from './generator/edits.js';
import { generateMesh } from './generator/meshes.js';
import { JWKS, PARTNER } from './generator/names.js';
import { runTrials } from './harness/mesh.js';
import { GATEWAY_IP } from './harness/trial.js';
import { toTrial } from './recording.js';

const REQUESTS_PER_EDIT = 80;
const MOST_EXAMPLES = 12;
/** A comparison takes every key set for reachable. */
const KEY_SETS = { ...JWKS, [`${PARTNER}unreachable`]: ['rsa-3'] };

/** A comparison takes no gateway for one on loopback, and knows nothing of the header that our authorizer reads. */
const comparable = (objects) =>
  JSON.parse(
    JSON.stringify(objects)
      .replace(/127\.8\.0\.0|127\.0\.0\.0/g, '10.8.0.0')
      .replaceAll('"x-ext-authz"', '"x-other"'),
  );

/** A comparison leaves out malformed requests, repeated headers and requests with two different tokens. */
const isCompared = ({ headers, token, path, method }) =>
  !path.includes('%00') &&
  !['get', 'FETCH'].includes(method) &&
  !Object.values(headers).some(Array.isArray) &&
  !(token && path.includes('access_token'));

/** An example as a request that can be sent on loopback, if it can be. */
function toRequest(example, now) {
  const { token, approvedBy = [], sourceIp = '127.7.0.1', gatewayIp, viaLoadBalancer } = example;
  const alg = token?.header?.alg ?? 'RS256';
  const isInline = token?.jwksUri?.startsWith('{');
  if (!sourceIp.startsWith('127.') || gatewayIp || viaLoadBalancer || alg !== (isInline ? 'ES256' : 'RS256'))
    return [];
  const key = isInline ? 'ec-1' : (KEY_SETS[token?.jwksUri]?.[0] ?? 'rsa-9');
  const text =
    token && signToken({ ...token, key, claims: claimsAt(token, Math.floor(now.getTime() / 1000)) });
  const { headers, ...request } = withTokenText(example, text);
  return {
    ...request,
    sourceIp,
    gatewayIp: GATEWAY_IP,
    headers: { ...headers, ...(approvedBy.length > 0 && { 'x-ext-authz': 'allow' }) },
  };
}

async function prepare(pilot, seed, now) {
  const mesh = await generateMesh(pilot, seed, REQUESTS_PER_EDIT);
  const states = [mesh.objects, await editMesh(pilot, new Dice(-seed), mesh.objects)].map(comparable);
  const comparison = unwrap(compareAccess(...states));
  const examples = comparison.changes
    .flatMap((change) => [toRequest(change.request, now)].flat().map((request) => ({ change, request })))
    .slice(0, MOST_EXAMPLES);
  const signed = toTrial({ ...mesh, jwks: KEY_SETS, requests: mesh.requests.filter(isCompared) }, now);
  const requests = [...examples.map(({ request }) => request), ...signed.requests];
  return {
    seed,
    comparison,
    examples,
    requests,
    trials: states.map((objects) => ({ ...signed, objects, requests })),
  };
}

const normalizationOf = ({ objects }) =>
  /(?:MERGE_SLASHES|DECODE_AND_MERGE_SLASHES|NONE)(?=\\")/.exec(JSON.stringify(objects))?.[0];

/** Inside the cluster, a comparison covers only the ports that a Service has in both states. */
const hasPort = ({ objects }, { host, port = 80, sourcePrincipal }) =>
  sourcePrincipal === undefined ||
  objects.some(
    ({ kind, metadata, spec }) =>
      kind === 'Service' &&
      host.toLowerCase().startsWith(metadata.name) &&
      spec.ports.some((each) => each.port === port),
  );

/** What is wrong with a comparison, by the real answers before and after. */
async function judge({ comparison, examples, requests, trials }, real, now, counts) {
  const simulated = await Promise.all(trials.map((trial) => simulate(trial, now)));
  const unguarded = await Promise.all(
    trials.map((trial) =>
      simulate(
        { ...trial, objects: trial.objects.filter(({ apiVersion }) => !apiVersion.startsWith('security')) },
        now,
      ),
    ),
  );
  return requests.flatMap((request, at) => {
    // Where chance or an unread object decides, one real answer says nothing.
    if (simulated.some((answers) => answers[at].status === null || answers[at].outcomes)) return [];
    const [before, after] = real.map((answers) => answers[at]);
    const found = { request, statuses: [before.status, after.status] };
    if (at < examples.length) {
      counts.examples++;
      const { change } = examples[at];
      const isAsStated = [
        [change.before, before],
        [change.after, after],
      ].every(
        ([stated, { status, received }]) =>
          stated.status === null ||
          (stated.status === status && (!received || received.services.includes(stated.service))),
      );
      return isAsStated ? [] : { fault: 'An example behaves otherwise.', ...found, change };
    }
    // Pods that differ in nothing that matters take turns, so a Service and a port stand for them.
    const reached = [before, after].map(
      ({ received }) => received && `${received.services} ${received.port}`,
    );
    const isUnserved = unguarded.every(
      (answers) =>
        answers[at].status === 0 || /^No VirtualService|^The server redirects/.test(answers[at].reason),
    );
    const isSame = before.status === after.status && reached[0] === reached[1];
    if (!comparison.exhaustive || isUnserved || isSame || !trials.every((trial) => hasPort(trial, request)))
      return [];
    counts.changed++;
    const covering = comparison.changes.filter((change) =>
      trials.some((trial) => covers(change, request, normalizationOf(trial))),
    );
    if (covering.length === 0) return { fault: 'A changed request is in no change.', ...found };
    if (!reached[1] || reached[0] === reached[1]) return [];
    counts.opened++;
    const isWider = covering.some(({ kind, footnote }) => kind === 'wider' || footnote);
    return isWider ? [] : { fault: 'A request that gets in is in no wider change.', ...found };
  });
}

it('a comparison reports every request whose real answer an edit changes, with examples that are true', async () => {
  const counts = { edits: 0, exhaustive: 0, changed: 0, opened: 0, examples: 0 };
  const faults = [];
  await inBatches(seedsOfRun(20), async (pilot, batch) => {
    const now = new Date();
    const edits = [];
    for (const seed of batch) edits.push(await prepare(pilot, seed, now));
    const answers = await runTrials(
      pilot,
      edits.flatMap(({ trials }) => trials),
    );
    for (const [index, edit] of edits.entries()) {
      counts.edits++;
      counts.exhaustive += Number(edit.comparison.exhaustive);
      const [first] = await judge(edit, answers.slice(2 * index, 2 * index + 2), now, counts);
      if (!first) continue;
      const file = join(CHECKOUT, `reports/edit-${edit.seed}.json`);
      const [before, after] = edit.trials.map(({ objects }) => objects);
      mkdirSync(join(CHECKOUT, 'reports'), { recursive: true });
      writeFileSync(file, JSON.stringify({ ...first, before, after }));
      faults.push(`${first.fault} See ${file}.`);
    }
  });
  console.info('Edits:', counts);
  expect(faults).toEqual([]);
  expect(Math.min(counts.changed, counts.examples)).toBeGreaterThan(counts.edits / 2);
});
