import { formatRef } from '@pureplane/core';
import { quote } from '@pureplane/core/internal';
import { distinct, merge } from '../../collections.js';
import { splitHost } from '../model/hosts.js';
import { type AccessRule, upstreamOf } from '../model/oathkeeper-rules.js';
import { exactPattern, NOT_EMPTY, type Pattern, regexPattern } from '../model/pattern.js';
import { type Source, unreadUnder } from '../model/resource.js';
import { describeLocation } from '../model/token-location.js';
import { isUnknown } from '../model/truth.js';
import type { Workload } from '../model/workloads.js';
import { type Call, header, headerText, withHeaders } from '../pipeline/call.js';
import { callService } from '../pipeline/caller.js';
import { watchHeader } from '../pipeline/facts.js';
import {
  type Explanation,
  isOutcome,
  type Journey,
  mapOutcome,
  type Outcome,
  undetermined,
} from '../pipeline/outcome.js';
import type { Steps } from '../pipeline/world.js';
import { checkJwt, findToken, introspect } from './authenticators.js';
import { mutate } from './mutators.js';
import type { Session } from './templates.js';

const STATUS_TEXT = {
  400: 'Bad Request',
  401: 'Unauthorized',
  403: 'Forbidden',
  404: 'Not Found',
  500: 'Internal Server Error',
};
const JSON_TYPE = { 'content-type': 'application/json' };
const BASIC: Pattern = /* @__PURE__ */ { ...regexPattern('(?is)basic .*'), hints: ['Basic YTpi'] };

function refusal(
  status: keyof typeof STATUS_TEXT,
  source: Source | undefined,
  reason: () => string,
  more?: Partial<Explanation>,
): Outcome {
  const text = STATUS_TEXT[status];
  const body = `{"error":{"code":${status},"status":"${text}","message":"${text}"}}`;
  return {
    decidedBy: 'oathkeeper',
    status,
    body,
    headers: JSON_TYPE,
    explain: () => ({ ...more, reason: reason(), source }),
  };
}

/** A path as Oathkeeper matches it, or `undefined` if it has a broken escape. */
export function decodePath(path: string): string | undefined {
  if (!path.includes('%')) return path;
  if (/%(?![\da-f]{2})/i.test(path)) return undefined;
  return path.replace(/(?:%[\da-f]{2})+/gi, (run) =>
    new TextDecoder().decode(Uint8Array.from(run.slice(1).split('%'), (byte) => Number.parseInt(byte, 16))),
  );
}

/** What Oathkeeper does with a request: it finds the one Rule, authenticates, mutates, and calls the upstream. */
export function* passOathkeeper(workload: Workload, sent: Call, journey: Journey): Steps<Outcome> {
  const { model, world } = journey;
  const decoded = decodePath(sent.path);
  if (decoded === undefined) return refusal(400, undefined, () => 'The path has a broken percent escape.');
  const rule = selectRule(sent, decoded, journey);
  if (isOutcome(rule)) return rule;
  const { source, resource } = rule;
  journey.trail.push(source);
  journey.doubts.push(...unreadUnder(resource));
  const session = yield* authenticate(rule, sent, journey);
  if (isOutcome(session)) return session;
  const authorizer = resource.spec.authorizer?.handler ?? 'deny';
  if (authorizer === 'deny') return refusal(403, source, () => "The Rule's authorizer denies every request.");
  if (authorizer !== 'allow')
    return undetermined({ unknown: `the authorizer ${quote(authorizer)}, which calls out` }, source);
  const mutated = mutate(rule, sent, session, world.watcher);
  if (isUnknown(mutated)) return undetermined(mutated, source);
  if ('fault' in mutated)
    return refusal(
      500,
      source,
      () => `Oathkeeper cannot run the mutators of ${formatRef(resource.ref)}: ${mutated.fault}.`,
    );

  const { authority, host, port } = upstreamOf(resource);
  if (host === undefined)
    return undetermined(
      {
        unknown: `the upstream ${quote(resource.spec.upstream?.url ?? '')}, which is not a Service of the cluster`,
      },
      source,
    );
  const forwardedFor = { ...header(undefined, 'request'), isImplicit: true };
  const call = {
    ...withHeaders(mutated, [['x-forwarded-for', forwardedFor]]),
    host: resource.spec.upstream?.preserveHost ? sent.host : authority,
    path: decoded.startsWith('//') ? encodePath(decoded.replace(/^\/+/, '/')) : sent.path,
  };
  const { namespace, labels } = workload;
  const principal = model.inboundOf(workload).proxy?.principal ?? '';
  const sender = { kind: 'other' as const, principal, namespace, labels };
  const outcome = yield* callService(host, port, { sender, call, journey, application: () => undefined });
  const pass = `Oathkeeper ${session.hasToken ? 'accepts the token' : 'asks for no token'} under ${formatRef(resource.ref)}.`;
  return mapOutcome(outcome, (one) =>
    merge(one, {
      explain: () => {
        const later = one.explain();
        return { ...later, reason: `${pass} ${later.reason}`, source: later.source ?? source };
      },
    }),
  );
}

/** As Go writes a path that it has only in its decoded form. */
function encodePath(path: string): string {
  return path.replace(/[^\w.~$&+,/:;=@-]/gu, (character) =>
    /[!'()*]/.test(character)
      ? `%${character.charCodeAt(0).toString(16).toUpperCase()}`
      : encodeURIComponent(character),
  );
}

function selectRule(
  call: Call,
  path: string,
  { model: { oathkeeper }, world: { watcher } }: Journey,
): AccessRule | Outcome {
  const takesMethod = ({ methods }: AccessRule): boolean => {
    watcher?.methods(methods, (method) => methods.includes(method));
    return methods.includes(call.method);
  };
  const broken = oathkeeper.broken().find(takesMethod);
  if (broken) {
    const cause = `Oathkeeper cannot compile ${quote(broken.url.source)} in ${formatRef(broken.resource.ref)}`;
    return refusal(
      500,
      broken.source,
      () => `${cause}, which fails every ${call.method} request that it gets, on every host.`,
    );
  }
  for (const host of watcher ? oathkeeper.spellingsOf(call.host) : []) {
    if (host === undefined)
      watcher?.blind({ unknown: 'a Rule whose host is an expression, by which hosts are not split' });
    else watcher?.text('host', exactPattern(host));
  }
  const url = `${call.scheme}://${call.host}${path}`;
  const matching: AccessRule[] = [];
  for (const rule of oathkeeper.about(call.host, url)) {
    const matches = takesMethod(rule) && rule.url.test(url);
    if (isUnknown(matches)) return undetermined(matches, rule.source);
    if (matches) matching.push(rule);
  }
  const [rule, other] = matching;
  if (rule === undefined) {
    const note =
      splitHost(call.host).name === call.host
        ? ''
        : ' It compares the Host header as sent, with its case and port.';
    return refusal(404, undefined, () => `No Oathkeeper Rule matches ${call.method} ${quote(url)}.${note}`);
  }
  if (other === undefined) return rule;
  const urls = (): string => matching.map((each) => quote(each.url.source)).join(' and ');
  return refusal(
    500,
    rule.source,
    () => `Oathkeeper needs exactly one Rule to match, but ${urls()} overlap here.`,
  );
}

/** The first authenticator that finds a credential decides, and its failure is final. */
function* authenticate(
  { authenticators, source }: AccessRule,
  call: Call,
  journey: Journey,
): Steps<Session | Outcome> {
  const { world } = journey;
  for (const authenticator of authenticators) {
    if (authenticator.config === undefined) {
      const found = authenticateWithoutToken(authenticator.handler, call, source, journey);
      if (found) return found;
      continue;
    }
    const { handler, config } = authenticator;
    const token = findToken(authenticator, call, world.watcher);
    if (token === undefined) continue;
    const verdict = isUnknown(token)
      ? token
      : yield* (handler === 'jwt' ? checkJwt : introspect)(config, token, world);
    if (isUnknown(verdict)) return undetermined(verdict, source);
    if (!('fault' in verdict)) return verdict;
    const { status, fault, lack, without } = verdict;
    return refusal(
      status,
      source,
      () => `Oathkeeper's ${handler} authenticator refuses the token: ${fault}.`,
      { lack, without },
    );
  }
  return refusal(401, source, () => {
    const places = distinct(
      authenticators.flatMap((entry) => (entry.config ? [describeLocation(entry.location)] : [])),
    );
    return `Oathkeeper finds no credential${places.length > 0 ? ` in ${places.join(' or ')}` : ''}.`;
  });
}

function authenticateWithoutToken(
  handler: string,
  call: Call,
  source: Source,
  { world }: Journey,
): Session | Outcome | undefined {
  const hasAuthorization = (pattern: Pattern): boolean => {
    watchHeader(call, 'authorization', pattern, world.watcher);
    return pattern.test(headerText(call, 'authorization')) === true;
  };
  switch (handler) {
    case 'noop':
      return { subject: '', extra: {}, hasToken: false };
    case 'anonymous':
      return hasAuthorization(NOT_EMPTY) ? undefined : { subject: 'anonymous', extra: {}, hasToken: false };
    case 'unauthorized':
      return refusal(401, source, () => 'The unauthorized authenticator refuses every request.');
    case 'oauth2_client_credentials':
      return hasAuthorization(BASIC)
        ? undetermined({ unknown: 'whether the token endpoint accepts the client credentials' }, source)
        : undefined;
    default:
      return refusal(
        500,
        source,
        () => `The authenticator ${quote(handler)} is unknown, disabled or misconfigured.`,
      );
  }
}
