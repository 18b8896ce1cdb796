packages:
  - packages/*

# `pnpm test` and `pnpm demo` install first when they need to.
verifyDepsBeforeRun: install

# esbuild's binary comes as an optional dependency; its install script only checks it.
ignoredBuiltDependencies:
  - esbuild
