import { DEFAULT_LIMITS, type Diagnostic, type LimitOptions, type Limits } from '@pureplane/core';
import { limitExceeded, resolveLimits, utf8Length } from '@pureplane/core/internal';

/**
 * Bounds on input. A document is one set of credentials, one request body, one Secret, or all the services
 * of one app in any form. Where `maxInputBytes` or `maxValues` is lower, it holds for a document too.
 */
export interface VcapLimits extends Limits {
  /** The size of one document. Escapes can make it six times as large. */
  maxDocumentBytes: number;
  /** Values, entries or files in one document. */
  maxDocumentValues: number;
  /** Diagnostics of one code about one document. */
  maxDiagnostics: number;
}

/** The limits in force unless a caller overrides them. Neither platform delivers a document above 1 MiB. */
export const DEFAULT_VCAP_LIMITS: Readonly<VcapLimits> = /* @__PURE__ */ (() =>
  Object.freeze({
    ...DEFAULT_LIMITS,
    maxDocumentBytes: 4 * 1024 * 1024,
    maxDocumentValues: 100_000,
    maxDiagnostics: 1000,
  }))();

/** The limits for a caller's options. */
export function limitsOf({ limits }: LimitOptions<VcapLimits>): VcapLimits {
  return resolveLimits(DEFAULT_VCAP_LIMITS, limits);
}

/** What is left of the limits on one document. Its parts are counted before they are expanded. */
export class Budget {
  /** Set once a limit is passed. */
  refusal: Diagnostic<'limit-exceeded'> | undefined;
  private bytesLeft: number;
  private valuesLeft: number;

  constructor(readonly limits: VcapLimits) {
    this.bytesLeft = Math.min(limits.maxDocumentBytes, limits.maxInputBytes);
    this.valuesLeft = Math.min(limits.maxDocumentValues, limits.maxValues);
  }

  /** Counts towards the limits, and returns the refusal if one is passed. */
  spend(bytes: number, values: number): Diagnostic<'limit-exceeded'> | undefined {
    this.bytesLeft -= bytes;
    this.valuesLeft -= values;
    if (this.bytesLeft < 0) this.refuse('The size', 'maxDocumentBytes', 'maxInputBytes');
    else if (this.valuesLeft < 0) this.refuse('The number of values', 'maxDocumentValues', 'maxValues');
    return this.refusal;
  }

  /** Counts a text. Only one near the limit is worth measuring in UTF-8. */
  spendText(text: string): Diagnostic<'limit-exceeded'> | undefined {
    const isNear = text.length <= this.bytesLeft && text.length * 3 > this.bytesLeft;
    return this.spend(isNear ? utf8Length(text) : text.length, 0);
  }

  private refuse(what: string, own: keyof VcapLimits, general: keyof Limits): void {
    const { limits } = this;
    this.refusal ??= limitExceeded(what, limits[general] < limits[own] ? general : own, limits);
  }
}
