import { getOwn, isDnsSubdomain, isLabelValue, isRecord, setOwn, valueAt } from '@pureplane/core/internal';
import { membersOf } from '../json/members.js';
import type { Payload } from './body.js';
import type { MetadataUpdate } from './requests.js';

const MAX_TAG_CHARACTERS = 2048;
const MAX_GUID_CHARACTERS = 200;
const MAX_URL_CHARACTERS = 10_000;
const MAX_ANNOTATION_CHARACTERS = 5000;
// A scheme, then only what RFC 3986 allows anywhere in a URI.
const URI = /^[a-z][a-z0-9+.-]*:[\w\-.~:/?#[\]@!$&'()*+,;=%]*$/i;

/** A body's fields, under the checks that several of CF's messages share. */
export class CfFields {
  readonly values: Readonly<Record<string, unknown>>;

  constructor(readonly payload: Payload) {
    this.values = JSON.parse(payload.json);
  }

  /** Refuses a field in CF's style: its name in words, then the problem. */
  refuse(field: string, problem: string, ...inside: string[]): void {
    this.payload.refuse([field, ...inside], `${humanize(field)} ${problem}`);
  }

  allowOnly(known: readonly string[]): void {
    const unknown = Object.keys(this.values).filter((key) => !known.includes(key));
    if (unknown.length === 0) return;
    const detail = `Unknown field(s): ${unknown.map((key) => `'${key}'`).join(', ')}`;
    this.payload.refuse(unknown.slice(0, 1), detail, 'Remove them, or check their spelling.');
  }

  /** A field as the JSON text that was sent. */
  json(field: string): string | undefined {
    return membersOf(this.payload.json).findLast(([key]) => key === field)?.[1];
  }

  name(): string {
    const { name } = this.values;
    if (typeof name !== 'string') this.refuse('name', 'must be a string');
    if (isBlank(name)) this.refuse('name', "can't be blank");
    return typeof name === 'string' ? this.atMost('name', name, 255) : '';
  }

  tags(): string[] {
    const given = this.values.tags ?? [];
    const list: unknown[] = Array.isArray(given) ? given : [];
    const tags = list.filter((tag) => typeof tag === 'string');
    if (!Array.isArray(given)) this.refuse('tags', 'must be an array');
    else if (tags.length < list.length) this.refuse('tags', 'must be a list of strings');
    return tags;
  }

  /** CF's model checks this when it saves, after every rule of the message. */
  checkTagLength(tags: readonly string[]): void {
    if (this.payload.refused || !isLonger(tags.join(''), MAX_TAG_CHARACTERS)) return;
    this.payload.refuse(['tags'], 'tags too_long', `Use at most ${MAX_TAG_CHARACTERS} characters.`);
  }

  credentials(): string {
    const { credentials } = this.values;
    if (isRecord(credentials)) return this.json('credentials') ?? '{}';
    if (!isBlank(credentials)) this.refuse('credentials', 'must be an object');
    else if (credentials != null) this.payload.ignore(['credentials'], 'It is read as {}. Give an object.');
    return '{}';
  }

  url(field: 'syslog_drain_url' | 'route_service_url'): string | null {
    const url = this.values[field];
    if (isBlank(url)) return typeof url === 'string' ? url : null;
    if (typeof url !== 'string' || !URI.test(url)) this.refuse(field, 'must be a valid URI');
    else if (field === 'route_service_url' && !/^https:/i.test(url)) this.refuse(field, 'must be https');
    return typeof url === 'string' ? this.atMost(field, url, MAX_URL_CHARACTERS) : null;
  }

  /** The guids of the named relationships, in order. `allowed` are the names that may be there. */
  relationships(required: readonly string[], allowed: readonly string[]): string[] {
    const { relationships } = this.values;
    if (!isRecord(relationships)) {
      this.refuse('relationships', "'relationships' is not an object");
    } else if (Object.keys(relationships).length === 0) {
      this.refuse('relationships', "'relationships' must include one or more valid relationships");
    } else {
      const unknown = Object.keys(relationships).filter((key) => !allowed.includes(key));
      if (unknown.length > 0) this.refuse('relationships', `Unknown field(s): '${unknown.join("', '")}'`);
      return required.map((name) => this.guid(name, getOwn(relationships, name)));
    }
    return [];
  }

  metadata(): MetadataUpdate {
    const update: MetadataUpdate = { labels: {}, annotations: {} };
    const metadata = this.values.metadata ?? {};
    if (!isRecord(metadata)) this.refuse('metadata', 'must be an object');
    for (const [field, entries] of Object.entries(isRecord(metadata) ? metadata : {})) {
      if (field !== 'labels' && field !== 'annotations') {
        this.refuse('metadata', `Unknown field(s): '${field}'`, field);
      } else if (!isRecord(entries ?? {})) {
        this.refuse('metadata', `'${field}' is not an object`, field);
      } else {
        for (const [key, value] of Object.entries(entries ?? {})) {
          const problem = findMetadataProblem(field, key, value);
          if (problem) this.refuse('metadata', `${field.slice(0, -1)} ${problem}`, field, key);
          setOwn(update[field], key, typeof value === 'string' ? value : null);
        }
      }
    }
    return update;
  }

  atMost(field: string, text: string, characters: number): string {
    if (isLonger(text, characters)) this.refuse(field, `is too long (maximum is ${characters} characters)`);
    return text;
  }

  private guid(name: string, relationship: unknown): string {
    const refuse = (problem: string): void =>
      this.refuse('relationships', `${humanize(name)} ${problem}`, name);
    const guid = valueAt(relationship, ['data', 'guid']);
    if (isBlank(relationship)) refuse("can't be blank");
    if (guid === undefined)
      refuse(`must be structured like this: "${name}: {"data": {"guid": "valid-guid"}}"`);
    else if (typeof guid !== 'string') refuse('guid must be a string');
    else if (guid === '' || isLonger(guid, MAX_GUID_CHARACTERS)) {
      refuse(`guid must be between 1 and ${MAX_GUID_CHARACTERS} characters`);
    }
    return typeof guid === 'string' ? guid : '';
  }
}

/** Rails' `blank?`. */
export function isBlank(value: unknown): boolean {
  if (typeof value === 'string') return value.trim() === '';
  return value == null || value === false || (typeof value === 'object' && Object.keys(value).length === 0);
}

function humanize(field: string): string {
  return field.charAt(0).toUpperCase() + field.slice(1).replaceAll('_', ' ');
}

/** Ruby counts code points. */
function isLonger(text: string, characters: number): boolean {
  return text.length > characters && (text.length > 2 * characters || [...text].length > characters);
}

function findMetadataProblem(field: keyof MetadataUpdate, key: string, value: unknown): string | undefined {
  const slash = key.indexOf('/');
  const [prefix, name] = [key.slice(0, Math.max(slash, 0)).toLowerCase(), key.slice(slash + 1)];
  if (name === '' || !isLabelValue(name)) return `key error: '${key}' is not a valid name`;
  if (slash >= 0 && !isDnsSubdomain(prefix)) return `key error: the prefix of '${key}' is not a valid domain`;
  if (prefix === 'cloudfoundry.org') return "key error: prefix 'cloudfoundry.org' is reserved";
  if (value === null) return undefined;
  const fits =
    typeof value === 'string' &&
    (field === 'labels' ? isLabelValue(value) : !isLonger(value, MAX_ANNOTATION_CHARACTERS));
  return fits ? undefined : `value error: the value of '${key}' is not valid`;
}
