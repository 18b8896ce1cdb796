import type { HintOption } from '@pureplane/core';
import type { Flag } from '../flags.js';

/** A library's option as this command offers it. Each flag is its option in kebab case. */
export function toFlagWords({ name, value }: HintOption, flags: readonly Flag[]): string | undefined {
  const [first, limit] = name.split('.');
  if (first === 'limits') return `--limit ${limit}`;
  const wanted = name.replace(/[A-Z]/g, (capital) => `-${capital.toLowerCase()}`);
  if (flags.some((flag) => flag.name === wanted)) return [`--${wanted}`, value ?? []].flat().join(' ');
  return name === 'objects' ? 'the input' : undefined;
}
