import { type ScalarTag, stringify } from 'yaml';
import { conclude, type Diagnostic, type Result } from '../diagnostics/result.js';
import { toJson } from '../json/to-json.js';
import { DEFAULT_LIMITS, type LimitOptions, resolveLimits } from '../limits.js';
import type { ObjectLike } from '../objects/object.js';
import { notAnArray } from '../objects/read.js';
import { checkOptions } from '../options.js';
import { unicodeEscape } from '../text/printable.js';
import type { ManifestCode } from './document.js';
import { resolvePlainScalar } from './scalars.js';

// Go's parser refuses these characters unescaped, or takes them for line breaks. The bidirectional
// controls would reorder what a reviewer sees.
const NEEDS_ESCAPE = /[\u007f-\u009f\u2028\u2029\ufeff\ufffe\uffff\p{Bidi_Control}]/gu;
// Text to kubectl, but a time, a date or a marker to other YAML 1.1 readers.
const AMBIGUOUS = /^(?:<<|=|[-+]?\d[\d_]*:[\d:._]+|\d{4}-\d\d?-\d\d?(?:[Tt ].*)?)$/;
// Controls, and the white space that block scalars get wrong in one parser or another.
const FRAGILE = /[^\P{Cc}\n]|^\s|[^\S\n]\n|[^\S\n]$|\n\n$/u;

/** Writes in double quotes whatever kubectl would not read back as the same text. */
const quotedText: ScalarTag = {
  tag: 'tag:yaml.org,2002:str',
  default: true,
  identify: (value) =>
    typeof value === 'string' &&
    (resolvePlainScalar(value) !== value ||
      AMBIGUOUS.test(value) ||
      value.search(NEEDS_ESCAPE) >= 0 ||
      FRAGILE.test(value)),
  resolve: (text) => text,
  stringify: ({ value }) => JSON.stringify(value).replace(NEEDS_ESCAPE, unicodeEscape),
};

/**
 * Writes objects as YAML documents that kubectl reads back unchanged.
 *
 * @example
 * unwrap(stringifyManifests([{ apiVersion: 'v1', kind: 'ConfigMap', data: { debug: 'on' } }]));
 * // 'apiVersion: v1\nkind: ConfigMap\ndata:\n  debug: "on"\n'
 */
export function stringifyManifests(
  objects: readonly ObjectLike[],
  options: LimitOptions = {},
): Result<string, ManifestCode> {
  checkOptions(options, {});
  const limits = resolveLimits(DEFAULT_LIMITS, options.limits);
  if (!Array.isArray(objects)) return notAnArray();
  const diagnostics: Diagnostic<ManifestCode>[] = [];
  const documents = objects.map((object, index) => {
    const json = toJson(object, limits);
    for (const found of json.diagnostics) diagnostics.push({ ...found, path: [index, ...found.path] });
    if (!json.ok) return '';
    return stringify(json.value, {
      customTags: (tags) => [quotedText, ...tags],
      aliasDuplicateObjects: false,
      doubleQuotedAsJSON: true,
      lineWidth: 0,
    });
  });
  return conclude(documents.join('---\n'), diagnostics);
}
