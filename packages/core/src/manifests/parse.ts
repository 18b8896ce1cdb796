import {
  conclude,
  type Diagnostic,
  type FieldPath,
  fail,
  type Position,
  type Result,
  succeed,
} from '../diagnostics/result.js';
import { isRecord } from '../json/value.js';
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
}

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
  checkOptions(options, { skipInvalid: FLAG });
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
  if (!text.ok) return text;

  const source = new Source(text.value, limits);
  const manifests: LocatedManifest[] = [];
  for (const document of readDocuments(source)) {
    const take = (item: unknown, at: FieldPath): boolean => {
      if (!source.spend('maxObjects', 1, document.start)) return false;
      const manifest = readManifest(item, at, document, source);
      if (manifest) manifests.push(manifest);
      return true;
    };
    const { value } = document;
    // kubectl refuses a bare array, but it is what `jq .items` leaves.
    const complete = Array.isArray(value)
      ? value.every((item, index) => visitItems(item, [index], { item: take }))
      : visitItems(value, [], { item: take });
    if (!complete) break;
  }
  return (options.skipInvalid ? succeed : conclude)(manifests, source.diagnostics.items);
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
    for (const [step, member] of Array.isArray(value) ? value.entries() : Object.entries(value)) {
      path.push(step);
      if (!checkNumbers(member, path, report)) isSound = false;
      path.pop();
    }
  }
  return isSound;
}
