import { unwrap } from '@pureplane/core';
import { createMesh, type MeshResponse } from '@pureplane/jwt-istio-translate/simulate';
import { runTrials } from './harness/mesh.js';
import type { Pilot } from './harness/pilot.js';
import type { Answer, Trial } from './harness/trial.js';
import { type Expectation, type Recording, toTrial } from './recording.js';

/** The headers that generated meshes and requests touch. */
const RECEIVED = [
  'authorization',
  'cookie',
  'origin',
  'x-claim',
  'x-ext-authz',
  'x-payload',
  'x-role',
  'x-token',
];
const ANSWERED = [
  ...['location', 'x-out'],
  ...['allow-origin', 'allow-credentials', 'allow-methods', 'allow-headers', 'expose-headers', 'max-age'].map(
    (name) => `access-control-${name}`,
  ),
];

/** How the simulator's answer to one request stands to the proxies'. */
export interface Comparison {
  /** `listed` is an answer that gives several outcomes with different statuses, the real one among them. */
  verdict: 'agreed' | 'listed' | 'undetermined' | 'wrong';
  /** For a wrong answer, the first part that differs. */
  part?: string;
  real: Answer;
  simulated: MeshResponse;
}

function firstDifference(
  simulated: MeshResponse,
  { status, body, headers, received }: Answer,
): string | undefined {
  const own = simulated.received;
  const parts: [part: string, isSame: boolean][] = [
    ['status', simulated.status === status && !own === !received],
    ['service', !received || received.services.includes(simulated.service ?? '')],
    ['port', !received || simulated.port === received.port],
    ['host', own?.host === received?.headers.host],
    ['path', own?.path === received?.path],
    // The words of a failed connection depend on who notices first, and the answer to HEAD has none.
    ['body', status === 503 || body === '' || body.startsWith(simulated.body)],
    ...RECEIVED.filter((name) => !own?.undeterminedHeaders?.includes(name)).map((name): [string, boolean] => [
      `headers ${name}`,
      own?.headers[name] === received?.headers[name],
    ]),
    ...ANSWERED.map((name): [string, boolean] => [
      `responseHeaders ${name}`,
      simulated.headers[name] === headers[name],
    ]),
  ];
  return parts.find(([, isSame]) => !isSame)?.[0];
}

/** Holds one answer against the real one. */
export function compareAnswers(simulated: MeshResponse, real: Answer): Comparison {
  const outcomes = simulated.outcomes ?? [simulated];
  if (outcomes.some(({ status }) => status === null)) return { verdict: 'undetermined', real, simulated };
  const parts = outcomes.map((outcome) => firstDifference(outcome, real));
  if (parts.includes(undefined))
    return { verdict: simulated.status === null ? 'listed' : 'agreed', real, simulated };
  return { verdict: 'wrong', part: parts.find((part) => part !== 'status') ?? 'status', real, simulated };
}

/** The members that a recording needs to show a difference in one part. */
export function shapeFor({ part = '', real }: Comparison): Expectation {
  const [member, name = ''] = part.split(' ');
  return {
    status: real.status,
    ...(member === 'body' && { body: real.body }),
    ...(member === 'headers' && { headers: { [name]: name === 'x-payload' ? true : '' } }),
    ...(member === 'responseHeaders' && { responseHeaders: { [name]: '' } }),
  };
}

/** The simulator's answers. */
export async function simulate(
  { objects, jwks, requests }: Trial,
  now: Date,
  complete = false,
): Promise<MeshResponse[]> {
  const mesh = unwrap(
    createMesh(objects, {
      now,
      jwks,
      complete,
      authorizeExternally: (_, { headers }) => headers['x-ext-authz'] === 'allow',
    }),
  );
  return Promise.all(requests.map((request) => mesh.send(request)));
}

/** Sends each recording's requests to both. */
export async function compareMeshes(pilot: Pilot, recordings: Recording[]): Promise<Comparison[][]> {
  const now = new Date();
  const trials = recordings.map((recording) => toTrial(recording, now));
  const answers = await runTrials(pilot, trials);
  return Promise.all(
    trials.map(async (trial, index) => {
      const simulated = await simulate(trial, now);
      return (answers[index] ?? []).flatMap((real, at) =>
        simulated[at] ? [compareAnswers(simulated[at], real)] : [],
      );
    }),
  );
}
