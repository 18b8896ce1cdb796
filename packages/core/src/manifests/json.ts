import { measureJson, tryParseJson } from '../json/scan.js';
import { limitExceeded } from '../limits.js';
import type { Source, SourceDocument } from './document.js';
import { readYamlDocuments } from './yaml.js';
import { locator } from './yaml-locate.js';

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
    const { end, values, depth } = measureJson(text, start, limits.maxDepth, limits.maxFileValues);
    if (depth > limits.maxDepth) source.stop(end, limitExceeded('Nesting', 'maxDepth', limits));
    if (!source.spend('maxFileValues', values, end)) return;
    const value = tryParseJson(text.slice(start, end));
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
