import type { JsonObject, Limits } from '@pureplane/core';
import { isRecord, toJson, valueAt } from '@pureplane/core/internal';
import type { RequestAttributes } from '../model/attributes.js';
import { RBAC_GROUP, REVIEW_GROUP } from '../model/names.js';

const OWNERS = /"(?:\/metadata\/)?(?:finalizers|ownerReferences)\b/;
const GRANTS = /"\/?(?:rules|subjects|roleRef|aggregationRule|labels|annotations)\b/;
const NOTHING: Readonly<Record<string, unknown>> = {};

/** Whether a request writes an object. Those of two API groups only ask a question. */
export function storesObject({ verb, apiGroup, resourceRequest }: RequestAttributes): boolean {
  const isWrite = verb === 'create' || verb === 'update' || verb === 'patch';
  return isWrite && resourceRequest && apiGroup !== REVIEW_GROUP && apiGroup !== 'authentication.k8s.io';
}

/** The parts of a written object that take further permissions. The response is whole even after a patch. */
export function readWritten(
  { requestObject, responseObject }: Readonly<Record<string, unknown>>,
  request: RequestAttributes,
  limits: Limits,
): JsonObject | undefined {
  const isAnswered = isRecord(responseObject) && responseObject.kind !== 'Status';
  const object = isAnswered ? responseObject : requestObject;
  if (!isRecord(object)) return undefined;
  const { name, generateName, ownerReferences } = isRecord(object.metadata) ? object.metadata : NOTHING;
  const { rules, roleRef, aggregationRule } = request.apiGroup === RBAC_GROUP ? object : NOTHING;
  const signerName = request.subresource === 'approval' ? valueAt(object, ['spec', 'signerName']) : undefined;
  const kept = Object.entries({
    name,
    generateName,
    ownerReferences,
    rules,
    roleRef,
    aggregationRule,
    signerName,
  }).filter(([, value]) => value != null);
  const copy = toJson(Object.fromEntries(kept), limits);
  if (!copy.ok || !isRecord(copy.value)) return undefined;
  const sent = request.verb === 'patch' && requestObject != null ? toJson(requestObject, limits) : undefined;
  const patch = sent?.ok ? JSON.stringify(sent.value) : '';
  if (request.verb === 'patch' && !isAnswered && rules == null && roleRef == null)
    copy.value.isPartial = true;
  if (patch.includes('ownerReferences')) copy.value.patchesOwners = true;
  if (OWNERS.test(patch) && !GRANTS.test(patch)) copy.value.isOwnersOnly = true;
  return copy.value;
}
