import {
  conclude,
  type Diagnostic,
  type FieldPath,
  fail,
  type Position,
  type Result,
  succeed,
} from '../diagnostics/result.js';
import { isRecord, type JsonValue } from '../json/value.js';
import { type LimitOptions, limitExceeded, resolveLimits } from '../limits.js';
import { visitItems } from '../objects/lists.js';
import { findMetadataTypeFaults, isKubernetesObject, QUOTE_HINT } from '../objects/metadata.js';
import { type KubernetesObject, refOf } from '../objects/object.js';
import { checkOptions, FLAG } from '../options.js';
import { utf8Length } from '../text/utf8.js';
import { decodeFile } from './decode.js';
import {
  DEFAULT_MANIFEST_LIMITS,
  type ManifestCode,
  type ManifestLimits,
  Source,
  type SourceDocument,
} from './document.js';
import { readDocuments } from './json.js';

/** An object and the way back to its place in the file. */
export interface LocatedManifest {
  readonly object: KubernetesObject;
  /** Where a field is written, or the nearest parent if it is absent. Takes a diagnostic's `path`. */
  locate(path?: Readonly<FieldPath>): Position;
}

/** Options of {@link parseManifests} and {@link locateManifests}. */
export interface ParseManifestsOptions extends LimitOptions<ManifestLimits> {
  /** Gives the objects that can be read although others cannot. Those are still errors: check `hasErrors`. */
  readonly skipInvalid?: boolean | undefined;
  /** Gives no objects and no errors for a file in which nothing looks like a manifest, such as Helm's values. */
  readonly skipForeign?: boolean | undefined;
  /** Gives an empty `PodList` or the like as an object, since it tells the other functions that there are none. */
  readonly keepEmptyLists?: boolean | undefined;
}

const MANIFEST_KEY = /\bapiVersion\b/;

type Report = (diagnostic: Diagnostic<ManifestCode>) => void;

/**
 * Reads a file as kubectl does: YAML documents, JSON, JSON Lines and lists, in UTF-8 or UTF-16.
 * Pass the bytes if you have them, so that the encoding can be detected.
 *
 * @example
 * const manifests = parseManifests(await readFile('app.yaml'));
 * if (manifests.ok) console.log(manifests.value.map((object) => object.kind));
 */
export function parseManifests(
  input: string | Uint8Array,
  options: ParseManifestsOptions = {},
): Result<KubernetesObject[], ManifestCode> {
  const located = locateManifests(input, options);
  if (!located.ok) return located;
  return succeed(
    located.value.map(({ object }) => object),
    located.diagnostics,
  );
}

/**
 * Like {@link parseManifests}, for tools that show a diagnostic at its line.
 *
 * @example
 * const [manifest] = unwrap(locateManifests(text));
 * manifest.locate(['spec', 'rules', 0]); // { line: 12, column: 7 }
 */
export function locateManifests(
  input: string | Uint8Array,
  options: ParseManifestsOptions = {},
): Result<LocatedManifest[], ManifestCode> {
  checkOptions(options, { skipInvalid: FLAG, skipForeign: FLAG, keepEmptyLists: FLAG });
  const opened = openSource(input, options);
  if (!opened.ok) return opened;
  const source = opened.value;
  const manifests: LocatedManifest[] = [];
  let hasManifest = false;
  for (const document of readDocuments(source)) {
    const item = (value: unknown, at: FieldPath): boolean => {
      if (!source.spend('maxObjects', 1, document.start)) return false;
      hasManifest ||= looksLikeManifest(value);
      const manifest = readManifest(value, at, document, source);
      if (manifest) manifests.push(manifest);
      return true;
    };
    const list = (value: Record<string, unknown>, items: readonly unknown[]): void => {
      if (options.keepEmptyLists && items.length === 0 && value.kind !== 'List' && isKubernetesObject(value))
        item(value, []);
    };
    const { value } = document;
    // kubectl refuses a bare array, but it is what `jq .items` leaves.
    const complete = Array.isArray(value)
      ? value.every((entry, index) => visitItems(entry, [index], { item, list }))
      : visitItems(value, [], { item, list });
    if (!complete) break;
  }
  const diagnostics = source.diagnostics.items;
  // What could not be parsed shows what it is only by its words.
  const isUnread = diagnostics.some(({ code }) => code === 'syntax-invalid' || code === 'limit-exceeded');
  if (options.skipForeign && !hasManifest && !(isUnread && MANIFEST_KEY.test(source.text)))
    return succeed([]);
  return (options.skipInvalid ? succeed : conclude)(manifests, diagnostics);
}

/**
 * Reads a file of any YAML or JSON documents, by kubectl's rules. Empty documents are left out.
 *
 * @example
 * const [kustomization] = unwrap(parseDocuments(await readFile('kustomization.yaml')));
 */
export function parseDocuments(
  input: string | Uint8Array,
  options: LimitOptions<ManifestLimits> = {},
): Result<JsonValue[], ManifestCode> {
  checkOptions(options, {});
  const source = openSource(input, options);
  if (!source.ok) return source;
  const values = Array.from(readDocuments(source.value), ({ value }) => value);
  return conclude(values, source.value.diagnostics.items);
}

function openSource(
  input: string | Uint8Array,
  options: LimitOptions<ManifestLimits>,
): Result<Source, ManifestCode> {
  const limits = resolveLimits(DEFAULT_MANIFEST_LIMITS, options.limits);
  if (typeof input !== 'string' && !ArrayBuffer.isView(input)) {
    const hint = "Pass the file's content.";
    return fail([
      { code: 'input-invalid', severity: 'error', message: 'Expected text or bytes.', path: [], hint },
    ]);
  }
  if (
    input.length > limits.maxInputBytes ||
    (typeof input === 'string' && utf8Length(input) > limits.maxInputBytes)
  ) {
    return fail([limitExceeded('The size of the file', 'maxInputBytes', limits)]);
  }
  const text = decodeFile(input);
  return text.ok ? succeed(new Source(text.value, limits)) : text;
}

/** A manifest that lacks its `kind` is still one. A Chart.yaml, which has only an `apiVersion`, is not. */
function looksLikeManifest(value: unknown): boolean {
  if (!isRecord(value)) return typeof value === 'string' && MANIFEST_KEY.test(value);
  return ['apiVersion', 'kind', 'metadata', 'spec'].filter((key) => key in value).length > 1;
}

function readManifest(
  item: unknown,
  at: FieldPath,
  document: SourceDocument,
  source: Source,
): LocatedManifest | undefined {
  const offsetOf = (path: Readonly<FieldPath>): number => document.offsetOf([...at, ...path]);
  if (!isKubernetesObject(item)) {
    const missing = isRecord(item)
      ? ['apiVersion', 'kind'].filter((key) => !item[key] || typeof item[key] !== 'string')
      : [];
    source.report(offsetOf([]), {
      code: 'object-invalid',
      severity: 'error',
      message: isRecord(item) ? `The object has no ${missing.join(' and no ')}.` : 'Expected an object.',
      path: [...at, ...missing.slice(0, 1)],
      hint: 'Every document needs an apiVersion and a kind. Is this file a Kubernetes manifest?',
    });
    return undefined;
  }
  const report: Report = (diagnostic) =>
    source.report(offsetOf(diagnostic.path), { ...diagnostic, object: refOf(item) });
  // kubectl goes on with the other objects of the file, so this one does not fail it.
  for (const { path, message } of findMetadataTypeFaults(item.metadata)) {
    report({ code: 'metadata-invalid', severity: 'warning', message, path, hint: QUOTE_HINT });
  }
  if (!checkNumbers(item, [], report)) return undefined;
  return { object: item, locate: (path = []) => source.positionOf(offsetOf(path)) };
}

/** kubectl keeps 64-bit integers exactly; a JavaScript number holds 53 bits. False if a number is infinite. */
function checkNumbers(value: unknown, path: FieldPath, report: Report): boolean {
  if (typeof value === 'number' && Math.abs(value) > Number.MAX_SAFE_INTEGER) {
    report({
      code: 'number-rounded',
      severity: Number.isFinite(value) ? 'warning' : 'error',
      message: 'The number is too large to keep all its digits.',
      path: [...path],
      hint: 'Quote it if it is an identifier.',
    });
    return Number.isFinite(value);
  }
  let isSound = true;
  if (typeof value === 'object' && value !== null) {
    for (const step of Array.isArray(value) ? value.keys() : Object.keys(value)) {
      const member: unknown = Reflect.get(value, step);
      if (typeof member === 'string') continue;
      path.push(step);
      if (!checkNumbers(member, path, report)) isSound = false;
      path.pop();
    }
  }
  return isSound;
}
