import { jsonEqual, quote } from '@pureplane/core/internal';
import { entriesKeyOf, readMutatorConfig } from '../model/handler-config.js';
import type { Handler, RuleV2 } from '../schema/types.js';
import { checkConfig, MIGRATE_HINT, unconvertible } from './access.js';
import { SILENT, type Warn } from './context.js';

/** The headers and cookies that a v2 rule sets. */
export type Request = NonNullable<RuleV2['request']>;

/** The `request` that mutators stand for, or `undefined` if a config cannot be read. */
export function mutatorsToRequest(mutators: readonly Handler[], warn: Warn): Request | undefined {
  const found: Request = {};
  let isConvertible = true;
  mutators.forEach((mutator, index) => {
    const at = ['mutators', index];
    const key = entriesKeyOf(mutator.handler);
    if (key === undefined) {
      warn('mutator-dropped', at, `The mutator ${quote(mutator.handler)} has no equivalent.`, MIGRATE_HINT);
      return;
    }
    const read = readMutatorConfig(mutator);
    if (mutator.config === undefined)
      unconvertible(warn, [...at, 'config'], 'The mutator has no config.', 'Add one, or remove the mutator.');
    if (mutator.config === undefined || !checkConfig(read, [...at, 'config'], warn)) isConvertible = false;
    if (found[key] !== undefined) {
      warn(
        'mutator-dropped',
        at,
        `This mutator replaces the ${mutator.handler} mutator before it.`,
        'Merge the two into one.',
      );
    }
    found[key] = read.value;
    for (const [name, value] of Object.entries(read.value)) {
      if (!value.includes('{{')) continue;
      warn(
        'template-literal',
        [...at, 'config', key, name],
        'Only Oathkeeper expands templates; v2 sends this value as it stands.',
        MIGRATE_HINT,
      );
    }
  });
  const request: Request = {};
  if (found.cookies && Object.keys(found.cookies).length > 0) request.cookies = found.cookies;
  if (found.headers && Object.keys(found.headers).length > 0) request.headers = found.headers;
  return isConvertible ? request : undefined;
}

/** The mutators for a `request`. Releases 2.6 to 3.0 stored them `bare`, without the key around the map. */
export function requestToMutators(
  { cookies, headers }: Request,
  form: 'wrapped' | 'bare' = 'wrapped',
): Handler[] {
  const mutators: Handler[] = [];
  if (cookies) mutators.push({ handler: 'cookie', config: form === 'bare' ? cookies : { cookies } });
  if (headers) mutators.push({ handler: 'header', config: form === 'bare' ? headers : { headers } });
  return mutators;
}

/** Whether either converts to the other. An empty one counts as an absent one. */
export function requestAgrees(mutators: readonly Handler[] = [], request: Request = {}): boolean {
  return (
    jsonEqual(requestToMutators(request), mutators) ||
    jsonEqual(mutatorsToRequest(mutators, SILENT), request) ||
    jsonEqual(requestToMutators(request, 'bare'), mutators)
  );
}

/** Whether a `request` is exactly what mutators convert to. */
export function isRequestOf(mutators: readonly Handler[] | undefined, request: Request | undefined): boolean {
  return mutators === undefined || request === undefined
    ? mutators === request
    : jsonEqual(mutatorsToRequest(mutators, SILENT), request);
}
