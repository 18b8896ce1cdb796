/** Korifi, or Cloud Foundry on VMs. */
export type Platform = 'korifi' | 'cf';

/** The instance type, and the label and binding type that go with it unless something else is given. */
export const USER_PROVIDED = 'user-provided';

/**
 * Checks an option that selects behaviour. Falling back on a misspelt one would hide the mistake.
 *
 * @throws A `RangeError` that names the choices.
 */
export function checkChoice<T extends string>(option: string, value: T, choices: readonly T[]): T {
  if (choices.includes(value)) return value;
  throw new RangeError(`${option} must be one of ${choices.map((choice) => `'${choice}'`).join(', ')}.`);
}

/** Checks the `platform` option. */
export function checkPlatform(platform: Platform): Platform {
  return checkChoice('platform', platform, ['korifi', 'cf']);
}
