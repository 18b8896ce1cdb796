import type { InputCode, ObjectLike, Result } from '@pureplane/core';
import { isRecord, resolveLimits, succeed } from '@pureplane/core/internal';
import { merge } from '../collections.js';
import { DEFAULT_SIMULATION_LIMITS } from './limits.js';
import type { Mesh, MeshOptions, MeshResponse } from './mesh-types.js';
import { readModel } from './model/model.js';
import { decide, type MeshRequest } from './pipeline/decide.js';
import type { Outcome } from './pipeline/outcome.js';
import { createRealWorld, toReceived } from './pipeline/real-world.js';
import { run } from './pipeline/world.js';
import { toVerdict } from './verdict.js';

/**
 * Builds a mesh from VirtualServices, RequestAuthentications, AuthorizationPolicies, Oathkeeper Rules and
 * the Services that they point at. A Service counts as a workload with a sidecar unless its Pods are given.
 *
 * @example
 * const mesh = unwrap(createMesh([...listObjects(translation), service], { now, jwks }));
 * const { status, reason } = await mesh.send({ method: 'GET', host: 'shop.example.com', path: '/orders' });
 * // 403, 'AuthorizationPolicy demo/shop- needs a token, and there is none in the header authorization …'
 */
export function createMesh(objects: readonly ObjectLike[], options: MeshOptions): Result<Mesh, InputCode> {
  const limits = resolveLimits(DEFAULT_SIMULATION_LIMITS, options.limits);
  const model = readModel(objects, limits);
  if (!model.ok) return model;
  const world = createRealWorld(options);
  const send = async (request: MeshRequest): Promise<MeshResponse> => {
    const outcome =
      refuseUnreadable(request, limits.maxRequestLength) ?? (await run(decide(model.value, request, world)));
    const { body = '', headers, delivered } = outcome;
    const response: MeshResponse = merge(toVerdict(outcome), { body, headers: { ...headers } });
    if (delivered) response.received = toReceived(delivered);
    return response;
  };
  return succeed({ send }, model.diagnostics);
}

function refuseUnreadable(request: unknown, maxLength: number): Outcome | undefined {
  const { method, host, path, headers = {}, sourcePrincipal = '' } = isRecord(request) ? request : {};
  const fields = isRecord(headers)
    ? Object.entries(headers).flatMap(([name, value = []]) => [name, value].flat())
    : [headers];
  const texts = [method, host, path, sourcePrincipal, ...fields];
  // A Headers or a Map would be read as no headers at all.
  if (!isRecord(headers) || Symbol.iterator in headers || !texts.every((text) => typeof text === 'string')) {
    const explain = (): string =>
      'A request needs method, host and path as strings, and headers as a plain object of strings.';
    return { decidedBy: 'gateway', status: 400, explain };
  }
  if (texts.reduce((length, text) => length + text.length, 0) <= maxLength) return undefined;
  return {
    decidedBy: 'gateway',
    status: 431,
    explain: () => `The request exceeds the limit maxRequestLength (${maxLength}).`,
  };
}
