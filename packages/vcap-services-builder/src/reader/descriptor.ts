import { createReporter, isRecord, quote, valueAt } from '@pureplane/core/internal';
import { DESCRIPTOR } from '../files/project.js';
import { compactJson } from '../json/compact.js';
import { type Member, membersOf } from '../json/members.js';
import { Budget } from '../limits.js';
import type { Reading } from './service.js';

/** A directory's files, sorted into the service's own fields and its credentials. */
export interface Sorted {
  metadata: Member[];
  credentials: Member[];
}

/**
 * Sorts the files as their descriptor says. If it says nothing of credentials, they are the files that are left.
 * A `.metadata` file that is no descriptor is a credential.
 */
export function readDescribed(
  directory: string,
  files: ReadonlyMap<string, string>,
  reading: Reading,
): Sorted | undefined {
  const json = compact(files.get(DESCRIPTOR), reading);
  const descriptor: unknown = json && JSON.parse(json);
  if (!isRecord(descriptor)) return undefined;
  // Go writes an empty list as null, and reads the names in any case.
  const [metadata, credentials] = ['metadataproperties', 'credentialproperties'].map((name) => {
    const list = Object.entries(descriptor).find(([key]) => key.toLowerCase() === name)?.[1];
    return list === null ? [] : Array.isArray(list) ? list : undefined;
  });
  if (!metadata && !credentials) return undefined;
  const report = createReporter(reading.diagnostics);
  const unread = new Set(files.keys());
  const read = (properties: readonly unknown[] = []): Member[] =>
    properties.flatMap((property): Member[] => {
      const name = valueAt(property, ['name']);
      const file = valueAt(property, ['sourceName']) || name;
      const content = typeof file === 'string' ? files.get(file) : undefined;
      if (typeof name !== 'string' || typeof file !== 'string' || content === undefined) {
        const message = `The descriptor lists ${typeof file === 'string' ? quote(file) : 'a property'}, which has no readable file.`;
        report.warning(
          'key-dropped',
          [directory, DESCRIPTOR],
          message,
          'Add the file, or correct the descriptor.',
        );
        return [];
      }
      // A descriptor can name one large file many times.
      if (!unread.delete(file) && reading.budget.spend(content.length, 1)) return [];
      const isJson = valueAt(property, ['format']) === 'json';
      const value = isJson ? compact(content, reading) : undefined;
      if (isJson && value === undefined) {
        const message = `The descriptor calls ${quote(file)} JSON, but it is not. It is read as a string.`;
        report.warning('credentials-invalid', [directory, file], message, 'Correct the file.');
      }
      if (value?.startsWith('{') && valueAt(property, ['container']) === true) return membersOf(value);
      return [[name, value ?? JSON.stringify(properties === metadata ? content.trim() : content)]];
    });
  const sorted = { metadata: read(metadata), credentials: read(credentials) };
  for (const [file, content] of files) {
    if (!unread.has(file) || [DESCRIPTOR, 'type', 'provider'].includes(file)) continue;
    if (!credentials) sorted.credentials.push([file, JSON.stringify(content)]);
    else
      report.warning(
        'key-dropped',
        [directory, file],
        `The descriptor does not list ${quote(file)}, so it is not read.`,
        'List it there.',
      );
  }
  return sorted;
}

/** A file's content as compact JSON, if it is JSON. */
export function compact(text: string | undefined, { limits }: Reading): string | undefined {
  const read = text === undefined ? undefined : compactJson(text, new Budget(limits));
  return read?.ok ? read.value?.text : undefined;
}
