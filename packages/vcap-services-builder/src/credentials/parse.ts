import type { Diagnostic, LimitOptions, Result } from '@pureplane/core';
import {
  checkOptions,
  conclude,
  createReporter,
  fail,
  hint,
  oneOf,
  option,
  succeed,
} from '@pureplane/core/internal';
import type { VcapCode } from '../codes.js';
import { capResult } from '../findings.js';
import { type CompactJson, compactJson } from '../json/compact.js';
import { roundTripThroughGo, sortJson } from '../json/go.js';
import { stringifyExactly } from '../json/stringify.js';
import { JSON_HINT, locateSyntaxError } from '../json/syntax.js';
import { Budget, limitsOf, type VcapLimits } from '../limits.js';

/**
 * How credentials are written.
 * - `exact`: as given, without the whitespace between tokens.
 * - `sorted`: Korifi's key order and escapes, with numbers as given.
 * - `korifi`: byte for byte what Korifi writes, which rounds numbers and keeps a `null` document.
 */
export type CredentialsEncoding = 'exact' | 'sorted' | 'korifi';

/** The rule for the option `encoding`. */
export const ENCODING: ReturnType<typeof oneOf> = /* @__PURE__ */ oneOf('exact', 'sorted', 'korifi');

/** Options of {@link parseCredentials}. */
export interface ParseCredentialsOptions extends LimitOptions<VcapLimits> {
  /** By default `exact`. */
  readonly encoding?: CredentialsEncoding | undefined;
}

/** The options of {@link readCredentials}, resolved once for many documents. */
export interface CredentialsRules {
  readonly encoding: CredentialsEncoding;
  readonly limits: VcapLimits;
  readonly keepNull: boolean;
  /** Whether Korifi will read the result, and so must be able to. */
  readonly forKorifi: boolean;
}

/**
 * Checks credentials, given as JSON text or as a value, and returns them as compact JSON text.
 * Numbers, key order and escapes stay as written. The document `null` becomes `{}`.
 *
 * @example
 * unwrap(parseCredentials('{ "id": 9007199254740993, "2": 1.0 }')); // '{"id":9007199254740993,"2":1.0}'
 */
export function parseCredentials(
  credentials: string | object,
  options: ParseCredentialsOptions = {},
): Result<string, VcapCode> {
  const rules = resolveRules(options);
  return capResult(readCredentials(credentials, rules), rules.limits);
}

/** The rules for a caller's options. */
export function resolveRules(options: ParseCredentialsOptions): CredentialsRules {
  checkOptions(options, { encoding: ENCODING });
  const { encoding = 'exact' } = options;
  return {
    encoding,
    limits: limitsOf(options),
    keepNull: encoding === 'korifi',
    forKorifi: true,
  };
}

/** {@link parseCredentials} under resolved rules. Paths start inside the document. */
export function readCredentials(
  credentials: unknown,
  rules: CredentialsRules,
  budget = new Budget(rules.limits),
): Result<string, VcapCode> {
  const read = readJson(credentials, budget);
  if (!read.ok) return read;
  const json = read.value;
  const diagnostics: Diagnostic<VcapCode>[] = [];
  if (json?.text.startsWith('{')) return conclude(encode(json, rules, diagnostics), diagnostics);
  const report = createReporter(diagnostics);
  if (json?.text !== 'null') {
    const message = `The credentials are not ${json ? 'a JSON object' : 'valid JSON'}.`;
    const refusal: Diagnostic<VcapCode> = {
      code: 'credentials-invalid',
      severity: 'error',
      message,
      path: [],
      hint: 'Give one JSON object, such as {"user":"ada"}.',
    };
    if (json || typeof credentials !== 'string') return fail([refusal]);
    const remedy = credentials.trim() === '' ? 'The text is empty.' : JSON_HINT;
    return fail([{ ...refusal, position: locateSyntaxError(credentials), hint: remedy }]);
  }
  if (rules.keepNull) return succeed('null');
  report.info(
    'credentials-null',
    [],
    'The credentials are null. They become {}, since null crashes some readers.',
  );
  return succeed('{}', diagnostics);
}

function readJson(credentials: unknown, budget: Budget): Result<CompactJson | undefined, VcapCode> {
  if (typeof credentials === 'string') return compactJson(credentials, budget);
  const written = stringifyExactly(credentials, budget);
  return written.ok ? succeed({ text: written.value, overflows: false, hasBigInteger: false }) : written;
}

function encode(json: CompactJson, rules: CredentialsRules, diagnostics: Diagnostic<VcapCode>[]): string {
  if (json.overflows && (rules.forKorifi || rules.encoding === 'korifi')) {
    createReporter(diagnostics)[rules.encoding === 'korifi' ? 'error' : 'warning'](
      'number-out-of-range',
      [],
      'A number is beyond the range of a 64-bit float, so Korifi refuses the whole document.',
      'Give that number as a string.',
    );
  }
  if (rules.encoding === 'exact') return json.text;
  if (rules.encoding === 'sorted') return sortJson(json.text);
  const { text, respelled } = roundTripThroughGo(json.text);
  if (respelled && !json.overflows) {
    createReporter(diagnostics).warning(
      'number-rounded',
      [],
      "Korifi's encoding rounds or respells a number.",
      hint`Give that number as a string, or use ${option('encoding', 'exact')}.`,
    );
  }
  return text;
}
