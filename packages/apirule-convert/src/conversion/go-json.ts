import { compareUtf8, escapeLikeGo, isRecord } from '@pureplane/core/internal';

const INTEGER_KEY = /[{,]"\d+":/;

/** JSON as Go writes it, so that our annotations equal upstream's byte for byte. Maps must be sorted already. */
export function toGoJson(value: unknown): string {
  const text = JSON.stringify(value);
  return escapeLikeGo(INTEGER_KEY.test(text) ? stringifyResorted(value) : text);
}

/** JavaScript moves integer keys to the front of an object, whatever the order in which they were set. */
function stringifyResorted(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(stringifyResorted).join(',')}]`;
  if (!isRecord(value)) return JSON.stringify(value);
  const keys = Object.keys(value).filter((key) => value[key] !== undefined);
  if (/^\d+$/.test(keys[0] ?? '')) keys.sort(compareUtf8);
  return `{${keys.map((key) => `${JSON.stringify(key)}:${stringifyResorted(value[key])}`).join(',')}}`;
}
