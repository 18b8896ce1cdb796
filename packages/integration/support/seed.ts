import fc from 'fast-check';

// Property tests give the same cases on every run. A longer or different run sets these two variables.
fc.configureGlobal({
  seed: Number(process.env.FUZZ_SEED ?? 1),
  numRuns: Number(process.env.FUZZ_RUNS ?? 100),
});
