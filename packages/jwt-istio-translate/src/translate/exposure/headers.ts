import type { FieldPath } from '@pureplane/core';
import { compareUtf8 } from '@pureplane/core/internal';
import type { Context } from '../context.js';
import { UNSTABLE_ORDER } from '../upstream/policies.js';
import { EXPANDED_HEADER } from '../upstream/routes.js';

/** A header's name and value. */
export type Header = readonly [name: string, value: string];

/** Envoy's variables that describe the client's certificate, which Kyma documents for mutual TLS. */
export const CERTIFICATE_VARIABLE =
  /%DOWNSTREAM_PEER_(?:SUBJECT|ISSUER|SERIAL|(?:URI|DNS|IP|EMAIL|OTHERNAME)_SAN|FINGERPRINT_(?:1|256)|CERT(?:_V_START|_V_END)?|CHAIN_(?:FINGERPRINTS_(?:1|256)|SERIALS))%/;

const ANY_VARIABLE = /%%|%[A-Z\d_]+(?:\([^()]*\))?(?::\d+)?%/g;

/** The name of a header or a cookie. */
export const TOKEN = /^[\w!#$%&'*+.^`|~-]+$/;

// Values are never quoted in messages: a header is where people put an API key.

/** Whether setting a header changes the request's host. */
export function isHostHeader(name: string): boolean {
  return name.toLowerCase() === 'host';
}

/** Refuses text that would end a header's line, and says whether it passed. */
export function checkHeaderText(text: string, path: FieldPath, report: Context['report']): boolean {
  if (!/[^\P{Cc}\t]/u.test(text)) return true;
  report.error(
    'header-invalid',
    path,
    'A header cannot hold a line break or another control character.',
    'Remove it. In YAML, "|" leaves a final line break and "|-" does not.',
  );
  return false;
}

function checkEntry([name, value]: Header, path: FieldPath, report: Context['report']): void {
  if (!TOKEN.test(name))
    report.error(
      'header-invalid',
      path,
      'The name is not an HTTP token.',
      'Use letters, digits, "-" and "_".',
    );
  checkHeaderText(value, path, report);
}

/** Doubles each percent sign, which Envoy would take for the start of a variable, but those of the `kept` variables. */
function asText(value: string, path: FieldPath, { options, report, settle }: Context, kept?: RegExp): string {
  if (!value.includes('%')) return value;
  if (options.envoyVariables) {
    if (value.replace(ANY_VARIABLE, '').includes('%'))
      report.error(
        'header-invalid',
        path,
        'A percent sign starts no variable, and Istio refuses that.',
        'Write %% for a percent sign.',
      );
    return value;
  }
  const signs = new RegExp(kept ? `${kept.source}|%` : '%', 'g');
  return settle(
    EXPANDED_HEADER,
    path,
    value.replace(signs, (found) => (found === '%' ? '%%' : found)),
    value,
  );
}

/** The headers that a rule sets. */
export function readHeaders(
  entries: Readonly<Record<string, string>>,
  path: FieldPath,
  context: Context,
): Header[] {
  const [, again] = Object.keys(entries).filter(isHostHeader);
  if (again !== undefined)
    context.report.error(
      'header-invalid',
      [...path, again],
      'Istio refuses a route that sets Host twice.',
      'Keep one.',
    );
  return Object.entries(entries).map((entry) => {
    const at = [...path, entry[0]];
    checkEntry(entry, at, context.report);
    return [entry[0], asText(entry[1], at, context, CERTIFICATE_VARIABLE)];
  });
}

/** The one header that a rule's cookies become, if it has any. It replaces all of the client's. */
export function readCookies(
  entries: Readonly<Record<string, string>>,
  path: FieldPath,
  context: Context,
): Header[] {
  const { report, settle } = context;
  const cookies = Object.entries(entries).sort(([a], [b]) => compareUtf8(a, b));
  for (const cookie of cookies) {
    const at = [...path, cookie[0]];
    checkEntry(cookie, at, report);
    if (cookie[1].includes(';'))
      report.error(
        'header-invalid',
        at,
        'A semicolon would start another cookie.',
        'Encode the value, or give each cookie its own entry.',
      );
  }
  if (cookies.length === 0) return [];
  if (cookies.length > 1) settle(UNSTABLE_ORDER, path, false, undefined);
  return [['Cookie', asText(cookies.map((cookie) => cookie.join('=')).join('; '), path, context)]];
}
