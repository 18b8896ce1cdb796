import { append, getOwn, isDnsSubdomain } from '@pureplane/core/internal';
import type { Flow } from '../chain/evaluate.js';
import { asAuthenticated, type RequestAttributes, resourceAction, type User } from '../model/attributes.js';
import { goQuote } from '../model/go-quote.js';
import { MASTERS, NODES, splitServiceAccount } from '../model/names.js';
import { failureStatus, type Status } from '../model/status.js';
import type { Evaluation } from '../model/trace.js';
import type { HeaderValues } from './headers.js';
import { percentDecode } from './url.js';

const EXTRA_HEADER = 'impersonate-extra-';
const AUTHENTICATION_GROUP = 'authentication.k8s.io';
const NODE_PREFIX = 'system:node:';
const NODE_EXTRA = 'authentication.kubernetes.io/node-name';
const DOMAIN_PREFIXED = /^[a-z0-9][-a-z0-9.]*\/./;

/** From this many groups or extras on, the constrained modes first ask about the name `*`. */
const MANY = 4;

/** The user that the `Impersonate-*` headers ask for, if there are any. Its name may be missing. */
export function readImpersonation(headers: HeaderValues): User | undefined {
  if (headers.size === 0) return undefined;
  const [name = ''] = headers.get('impersonate-user') ?? [];
  const [uid = ''] = headers.get('impersonate-uid') ?? [];
  const groups = headers.get('impersonate-group') ?? [];
  const extra = new Map<string, string[]>();
  for (const [header, values] of headers) {
    if (!header.startsWith(EXTRA_HEADER)) continue;
    const key = header.slice(EXTRA_HEADER.length);
    for (const value of values) append(extra, percentDecode(key) ?? key, value);
  }
  const isWanted = name !== '' || uid !== '' || groups.length + extra.size > 0;
  return isWanted ? { name, uid, groups, extra: Object.fromEntries(extra) } : undefined;
}

/** The answer to headers that name no user. A server with constrained modes prints them as Go's `%#v` does. */
export function rejectNameless({ uid, groups, extra }: User, isConstrained: boolean): Status {
  if (!isConstrained) return failureStatus(500, 'impersonation was requested without a user');
  const braced = (items: readonly string[]): string => (items.length > 0 ? `{${items.join(', ')}}` : '(nil)');
  const list = (texts: readonly string[]): string => `[]string${braced(texts.map(goQuote))}`;
  const entries = Object.entries(extra).map(([key, values]) => `${goQuote(key)}:${list(values)}`);
  const fields = `UID:${goQuote(uid)}, Groups:${list(groups)}, Extra:map[string][]string${braced(entries.sort())}`;
  return failureStatus(
    400,
    `requested &user.DefaultInfo{Name:"", ${fields}} without impersonating a user name`,
  );
}

/** One way to be let impersonate. */
export interface ImpersonationMode {
  /** `impersonate`, or a constrained verb such as `impersonate:user-info`. */
  readonly verb: string;
  /** All have to be allowed. One with a `shortcut` also passes if that is allowed. */
  readonly checks: readonly {
    readonly attributes: RequestAttributes;
    readonly shortcut?: RequestAttributes;
  }[];
  /** The user that the caller becomes. */
  readonly user: User;
}

function nodeOf({ name }: User): string | undefined {
  const node = name.startsWith(NODE_PREFIX) ? name.slice(NODE_PREFIX.length) : '';
  return isDnsSubdomain(node) ? node : undefined;
}

/** The constrained modes that can apply to a wanted user, in the server's order. */
function constrainedModes(caller: User, wanted: User): string[] {
  const [node, extras] = [nodeOf(wanted), Object.entries(wanted.extra)];
  if (node === undefined && splitServiceAccount(wanted.name) === undefined) {
    const isSound =
      !wanted.groups.some((group) => group === '' || group === MASTERS) &&
      extras.every(([key, values]) => DOMAIN_PREFIXED.test(key) && !values.includes(''));
    return isSound ? ['user-info'] : [];
  }
  if (wanted.uid !== '' || wanted.groups.length + extras.length > 0) return [];
  if (node === undefined) return ['serviceaccount'];
  const isOnNode = splitServiceAccount(caller.name) && getOwn(caller.extra, NODE_EXTRA)?.join() === node;
  return [...(isOnNode ? ['associated-node'] : []), 'arbitrary-node'];
}

function createMode(request: RequestAttributes, wanted: User, mode?: string): ImpersonationMode {
  const verb = mode ? `impersonate:${mode}` : 'impersonate';
  const [account, node] = [splitServiceAccount(wanted.name), mode && nodeOf(wanted)];
  const action = (fields: Partial<RequestAttributes>): RequestAttributes =>
    resourceAction({ user: request.user, verb, apiGroup: mode ? AUTHENTICATION_GROUP : '', ...fields });
  const each = (
    list: readonly Partial<RequestAttributes>[],
    all: Partial<RequestAttributes>,
  ): ImpersonationMode['checks'] => {
    const shortcut = mode !== undefined && list.length >= MANY && { shortcut: action({ ...all, name: '*' }) };
    return list.map((fields) => ({ attributes: action({ ...all, ...fields }), ...shortcut }));
  };
  const own = node
    ? { resource: 'nodes', name: mode === 'associated-node' ? '*' : node }
    : { resource: account ? 'serviceaccounts' : 'users', name: wanted.name, ...account };
  const uids = each(wanted.uid === '' ? [] : [{ name: wanted.uid }], {
    apiGroup: AUTHENTICATION_GROUP,
    resource: 'uids',
  });
  const groups = each(
    wanted.groups.map((name) => ({ name })),
    { resource: 'groups' },
  );
  const extras = each(
    Object.entries(wanted.extra).flatMap(([subresource, values]) =>
      values.map((name) => ({ subresource, name })),
    ),
    { apiGroup: AUTHENTICATION_GROUP, resource: 'userextras', subresource: '*' },
  );
  const checks = mode
    ? [
        { attributes: { ...request, verb: `impersonate-on:${mode}:${request.verb}` } },
        { attributes: action(own) },
        ...uids,
        ...groups,
        ...extras,
      ]
    : [{ attributes: action(own) }, ...groups, ...extras, ...uids];
  return { verb, checks, user: asAuthenticated(node ? { ...wanted, groups: [NODES] } : wanted) };
}

/** The ways in which the user of a request could be let impersonate, in the order in which they are tried. */
export function impersonationModes(
  request: RequestAttributes,
  wanted: User,
  isConstrained: boolean,
): ImpersonationMode[] {
  const modes = isConstrained ? constrainedModes(request.user, wanted) : [];
  return [...modes, undefined].map((mode) => createMode(request, wanted, mode));
}

/** The user that the first mode to pass gives, or else the first refusal. Its questions have no domain. */
export function* tryImpersonation(
  modes: readonly ImpersonationMode[],
  cluster: string,
  trace: Evaluation[],
): Flow<User | Evaluation | undefined> {
  const answers = new Map<RequestAttributes, Evaluation>();
  function* refusalOf(attributes: RequestAttributes): Flow<Evaluation | undefined> {
    const evaluation = answers.get(attributes) ?? (yield { about: 'impersonation', cluster, attributes });
    if (!answers.has(attributes)) trace.push(evaluation);
    answers.set(attributes, evaluation);
    return evaluation.decision === 'Allowed' && evaluation.error === undefined ? undefined : evaluation;
  }
  let first: Evaluation | undefined;
  for (const { checks, user } of modes) {
    let refusal: Evaluation | undefined;
    for (const { attributes, shortcut } of checks) {
      if (shortcut && !(yield* refusalOf(shortcut))) continue;
      refusal = yield* refusalOf(attributes);
      if (refusal) break;
    }
    if (refusal === undefined) return user;
    first ??= refusal;
  }
  return first;
}
