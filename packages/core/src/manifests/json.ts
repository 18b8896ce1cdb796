import type { JsonValue } from '../json/value.js';
import { limitExceeded } from '../limits.js';
import type { Source, SourceDocument } from './document.js';
import { locator, readYamlDocuments } from './yaml.js';

/**
 * The documents of a file. As in kubectl, leading JSON values are read as JSON, one after another, which
 * covers JSON Lines. The rest is YAML; that includes broken JSON, whose error YAML can place.
 */
export function* readDocuments(source: Source): Generator<SourceDocument> {
  const { text, limits } = source;
  const opening = /[ \t\n]*[[{]/y;
  let consumed = 0;
  while (opening.test(text)) {
    const start = opening.lastIndex - 1;
    const { end, tooDeep } = findEnd(text, start, limits.maxDepth);
    if (tooDeep) {
      source.report(end, limitExceeded('Nesting', 'maxDepth', limits));
      return;
    }
    const value = parseJson(text.slice(start, end));
    if (value === undefined) break;
    // Placing a field means building a YAML tree, so a very large value is placed by its start alone.
    yield {
      value,
      start,
      offsetOf: end - start > limits.maxYamlTokens ? () => start : locator(text, start, end),
    };
    consumed = opening.lastIndex = end;
  }
  yield* readYamlDocuments(source, consumed);
}

/** Where the bracket at `start` closes, or where the text ends or grows too deep. */
function findEnd(text: string, start: number, maxDepth: number): { end: number; tooDeep: boolean } {
  let depth = 0;
  let inString = false;
  for (let index = start; index < text.length; index++) {
    const character = text[index];
    if (character === '"') inString = !inString;
    else if (inString) index += character === '\\' ? 1 : 0;
    else if ((character === '{' || character === '[') && ++depth > maxDepth)
      return { end: index, tooDeep: true };
    else if ((character === '}' || character === ']') && --depth === 0)
      return { end: index + 1, tooDeep: false };
  }
  return { end: text.length, tooDeep: false };
}

function parseJson(text: string): JsonValue | undefined {
  try {
    return JSON.parse(text);
  } catch {
    return undefined; // The cause quotes the text, so it stops here.
  }
}
