import {
  type ApiRule,
  type ApiRuleLimits,
  type JwtHandler,
  originalVersionOf,
  type ValidationDiagnostic,
} from '@pureplane/apirule-convert';
import {
  checkApiRule,
  isV2Family,
  jwtToggleOf,
  parseWithin,
  readApiRule,
  toOriginalVersion,
  toVersion,
  versionOf,
} from '@pureplane/apirule-convert/internal';
import type { Diagnostic, KubernetesObject, Result } from '@pureplane/core';
import { hint, hintMembers, isRecord, OBJECTS, type WorkBudget } from '@pureplane/core/internal';
import type { Snapshot } from '../../cluster/snapshot.js';
import type { TranslateCode } from '../../codes.js';
import type { Traits } from '../upstream/revisions.js';
import type { Translator } from './exposure.js';

/** The APIRule to enforce: in the version that it really is, and valid under that version's schema. */
export function readSubject(input: unknown, limits: ApiRuleLimits): Result<ApiRule, TranslateCode> {
  const version = versionOf(input);
  const origin = isRecord(input) ? originalVersionOf(input) : version;
  // v1beta2 was stored as v1beta1, which loses nothing of it.
  const isNative =
    origin === version ||
    (isV2Family(origin) && isV2Family(version)) ||
    (origin === 'v1beta2' && version === 'v1beta1');
  if (isNative) return parseWithin(input, limits);
  const view = readApiRule(input, limits);
  if (!view.ok) return view;
  return parseWithin(
    origin === 'v1beta2' ? toVersion(view.value, 'v1beta1', limits) : toOriginalVersion(view.value, limits),
    limits,
  );
}

/** Only v1beta1 follows the toggle; every later version has Istio check its tokens. */
export function translatorOf(
  apiRule: KubernetesObject,
  snapshot: Snapshot,
  jwtHandler: JwtHandler | undefined,
): Translator {
  const origin = originalVersionOf(apiRule);
  if (isV2Family(origin)) return 'v2';
  return origin === 'v1beta1' && (jwtHandler ?? jwtToggleOf(snapshot.cluster)) === 'ory'
    ? 'ory'
    : 'istio-classic';
}

/** Failures that stop a controller, though the APIRule still has one clear and safe meaning. */
const TRANSLATABLE: ReadonlySet<string> = /* @__PURE__ */ new Set<TranslateCode>([
  'authorizer-not-found',
  'gateway-not-found',
  'host-occupied',
  'jwt-issuer-inconsistent',
  'jwt-location-invalid',
  'mesh-config-invalid',
  'path-conflict',
  'rule-duplicate',
]);

/** A route is written only for a gateway that is known to exist, so that look-up is never skipped. */
function requireGateway(found: ValidationDiagnostic): ValidationDiagnostic {
  const field = found.path.join('.');
  if (found.code !== 'check-not-run' || !['spec.gateway', 'spec.externalGateway'].includes(field))
    return found;
  const message = `Could not get specified ${field === 'spec.gateway' ? 'Gateway' : 'ExternalGateway'}`;
  const [remedy, upstream] = [hint`Create it, and pass it in ${OBJECTS}.`, { attribute: field, message }];
  return {
    ...found,
    code: 'gateway-not-found',
    severity: 'error',
    message,
    ...hintMembers(remedy),
    upstream,
  };
}

function isTranslatable({ code, path }: ValidationDiagnostic): boolean {
  // Nothing is known of what an ExternalGateway serves until its Gateway is there.
  return TRANSLATABLE.has(code) && path[1] !== 'externalGateway';
}

/**
 * The controller's checks. For a mere translation, those that leave its meaning clear are only warnings, unless
 * it predicts a whole cluster under upstream's controller, which would write nothing.
 */
export function validate(
  apiRule: ApiRule,
  { cluster }: Snapshot,
  { pathConflicts, hasDefects }: Traits,
  {
    jwtHandler,
    limits,
    budget,
    isForCluster,
  }: { jwtHandler: JwtHandler | undefined; limits: ApiRuleLimits; budget: WorkBudget; isForCluster: boolean },
): Diagnostic<TranslateCode>[] {
  const diagnostics = checkApiRule(apiRule, cluster, {
    jwtHandler,
    limits,
    budget,
    pathConflicts,
    tellsSkipped: isForCluster,
  });
  if (isForCluster) return diagnostics.map(requireGateway);
  const isStrict = hasDefects && cluster.objects.isComplete;
  return diagnostics
    .filter(({ code }) => code !== 'check-not-run')
    .map((found) => (!isStrict && isTranslatable(found) ? { ...found, severity: 'warning' } : found));
}
