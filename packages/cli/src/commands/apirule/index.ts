import type { CommandLoaders } from '../../command.js';

/** The commands about APIRule manifests. */
export const APIRULE_COMMANDS: CommandLoaders = {
  convert: async () => (await import('./convert.js')).convert,
  migrate: async () => (await import('./migrate.js')).migrate,
  validate: async () => (await import('./validate.js')).validate,
  translate: async () => (await import('./translate.js')).translate,
};
