import { jsonEqual, quote } from '@pureplane/core/internal';
import { PATH_TEMPLATE } from '../schema/patterns.js';
import type { Handler, RuleV1beta1, RuleV2 } from '../schema/types.js';
import {
  type Access,
  accessAgrees,
  accessToStrategies,
  type Family,
  MIGRATE_HINT,
  strategiesToAccess,
  unconvertible,
} from './access.js';
import { inRule, type Warn } from './context.js';
import { mutatorsToRequest, type Request, requestAgrees, requestToMutators } from './request.js';

// A rule's path, methods, service and timeout always come from the live rule. Its access and its request
// changes come from a saved rule for as long as the two agree, which is how an edit wins.

type Route = Pick<RuleV2, 'path' | 'service' | 'methods' | 'timeout'>;

/** Characters that are legal in a template and mean something else in a regular expression. */
const READ_DIFFERENTLY = /[.+$()*]/;

/** Compiles only for the names of all members of a type. A builder lists what it writes, so that a new field cannot be lost. */
export type AllOf<Built, Names extends keyof Built> = [keyof Built] extends [Names]
  ? Built
  : { lost: Exclude<keyof Built, Names> };

/** A rule of v1beta2 or v2, with its keys in upstream's order. */
export function buildRule(
  route: Route,
  { noAuth, jwt, extAuth }: Access,
  request: Request | undefined,
): AllOf<RuleV2, keyof Route | 'noAuth' | 'jwt' | 'extAuth' | 'request'> {
  const { path, service, methods, timeout } = route;
  const rule: RuleV2 = service ? { path, service, methods } : { path, methods };
  if (noAuth !== undefined) rule.noAuth = noAuth;
  if (jwt) rule.jwt = jwt;
  if (extAuth) rule.extAuth = extAuth;
  if (timeout !== undefined) rule.timeout = timeout;
  if (request) rule.request = request;
  return rule;
}

/** A rule of v1beta1, with its keys in upstream's order and no empty list of mutators. */
export function buildRuleV1beta1(
  route: Route,
  accessStrategies: Handler[],
  mutators: Handler[] | undefined,
): AllOf<RuleV1beta1, keyof Route | 'accessStrategies' | 'mutators'> {
  const { path, service, methods, timeout } = route;
  const rule: RuleV1beta1 = service
    ? { path, service, methods, accessStrategies }
    : { path, methods, accessStrategies };
  if (mutators?.length) rule.mutators = mutators;
  if (timeout !== undefined) rule.timeout = timeout;
  return rule;
}

function routeKey({ path, methods }: Route): string {
  return `${methods.join()} ${path}`;
}

/**
 * For each live rule, the saved one that it was made from: the one with its path and methods. With `byPosition`,
 * a rule whose path or methods were edited is paired with the saved rule that vanished from its place.
 */
function pair<Saved extends Route>(
  live: readonly Route[],
  saved: readonly Saved[],
  byPosition: boolean,
): (Saved | undefined)[] {
  const inPlace = live.map(({ path, methods }, index) =>
    saved[index]?.path === path && jsonEqual(saved[index].methods, methods) ? saved[index] : undefined,
  );
  if (!inPlace.includes(undefined)) return inPlace;
  const moved = new Map(saved.map((rule) => [routeKey(rule), rule]));
  const kept = new Set(live.map(routeKey));
  return live.map((rule, index) => {
    const before = byPosition && live.length === saved.length ? saved[index] : undefined;
    return (
      inPlace[index] ??
      moved.get(routeKey(rule)) ??
      (before && !kept.has(routeKey(before)) ? before : undefined)
    );
  });
}

function warnOfPath(path: string, warn: Warn): void {
  if (!READ_DIFFERENTLY.test(path)) return;
  const message = `${quote(path)} matches other requests as a v2 template than as a regular expression.`;
  warn(
    'path-meaning-changed',
    ['path'],
    message,
    'Check the path. A migration to v2 rewrites it, and a conversion does not.',
  );
}

/** The rules in a later version, or `undefined` if any cannot be shown there. */
export function upgradeRules(
  rules: readonly RuleV1beta1[],
  saved: readonly RuleV2[] | undefined,
  family: Family,
  warn: Warn,
): RuleV2[] | undefined {
  const pairs = saved && pair(rules, saved, true);
  const upgraded = rules.map((rule, index) => upgradeRule(rule, pairs?.[index], family, inRule(warn, index)));
  return upgraded.every((rule) => rule !== undefined) ? upgraded : undefined;
}

function upgradeRule(
  rule: RuleV1beta1,
  saved: RuleV2 | undefined,
  family: Family,
  warn: Warn,
): RuleV2 | undefined {
  const { path, accessStrategies, mutators } = rule;
  const restored = saved && accessAgrees(accessStrategies, saved, family) ? saved : undefined;
  const access = restored ?? strategiesToAccess(accessStrategies, family, warn);
  if (family === 'v1beta2') {
    if (mutators?.length)
      warn('mutator-dropped', ['mutators'], 'v1beta2 cannot show changes to the request.', MIGRATE_HINT);
    return access && buildRule(rule, access, undefined);
  }
  const isTemplate = PATH_TEMPLATE.test(path);
  if (!isTemplate) unconvertible(warn, ['path'], `${quote(path)} is not a path template.`);
  else if (saved?.path !== path) warnOfPath(path, warn);
  if (restored && requestAgrees(mutators, restored.request))
    return isTemplate ? buildRule(rule, restored, restored.request) : undefined;
  const request = mutators && mutatorsToRequest(mutators, warn);
  return isTemplate && access && (request || !mutators) ? buildRule(rule, access, request) : undefined;
}

/** The rules in v1beta1. */
export function downgradeRules(
  rules: readonly RuleV2[],
  saved: readonly RuleV1beta1[] | undefined,
  family: Family,
  warn: Warn,
): RuleV1beta1[] {
  const pairs = saved && pair(rules, saved, false);
  return rules.map((rule, index) => downgradeRule(rule, pairs?.[index], family, inRule(warn, index)));
}

function downgradeRule(
  rule: RuleV2,
  saved: RuleV1beta1 | undefined,
  family: Family,
  warn: Warn,
): RuleV1beta1 {
  if (family === 'v2' && saved === undefined) warnOfPath(rule.path, warn);
  if (rule.extAuth) {
    const message =
      'Earlier versions have no extAuth. It is kept in an annotation, and lets nobody in without it.';
    warn('field-saved', ['extAuth'], message, 'Keep the annotations, and edit the rule through v2.');
  }
  const restored = saved && accessAgrees(saved.accessStrategies, rule, family) ? saved : undefined;
  const keepsMutators = restored && (family === 'v1beta2' || requestAgrees(restored.mutators, rule.request));
  return buildRuleV1beta1(
    rule,
    restored?.accessStrategies ?? accessToStrategies(rule, family),
    keepsMutators ? restored.mutators : rule.request && requestToMutators(rule.request),
  );
}
