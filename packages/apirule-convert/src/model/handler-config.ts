import type { FieldPath, JsonObject, JsonValue } from '@pureplane/core';
import { setOwn } from '@pureplane/core/internal';
import type { Handler, JwtAuthentication, JwtAuthorization, JwtConfig } from '../schema/types.js';

/** A v1beta1 `jwt` config, which may be written for Istio, for Ory, or by mistake for both. */
export interface JwtHandlerConfig extends JwtConfig {
  trustedIssuers: string[];
  jwksUrls: string[];
  requiredScope: string[];
  targetAudience: string[];
}

/** What was read of a free-form config. Paths start inside the config. */
export interface ConfigRead<T> {
  value: T;
  /** Values of the wrong type. If there is one, `value` is incomplete and must not decide access. */
  faults: { path: FieldPath; message: string }[];
  /** Keys that mean nothing to this reader. */
  ignored: FieldPath[];
  /** Null entries of `authentications` and `authorizations`, which are read as empty ones. */
  nulls: FieldPath[];
}

type Notes = Omit<ConfigRead<unknown>, 'value'> & { readonly path: FieldPath };

function isObject(value: JsonValue): value is JsonObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

function wrongType(notes: Notes, expected: string): undefined {
  notes.faults.push({ path: [...notes.path], message: `Expected ${expected}.` });
  return undefined;
}

/** Offers `take` each member that is not null. Go matches keys in any case, so the key comes in lower case. */
function readMembers(
  object: JsonValue,
  notes: Notes,
  take: (key: string, value: JsonValue) => boolean,
): undefined {
  if (object === null) return undefined;
  if (!isObject(object)) return wrongType(notes, 'an object');
  for (const key of Object.keys(object)) {
    const value = object[key] ?? null;
    if (value === null) continue;
    notes.path.push(key);
    if (!take(key.toLowerCase(), value)) notes.ignored.push([...notes.path]);
    notes.path.pop();
  }
  return undefined;
}

function readList<T>(list: JsonValue, notes: Notes, readItem: (item: JsonValue, notes: Notes) => T): T[] {
  if (!Array.isArray(list)) return wrongType(notes, 'a list') ?? [];
  return list.map((item, index) => {
    notes.path.push(index);
    const read = readItem(item, notes);
    notes.path.pop();
    return read;
  });
}

function readText(value: JsonValue, notes: Notes): string {
  if (typeof value === 'string') return value;
  return value === null ? '' : (wrongType(notes, 'a string') ?? '');
}

function readHeader(item: JsonValue, notes: Notes): { name: string; prefix?: string } {
  const header: { name: string; prefix?: string } = { name: '' };
  readMembers(item, notes, (key, value) => {
    if (key === 'name') header.name = readText(value, notes);
    else if (key !== 'prefix') return false;
    else if (value !== '') header.prefix = readText(value, notes);
    return true;
  });
  return header;
}

function readAuthentication(item: JsonValue, notes: Notes): JwtAuthentication {
  const authentication: JwtAuthentication = { issuer: '', jwksUri: '' };
  if (item === null) notes.nulls.push([...notes.path]);
  readMembers(item, notes, (key, value) => {
    if (key === 'issuer') authentication.issuer = readText(value, notes);
    else if (key === 'jwksuri') authentication.jwksUri = readText(value, notes);
    else if (key === 'fromheaders') authentication.fromHeaders = readList(value, notes, readHeader);
    else if (key === 'fromparams') authentication.fromParams = readList(value, notes, readText);
    else return false;
    return true;
  });
  return authentication;
}

function readAuthorization(item: JsonValue, notes: Notes): JwtAuthorization {
  const authorization: JwtAuthorization = {};
  if (item === null) notes.nulls.push([...notes.path]);
  readMembers(item, notes, (key, value) => {
    if (key === 'requiredscopes') authorization.requiredScopes = readList(value, notes, readText);
    else if (key === 'audiences') authorization.audiences = readList(value, notes, readText);
    else return false;
    return true;
  });
  return authorization;
}

function read<T>(
  value: T,
  config: JsonObject | undefined,
  take: (key: string, member: JsonValue, notes: Notes) => boolean,
): ConfigRead<T> {
  const notes: Notes = { faults: [], ignored: [], nulls: [], path: [] };
  readMembers(config ?? null, notes, (key, member) => take(key, member, notes));
  return { value, faults: notes.faults, ignored: notes.ignored, nulls: notes.nulls };
}

/** Reads the config of a v1beta1 `jwt` strategy. Empty lists are kept, since validation tells them from absent ones. */
export function readJwtConfig(config: JsonObject | undefined): ConfigRead<JwtHandlerConfig> {
  const jwt: JwtHandlerConfig = { trustedIssuers: [], jwksUrls: [], requiredScope: [], targetAudience: [] };
  return read(jwt, config, (key, value, notes) => {
    if (key === 'authentications') jwt.authentications = readList(value, notes, readAuthentication);
    else if (key === 'authorizations') jwt.authorizations = readList(value, notes, readAuthorization);
    else if (key === 'trusted_issuers') jwt.trustedIssuers = readList(value, notes, readText);
    else if (key === 'jwks_urls') jwt.jwksUrls = readList(value, notes, readText);
    else if (key === 'required_scope') jwt.requiredScope = readList(value, notes, readText);
    else if (key === 'target_audience') jwt.targetAudience = readList(value, notes, readText);
    else return false;
    return true;
  });
}

/** Whether a `jwt` config has either of Istio's keys, in which case conversion ignores Ory's. */
export function isIstioStyle({ authentications, authorizations }: JwtConfig): boolean {
  return authentications !== undefined || authorizations !== undefined;
}

/** The key, in a mutator's config and in v2's `request`, of what a `header` or a `cookie` mutator sets. */
export function entriesKeyOf(handler: string): 'headers' | 'cookies' | undefined {
  return handler === 'header' ? 'headers' : handler === 'cookie' ? 'cookies' : undefined;
}

/** Reads what a `header` or a `cookie` mutator sets. Any other mutator sets nothing. */
export function readMutatorConfig({ handler, config }: Handler): ConfigRead<Record<string, string>> {
  const entries: Record<string, string> = {};
  return read(entries, config, (key, map, notes) => {
    if (key !== entriesKeyOf(handler)) return false;
    if (!isObject(map)) return wrongType(notes, 'a map of strings') ?? true;
    for (const name of Object.keys(map)) {
      notes.path.push(name);
      setOwn(entries, name, readText(map[name] ?? null, notes));
      notes.path.pop();
    }
    return true;
  });
}
