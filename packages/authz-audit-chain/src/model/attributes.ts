import type { Result } from '@pureplane/core';
import { isRecord, succeed } from '@pureplane/core/internal';
import { invalid } from './codes.js';
import {
  ANONYMOUS,
  AUTHENTICATED,
  serviceAccountGroups,
  splitServiceAccount,
  UNAUTHENTICATED,
} from './names.js';

/** A user as authentication describes them. Nothing adds groups: list `system:authenticated` if it applies. */
export interface UserInfo {
  readonly name?: string | undefined;
  /** Stands for `name`, so that the user of a TokenReview or an audit event fits. */
  readonly username?: string | undefined;
  readonly uid?: string | undefined;
  readonly groups?: readonly string[] | undefined;
  readonly extra?: Readonly<Record<string, readonly string[]>> | undefined;
}

/** Who wants to do what. An absent string is `''`. */
export interface Attributes {
  readonly user?: UserInfo | undefined;
  readonly verb?: string | undefined;
  /** Whether the request is about `resource` and not `path`. If absent, whether `resource` is given. */
  readonly resourceRequest?: boolean | undefined;
  readonly apiGroup?: string | undefined;
  readonly apiVersion?: string | undefined;
  readonly resource?: string | undefined;
  readonly subresource?: string | undefined;
  readonly namespace?: string | undefined;
  readonly name?: string | undefined;
  readonly path?: string | undefined;
}

/** A {@link UserInfo} with nothing absent. */
export type User = {
  readonly name: string;
  readonly uid: string;
  readonly groups: readonly string[];
  readonly extra: Readonly<Record<string, readonly string[]>>;
};

/** {@link Attributes} with nothing absent. */
export type RequestAttributes = {
  readonly user: User;
  readonly verb: string;
  readonly resourceRequest: boolean;
  readonly apiGroup: string;
  readonly apiVersion: string;
  readonly resource: string;
  readonly subresource: string;
  readonly namespace: string;
  readonly name: string;
  readonly path: string;
};

/** Stands in where attributes name no user. No subject matches it. */
export const NO_USER: User = /* @__PURE__ */ Object.freeze({
  name: '',
  uid: '',
  groups: /* @__PURE__ */ Object.freeze([]),
  extra: /* @__PURE__ */ Object.freeze({}),
});

/** The base from which attributes are built. */
export const NO_ATTRIBUTES: RequestAttributes = {
  user: NO_USER,
  verb: '',
  resourceRequest: false,
  apiGroup: '',
  apiVersion: '',
  resource: '',
  subresource: '',
  namespace: '',
  name: '',
  path: '',
};

/** Whether a value is a list of strings. */
export function isTextList(value: unknown): value is string[] {
  if (!Array.isArray(value)) return false;
  for (const item of value) if (typeof item !== 'string') return false;
  return true;
}

function isExtra(value: unknown): value is Record<string, string[]> {
  if (!isRecord(value)) return false;
  for (const key in value) if (!isTextList(value[key])) return false;
  return true;
}

/** A complete user, or a sentence on what is wrong. */
export function readUser(input: unknown): User | string {
  if (input == null || input === NO_USER) return NO_USER;
  if (!isRecord(input)) return 'user must be an object';
  const name = input.name ?? input.username ?? '';
  const uid = input.uid ?? '';
  const groups = input.groups ?? NO_USER.groups;
  const extra = input.extra ?? NO_USER.extra;
  if (typeof name !== 'string') return 'user.name must be a string';
  if (typeof uid !== 'string') return 'user.uid must be a string';
  if (!isTextList(groups)) return 'user.groups must be a list of strings';
  if (!isExtra(extra)) return 'user.extra must map strings to lists of strings';
  return { name, uid, groups, extra };
}

/** Complete attributes, or a sentence on what is wrong. Every decision pays for this, so it uses no schema. */
export function readAttributes(input: unknown): RequestAttributes | string {
  if (!isRecord(input)) return 'attributes must be an object';
  const user = readUser(input.user);
  if (typeof user === 'string') return user;
  const verb = input.verb ?? '';
  const apiGroup = input.apiGroup ?? '';
  const apiVersion = input.apiVersion ?? '';
  const resource = input.resource ?? '';
  const subresource = input.subresource ?? '';
  const namespace = input.namespace ?? '';
  const name = input.name ?? '';
  const path = input.path ?? '';
  const resourceRequest = input.resourceRequest ?? resource !== '';
  if (typeof resourceRequest !== 'boolean') return 'resourceRequest must be a boolean';
  if (typeof verb !== 'string') return 'verb must be a string';
  if (typeof apiGroup !== 'string') return 'apiGroup must be a string';
  if (typeof apiVersion !== 'string') return 'apiVersion must be a string';
  if (typeof resource !== 'string') return 'resource must be a string';
  if (typeof subresource !== 'string') return 'subresource must be a string';
  if (typeof namespace !== 'string') return 'namespace must be a string';
  if (typeof name !== 'string') return 'name must be a string';
  if (typeof path !== 'string') return 'path must be a string';
  return { user, verb, resourceRequest, apiGroup, apiVersion, resource, subresource, namespace, name, path };
}

/** {@link readAttributes} for functions that return a `Result`. */
export function parseAttributes(input: unknown): Result<RequestAttributes, 'input-invalid'> {
  const attributes = readAttributes(input);
  return typeof attributes === 'string' ? invalid(`The ${attributes}.`) : succeed(attributes);
}

/** The resource as a rule names it: `pods`, or `pods/log`. */
export function combinedResource({ resource, subresource }: RequestAttributes): string {
  return subresource === '' ? resource : `${resource}/${subresource}`;
}

/** The attributes of a request for a resource. */
export function resourceAction(fields: Partial<RequestAttributes>): RequestAttributes {
  return { ...NO_ATTRIBUTES, resourceRequest: true, ...fields };
}

/** A user with the groups that the server adds when it is impersonated, as `kubectl --as` does. */
export function asAuthenticated(user: User): User {
  const account = user.groups.length === 0 ? splitServiceAccount(user.name) : undefined;
  const groups = account ? serviceAccountGroups(account.namespace) : user.groups;
  const standing =
    user.name === ANONYMOUS || groups.includes(UNAUTHENTICATED) ? UNAUTHENTICATED : AUTHENTICATED;
  return { ...user, groups: groups.includes(standing) ? groups : [...groups, standing] };
}
