import type { CommandLoaders } from '../../command.js';

/** The commands about RBAC and audit logs. */
export const AUTHZ_COMMANDS: CommandLoaders = {
  'can-i': async () => (await import('./can-i.js')).canI,
  'who-can': async () => (await import('./who-can.js')).whoCanCommand,
  explain: async () => (await import('./explain.js')).explain,
  draft: async () => (await import('./draft.js')).draft,
  replay: async () => (await import('./replay.js')).replay,
};
