import { append, type Reporter, utf8Length } from '@pureplane/core/internal';
import type { VcapCode } from '../codes.js';
import { joinMembers } from '../json/members.js';
import { MAX_VCAP_SERVICES_BYTES } from '../vcap/build.js';
import type { Entry } from './entry.js';

/** The forms that are one text. */
export type TextForm = 'vcap' | 'default-env' | 'dotenv';

/** Both platforms always write these, and some readers count on it. */
const ALWAYS = [
  ['binding_name', 'null'],
  ['syslog_drain_url', 'null'],
  ['volume_mounts', '[]'],
] as const;

/** The services as VCAP_SERVICES, bare or in a file that sets it. */
export function writeText(entries: readonly Entry[], form: TextForm, report: Reporter<VcapCode>): string {
  const groups = new Map<string, string[]>();
  for (const { listedUnder, fields, credentials } of entries) {
    let json = '';
    for (const [field, value] of fields) json += `${JSON.stringify(field)}:${value},`;
    for (const [field, value] of ALWAYS)
      if (!fields.some(([known]) => known === field)) json += `"${field}":${value},`;
    append(groups, listedUnder, `{${json}"credentials":${credentials}}`);
  }
  const json = joinMembers(Array.from(groups, ([label, group]) => [label, `[${group.join(',')}]`]));
  // JSON has these only inside strings. As escapes, they neither end the quotes nor are expanded.
  const value = form === 'dotenv' ? json.split("'").join('\\u0027').split('$').join('\\u0024') : json;
  const bytes = value.length * 3 > MAX_VCAP_SERVICES_BYTES ? utf8Length(value) : 0;
  if (bytes > MAX_VCAP_SERVICES_BYTES) {
    const message = `VCAP_SERVICES takes ${bytes} bytes, and Linux starts no process with more than ${MAX_VCAP_SERVICES_BYTES}.`;
    report.warning(
      'vcap-too-large',
      [],
      message,
      'Put it in a file that VCAP_SERVICES_FILE_PATH names, or write a tree.',
    );
  }
  return { vcap: value, 'default-env': `{"VCAP_SERVICES":${value}}`, dotenv: `VCAP_SERVICES='${value}'` }[
    form
  ];
}
