import type { FieldPath } from '@pureplane/core';
import { getOwn, hint, option, quote } from '@pureplane/core/internal';
import { BitSet } from '../model/bit-set.js';
import { isGlob } from '../model/path-regex.js';
import { expandPathTemplate, parsePathTemplate } from '../model/path-template.js';
import { PATH_TEMPLATE } from '../schema/patterns.js';
import type { HttpMethod, RuleV1beta1 } from '../schema/types.js';
import { migrateAccess } from './access.js';
import { type Behaviour, type Enforcer, migrateMutators } from './mutators.js';
import type { Migration } from './options.js';
import { isTemplate, type RewrittenPath, rewritePath } from './paths.js';

/** A v1beta1 rule with all that it means in v2, before rules are compared with each other. */
export interface Source extends Behaviour, RewrittenPath {
  readonly index: number;
  readonly at: FieldPath;
  readonly rule: RuleV1beta1;
  readonly methods: HttpMethod[];
  readonly enforcer: Enforcer;
  /** The segments of each template. */
  readonly shapes: string[][];
  /** The rules that may share a path with this one, itself included. `linkNearRules` fills it in. */
  readonly near: BitSet;
}

function enforcerOf({ accessStrategies }: RuleV1beta1, { jwtHandler }: Migration): Enforcer {
  const handlers = accessStrategies.map(({ handler }) => handler);
  if (handlers.every((handler) => handler === 'allow' || handler === 'no_auth')) return 'none';
  return jwtHandler === 'istio' && handlers.includes('jwt') ? 'istio' : 'oathkeeper';
}

/** Migrates one rule on its own, or gives `undefined` once the obstacles are reported. */
export function migrateRule(rule: RuleV1beta1, index: number, migration: Migration): Source | undefined {
  const at = ['spec', 'rules', index];
  const methods = [...new Set(rule.methods)];
  const enforcer = enforcerOf(rule, migration);
  const path = migratePath(rule.path, [...at, 'path'], migration);
  const access =
    migration.options.access?.[index] ??
    migrateAccess(rule.accessStrategies, [...at, 'accessStrategies'], migration);
  const behaviour = migrateMutators(rule, access ?? {}, enforcer, [...at, 'mutators'], migration);
  if (methods.length === 0)
    migration.report.error('field-required', [...at, 'methods'], 'The rule has no methods.', 'Add methods.');
  if (rule.accessStrategies[0]?.handler === 'allow' && methods.length < 9) {
    migration.report.warning(
      'access-narrowed',
      [...at, 'methods'],
      'allow let every method through; noAuth lets only the listed ones.',
      'Add any other method that clients use.',
    );
  }
  return (
    path &&
    access && {
      index,
      at,
      rule,
      methods,
      enforcer,
      near: new BitSet(migration.ruleCount),
      shapes: path.templates.map(parsePathTemplate),
      ...path,
      ...behaviour,
    }
  );
}

function migratePath(
  expression: string,
  at: FieldPath,
  { options, jwtHandler, report, budget }: Migration,
): RewrittenPath | undefined {
  const given = getOwn(options.paths, expression);
  if (given !== undefined) {
    const templates = [given].flat();
    if (templates.length > 0 && templates.every(isTemplate))
      return { templates: templates.map(expandPathTemplate), lost: [] };
    report.error(
      'path-unmigratable',
      at,
      `No valid template is given for ${quote(expression)}.`,
      `Write ${PATH_TEMPLATE.expected}.`,
    );
    return undefined;
  }
  const rewritten = rewritePath(expression, jwtHandler, budget);
  if (budget.isExhausted) return undefined;
  if (rewritten === undefined) {
    report.error(
      'path-unmigratable',
      at,
      `No templates match only what ${quote(expression)} matches.`,
      hint`Give the templates that you mean with ${option('paths')}.`,
    );
  } else if (rewritten.lost.length > 0) {
    const remedy = isGlob(expression)
      ? hint`If clients use the others, give the templates with ${option('paths')}, or set ${option('jwtHandler', 'istio')} if the cluster uses that handler.`
      : hint`If clients use the others, give the templates with ${option('paths')}.`;
    report.warning(
      'access-narrowed',
      at,
      `${quote(expression)} becomes ${rewritten.templates.map(quote).join(' and ')}, which matches fewer paths.`,
      remedy,
    );
  }
  return rewritten;
}
