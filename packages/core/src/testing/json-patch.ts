import jsonPatch from 'fast-json-patch';
import { jsonEqual, valueAt } from '../json/value.js';
import type { Operation } from '../plans/plan.js';
import { parsePointer } from '../plans/pointer.js';

/** The patched copy of a document, or the step that stopped it. */
export function applyJsonPatch(
  document: object,
  patch: readonly Operation[],
): { patched: unknown } | { refused: Operation } {
  let patched: unknown = jsonPatch.deepClone(document);
  for (const step of patch) {
    try {
      // The library's own test throws on a map that has the key `hasOwnProperty`.
      if (step.op !== 'test')
        patched = jsonPatch.applyOperation(patched, jsonPatch.deepClone(step), true).newDocument;
      else if (!jsonEqual(valueAt(patched, parsePointer(step.path)), step.value)) return { refused: step };
    } catch {
      return { refused: step }; // The cause quotes the whole document, so it stops here.
    }
  }
  return { patched };
}
