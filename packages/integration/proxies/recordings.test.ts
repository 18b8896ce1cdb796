import { afterAll, expect, it } from 'vitest';
import { readData } from '../support/conformance-data.js';
import { runTrials } from './harness/mesh.js';
import { startPilot } from './harness/pilot.js';
import { toExpectation, toTrial } from './recording.js';

const pilot = startPilot();
afterAll(() => pilot.stop());

it('gives the recorded answers', async () => {
  const recordings = JSON.parse(readData('istio/recorded-mesh.json'));
  for (let start = 0; start < recordings.length; start += 20) {
    const batch = recordings.slice(start, start + 20);
    const answers = await runTrials(
      pilot,
      batch.map((recording) => toTrial(recording, new Date())),
    );
    for (const [i, { name, requests }] of batch.entries())
      for (const [j, { expect: expected, ...request }] of requests.entries())
        expect
          .soft(toExpectation(answers[i][j], expected), `${name}: ${JSON.stringify(request)}`)
          .toEqual(expected);
  }
});
