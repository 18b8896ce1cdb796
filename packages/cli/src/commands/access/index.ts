import type { CommandLoaders } from '../../command.js';

/** The commands about what a cluster lets in. */
export const ACCESS_COMMANDS: CommandLoaders = {
  diff: async () => (await import('./diff.js')).diff,
  audit: async () => (await import('./audit.js')).audit,
  simulate: async () => (await import('./simulate.js')).simulate,
};
