import { isIP } from 'node:net';
import { formatRef, type KubernetesObject, printable } from '@pureplane/core';
import { createMesh, type MeshRequest, type MeshResponse } from '@pureplane/jwt-istio-translate/simulate';
import { type ApiRuleInput, makeMissingServices, readApiRules, SHARED_FLAGS } from '../../apirule-input.js';
import type { Command, Invocation } from '../../command.js';
import { EXIT, UsageError } from '../../exit-codes.js';
import { type Flag, list, pairs, parseJsonObject, refine, splitAt, text, toggle } from '../../flags.js';
import { defaultGatewayFor, HARMLESS } from './cluster.js';
import { readKeySets, signClaims } from './identity.js';

const TOKEN = '{token}';

function address(name: string, help: string): Flag<string | undefined> {
  return refine(text(name, 'ADDRESS', help), (given) => {
    if (given === undefined || isIP(given)) return given;
    throw new UsageError(`--${name} takes an IP address.`);
  });
}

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
  sourceIp: address('source-ip', 'The address that the client connects from.'),
  clientCertificate: toggle('client-certificate', 'Show a client certificate that the gateway trusts.'),
  port: refine(text('port', 'NUMBER', 'The port to connect to. By default that of the URL.'), (port) => {
    if (port === undefined || /^\d{1,5}$/.test(port)) return port;
    throw new UsageError('--port takes a number.');
  }),
  serverName: text('server-name', 'NAME', 'The name in the TLS handshake. By default the host of the URL.'),
  gateway: text(
    'gateway',
    'NAMESPACE/NAME',
    'The gateway’s Pod or Deployment, where several serve the host.',
  ),
  gatewayIp: address('gateway-ip', 'The address of the gateway’s Pod, which ipBlocks at a sidecar tests.'),
  viaLoadBalancer: toggle(
    'via-load-balancer',
    'Call the Service from outside, at its own load balancer or node port.',
  ),
  harmless: HARMLESS,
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
    'and Oathkeeper objects, or both. A Service that is not given is made up, with a sidecar. Where Kyma’s own ' +
    'controller would do other than an APIRule says, a warning tells you; --emulate 3.10 answers as it would.',
  example: `GET https://shop.example.com/orders --claims '{"scope":"orders"}' shop.yaml`,
  flags,
  async run(invocation) {
    const { flag, json, limits, now, operands, report, terminal } = invocation;
    const [method = '', url = '', ...paths] = operands;
    // `URL` would normalize the path, and how the mesh does that is part of the answer.
    const [, scheme, host, target] = /^(https?):\/\/([^/?#]+)([^#]*)/i.exec(url) ?? [];
    if (!host) throw new UsageError('Give a method and a URL, such as GET https://shop.example.com/orders.');
    const input = await readApiRules(invocation, undefined, paths);
    const objects = clusterOf(invocation, input);
    const claims = flag(flags.claims);
    const signed = claims && (await signClaims(claims, objects));
    const created = createMesh(objects, {
      now,
      jwks: { ...signed?.jwks, ...(await readKeySets(invocation, flag(flags.jwks))) },
      introspect: (token) => (token === signed?.token ? signed.claims : undefined),
      authorizeExternally: (provider) => flag(flags.approvedBy).includes(provider),
      emulate: flag(flags.emulate),
      jwtHandler: flag(flags.jwtHandler),
      harmless: flag(flags.harmless),
      retranslate: true,
      limits,
    });
    const mesh = report.take(created, input.locate);
    if (!mesh) return;
    const path = target?.startsWith('/') ? target : `/${target}`;
    const port = flag(flags.port) ?? /:(\d+)$/.exec(host)?.[1];
    const answer = await mesh.send({
      scheme: scheme?.toLowerCase() === 'http' ? 'http' : 'https',
      port: port === undefined ? undefined : Number(port),
      serverName: flag(flags.serverName),
      clientCertificate: flag(flags.clientCertificate),
      sourceIp: flag(flags.sourceIp),
      gateway: flag(flags.gateway),
      gatewayIp: flag(flags.gatewayIp),
      viaLoadBalancer: flag(flags.viaLoadBalancer),
      method: method.toUpperCase(),
      host,
      sourcePrincipal: flag(flags.sourcePrincipal),
      ...withToken(path, flag(flags.header), signed?.token),
    });
    const response = withoutReceived(answer);
    if (response.status !== 200) report.raise(EXIT.no);
    if (json) terminal.printJson(response);
    else terminal.print(formatVerdict(response));
  },
};

/** The objects to simulate. With `--deployed` an APIRule only names the Services to make up. */
function clusterOf({ flag }: Invocation, input: ApiRuleInput): KubernetesObject[] {
  const gateway = defaultGatewayFor(flag(flags.domain), input.objects);
  if (!flag(flags.deployed)) return [...gateway, ...input.objects];
  return [
    ...gateway,
    ...makeMissingServices(input),
    ...input.objects.filter(({ kind }) => kind !== 'APIRule'),
  ];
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

function formatVerdict({
  status,
  decidedBy,
  reason,
  object,
  service,
  port,
  outcomes = [],
}: MeshResponse): string {
  const statusOf = (code: number | null): string =>
    code === 0 ? 'no answer' : String(code ?? 'undetermined');
  return [
    `${statusOf(status)}: ${reason}`,
    `  decided by: ${decidedBy}`,
    ...(object ? [`  object:     ${formatRef(object)}`] : []),
    ...(service ? [`  service:    ${service}`] : []),
    ...(port === undefined ? [] : [`  port:       ${port}`]),
    ...outcomes.map((one) => {
      const share = one.share === undefined ? 'some' : `${Math.round(one.share * 100)}%`;
      return `  ${`${share}:`.padEnd(11)} ${statusOf(one.status)}${one.service ? ` at ${one.service}` : ''}. ${one.reason}`;
    }),
  ]
    .map(printable)
    .join('\n');
}

/** What the workload receives holds the token, so it is not shown. */
function withoutReceived({ received: _, outcomes, ...rest }: MeshResponse): MeshResponse {
  return outcomes ? { ...rest, outcomes: outcomes.map(withoutReceived) } : rest;
}
