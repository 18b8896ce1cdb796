import type { Result } from '@pureplane/core';
import { checkOptions, fail, limitExceeded, succeed } from '@pureplane/core/internal';
import { parseAttributes } from '../model/attributes.js';
import { type AsyncAuthorizer, type AuthorizationOptions, WHERE_OPTIONS } from '../model/authorizer.js';
import { type AuthzCode, invalid } from '../model/codes.js';
import type { AuthzLimits } from '../model/limits.js';
import { type Inspection, type Inspector, inspectorsOf, type Requirement } from '../policy/inspector.js';
import { bindingsFor, type Finding } from './survey.js';

/** Looks into each policy of an authorizer. Without one it fails, since an empty answer would mislead. */
export function inspect(
  authorizer: AsyncAuthorizer,
  look: (inspector: Inspector) => Inspection | string,
): Result<Inspection[], AuthzCode> {
  const inspections: Inspection[] = [];
  for (const inspection of inspectorsOf(authorizer).map(look)) {
    if (typeof inspection === 'string')
      return fail([{ code: 'limit-exceeded', severity: 'error', path: [], message: inspection }]);
    inspections.push(inspection);
  }
  if (inspections.length > 0) return succeed(inspections);
  return invalid(
    'The authorizer holds no RBAC policy to look into.',
    'Pass an RBAC or kcp authorizer, or a chain built around one.',
  );
}

/** What each policy of an authorizer would be asked. */
export function requirementsOf(
  authorizer: AsyncAuthorizer,
  attributes: unknown,
  options: AuthorizationOptions,
): Result<Requirement[], AuthzCode> {
  checkOptions(options, WHERE_OPTIONS);
  const request = parseAttributes(attributes);
  if (!request.ok) return request;
  const inspected = inspect(authorizer, (inspector) => inspector(request.value, options));
  return inspected.ok ? succeed(inspected.value.map(({ requirement }) => requirement)) : inspected;
}

/** The bindings of a user. Each may repeat a large role, so it fails if they give too many rules to list. */
export function bindingsOfUser(
  authorizer: AsyncAuthorizer,
  user: unknown,
  options: AuthorizationOptions & { readonly namespace?: string | undefined },
  limits: AuthzLimits,
): Result<Finding[], AuthzCode> {
  const requirements = requirementsOf(authorizer, { user }, options);
  if (!requirements.ok) return requirements;
  const findings: Finding[] = [];
  let count = 0;
  for (const { policies, users } of requirements.value) {
    for (const found of bindingsFor(policies, users, options.namespace)) {
      count += found.rules?.length ?? 0;
      if (count > limits.maxResults)
        return fail([limitExceeded('The number of rules', 'maxResults', limits)]);
      findings.push(found);
    }
  }
  return succeed(findings);
}
