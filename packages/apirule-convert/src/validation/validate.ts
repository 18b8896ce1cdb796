import { hasErrors, type LimitOptions, type Objects, type Result } from '@pureplane/core';
import {
  abridge,
  checkOptions,
  FLAG,
  type OptionRules,
  oneOf,
  resolveLimits,
  succeed,
} from '@pureplane/core/internal';
import { readCluster } from '../cluster/cluster.js';
import type { ApiRuleCode } from '../codes.js';
import { type ApiRuleLimits, DEFAULT_APIRULE_LIMITS } from '../limits.js';
import { findUnknownFields, readApiRule } from '../schema/read.js';
import type { ApiRule, JwtHandler } from '../schema/types.js';
import { checkApiRule } from './check.js';
import { checkDeployment } from './deployment.js';
import type { ValidationDiagnostic } from './findings.js';

/** Options of {@link validateApiRule} and {@link createApiRuleValidator}. */
export interface ValidateApiRuleOptions extends LimitOptions<ApiRuleLimits> {
  /**
   * The cluster's Services, Pods, Gateways, ExternalGateways, VirtualServices, ConfigMaps and other APIRules. A check that needs
   * a kind of which none is given is reported as not run.
   */
  readonly objects?: Objects | undefined;
  /** Says that `objects` is all there is, so that every check runs even if a kind is absent. */
  readonly complete?: boolean | undefined;
  /** By default what the ConfigMap kyma-system/api-gateway-config among the objects says, else `ory`. */
  readonly jwtHandler?: JwtHandler | undefined;
  /**
   * With `exact`, the default, a v2 rule is an error if an earlier one takes all its requests. `upstream` gives
   * the verdict of upstream's controller. Where the two differ, the one that does not decide warns.
   */
  readonly pathConflicts?: 'exact' | 'upstream' | undefined;
}

/** What the options of validation may be. */
export const VALIDATE_OPTIONS: OptionRules<ValidateApiRuleOptions> = /* @__PURE__ */ (() => ({
  complete: FLAG,
  jwtHandler: oneOf('ory', 'istio'),
  pathConflicts: oneOf('exact', 'upstream'),
}))();

/** A `Result` whose failures also carry upstream's wording. */
export type ValidationResult =
  | { ok: true; value: ApiRule; diagnostics: ValidationDiagnostic[] }
  | { ok: false; diagnostics: ValidationDiagnostic[] };

/** Validates APIRules against one snapshot of a cluster. */
export interface ApiRuleValidator {
  /** As {@link validateApiRule}. */
  validate(apiRule: unknown): ValidationResult;
}

/**
 * Reads and indexes the cluster's objects once, for validating many APIRules in linear time.
 *
 * @example
 * const validator = unwrap(createApiRuleValidator({ objects, complete: true }));
 * const invalid = apiRules.filter((apiRule) => !validator.validate(apiRule).ok);
 */
export function createApiRuleValidator(
  options: ValidateApiRuleOptions = {},
): Result<ApiRuleValidator, ApiRuleCode> {
  checkOptions(options, VALIDATE_OPTIONS);
  const { objects = [], complete, jwtHandler, pathConflicts } = options;
  const limits = resolveLimits(DEFAULT_APIRULE_LIMITS, options.limits);
  const cluster = readCluster(objects, complete, limits);
  if (!cluster.ok) return cluster;
  const validate = (input: unknown): ValidationResult => {
    const apiRule = readApiRule(input, limits);
    const refuse = (found: ValidationDiagnostic[]): ValidationResult => ({
      ok: false,
      // A misspelt field is the likely cause of an error.
      diagnostics: abridge([...found, ...findUnknownFields(input)]),
    });
    if (!apiRule.ok) return refuse(apiRule.diagnostics);
    const diagnostics = checkApiRule(apiRule.value, cluster.value, { jwtHandler, pathConflicts, limits });
    if (hasErrors(diagnostics)) return refuse(diagnostics);
    const doubts = checkDeployment(apiRule.value, cluster.value, { jwtHandler, limits });
    return { ok: true, value: apiRule.value, diagnostics: abridge([...diagnostics, ...doubts]) };
  };
  return succeed({ validate }, cluster.diagnostics);
}

/**
 * The checks that the controller makes once an APIRule is stored, for the version that it really is (see
 * `originalVersionOf`). The schema is `parseApiRule`'s business: a stored object need not satisfy it.
 *
 * @example
 * const result = validateApiRule(apiRule, { objects: [service, pod, gateway] });
 * // error[sidecar-missing] APIRule demo/shop spec.rules[0]: Pod demo/shop-1 does not have an injected istio sidecar
 */
export function validateApiRule(apiRule: unknown, options: ValidateApiRuleOptions = {}): ValidationResult {
  const validator = createApiRuleValidator(options);
  if (!validator.ok) return validator;
  const result = validator.value.validate(apiRule);
  return { ...result, diagnostics: [...validator.diagnostics, ...result.diagnostics] };
}
