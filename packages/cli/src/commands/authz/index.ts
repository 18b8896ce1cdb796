import type { CommandLoaders } from '../../command.js';

/** The commands about RBAC and audit logs. */
export const AUTHZ_COMMANDS: CommandLoaders = {
  'can-i': async () => (await import('./can-i.js')).canI,
  explain: async () => (await import('./explain.js')).explain,
};
