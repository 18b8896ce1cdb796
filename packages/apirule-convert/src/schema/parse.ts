import {
  DEFAULT_LIMITS,
  type Diagnostic,
  type LimitOptions,
  type Limits,
  type Result,
  refOf,
} from '@pureplane/core';
import {
  boundJsonBytes,
  CappedList,
  checkOptions,
  conclude,
  createReporter,
  fail,
  isKubernetesObject,
  isRecord,
  resolveLimits,
  toJson,
  UNLIMITED,
} from '@pureplane/core/internal';
import type { ApiRuleCode } from '../codes.js';
import { blocksCel, type Fault, findFaults, noteUnknownMembers } from './check.js';
import { DEFINITIONS } from './definitions.js';
import { pruneAndCheckMetadata, withOwnersFilled } from './metadata.js';
import { type Envelope, openEnvelope, readContent, readMetadata } from './read.js';
import type { ApiRule, ValidApiRule } from './types.js';
import { originalVersionOf } from './versions.js';

const LEGACY_VIEW_HINT =
  'This is a view of an APIRule that is still v1beta1, and cannot show its rules. Migrate it.';
const ROOT_FIELDS = ['apiVersion', 'kind', 'metadata', 'spec', 'status'];

/**
 * The API server's verdict on creating an APIRule of any version: one error for each rejected path, CEL rules
 * included, and a warning for each unknown field. The value is the object as the server would keep it, so
 * without unknown fields, nulls and `status`.
 *
 * @example
 * const result = parseApiRule(manifest);
 * if (!result.ok) console.error(result.diagnostics.map(formatDiagnostic).join('\n'));
 * // error[value-unsupported] APIRule demo/shop spec.rules[0].methods[0]: "get" is not supported.
 * //   hint: Did you mean "GET"?
 */
export function parseApiRule(input: unknown, options: LimitOptions = {}): Result<ValidApiRule, ApiRuleCode> {
  checkOptions(options, {});
  return parseWithin(input, resolveLimits(DEFAULT_LIMITS, options.limits));
}

/** {@link parseApiRule} for a caller that has resolved its limits. */
export function parseWithin(input: unknown, limits: Limits): Result<ValidApiRule, ApiRuleCode> {
  if (boundJsonBytes(input, limits) < Infinity) return parsePlain(input, limits);
  const json = toJson(input, limits);
  if (json.ok) return parsePlain(json.value, limits);
  const named = isKubernetesObject(input) ? { object: refOf(input) } : {};
  return fail(json.diagnostics.map((diagnostic) => ({ ...diagnostic, ...named })));
}

/** Parses plain JSON that is within the limits, and leaves it untouched. */
function parsePlain(json: unknown, limits: Limits): Result<ValidApiRule, ApiRuleCode>;
function parsePlain(json: unknown, limits: Limits): Result<ApiRule, ApiRuleCode> {
  const envelope = openEnvelope(json);
  if (!envelope.ok) return envelope;
  const { version, spec } = envelope.value;
  const metadata = readMetadata({ version, metadata: withOwnersFilled(envelope.value.metadata) }, limits);
  const outer = new CappedList<Fault>(limits);
  noteUnknownMembers(isRecord(json) ? json : {}, ROOT_FIELDS, [], outer);
  if (metadata.ok) pruneAndCheckMetadata(metadata.value, outer);
  const faults = [...outer.items, ...findContentFaults(envelope.value, limits)];
  // The limits have held for the whole object, so reading its spec cannot exceed them.
  const { apiRule } = readContent(
    { version, spec, status: undefined },
    metadata.ok ? metadata.value : {},
    UNLIMITED,
    false,
  );
  const diagnostics: Diagnostic<ApiRuleCode>[] = metadata.diagnostics;
  if (faults.length === 0) return conclude(apiRule, diagnostics);
  const object = refOf(isKubernetesObject(json) ? json : apiRule);
  const report = createReporter(diagnostics, object);
  const skipsCel = faults.some(blocksCel);
  const isLegacyView = version !== 'v1beta1' && originalVersionOf(apiRule) === 'v1beta1';
  const rejected = new Set<string>();
  for (const { code, path, message, hint } of faults) {
    const place = JSON.stringify(path);
    if (code === 'field-unknown') {
      report.warning(code, path, message, hint);
    } else if (code === 'cel-rule-failed' && skipsCel) {
      // The server would not name this path yet, but its owner may as well hear of it now.
      report.info(
        'cel-rule-skipped',
        path,
        `Once the errors are fixed, this will fail too: ${message}`,
        hint,
      );
    } else if (!rejected.has(place)) {
      rejected.add(place);
      report.error(
        code,
        path,
        message,
        isLegacyView && path.join() === 'spec,rules' ? LEGACY_VIEW_HINT : hint,
      );
    }
  }
  return conclude(apiRule, diagnostics);
}

function findContentFaults({ version, spec, status }: Envelope, limits: Limits): Fault[] {
  const definition = DEFINITIONS[version];
  const faults = findFaults(definition, { spec }, [], true, limits);
  if (status == null) return faults;
  // A status is pruned with the rest, and then discarded before validation.
  const inStatus = findFaults(definition.properties.status, status, ['status'], true, limits);
  return [...faults, ...inStatus.filter(({ code }) => code === 'field-unknown')];
}
