import type { Diagnostic } from '../diagnostics/result.js';
import { type Limits, limitExceeded } from '../limits.js';

/** How far a scan of JSON text got. */
export interface Extent {
  /** Where the first bracket closes, or where the text ends or passes a bound. */
  end: number;
  /** About as many as `JSON.parse` would make: one for each opening bracket and comma. */
  values: number;
  isTooDeep: boolean;
}

/** Scans the list or object at `start` without building it. It does not check the syntax. */
export function measureJson(text: string, start: number, maxDepth: number, maxValues: number): Extent {
  let [depth, values, inString] = [0, 0, false];
  for (let index = start; index < text.length; index++) {
    const character = text[index];
    if (character === '"') inString = !inString;
    else if (inString) index += character === '\\' ? 1 : 0;
    else if (character === '}' || character === ']') {
      if (--depth === 0) return { end: index + 1, values, isTooDeep: false };
    } else if (character === ',' || character === '{' || character === '[') {
      const isTooDeep = character !== ',' && ++depth > maxDepth;
      if (++values > maxValues || isTooDeep) return { end: index, values, isTooDeep };
    }
  }
  return { end: text.length, values, isTooDeep: false };
}

/** The refusal for text whose values would fill the heap before anything could count them. Call it before `JSON.parse`. */
export function findJsonExcess(text: string, limits: Limits): Diagnostic<'limit-exceeded'> | undefined {
  if (text.length <= limits.maxValues) return undefined;
  const { values, isTooDeep } = measureJson(text, 0, limits.maxDepth, limits.maxValues);
  if (isTooDeep) return limitExceeded('Nesting', 'maxDepth', limits);
  return values > limits.maxValues ? limitExceeded('The number of values', 'maxValues', limits) : undefined;
}
