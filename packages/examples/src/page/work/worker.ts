import { JOBS, type Jobs } from './jobs.js';

addEventListener('message', ({ data }: MessageEvent<{ name: keyof Jobs; input: never }>) => {
  try {
    postMessage({ value: JOBS[data.name](data.input) });
  } catch (error) {
    postMessage({ failure: error instanceof Error ? error.message : String(error) });
  }
});
