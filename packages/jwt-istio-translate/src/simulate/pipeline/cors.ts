import { quote } from '@pureplane/core/internal';
import type { Source } from '../model/resource.js';
import type { Cors } from '../model/routes.js';
import { isUnknown, some, type Truth } from '../model/truth.js';
import { type Call, headerText } from './call.js';
import { isPreflight, watchHeader } from './facts.js';
import { answer, type Journey, type Outcome, undetermined } from './outcome.js';

/** Whether a policy allows an origin. A matcher that takes the literal `*` takes them all. */
export function allowsOrigin({ origins }: Cors, origin: string): Truth {
  return some(origins, ({ test }) => some([origin, '*'], test));
}

/** The proxy's own answer to a preflight, or else the headers that it adds to any response. */
export function applyCors(
  cors: Cors,
  source: Source,
  call: Call,
  { world }: Journey,
): Outcome | { added: Record<string, string> } {
  const isAsking = isPreflight(call, world.watcher);
  // Other requests end alike whatever their origin. An analysis compares the policies themselves for those.
  if (isAsking) for (const pattern of cors.origins) watchHeader(call, 'origin', pattern, world.watcher);
  const origin = headerText(call, 'origin');
  if (origin === '') return { added: {} };
  const isAllowed = allowsOrigin(cors, origin);
  if (isUnknown(isAllowed)) return undetermined(isAllowed, source);
  if (!isAllowed && (cors.forwardsOthers || !isAsking)) return { added: {} };

  // A star echoes what was asked for, even if that is nothing.
  const listed = (list: readonly string[], asked: string): string | undefined =>
    list.join() === '*' ? headerText(call, `access-control-request-${asked}`) : list.join(',') || undefined;
  const always = {
    'allow-origin': isAllowed ? origin : undefined,
    'allow-credentials': cors.allowsCredentials ? 'true' : undefined,
    'expose-headers': (isAllowed && cors.exposed.join(',')) || undefined,
  };
  if (!isAsking) return { added: accessControl(always) };
  const reason = (): string =>
    `The gateway answers the preflight itself, ${isAllowed ? 'since it allows' : 'without allowing'} the origin ${quote(origin)}.`;
  return {
    ...answer('gateway-cors', 200, reason, source),
    headers: accessControl({
      ...always,
      'allow-methods': listed(cors.methods, 'method'),
      'allow-headers': listed(cors.headers, 'headers'),
      'max-age': cors.maxAge?.toString(),
    }),
  };
}

function accessControl(values: Readonly<Record<string, string | undefined>>): Record<string, string> {
  return Object.fromEntries(
    Object.entries(values).flatMap(([name, value]) =>
      value === undefined ? [] : [[`access-control-${name}`, value]],
    ),
  );
}
