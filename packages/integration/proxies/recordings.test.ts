import { expect, it } from 'vitest';
import { readVectors } from '../../jwt-istio-translate/test/recordings.js';
import { inBatches } from './batches.js';
import { runTrials } from './harness/mesh.js';
import { toExpectation, toTrial } from './recording.js';

// `pnpm test` replays these on the simulator. Here they show that the harness and the recordings agree.
it.each(['recorded-mesh', 'recorded-differences'])('the proxies give the answers of %s', async (file) => {
  const recordings = readVectors(file);
  await inBatches([...recordings.keys()], async (pilot, indexes) => {
    const batch = indexes.map((index) => recordings[index]);
    const answers = await runTrials(
      pilot,
      batch.map((recording) => toTrial(recording, new Date())),
    );
    for (const [index, { name, requests }] of batch.entries()) {
      const expected = requests.map((request) => request.expect);
      expect(
        answers[index].map((answer, at) => toExpectation(answer, expected[at])),
        name,
      ).toEqual(expected);
    }
  });
});
