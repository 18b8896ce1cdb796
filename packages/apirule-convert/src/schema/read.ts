import {
  DEFAULT_LIMITS,
  type Diagnostic,
  type InputCode,
  type Limits,
  type ObjectMeta,
  type Result,
  refOf,
} from '@pureplane/core';
import {
  conclude,
  createReporter,
  fail,
  isKubernetesObject,
  quote,
  type Report,
  readObject,
  succeed,
} from '@pureplane/core/internal';
import { findFaults } from './check.js';
import { DEFINITIONS } from './definitions.js';
import { type ReadCode, readField, startReading } from './read-field.js';
import type { ApiRule, ApiRuleVersion } from './types.js';
import {
  API_GROUP,
  API_RULE_VERSIONS,
  apiVersionOf,
  assemble,
  KIND,
  parseApiVersion,
  V1ALPHA1,
} from './versions.js';

/** The codes of {@link readApiRule}. */
export type ReadApiRuleCode = ReadCode | InputCode | 'kind-unsupported' | 'version-unsupported';

/** An APIRule whose version is known, and whose content has not been looked at. */
export interface Envelope {
  version: ApiRuleVersion;
  metadata: unknown;
  spec: unknown;
  status: unknown;
}

/** Finds out whether a value is an APIRule, and of which version. */
export function openEnvelope(input: unknown): Result<Envelope, ReadApiRuleCode> {
  const diagnostics: Diagnostic<ReadApiRuleCode>[] = [];
  if (!isKubernetesObject(input)) {
    const hint = `Pass one object with apiVersion ${API_GROUP}/<version> and kind ${KIND}.`;
    createReporter(diagnostics).error('input-invalid', [], 'Expected a Kubernetes object.', hint);
    return fail(diagnostics);
  }
  const { apiVersion, kind, metadata, spec, status } = input;
  const version = parseApiVersion(apiVersion);
  if (kind === KIND && version !== undefined)
    return succeed({ version, metadata, spec, status }, diagnostics);
  const report = createReporter(diagnostics, refOf(input));
  if (kind !== KIND) {
    report.error('kind-unsupported', ['kind'], `The kind is ${quote(kind)}.`, `Pass an ${KIND}.`);
  } else if (apiVersion === V1ALPHA1) {
    const message = 'No release serves v1alpha1 any more.';
    report.error('version-unsupported', ['apiVersion'], message, 'Migrate the manifest to v2.');
  } else {
    const hint = `Use one of ${API_RULE_VERSIONS.map(apiVersionOf).join(', ')}.`;
    report.error(
      'version-unsupported',
      ['apiVersion'],
      `${quote(apiVersion)} is not a version of ${KIND}.`,
      hint,
    );
  }
  return fail(diagnostics);
}

/** Copies `metadata` as plain JSON, checking its types. */
export function readMetadata(
  { version, metadata }: Pick<Envelope, 'version' | 'metadata'>,
  limits: Limits,
): Result<ObjectMeta, InputCode> {
  const read = readObject({ apiVersion: apiVersionOf(version), kind: KIND, metadata }, limits);
  return read.ok ? succeed(read.value.metadata, read.diagnostics) : read;
}

/** Copies all that can be read of an APIRule's spec and status, and lists the faults of the spec. */
export function readContent(
  { version, spec, status }: Omit<Envelope, 'metadata'>,
  metadata: ObjectMeta,
  limits: Limits,
  dropsEmpty: boolean,
): { apiRule: ApiRule; faults: Diagnostic<ReadApiRuleCode>[] } {
  const { properties } = DEFINITIONS[version];
  const reading = startReading(limits, dropsEmpty, ['spec']);
  const apiRule = assemble(
    version,
    metadata,
    readField(properties.spec, spec, reading),
    // Controllers leave filler such as `state: ""` in a status. That is no fault of the object's owner.
    status == null ? undefined : readField(properties.status, status, startReading(limits, true, ['status'])),
  );
  return { apiRule, faults: reading.faults.items.map((fault) => ({ ...fault, object: refOf(apiRule) })) };
}

/**
 * Reads an APIRule as a controller does: a typed copy, with its status, that need not satisfy the schema.
 * It fails only for a value of the wrong type or an unknown method, and costs far less than `parseApiRule`.
 */
export function readApiRule(
  input: unknown,
  limits: Limits = DEFAULT_LIMITS,
): Result<ApiRule, ReadApiRuleCode> {
  const envelope = openEnvelope(input);
  if (!envelope.ok) return envelope;
  const metadata = readMetadata(envelope.value, limits);
  if (!metadata.ok) return metadata;
  const { apiRule, faults } = readContent(envelope.value, metadata.value, limits, false);
  return conclude(apiRule, faults);
}

/** Warns of each member of a spec that reading drops. A misspelt one may have been meant to restrict access. */
export function warnOfUnknownFields(
  { version, spec }: Pick<Envelope, 'version' | 'spec'>,
  warn: Report<'field-unknown'>,
): void {
  for (const { code, path, message, hint } of findFaults(DEFINITIONS[version].properties.spec, spec, [
    'spec',
  ]))
    if (code === 'field-unknown') warn(code, path, message, hint);
}

/** The same warnings for an APIRule that has failed, since a misspelt field may be the cause. */
export function findUnknownFields(input: unknown): Diagnostic<'field-unknown'>[] {
  const diagnostics: Diagnostic<'field-unknown'>[] = [];
  const envelope = openEnvelope(input);
  if (envelope.ok && isKubernetesObject(input))
    warnOfUnknownFields(envelope.value, createReporter(diagnostics, refOf(input)).warning);
  return diagnostics;
}
