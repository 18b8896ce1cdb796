import type { Diagnostic } from '@pureplane/core';
import { distinct } from '../../collections.js';

/** A warning for each reason why an analysis is not exhaustive. */
export function gapWarnings(gaps: readonly string[]): Diagnostic<'analysis-incomplete'>[] {
  return distinct(gaps).map((message) => ({
    code: 'analysis-incomplete',
    severity: 'warning',
    message,
    path: [],
    hint: 'What is reported holds, but there may be more. Try the requests in question with mesh.send.',
  }));
}
