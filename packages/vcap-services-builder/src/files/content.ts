import type { FieldPath } from '@pureplane/core';
import { quote, type Reporter } from '@pureplane/core/internal';
import type { VcapCode } from '../codes.js';
import { LONE_SURROGATES } from '../json/compact.js';
import { type Member, membersOf, stringOf } from '../json/members.js';

/** The top-level credentials by key. Of a repeated key the last value wins, as in every JSON reader. */
export function topLevelOf(
  credentials: string,
  path: FieldPath,
  report: Reporter<VcapCode>,
): Map<string, string> {
  const members = new Map<string, string>();
  for (const [key, json] of credentials === 'null' ? [] : membersOf(credentials)) {
    if (members.has(key)) {
      const message = `The key ${quote(key)} is given twice, and the last value is used.`;
      report.warning('key-replaced', [...path, key], message, 'Remove the other.');
    }
    members.set(key, json);
  }
  return members;
}

/** What a member's file holds: a string as it is, and anything else as JSON. */
export function fileContentOf([key, json]: Member, path: FieldPath, report: Reporter<VcapCode>): string {
  const text = stringOf(json) ?? json;
  const content = text.replace(LONE_SURROGATES, '\ufffd');
  if (content !== text) {
    const message = `The value of ${quote(key)} has half a surrogate pair, which becomes U+FFFD in a file.`;
    report.warning('value-not-text', [...path, key], message, 'Give binary values as base64.');
  }
  return content;
}
