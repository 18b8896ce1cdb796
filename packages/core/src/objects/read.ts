import { createReporter } from '../diagnostics/reporter.js';
import { type Diagnostic, fail, type InputCode, type Result, succeed } from '../diagnostics/result.js';
import { toJson } from '../json/to-json.js';
import { DEFAULT_LIMITS, type Limits, limitExceeded } from '../limits.js';
import { visitItems } from './lists.js';
import { dropMetadataNulls, findMetadataTypeFaults, isKubernetesObject, QUOTE_HINT } from './metadata.js';
import { type KubernetesObject, type ObjectMeta, refOf } from './object.js';

/** A plain copy of a caller's object, with well-typed metadata. Its other fields are still unchecked. */
export interface ClusterObject extends KubernetesObject {
  metadata: ObjectMeta;
}

const KIND_HINT = 'Set apiVersion and kind. Items that a client took out of a list lack them: pass the list.';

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

/**
 * Copies the objects that `isWanted` picks from a caller's list, opening list objects on the way.
 * One that cannot be read is left out with an `object-ignored` warning; code that must know the whole
 * cluster before it acts has to check for that. It fails only for a limit, or when given no list.
 */
export function readObjects(
  objects: unknown,
  isWanted: (apiVersion: string, kind: string) => boolean,
  limits: Limits = DEFAULT_LIMITS,
): Result<ClusterObject[], InputCode> {
  if (!Array.isArray(objects)) return notAnArray();
  const diagnostics: Diagnostic<InputCode>[] = [];
  const report = createReporter(diagnostics);
  const wanted: ClusterObject[] = [];
  let seen = 0;
  const take = (item: unknown, path: (string | number)[]): boolean => {
    if (++seen > limits.maxObjects) {
      diagnostics.push(limitExceeded('The number of objects', 'maxObjects', limits));
      return false;
    }
    if (!isKubernetesObject(item)) {
      report.warning('object-ignored', path, 'Ignored, since it is not a Kubernetes object.', KIND_HINT);
      return true;
    }
    if (!isWanted(item.apiVersion, item.kind)) return true;
    const read = readObject(item, limits);
    if (read.ok) wanted.push(read.value);
    for (const diagnostic of read.diagnostics) {
      if (diagnostic.code === 'limit-exceeded') {
        diagnostics.push(diagnostic);
        return false;
      }
      const message = `${diagnostic.message} The object was ignored.`;
      diagnostics.push({ ...diagnostic, code: 'object-ignored', severity: 'warning', message });
    }
    return true;
  };
  const complete = objects.every((entry: unknown, index) => visitItems(entry, [index], take));
  return complete ? succeed(wanted, diagnostics) : fail(diagnostics);
}
