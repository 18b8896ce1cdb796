import { oneOf } from '@pureplane/core/internal';

/** Korifi, or Cloud Foundry on VMs. */
export type Platform = 'korifi' | 'cf';

/** The instance type, and the label and binding type that go with it unless something else is given. */
export const USER_PROVIDED = 'user-provided';

/** What the type of a flat, mountable Secret starts with. */
export const BINDING_TYPE_PREFIX = 'servicebinding.io/';

/** The rule for the option `platform`. */
export const PLATFORM: ReturnType<typeof oneOf> = /* @__PURE__ */ oneOf('korifi', 'cf');
