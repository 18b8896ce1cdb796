import { createReporter } from '../diagnostics/reporter.js';
import { type Diagnostic, fail, type InputCode, type Result, succeed } from '../diagnostics/result.js';
import { toJson } from '../json/to-json.js';
import { DEFAULT_LIMITS, type Limits } from '../limits.js';
import { dropMetadataNulls, findMetadataTypeFaults, isKubernetesObject, QUOTE_HINT } from './metadata.js';
import { type KubernetesObject, type ObjectMeta, refOf } from './object.js';

/** A plain copy of a caller's object, with well-typed metadata. Its other fields are still unchecked. */
export interface ClusterObject extends KubernetesObject {
  metadata: ObjectMeta;
}

/** The remedy for an item that does not say what it is. */
export const KIND_HINT =
  'Set apiVersion and kind. A client takes them off the items of a list, so pass the list itself, or add them to what an informer holds: { ...item, apiVersion, kind }.';

/** The refusal for `objects` that are not an array. */
export function notAnArray(): Result<never, 'input-invalid'> {
  const [message, hint] = ['Expected an array of objects.', 'Wrap a single object in an array.'];
  return fail([{ code: 'input-invalid', severity: 'error', message, path: [], hint }]);
}

/** Copies one object as plain JSON and checks the types of its metadata. */
export function readObject(
  input: unknown,
  limits: Limits = DEFAULT_LIMITS,
): Result<ClusterObject, InputCode> {
  const json = toJson(input, limits);
  if (!json.ok) {
    const named = isKubernetesObject(input) ? { object: refOf(input) } : {};
    return fail(json.diagnostics.map((diagnostic) => ({ ...diagnostic, ...named })));
  }
  const object = json.value;
  const diagnostics: Diagnostic<InputCode>[] = [];
  if (!isKubernetesObject(object)) {
    createReporter(diagnostics).error('input-invalid', [], 'Expected a Kubernetes object.', KIND_HINT);
    return fail(diagnostics);
  }
  for (const { path, message } of findMetadataTypeFaults(object.metadata)) {
    createReporter(diagnostics, refOf(object)).error('input-invalid', path, message, QUOTE_HINT);
  }
  if (diagnostics.length > 0) return fail(diagnostics);
  const metadata = object.metadata ?? {};
  dropMetadataNulls(metadata);
  return succeed(Object.assign(object, { metadata }));
}
