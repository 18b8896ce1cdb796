import { readFileSync } from 'node:fs';
import { afterAll, expect, it } from 'vitest';
import { runTrials } from './harness/mesh.js';
import { startPilot } from './harness/pilot.js';
import { toExpectation, toTrial } from './recording.js';

const pilot = startPilot();
afterAll(() => pilot.stop());

it('gives the recorded answers', async () => {
  const recordings = JSON.parse(readFileSync('/work/shared/data/istio/recorded-mesh.json', 'utf8'));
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
