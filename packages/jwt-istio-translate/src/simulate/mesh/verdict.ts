import { printable } from '@pureplane/core';
import { groupBy, merge } from '../../collections.js';
import { isUnknown } from '../model/truth.js';
import { type Call, headerOf } from '../pipeline/call.js';
import { type Outcome, refAt } from '../pipeline/outcome.js';
import type { MeshResponse, MeshVerdict, ReceivedRequest } from './types.js';

/** An outcome as plain data, its explanation spelt out. */
export function toVerdict({ status, decidedBy, explain, target }: Outcome): MeshVerdict {
  const { reason, source } = explain();
  const verdict: MeshVerdict = { status, decidedBy, reason: printable(reason) };
  const object = refAt(source);
  if (object) verdict.object = object;
  // Oathkeeper is a workload too, but not one that a request is meant for.
  if (target && decidedBy !== 'oathkeeper') {
    verdict.service = target.destination.name;
    if (target.port !== undefined) verdict.port = target.port;
  }
  return verdict;
}

/** A request as a caller's function or a response shows it. */
export function toReceived(call: Call): ReceivedRequest {
  const [known, unknown]: [[string, string][], string[]] = [[], []];
  for (const [name, { isImplicit }] of call.headers) {
    const value = isImplicit ? undefined : headerOf(call, name);
    if (isUnknown(value)) unknown.push(name);
    else if (value !== undefined) known.push([name, value]);
  }
  const received = {
    method: call.method,
    host: call.host,
    path: call.path + call.query,
    headers: Object.fromEntries(known),
  };
  return unknown.length > 0 ? { ...received, undeterminedHeaders: unknown } : received;
}

function toPlainResponse(outcome: Outcome): MeshResponse {
  const response: MeshResponse = merge(toVerdict(outcome), {
    body: outcome.body ?? '',
    headers: { ...outcome.headers },
  });
  if (outcome.delivered) response.received = toReceived(outcome.delivered);
  return response;
}

/** An outcome as `send` gives it. */
export function toResponse(outcome: Outcome): MeshResponse {
  const response = toPlainResponse(outcome);
  if (outcome.branches === undefined) return response;
  const alike = groupBy(
    outcome.branches.map(({ outcome: one, share }) => ({ one: toPlainResponse(one), share })),
    ({ one }) => JSON.stringify({ ...one, reason: '', object: undefined }),
  );
  if (alike.size === 1) return response;
  const outcomes = [...alike.values()].flatMap((group) => {
    const share = group.reduce((sum, each) => sum + (each.share ?? Number.NaN), 0);
    return group.slice(0, 1).map(({ one }) => (Number.isNaN(share) ? one : { ...one, share }));
  });
  for (const key of ['service', 'port', 'received'] as const) {
    if (new Set(outcomes.map((one) => JSON.stringify(one[key]))).size > 1) delete response[key];
  }
  return { ...response, outcomes };
}
