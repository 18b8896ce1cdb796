import { formatPath } from '@pureplane/core';
import type { ApiRuleVersion } from '../schema/types.js';
import { isV2Family } from '../schema/versions.js';
import type { ValidationDiagnostic } from './findings.js';

const MAX_SHOWN = 3;

/** Ours go on where upstream stops: after a failed gateway lookup, and after the first path conflict. */
function failuresUpstreamLists(diagnostics: readonly Failure[]): Failure[] {
  const errors = diagnostics.filter(({ severity }) => severity === 'error');
  const lookup = errors.find(({ code }) => code === 'gateway-ambiguous' || code === 'gateway-not-found');
  const conflict = errors.find(({ code }) => code === 'path-conflict');
  return lookup ? [lookup] : errors.filter((error) => error.code !== 'path-conflict' || error === conflict);
}

type Failure = Omit<ValidationDiagnostic, 'code'> & { code: string };

/** The errors among the diagnostics as upstream's controller writes them into the status of an APIRule of that origin. */
export function formatValidationStatus(diagnostics: readonly Failure[], origin: ApiRuleVersion): string {
  const failures = failuresUpstreamLists(diagnostics);
  const mark = isV2Family(origin) ? "'" : '"';
  const lines = failures
    .slice(0, MAX_SHOWN)
    .map(
      ({ upstream, path, message }) =>
        `Attribute ${mark}${upstream?.attribute ?? `.${formatPath(path)}`}${mark}: ${upstream?.message ?? message}`,
    );
  if (failures.length > MAX_SHOWN) lines.push(`${failures.length - MAX_SHOWN} more error(s)...`);
  const opening = isV2Family(origin)
    ? 'Validation errors: '
    : failures.length === 1
      ? 'Validation error: '
      : 'Multiple validation errors: \n';
  return opening + lines.join('\n');
}
