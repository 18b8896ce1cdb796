import type { CommandLoaders } from '../../command.js';

/** The commands about what a cluster lets in. */
export const ACCESS_COMMANDS: CommandLoaders = {
  simulate: async () => (await import('./simulate.js')).simulate,
};
