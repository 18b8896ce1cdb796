import { isDnsSubdomain, isSecretKey, quote, type Reporter } from '@pureplane/core/internal';
import type { VcapCode } from '../codes.js';
import { topLevelOf } from '../files/content.js';
import { DESCRIPTOR } from '../files/project.js';
import { stringOf } from '../json/members.js';
import type { Entry } from './entry.js';
import { Names, toDnsLabel } from './names.js';
import { findBrokenRule, typeOf } from './well-known.js';

/** One service as the files of a servicebinding.io binding. */
export interface Directory {
  entry: Entry;
  /** Valid and unique, for a directory and for a Secret. */
  name: string;
  type: string;
  files: Map<string, string>;
}

/** Lays the services out, each with a descriptor from which a reader gets all of it back. */
export function toDirectories(
  entries: readonly Entry[],
  types: Readonly<Record<string, string>>,
  report: Reporter<VcapCode>,
): Directory[] {
  const names = new Names();
  // A name that is valid as it is comes first, so that no derived one takes it.
  const kept = new Set(
    entries.filter(({ name }) => name.length <= 63 && isDnsSubdomain(name) && names.claim(name)),
  );
  return entries.map((entry) => {
    const name = kept.has(entry) ? entry.name : names.derive(toDnsLabel(entry.name));
    if (!kept.has(entry)) {
      const message = `The name ${quote(entry.name)} is taken or not valid in Kubernetes, so the binding is called ${quote(name)}. Its descriptor keeps the name.`;
      report.info('binding-renamed', [entry.index, 'name'], message);
    }
    return { entry, name, ...layOut(entry, types, report) };
  });
}

function layOut(
  entry: Entry,
  types: Readonly<Record<string, string>>,
  report: Reporter<VcapCode>,
): Pick<Directory, 'type' | 'files'> {
  const path = [entry.index, 'credentials'];
  const credentials = topLevelOf(entry.credentials, path, report);
  const ownType = stringOf(credentials.get('type'));
  const type = typeOf(entry, ownType?.trim(), types).replace(/\p{Cs}/gu, '\ufffd');
  const files = new Map([['type', type]]);
  const names = new Names([DESCRIPTOR, 'type']);
  // Readers that know no descriptor find a credential by its file, so credentials choose their names first.
  const kept = new Set<string>();
  for (const key of credentials.keys())
    if (key === 'type' ? ownType === type : isSecretKey(key) && names.claim(key)) kept.add(key);
  const write = (name: string, json: string, file: string, isTrimmed: boolean): string => {
    const text = stringOf(json);
    // A file cannot hold half a surrogate pair, and JSON can.
    const isText =
      text !== undefined &&
      !(json.includes('\\u') && /\p{Cs}/u.test(text)) &&
      !(isTrimmed && text !== text.trim());
    files.set(file, isText ? text : json);
    const format = isText ? 'text' : 'json';
    // The name of a file needs no escapes.
    const naming = file === name ? `"${name}"` : `${JSON.stringify(name)},"sourceName":"${file}"`;
    return `{"name":${naming},"format":"${format}"}`;
  };
  const derive = (prefix: string, key: string): string =>
    names.derive(prefix + key.slice(0, 200).replace(/[^\w.-]/g, '_'));

  const credentialProperties = Array.from(credentials, ([key, json]) => {
    const file = kept.has(key) ? key : derive('credential-', key);
    if (file !== key) {
      const message = `The credential ${quote(key)} of ${quote(entry.name)} cannot have a file of that name, so it is in ${quote(file)}.`;
      report.warning(
        'key-renamed',
        [...path, key],
        message,
        'Read it through the .metadata descriptor, or from that file.',
      );
    }
    const property = write(key, json, file, false);
    const expected = findBrokenRule(key, files.get(file) ?? '', json.startsWith('"'));
    if (expected) {
      const message = `servicebinding.io requires ${quote(key)} to be ${expected}, and that of ${quote(entry.name)} is not.`;
      report.warning(
        'entry-invalid',
        [...path, key],
        message,
        'Correct it, or check that the app reads it as it is.',
      );
    }
    return property;
  });
  const metaDataProperties = ['{"name":"type","format":"text"}'];
  for (const [field, json] of entry.fields) {
    if (field !== 'type')
      metaDataProperties.push(
        write(
          field,
          json,
          isSecretKey(field) && names.claim(field) ? field : derive('service-', field),
          true,
        ),
      );
  }
  reportLosses(entry, report);
  return {
    type,
    files: files.set(
      DESCRIPTOR,
      `{"metaDataProperties":[${metaDataProperties.join()}],"credentialProperties":[${credentialProperties.join()}]}`,
    ),
  };
}

const LOSSES: ReadonlyMap<string, string> = /* @__PURE__ */ new Map([
  ['type', "gives way to the binding's type"],
  ['syslog_drain_url', 'is kept as a file, but Kubernetes drains no logs there'],
  ['volume_mounts', 'is kept as a file, but Kubernetes mounts no volume for it'],
]);

function reportLosses({ index, name, label, listedUnder, fields }: Entry, report: Reporter<VcapCode>): void {
  for (const [field, json] of fields) {
    const fate = json === '""' ? undefined : LOSSES.get(field);
    if (fate)
      report.warning(
        'field-ignored',
        [index],
        `The field ${field} of ${quote(name)} ${fate}.`,
        'If the app needs it, provide it in another way.',
      );
  }
  if (listedUnder === label) return;
  const message = `VCAP_SERVICES lists ${quote(name)} under ${quote(listedUnder)}, and files keep only its label, ${quote(label)}.`;
  report.warning(
    'field-ignored',
    [index, 'listedUnder'],
    message,
    'Look the service up by its label, name or tags.',
  );
}
