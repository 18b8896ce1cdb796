import type { Objects, Result } from '@pureplane/core';
import {
  capDiagnostics,
  checkOptions,
  isRecord,
  required,
  resolveLimits,
  succeed,
  TIME,
} from '@pureplane/core/internal';
import { DEFAULT_SIMULATION_LIMITS } from '../limits.js';
import { isAddress } from '../model/addresses.js';
import { answer, type Outcome, undetermined } from '../pipeline/outcome.js';
import { run } from '../pipeline/world.js';
import { CLUSTER_OPTIONS } from '../state/options.js';
import { readState, type StateCode, warningsOf } from '../state/state.js';
import { decide, startJourney } from './decide.js';
import { createRealWorld } from './real-world.js';
import type { Mesh, MeshOptions, MeshRequest, MeshResponse } from './types.js';
import { toResponse } from './verdict.js';

/**
 * Builds a mesh from a cluster's objects, or a repository's. APIRules are translated, unless their objects
 * are given. A Service counts as a workload with a sidecar unless its Pods or its Namespace say otherwise.
 *
 * @example
 * const mesh = unwrap(createMesh([apiRule, service], { now, jwks }));
 * const { status, reason } = await mesh.send({ method: 'GET', host: 'shop.example.com', path: '/orders' });
 * // 403, 'APIRule demo/shop needs a token, and there is none in the header authorization …'
 */
export function createMesh(objects: Objects, options: MeshOptions): Result<Mesh, StateCode> {
  checkOptions(options, { ...CLUSTER_OPTIONS, now: required(TIME) }, TypeError);
  const limits = resolveLimits(DEFAULT_SIMULATION_LIMITS, options.limits);
  const state = readState(objects, options, limits);
  if (!state.ok) return state;
  const { model, deployments, isAccepted } = state.value;
  const world = createRealWorld(options);
  const send = async (request: MeshRequest): Promise<MeshResponse> => {
    const refusal = refuseUnreadable(request, limits.maxRequestLength);
    if (refusal) return toResponse(refusal);
    const journey = startJourney(model, request, world);
    const outcome = await run(decide(request, journey));
    const doubt = journey.doubts.find(({ source }) => !source || !isAccepted(source.resource));
    return toResponse(doubt ? undetermined(doubt) : outcome);
  };
  return succeed({ send }, capDiagnostics([...state.diagnostics, ...warningsOf(deployments)], limits));
}

function refuseUnreadable(request: unknown, maxLength: number): Outcome | undefined {
  const given = isRecord(request) ? request : {};
  const { method, host, path, headers = {}, sourcePrincipal = '', serverName = '', gateway = '' } = given;
  const fields = isRecord(headers)
    ? Object.entries(headers).flatMap(([name, value = []]) => [name, value].flat())
    : [headers];
  const texts = [method, host, path, sourcePrincipal, serverName, gateway, ...fields];
  const refuse = (reason: string, status = 400): Outcome => answer('gateway', status, () => reason);
  // A Headers or a Map would be read as no headers at all.
  if (!isRecord(headers) || Symbol.iterator in headers || !texts.every((text) => typeof text === 'string'))
    return refuse(
      'A request needs method, host and path as strings, and headers as a plain object of strings.',
    );
  const {
    scheme = 'https',
    port = 1,
    sourceIp,
    gatewayIp,
    clientCertificate = false,
    viaLoadBalancer = false,
  } = given;
  if (scheme !== 'https' && scheme !== 'http') return refuse("The scheme must be 'https' or 'http'.");
  if (!Number.isInteger(port)) return refuse('The port must be a whole number.');
  if (typeof clientCertificate !== 'boolean' || typeof viaLoadBalancer !== 'boolean')
    return refuse('clientCertificate and viaLoadBalancer must be true or false.');
  if ([sourceIp, gatewayIp].some((ip) => ip !== undefined && (typeof ip !== 'string' || !isAddress(ip))))
    return refuse('sourceIp and gatewayIp must be IP addresses.');
  const isShort = texts.reduce((length, text) => length + text.length, 0) <= maxLength;
  return isShort ? undefined : refuse(`The request exceeds the limit maxRequestLength (${maxLength}).`, 431);
}
