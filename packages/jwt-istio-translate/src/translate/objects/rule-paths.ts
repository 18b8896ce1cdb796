import {
  BitSet,
  expandPathTemplate,
  parsePathTemplate,
  relateTemplates,
} from '@pureplane/apirule-convert/internal';
import { once } from '../../collections.js';
import type { Context } from '../context.js';
import { type ExposedRule, type Exposure, mayShareRequests, rulePath } from '../exposure/exposure.js';
import { type PolicyPath, pathCovers, pathsOverlap, readPolicyPath } from '../paths/policy-path.js';
import { MISMATCHED_POLICY_PATH } from '../upstream/routes.js';

/** One path of a rule's policies. */
export interface RulePath {
  readonly written: string;
  readonly rule: ExposedRule;
  /** Whether an earlier path of the same rule matches all that it does. */
  isRedundant(): boolean;
  /** The other rules that have a path which matches all that it does. Only those that share a method count. */
  coverers(): BitSet;
}

/** The paths of an APIRule's policies, and how they relate. */
export interface RulePaths {
  of(rule: ExposedRule): readonly RulePath[];
  /** Adds the paths of another rule that share a request with this one's. */
  addOverlapping(rule: ExposedRule, other: ExposedRule, found: RulePath[]): void;
}

const NONE: readonly RulePath[] = [];

function rulesThat(rules: readonly ExposedRule[], holds: (rule: ExposedRule) => boolean): BitSet {
  const found = new BitSet(rules.length);
  for (const rule of rules) if (holds(rule)) found.set(rule.index);
  return found;
}

function templatePaths({ rules }: Exposure): RulePaths {
  const { overlap, covers } = relateTemplates(
    rules.length > 1 ? rules.map(({ path }) => parsePathTemplate(path)) : [],
  );
  const paths = rules.map((rule): RulePath[] => [
    {
      written: expandPathTemplate(rule.path),
      rule,
      isRedundant: () => false,
      coverers: once(() => rulesThat(rules, (other) => other !== rule && covers(other.index, rule.index))),
    },
  ]);
  return {
    of: ({ index }) => paths[index] ?? NONE,
    addOverlapping(rule, { index }, found) {
      if (overlap(index, rule.index)) for (const path of paths[index] ?? NONE) found.push(path);
    },
  };
}

/** The paths that stand for a rule's expression. It reports one that no policy can match. */
function readExpression(rule: ExposedRule, { report, settle }: Context): readonly PolicyPath[] {
  const at = rulePath(rule, 'path');
  // Oathkeeper has matched the path exactly by then, so its policy may be wider.
  const wider = rule.access.via === 'oathkeeper' ? [`${rule.start.start || '/'}*`] : undefined;
  const ours = rule.policyPaths?.map(({ written }) => written) ?? wider;
  const paths = settle(MISMATCHED_POLICY_PATH, at, ours, rule);
  if (paths === undefined) {
    report.error(
      'path-inexpressible',
      at,
      'A policy matches exact paths, prefixes and suffixes, which cannot express this regular expression.',
      'Use exact paths, alternatives of them and a final .*, or move to v2, whose templates have {*} for one segment.',
    );
  }
  return (paths === ours && rule.policyPaths) || (paths ?? []).map(readPolicyPath);
}

function expressionPaths(exposure: Exposure, context: Context): RulePaths {
  const { rules } = exposure;
  const read = rules.map((rule) => readExpression(rule, context));
  const paths = rules.map((rule) =>
    (read[rule.index] ?? []).map((path, position, own) => {
      const coversIt = (outer: PolicyPath): boolean => pathCovers(outer, path);
      const isCoverer = (other: ExposedRule): boolean =>
        other.index < rule.index &&
        mayShareRequests(rule, other, exposure) &&
        read[other.index]?.some(coversIt) === true;
      return {
        path,
        written: path.written,
        rule,
        isRedundant: once(() => own.findIndex(coversIt) < position),
        coverers: once(() => rulesThat(rules, isCoverer)),
      };
    }),
  );
  return {
    of: ({ index }) => paths[index] ?? NONE,
    addOverlapping(rule, other, found) {
      if (!exposure.startsMayOverlap(rule.index, other.index)) return;
      const own = read[rule.index] ?? [];
      for (const each of paths[other.index] ?? [])
        if (own.some((path) => pathsOverlap(path, each.path))) found.push(each);
    },
  };
}

/** The paths of each rule as a policy has them. */
export function readRulePaths(exposure: Exposure, context: Context): RulePaths {
  return exposure.translator === 'v2' ? templatePaths(exposure) : expressionPaths(exposure, context);
}
