import type { CommandLoaders } from '../../command.js';

/** The commands about service credentials. */
export const CREDENTIALS_COMMANDS: CommandLoaders = {
  services: async () => (await import('./services.js')).services,
  rotate: async () => (await import('./rotate.js')).rotate,
  vcap: async () => (await import('./vcap.js')).vcap,
  'binding-secret': async () => (await import('./binding-secret.js')).bindingSecret,
  'plan-credentials': async () => (await import('./plan.js')).planCredentials,
};
