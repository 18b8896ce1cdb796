import { isOwnedBy } from '@pureplane/apirule-convert';
import { formatRef, type KubernetesObject, printable } from '@pureplane/core';
import { indexCluster, listObjects, translateApiRule } from '@pureplane/jwt-istio-translate';
import { createMesh, type MeshRequest, type MeshVerdict } from '@pureplane/jwt-istio-translate/simulate';
import {
  type ApiRuleInput,
  eachApiRule,
  makeDefaultGateway,
  makeMissingServices,
  readApiRules,
  SHARED_FLAGS,
} from '../../apirule-input.js';
import type { Command, Invocation } from '../../command.js';
import { EXIT, UsageError } from '../../exit-codes.js';
import { list, pairs, parseJsonObject, refine, splitAt, text, toggle } from '../../flags.js';
import { readKeySets, signClaims } from './identity.js';

const TOKEN = '{token}';

const flags = {
  header: refine({ ...list('header', '"NAME: VALUE"', 'A header of the request.'), short: 'H' }, (headers) =>
    headers.map((header) => splitAt(header, header.indexOf(':'), '--header takes "NAME: VALUE".')),
  ),
  claims: refine(
    text(
      'claims',
      'JSON',
      `Send a well-signed token with these claims: as a bearer token, or where a header or the URL has ${TOKEN}.`,
    ),
    (json) => (json === undefined ? json : parseJsonObject(json, '--claims takes a JSON object.')),
  ),
  jwks: pairs('jwks', 'URI=FILE', 'The keys that a URI serves, to check a real token. Nothing is fetched.'),
  approvedBy: list('approved-by', 'PROVIDER', 'An external authorizer that approves. Any other refuses.'),
  sourcePrincipal: text(
    'source-principal',
    'PEER',
    'Call the Service from inside the cluster, as this peer.',
  ),
  deployed: toggle('deployed', 'Translate no APIRule, and use the Istio and Oathkeeper objects as given.'),
  ...SHARED_FLAGS,
};

/** `pureplane simulate`. */
export const simulate: Command = {
  name: 'simulate',
  usage: 'METHOD URL [FLAG...] [PATH...]',
  summary: 'Say what the gateway, Oathkeeper and the sidecars do with one request',
  description:
    'Decides a request in memory, and exits with 0 if it is answered with 200. The input is APIRules, Istio ' +
    'and Oathkeeper objects, or both. A Service that is not given is made up, with a sidecar.',
  example: `GET https://shop.example.com/orders --claims '{"scope":"orders"}' shop.yaml`,
  flags,
  async run(invocation) {
    const { flag, json, limits, now, operands, report, terminal } = invocation;
    const [method = '', url = '', ...paths] = operands;
    // `URL` would normalize the path, and how the mesh does that is part of the answer.
    const [, host, target] = /^https?:\/\/([^/?#]+)([^#]*)/i.exec(url) ?? [];
    if (!host) throw new UsageError('Give a method and a URL, such as GET https://shop.example.com/orders.');
    const input = await readApiRules(invocation, undefined, paths);
    const objects = deploy(invocation, input);
    const claims = flag(flags.claims);
    const signed = claims && (await signClaims(claims, objects));
    const created = createMesh(objects, {
      now,
      jwks: { ...signed?.jwks, ...(await readKeySets(invocation, flag(flags.jwks))) },
      introspect: (token) => (token === signed?.token ? signed.claims : undefined),
      authorizeExternally: (provider) => flag(flags.approvedBy).includes(provider),
      limits,
    });
    const mesh = report.take(created, input.locate);
    if (!mesh) return;
    const path = target?.startsWith('/') ? target : `/${target}`;
    // What the workload receives holds the token, so it is not shown.
    const { received: _, ...response } = await mesh.send({
      method: method.toUpperCase(),
      host,
      sourcePrincipal: flag(flags.sourcePrincipal),
      ...withToken(path, flag(flags.header), signed?.token),
    });
    if (response.status !== 200) report.raise(EXIT.no);
    if (json) terminal.printJson(response);
    else terminal.print(formatVerdict(response));
  },
};

/** The cluster once each APIRule's translation has taken the place of what it had there. */
function deploy(invocation: Invocation, input: ApiRuleInput): KubernetesObject[] {
  const { flag, limits, report } = invocation;
  let cluster = [...makeDefaultGateway(flag(flags.domain)), ...makeMissingServices(input), ...input.objects];
  const objects = flag(flags.deployed)
    ? undefined
    : report.take(indexCluster(cluster, { limits }), input.locate);
  if (!objects) return cluster;
  const options = { objects, jwtHandler: flag(flags.jwtHandler), emulate: flag(flags.emulate), limits };
  const generated: KubernetesObject[] = [];
  for (const [{ object: apiRule }, take] of eachApiRule(invocation, input)) {
    const translation = translateApiRule(apiRule, options);
    if (translation.ok) {
      cluster = cluster.filter((object) => !isOwnedBy(object, apiRule));
      generated.push(...listObjects(translation.value));
    } else take(translation);
  }
  return [...cluster, ...generated];
}

function withToken(
  path: string,
  given: readonly [string, string][],
  token: string | undefined,
): Pick<MeshRequest, 'path' | 'headers'> {
  const isPlaced = [path, ...given.flat()].some((part) => part.includes(TOKEN));
  const bearer = token === undefined || isPlaced ? [] : [['authorization', `Bearer ${TOKEN}`] as const];
  const fill = (part: string): string => part.replaceAll(TOKEN, token ?? TOKEN);
  const headers = new Map<string, string[]>();
  for (const [name, value] of [...given, ...bearer]) {
    headers.set(name, [...(headers.get(name) ?? []), fill(value.trim())]);
  }
  return { path: fill(path), headers: Object.fromEntries(headers) };
}

function formatVerdict({ status, decidedBy, reason, object, service }: MeshVerdict): string {
  return [
    `${status ?? 'undetermined'}: ${reason}`,
    `  decided by: ${decidedBy}`,
    ...(object ? [`  object:     ${formatRef(object)}`] : []),
    ...(service ? [`  service:    ${service}`] : []),
  ]
    .map(printable)
    .join('\n');
}
