import { formatRef, type ObjectRef } from '@pureplane/core';
import { quote } from '@pureplane/core/internal';
import type { Model } from '../model/model.js';
import type { AccessRule } from '../model/oathkeeper-rules.js';
import { describeLocation } from '../model/token-location.js';
import { isUnknown } from '../model/truth.js';
import { type Call, isUnknownAt, splitHost } from './call.js';
import { type Destination, serviceAt } from './gateway.js';
import { mutate } from './oathkeeper-mutators.js';
import { checkJwt, findToken, introspect } from './oathkeeper-tokens.js';
import { isOutcome, type Outcome, undetermined, unmodelledField } from './outcome.js';
import type { Claims, Steps, World } from './world.js';

const STATUS_TEXT = {
  400: 'Bad Request',
  401: 'Unauthorized',
  403: 'Forbidden',
  404: 'Not Found',
  500: 'Internal Server Error',
};

function refusal(
  status: keyof typeof STATUS_TEXT,
  object: ObjectRef | undefined,
  explain: () => string,
): Outcome {
  const text = STATUS_TEXT[status];
  const body = `{"error":{"code":${status},"status":"${text}","message":"${text}"}}`;
  return {
    decidedBy: 'oathkeeper',
    status,
    object,
    explain,
    body,
    headers: { 'content-type': 'application/json' },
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

/** The one Rule that matches a request, or Oathkeeper's refusal. */
export function selectRule({ oathkeeper }: Model, call: Call): AccessRule | Outcome {
  const path = decodePath(call.path);
  if (path === undefined) return refusal(400, undefined, () => 'The path has a broken percent escape.');
  const url = `https://${call.host}${path}`;
  const matching: AccessRule[] = [];
  for (const rule of oathkeeper.candidates(call.host)) {
    const matches = rule.methods.includes(call.method) && rule.url.test(url);
    if (isUnknown(matches)) return undetermined(matches, rule.object);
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
  const urls = (): string => matching.map(({ spec }) => quote(spec.match.url)).join(' and ');
  return refusal(
    500,
    rule.object,
    () => `Oathkeeper needs exactly one Rule to match, but ${urls()} overlap here.`,
  );
}

/** Where a Rule sends a request, and the Host header that it goes with. */
export function upstreamOf(
  { spec, object }: AccessRule,
  call: Call,
): { destination: Destination; host: string } | Outcome {
  const { url, preserveHost, unmodelled } = spec.upstream;
  const host = /^https?:\/\/([^/]+)\/?$/.exec(url)?.[1] ?? '';
  const { name, port } = splitHost(host);
  const destination = serviceAt(name, port);
  const unknown = unmodelledField(unmodelled[0], formatRef(object));
  if (destination && !unknown) return { destination, host: preserveHost ? call.host : host };
  return undetermined(
    unknown ?? { unknown: `the upstream ${quote(url)}, which is not a Service of the cluster` },
    object,
  );
}

/** Authenticates, authorizes and mutates a request under a Rule. */
export function* passRule(
  rule: AccessRule,
  call: Call,
  world: World,
): Steps<{ call: Call; acceptedBy: string } | Outcome> {
  const session = yield* authenticate(rule, call, world);
  if (isOutcome(session)) return session;
  const authorizer = rule.spec.authorizer?.handler ?? 'deny';
  if (authorizer === 'deny')
    return refusal(403, rule.object, () => "The Rule's authorizer denies every request.");
  if (authorizer !== 'allow')
    return undetermined({ unknown: `the authorizer ${quote(authorizer)}, which calls out` }, rule.object);
  const mutated = mutate(rule, call, session.claims);
  return isUnknown(mutated)
    ? undetermined(mutated, rule.object)
    : { call: mutated, acceptedBy: session.acceptedBy };
}

/** Why Oathkeeper passed a request on. */
export function describePass({ object }: AccessRule, acceptedBy: string): string {
  return `Oathkeeper ${acceptedBy ? 'accepts the token' : 'asks for no token'} under ${formatRef(object)}.`;
}

/** The first authenticator that finds a credential decides, and its failure is final. */
function* authenticate(
  { authenticators, object }: AccessRule,
  call: Call,
  world: World,
): Steps<{ claims: Claims; acceptedBy: string } | Outcome> {
  for (const [index, authenticator] of authenticators.entries()) {
    if (authenticator.config === undefined) {
      const outcome = authenticateWithoutToken(authenticator.handler, call, object);
      if (outcome === 'next') continue;
      return outcome === 'accepted' ? { claims: {}, acceptedBy: '' } : outcome;
    }
    const { handler, config, location } = authenticator;
    const unknown = isUnknownAt(call, location)
      ? { unknown: `what the gateway writes to ${describeLocation(location)}` }
      : unmodelledField(config.unmodelled[0], `the ${handler} authenticator`);
    if (unknown) return undetermined(unknown, object);
    const token = findToken(authenticator, call);
    if (token === undefined) continue;
    const verdict = yield* (handler === 'jwt' ? checkJwt : introspect)(config, token, world);
    if (isUnknown(verdict)) return undetermined(verdict, object);
    if ('claims' in verdict) return { claims: verdict.claims, acceptedBy: `oathkeeper ${index}` };
    return refusal(
      verdict.status,
      object,
      () => `Oathkeeper's ${handler} authenticator refuses the token: ${verdict.fault}.`,
    );
  }
  return refusal(401, object, () => {
    const places = authenticators.flatMap((entry) =>
      entry.config ? [describeLocation(entry.location)] : [],
    );
    return `Oathkeeper finds no credential${places.length > 0 ? ` in ${[...new Set(places)].join(' or ')}` : ''}.`;
  });
}

function authenticateWithoutToken(
  handler: string,
  call: Call,
  object: ObjectRef,
): Outcome | 'accepted' | 'next' {
  const authorization = call.headers.get('authorization') ?? '';
  switch (handler) {
    case 'noop':
      return 'accepted';
    case 'anonymous':
      return authorization === '' ? 'accepted' : 'next';
    case 'unauthorized':
      return refusal(401, object, () => 'The unauthorized authenticator refuses every request.');
    case 'oauth2_client_credentials':
      if (!/^basic /i.test(authorization)) return 'next';
      return undetermined({ unknown: 'whether the token endpoint accepts the client credentials' }, object);
    default:
      return refusal(
        500,
        object,
        () => `The authenticator ${quote(handler)} is unknown, disabled or misconfigured.`,
      );
  }
}
