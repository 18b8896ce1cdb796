import type { FieldPath } from '@pureplane/core';
import { compareUtf8 } from '@pureplane/core/internal';
import type { Context } from '../context.js';
import { UNSTABLE_ORDER } from '../upstream/policies.js';
import { EXPANDED_HEADER } from '../upstream/routes.js';

/** A header's name and value. */
export type Header = readonly [name: string, value: string];

const TOKEN = /^[\w!#$%&'*+.^`|~-]+$/;

// Values are never quoted in messages: a header is where people put an API key.

/** Refuses text that would end a header's line. */
export function checkHeaderText(text: string, path: FieldPath, report: Context['report']): void {
  if (/[^\P{Cc}\t]/u.test(text)) {
    report.error(
      'header-invalid',
      path,
      'A header cannot hold a line break or another control character.',
      'Remove it. In YAML, "|" leaves a final line break and "|-" does not.',
    );
  }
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

function asText(value: string, path: FieldPath, { options, settle }: Context): string {
  return options.envoyVariables || !value.includes('%')
    ? value
    : settle(EXPANDED_HEADER, path, value.replaceAll('%', '%%'), value);
}

/** The headers that a rule sets. */
export function readHeaders(
  entries: Readonly<Record<string, string>>,
  path: FieldPath,
  context: Context,
): Header[] {
  return Object.entries(entries).map((entry) => {
    const at = [...path, entry[0]];
    checkEntry(entry, at, context.report);
    return [entry[0], asText(entry[1], at, context)];
  });
}

/** The one header that a rule's cookies become. It replaces all of the client's. */
export function readCookies(
  entries: Readonly<Record<string, string>>,
  path: FieldPath,
  context: Context,
): Header {
  const { report, options, settle } = context;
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
  if (cookies.length === 0) {
    report.warning(
      'cookies-cleared',
      path,
      "An empty map of cookies removes all of the client's.",
      'Leave cookies out to pass them on.',
    );
  }
  if (cookies.length > 1 && options.emulate) settle(UNSTABLE_ORDER, path, false, undefined);
  return ['Cookie', asText(cookies.map((cookie) => cookie.join('=')).join('; '), path, context)];
}
