import {
  DEFAULT_LIMITS,
  type Diagnostic,
  formatPath,
  type LimitOptions,
  type Result,
  refOf,
} from '@pureplane/core';
import {
  annotationBytes,
  checkOptions,
  conclude,
  createReporter,
  fail,
  MAX_ANNOTATION_BYTES,
  oneOf,
  resolveLimits,
} from '@pureplane/core/internal';
import type { ApiRuleCode } from '../codes.js';
import { findFaults } from '../schema/check.js';
import { DEFINITIONS } from '../schema/definitions.js';
import { SAVED_FIELDS_ANNOTATION } from '../schema/names.js';
import {
  findUnknownFields,
  openEnvelope,
  readContent,
  readMetadata,
  warnOfUnknownFields,
} from '../schema/read.js';
import type { ApiRule, ApiRuleOf, ApiRuleVersion } from '../schema/types.js';
import { API_RULE_VERSIONS, parseVersion, versionOf } from '../schema/versions.js';
import { annotationPath } from './context.js';
import { convert } from './route.js';
import { isMarkedIncomplete } from './saved.js';

/** Options of {@link convertApiRule}. */
export interface ConvertApiRuleOptions extends LimitOptions {
  /**
   * What to do about a rule that the target version cannot show. With `omit`, the default, the result has every
   * field but `rules`, and the original is kept in an annotation. With `fail`, it is an error.
   */
  readonly unconvertibleRules?: 'omit' | 'fail' | undefined;
}

/**
 * Converts an APIRule between any two versions, as a conversion webhook does. What the target cannot show is
 * kept in annotations and returns on the way back, unless it was edited in between. Each loss or change of
 * meaning is a warning. To move a manifest off v1beta1 for good, use `migrateApiRule`.
 *
 * @example
 * const result = convertApiRule(manifest, 'v2');
 * if (result.ok) console.log(result.value.spec.hosts); // ['shop.example.com']
 */
export function convertApiRule<Version extends ApiRuleVersion>(
  input: unknown,
  to: Version,
  options?: ConvertApiRuleOptions,
): Result<ApiRuleOf<Version>, ApiRuleCode>;
export function convertApiRule(
  input: unknown,
  to: ApiRuleVersion,
  options: ConvertApiRuleOptions = {},
): Result<ApiRule, ApiRuleCode> {
  checkOptions(options, { unconvertibleRules: oneOf('omit', 'fail') });
  const limits = resolveLimits(DEFAULT_LIMITS, options.limits);
  const diagnostics: Diagnostic<ApiRuleCode>[] = [];
  if (parseVersion(to) === undefined) {
    createReporter(diagnostics).error(
      'version-unsupported',
      [],
      'The target is not a version of APIRule.',
      `Convert to one of ${API_RULE_VERSIONS.join(', ')}.`,
    );
    return fail(diagnostics);
  }
  const envelope = openEnvelope(input);
  if (!envelope.ok) return envelope;
  const metadata = readMetadata(envelope.value, limits);
  if (!metadata.ok) return metadata;
  const { apiRule, faults } = readContent(envelope.value, metadata.value, limits, true);
  if (faults.length > 0) return fail([...faults, ...findUnknownFields(input)]);
  if (!checkComplete(apiRule, diagnostics)) return fail(diagnostics);
  warnOfUnknownFields(envelope.value, createReporter(diagnostics, refOf(apiRule)).warning);
  const converted = convert(apiRule, to, limits, diagnostics);
  checkAnnotationSize(converted, diagnostics);
  checkOutput(converted, diagnostics);
  if (options.unconvertibleRules === 'fail') {
    for (const found of diagnostics) if (found.code === 'rule-unconvertible') found.severity = 'error';
  }
  return conclude(converted, diagnostics);
}

/** Refuses a view that was served without its saved copies: converting it back would lose them for good. */
export function checkComplete(apiRule: ApiRule, diagnostics: Diagnostic<ApiRuleCode>[]): boolean {
  if (!isMarkedIncomplete(apiRule.metadata.annotations)) return true;
  createReporter(diagnostics, refOf(apiRule)).error(
    'view-incomplete',
    annotationPath(SAVED_FIELDS_ANNOTATION),
    'This view lacks fields for which the annotations had no room, so it cannot be converted back.',
    'Read and write the APIRule in the version in which it is stored.',
  );
  return false;
}

/** Whether the API server would refuse these annotations for their size. */
export function isOversized(annotations: Readonly<Record<string, string>> = {}): boolean {
  // A UTF-16 unit takes at most three bytes, so most objects need no counting.
  let units = 0;
  for (const key in annotations) units += key.length + (annotations[key]?.length ?? 0);
  return units * 3 > MAX_ANNOTATION_BYTES && annotationBytes(annotations) > MAX_ANNOTATION_BYTES;
}

/** Refuses a result whose annotations the API server would not take. A saved copy is never cut short. */
export function checkAnnotationSize(apiRule: ApiRule, diagnostics: Diagnostic<ApiRuleCode>[]): boolean {
  const { annotations } = apiRule.metadata;
  if (!isOversized(annotations)) return true;
  createReporter(diagnostics, refOf(apiRule)).error(
    'annotations-too-large',
    ['metadata', 'annotations'],
    `With the saved copy of the spec, the annotations take ${annotationBytes(annotations)} bytes; the API server allows ${MAX_ANNOTATION_BYTES}.`,
    'Split the APIRule, or remove a large annotation such as kubectl’s last-applied-configuration.',
  );
  return false;
}

/** The API server stores what a webhook returns without validating it, and then refuses later updates. */
export function checkOutput(apiRule: ApiRule, diagnostics: Diagnostic<ApiRuleCode>[]): void {
  if (apiRule.spec === undefined) return;
  const version = versionOf(apiRule);
  for (const { path, message, hint } of findFaults(
    DEFINITIONS[version].properties.spec,
    apiRule.spec,
    ['spec'],
    false,
  )) {
    const isExplained =
      formatPath(path) === 'spec.rules' && diagnostics.some(({ code }) => code === 'rule-unconvertible');
    if (isExplained) continue;
    createReporter(diagnostics, refOf(apiRule)).warning(
      'output-invalid',
      path,
      `The result is not valid ${version}: ${message}`,
      hint,
    );
  }
}
