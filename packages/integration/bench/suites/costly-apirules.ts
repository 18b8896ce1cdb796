import { COSTLY_API_RULES, TENANT_CALLS } from '../../support/costly-apirules.js';
import { formatDuration, type Row, type Suite, timeCalls } from '../measure.js';

const CALLS = 5;

/** For each function, its slowest APIRule. A time is the median of five calls, with the result serialized. */
export const suite: Suite = async () => {
  const rows: Row[] = [];
  for (const [work, call] of Object.entries(TENANT_CALLS)) {
    let worst = { name: '', median: 0, slowest: 0 };
    for (const [name, [, make]] of Object.entries(COSTLY_API_RULES)) {
      const apiRule = make();
      const times: number[] = [];
      while (times.length < CALLS) times.push(await timeCalls(() => JSON.stringify(call(apiRule)), 1));
      const median = times.sort((a, b) => a - b)[CALLS >> 1] ?? 0;
      if (median > worst.median) worst = { name, median, slowest: Math.max(...times) };
    }
    const detail = `${worst.name}; its slowest call took ${formatDuration(worst.slowest)}`;
    rows.push({
      work: `${work}, the costliest APIRule`,
      unit: 's',
      figure: worst.median / 1e6,
      target: { atMost: 0.5 },
      detail,
    });
  }
  return rows;
};
