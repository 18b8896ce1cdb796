import { formatRef } from '@pureplane/core';
import { isRecord, quote, valueAt } from '@pureplane/core/internal';
import type { AccessRule } from '../model/oathkeeper-rules.js';
import type { Unknown } from '../model/truth.js';
import { type Call, cookiesOf, withHeaders } from './call.js';
import type { Claims } from './world.js';

/** Stands in the Authorization header for the JWT that the `id_token` mutator signs with Oathkeeper's own key. */
export const MINTED_TOKEN = 'signed.by.oathkeeper';

/** The request after a Rule's mutators. */
export function mutate({ spec, object }: AccessRule, original: Call, claims: Claims): Call | Unknown {
  let call = original;
  for (const { handler, config } of spec.mutators) {
    const rendered = (values: unknown): [string, string | undefined][] =>
      Object.entries(isRecord(values) ? values : {}).map(([name, template]) => [
        name,
        render(template, claims),
      ]);
    if (handler === 'header') {
      call = withHeaders(call, rendered(config.headers));
    } else if (handler === 'cookie') {
      const cookies = [...new Map([...cookiesOf(call), ...rendered(config.cookies)])];
      const isKnown = cookies.every(([, value]) => value !== undefined);
      call = withHeaders(call, [
        ['cookie', isKnown ? cookies.map((pair) => pair.join('=')).join('; ') : undefined],
      ]);
    } else if (handler === 'id_token') {
      call = withHeaders(call, [['authorization', `Bearer ${MINTED_TOKEN}`]]);
    } else if (handler !== 'noop') {
      return { unknown: `the mutator ${quote(handler)} of ${formatRef(object)}, which is not modelled` };
    }
  }
  return call;
}

/** Go templates that print the subject or one claim. Any other gives a value that is not known. */
function render(template: unknown, claims: Claims): string | undefined {
  if (typeof template !== 'string') return undefined;
  let isKnown = true;
  const text = template.replace(
    /\{\{ ?(?:print )?\.(?:Subject|Extra\.([\w.]{1,256})) ?\}\}|\{\{/g,
    (action, claim?: string) => {
      const value = claim === undefined ? (claims.sub ?? '') : valueAt(claims, claim.split('.'));
      isKnown &&= action !== '{{' && typeof value === 'string';
      return typeof value === 'string' ? value : '';
    },
  );
  return isKnown ? text : undefined;
}
