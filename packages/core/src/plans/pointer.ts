import jsonPatch from 'fast-json-patch';

/** The keys that a JSON Pointer names. */
export function parsePointer(pointer: string): string[] {
  return pointer.split('/').slice(1).map(jsonPatch.unescapePathComponent);
}

/** The JSON Pointer to the value under `keys`. */
export function formatPointer(keys: readonly string[]): string {
  return keys.map((key) => `/${jsonPatch.escapePathComponent(key)}`).join('');
}
