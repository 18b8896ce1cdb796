import { formatRef } from '@pureplane/core';
import { quote } from '@pureplane/core/internal';
import { parseTemplates } from '../../oathkeeper/templates.js';
import type { AccessRule } from '../model/oathkeeper-rules.js';
import type { Unknown } from '../model/truth.js';
import { type Call, type Header, header, headerOf, withHeaders } from '../pipeline/call.js';
import { MINTED_TOKEN } from '../pipeline/tokens.js';
import type { Watcher } from '../pipeline/world.js';
import { render, type Session } from './templates.js';

/** Kyma's configuration of Oathkeeper adds one entry, with the value `oathkeeper`, to each mutator's own. */
const DEFAULT_NAMES = { header: 'x-server', cookie: 'processedwith' };
const COOKIE_NAME = /^[\w!#$%&'*+.^`|~-]+$/;
const NOT_IN_COOKIE = /[^ -~]|[";\\]/g;

/**
 * The request after a Rule's mutators. They write to a list that is applied at the end, and each reads the
 * request as it came. `noop` puts the request's own headers in the place of that list, which undoes the
 * mutators before it, and has those after it write straight to the request.
 */
export function mutate(
  { resource }: AccessRule,
  sent: Call,
  session: Session,
  watcher: Watcher | undefined,
): Call | { fault: string } | Unknown {
  let [call, pending] = [sent, new Map<string, Header>()];
  let writesThrough = false;
  for (const { handler = '', config } of resource.spec.mutators ?? []) {
    if (handler === 'noop') [pending, writesThrough] = [new Map(), true];
    else if (handler === 'id_token') pending.set('authorization', header(`Bearer ${MINTED_TOKEN}`));
    else if (handler === 'hydrator')
      return { unknown: `the mutator "hydrator" of ${formatRef(resource.ref)}, which calls out` };
    else if (handler !== 'header' && handler !== 'cookie')
      return { fault: `the mutator ${quote(handler)} is unknown` };
    else {
      const templates = parseTemplates(handler, config);
      if ('fault' in templates) return templates;
      const rendered = new Map([[DEFAULT_NAMES[handler], header('oathkeeper')]]);
      for (const [name, template] of templates) {
        const value = render(template, session, watcher);
        if ('fault' in value) return value;
        rendered.set(name, value);
      }
      if (handler === 'cookie') pending.set('cookie', mergeCookies(rendered, call));
      else for (const [name, value] of rendered) pending.set(name.toLowerCase(), value);
    }
    if (writesThrough) [call, pending] = [withHeaders(call, pending), new Map()];
  }
  return pending.size > 0 ? withHeaders(call, pending) : call;
}

/** The Rule's cookies, and then those of the client's that Go can read and the Rule does not name. */
function mergeCookies(own: ReadonlyMap<string, Header>, call: Call): Header {
  const sent = headerOf(call, 'cookie') ?? '';
  const values = [...own].map(([name, rendered]) => ({ name, value: rendered.values?.[0] }));
  if (typeof sent !== 'string' || values.some(({ value }) => value === undefined))
    return header(undefined, 'request');
  const kept = sent.split(';').flatMap((pair) => {
    const [name = '', ...rest] = pair.trim().split('=');
    const value = rest.join('=').replace(/^"(.*)"$/, '$1');
    return COOKIE_NAME.test(name) && value.search(NOT_IN_COOKIE) < 0 && !own.has(name)
      ? [{ name, value }]
      : [];
  });
  const pairs = [...values, ...kept].map(({ name, value = '' }) => {
    const clean = value.replace(NOT_IN_COOKIE, '');
    return `${name}=${/[ ,]/.test(clean) ? `"${clean}"` : clean}`;
  });
  return header(pairs.join('; '), 'request');
}
