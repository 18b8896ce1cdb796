import { splitHost } from '../model/hosts.js';
import { type Model, OATHKEEPER_HOST } from '../model/model.js';
import { passOathkeeper } from '../oathkeeper/oathkeeper.js';
import { type Call, type Header, withTarget } from '../pipeline/call.js';
import { callDirectly } from '../pipeline/caller.js';
import type { Application } from '../pipeline/delivery.js';
import { enter } from '../pipeline/gateway.js';
import { answer, type Journey, type Outcome } from '../pipeline/outcome.js';
import type { Steps, World } from '../pipeline/world.js';
import type { MeshRequest } from './types.js';

const application: Application = ({ destination, workload }, call, journey) =>
  destination.host === OATHKEEPER_HOST ? passOathkeeper(workload, call, journey) : undefined;

/** The start of a request's way through a model. */
export function startJourney(model: Model, { sourceIp, gatewayIp }: MeshRequest, world: World): Journey {
  return {
    model,
    world,
    sourceIp,
    gatewayIp,
    doubts: [...model.doubts],
    absences: [],
    trail: [],
    cors: undefined,
  };
}

/** Takes a request through the chain of proxies on its way. The first refusal is final. */
export function* decide(request: MeshRequest, journey: Journey): Steps<Outcome> {
  const { sourcePrincipal, viaLoadBalancer = false, port } = request;
  const isDirect = sourcePrincipal !== undefined || viaLoadBalancer;
  const call = toCall(request, request.scheme ?? (isDirect ? 'http' : 'https'));
  if (call === undefined)
    return answer('gateway', 400, () => 'Envoy refuses a header that has a line break or a null character.');
  if (isDirect) {
    const principal = viaLoadBalancer ? '' : (sourcePrincipal ?? '');
    return yield* callDirectly(
      { principal, port, isFromOutside: viaLoadBalancer },
      call,
      journey,
      application,
    );
  }
  const dial = {
    port: port ?? (call.scheme === 'https' ? 443 : 80),
    serverName: request.serverName?.toLowerCase() ?? splitHost(call.host).name,
    clientCertificate: request.clientCertificate === true,
    gateway: request.gateway,
  };
  return yield* enter(dial, call, journey, application);
}

function toCall(
  { method, host, path, headers: given = {} }: MeshRequest,
  scheme: Call['scheme'],
): Call | undefined {
  const headers = new Map<string, Header>();
  for (const [written, sent = []] of Object.entries(given)) {
    const name = written.toLowerCase();
    const values = (typeof sent === 'string' ? [sent] : sent).map((value) =>
      value.replace(/^[ \t]+/, '').trimEnd(),
    );
    if (/[\0\r\n]/.test(String(sent))) return undefined;
    if (values.length > 0)
      headers.set(name, { values: [...(headers.get(name)?.values ?? []), ...values], from: 'client' });
  }
  return withTarget({ method, scheme, host, path, query: '', headers }, path);
}
