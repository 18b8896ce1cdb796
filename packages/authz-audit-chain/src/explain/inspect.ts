import type { Diagnostic, Result } from '@pureplane/core';
import {
  checkOptions,
  createReporter,
  fail,
  hint,
  limitExceeded,
  OBJECTS,
  option,
  quote,
  succeed,
} from '@pureplane/core/internal';
import { parseAttributes } from '../model/attributes.js';
import type { AsyncAuthorizer, AuthorizationOptions } from '../model/authorizer.js';
import { type AuthzCode, invalid } from '../model/codes.js';
import type { AuthzLimits } from '../model/limits.js';
import { type Inspection, type Inspector, inspectorsOf } from '../policy/inspector.js';
import { bindingsFor, createPermissionSizer, type Finding } from '../policy/survey.js';
import { QUESTION_OPTIONS, type QuestionOptions, resolveResource } from './question.js';

/** Looks into each policy of an authorizer. Without one it fails, since an empty answer would mislead. */
export function inspect(
  authorizer: AsyncAuthorizer,
  look: (inspector: Inspector) => Inspection | string,
): Result<[Inspection, ...Inspection[]], AuthzCode> {
  const inspections: Inspection[] = [];
  for (const inspection of inspectorsOf(authorizer).map(look)) {
    if (typeof inspection === 'string')
      return fail([{ code: 'limit-exceeded', severity: 'error', path: [], message: inspection }]);
    inspections.push(inspection);
  }
  const [first, ...others] = inspections;
  if (first === undefined)
    return invalid(
      'The authorizer holds no RBAC policy to look into.',
      'Pass an RBAC or kcp authorizer, or a chain built around one.',
    );
  const diagnostics: Diagnostic<AuthzCode>[] = [];
  const cluster = inspections.find(({ isClusterKnown }) => !isClusterKnown)?.requirement.cluster;
  if (cluster !== undefined) {
    const message =
      cluster === ''
        ? 'No logical cluster is named'
        : `No object is in the logical cluster ${quote(cluster)}`;
    const remedy = hint`Set ${option('cluster')} to the name or path of a workspace among ${OBJECTS}.`;
    createReporter(diagnostics).warning(
      'cluster-unknown',
      [],
      `${message}, so only the bootstrap policy was read.`,
      remedy,
    );
  }
  return succeed([first, ...others], diagnostics);
}

/** What each policy of an authorizer would be asked. */
export function inspectQuestion(
  authorizer: AsyncAuthorizer,
  attributes: unknown,
  options: QuestionOptions,
): Result<[Inspection, ...Inspection[]], AuthzCode> {
  checkOptions(options, QUESTION_OPTIONS);
  const request = parseAttributes(attributes);
  if (!request.ok) return request;
  return inspect(authorizer, (inspector) => {
    const inspection = inspector(request.value, options);
    if (typeof inspection === 'string' || !options.resolve) return inspection;
    return inspector(resolveResource(request.value, inspection.catalog), options);
  });
}

/** The bindings of a user. Each may repeat a large role, so it fails if they give too much to list. */
export function bindingsOfUser(
  authorizer: AsyncAuthorizer,
  user: unknown,
  options: AuthorizationOptions & { readonly namespace?: string | undefined },
  limits: AuthzLimits,
): Result<Finding[], AuthzCode> {
  const requirements = inspectQuestion(authorizer, { user }, options);
  if (!requirements.ok) return requirements;
  const findings: Finding[] = [];
  const sizeOf = createPermissionSizer();
  let [count, bytes] = [0, 0];
  for (const { policies, users } of requirements.value.map(({ requirement }) => requirement)) {
    for (const found of bindingsFor(policies, users, options.namespace)) {
      count += found.rules?.length ?? 0;
      if (count > limits.maxResults)
        return fail([limitExceeded('The number of rules', 'maxResults', limits)]);
      for (const rule of found.rules ?? []) bytes += sizeOf(found, rule);
      if (bytes > limits.maxOutputBytes)
        return fail([limitExceeded('The size of the rules', 'maxOutputBytes', limits)]);
      findings.push(found);
    }
  }
  return succeed(findings, requirements.diagnostics);
}
