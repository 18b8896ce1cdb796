import type { Diagnostic, FieldPath, JsonObject } from '@pureplane/core';
import { createReporter } from '@pureplane/core/internal';
import type { VcapCode } from '../codes.js';
import { compactJson } from '../json/compact.js';
import type { Budget, VcapLimits } from '../limits.js';

/** One bound service, in the same shape however it was delivered. What is not known is `null` or empty. */
export type Service = {
  name: string;
  /** The label in VCAP_SERVICES, or the `type` file of a directory. */
  label: string;
  tags: string[];
  plan: string | null;
  provider: string | null;
  instanceGuid: string | null;
  instanceName: string | null;
  bindingGuid: string | null;
  bindingName: string | null;
  /** Never null. Files are strings, unless a `.metadata` file says which hold JSON. */
  credentials: JsonObject;
  /** The same with every digit and the key order, which JavaScript values cannot always keep. */
  credentialsJson: string;
  syslogDrainUrl: string | null;
  volumeMounts: JsonObject[];
};

/** What the readers share. */
export interface Reading {
  readonly limits: VcapLimits;
  /** For all the credentials as JSON, which files can outgrow. */
  readonly budget: Budget;
  readonly diagnostics: Diagnostic<VcapCode>[];
}

/** The credential fields of a service, from a valid JSON object. */
export function credentialFields(
  credentialsJson: string,
  path: FieldPath,
  { budget, diagnostics }: Reading,
): Pick<Service, 'credentials' | 'credentialsJson'> {
  const read = compactJson(credentialsJson, budget);
  if (!read.ok) {
    for (const diagnostic of read.diagnostics) diagnostics.push({ ...diagnostic, path });
    return { credentials: {}, credentialsJson: '{}' };
  }
  if (read.value?.hasBigInteger || read.value?.overflows) {
    const message =
      'A number is too large for JavaScript to hold exactly, so `credentials` may have it rounded.';
    createReporter(diagnostics).warning('number-rounded', path, message, 'Take it from credentialsJson.');
  }
  return { credentials: JSON.parse(credentialsJson), credentialsJson };
}

/** Whether a value that came from `JSON.parse` is an object. */
export function isJsonObject(value: unknown): value is JsonObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}
