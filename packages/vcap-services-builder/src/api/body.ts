import { type Diagnostic, type FieldPath, printable, type Result } from '@pureplane/core';
import {
  checkOptions,
  conclude,
  createReporter,
  decodeUtf8,
  fail,
  quote,
  succeed,
} from '@pureplane/core/internal';
import type { VcapCode } from '../codes.js';
import { capResult } from '../findings.js';
import { compactJson } from '../json/compact.js';
import { stringifyExactly } from '../json/stringify.js';
import { valueEnd } from '../json/tokens.js';
import { Budget, limitsOf, type VcapLimits } from '../limits.js';
import { PLATFORM, type Platform } from '../platform.js';
import type { ParsePayloadOptions } from './requests.js';

const MAX_DETAIL_LENGTH = 2000;

/** One request being checked under one platform's rules. */
export class Payload {
  readonly diagnostics: Diagnostic<VcapCode>[] = [];
  refused = false;

  constructor(
    /** The body, a compact JSON object. */
    readonly json: string,
    readonly limits: VcapLimits,
  ) {}

  /** Refuses the request. `detail` is what the platform would answer. */
  refuse(path: FieldPath, detail: string, hint = 'Correct the field and send the request again.'): void {
    this.refused = true;
    // The platforms quote keys and names whole.
    const message = detail.length > MAX_DETAIL_LENGTH ? `${detail.slice(0, MAX_DETAIL_LENGTH)}…` : detail;
    createReporter(this.diagnostics).error('payload-invalid', path, printable(message), hint);
  }

  /** Says that the platform accepts a field and then does nothing with it. */
  ignore(path: FieldPath, hint: string): void {
    createReporter(this.diagnostics).warning(
      'field-ignored',
      path,
      `The field ${quote(path.join('.'))} has no effect.`,
      hint,
    );
  }
}

/** How each platform reads one kind of request. A reader may return `undefined` once it has refused. */
export type PayloadReaders<T> = Record<Platform, (payload: Payload) => T | undefined>;

/** Reads a body as the named platform does, or else as both do. */
export function parsePayload<T>(
  body: unknown,
  options: ParsePayloadOptions,
  readers: PayloadReaders<T>,
): Result<T, VcapCode> {
  checkOptions(options, { platform: PLATFORM });
  const [{ platform }, limits] = [options, limitsOf(options)];
  const json = readBody(body, platform, limits);
  if (!json.ok) return capResult(json, limits);
  const parseAs = (target: Platform): Result<T, VcapCode> => {
    const payload = new Payload(json.value, limits);
    const value = readers[target](payload);
    return value === undefined ? fail(payload.diagnostics) : conclude(value, payload.diagnostics);
  };
  const result = platform ? parseAs(platform) : acceptedByBoth(parseAs('cf'), parseAs('korifi'));
  return capResult(result, limits);
}

/** CF's verdict, with Korifi's findings on the fields where CF has no error. CF's words name no Go types. */
function acceptedByBoth<T>(cf: Result<T, VcapCode>, korifi: Result<T, VcapCode>): Result<T, VcapCode> {
  const refused = new Set(
    cf.diagnostics.filter(({ severity }) => severity === 'error').map(({ path }) => path[0]),
  );
  const diagnostics = [...cf.diagnostics, ...korifi.diagnostics.filter(({ path }) => !refused.has(path[0]))];
  return cf.ok ? conclude(cf.value, diagnostics) : fail(diagnostics);
}

function readBody(
  body: unknown,
  platform: Platform | undefined,
  limits: VcapLimits,
): Result<string, VcapCode> {
  const text = textOf(body, limits);
  if (!text.ok) return text;
  // Go's decoder stops after the first value, whatever follows it.
  const start = text.value.indexOf('{');
  const read =
    platform === 'korifi' && start >= 0 ? text.value.slice(0, valueEnd(text.value, start)) : text.value;
  const json = compactJson(read, new Budget(limits));
  if (!json.ok) return json;
  if (json.value?.text.startsWith('{')) return succeed(json.value.text);
  const diagnostics: Diagnostic<VcapCode>[] = [];
  const message = 'Request invalid due to parse error: invalid request body';
  createReporter(diagnostics).error('payload-malformed', [], message, 'Send one JSON object, in UTF-8.');
  return fail(diagnostics);
}

function textOf(body: unknown, limits: VcapLimits): Result<string, VcapCode> {
  const budget = new Budget(limits);
  if (typeof body !== 'string' && !(body instanceof Uint8Array)) return stringifyExactly(body, budget);
  const oversize = budget.spend(body.length, 0);
  if (oversize) return fail([oversize]);
  return succeed(typeof body === 'string' ? body : (decodeUtf8(body) ?? ''));
}

/** Both platforms would pass this request on to a broker, which is not a decision that can be made here. */
export function refuseManaged(payload: Payload): void {
  payload.refuse(
    ['type'],
    'Only user-provided instances are supported',
    'Send managed instances to the platform.',
  );
}
