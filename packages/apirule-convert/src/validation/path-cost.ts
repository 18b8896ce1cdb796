import { jsonBytes } from '@pureplane/core/internal';
import { type LiteralStart, literalStartOf, relateStarts } from '../model/literal-start.js';
import { methodBitsOf } from '../model/methods.js';
import { expandRegex } from '../model/path-regex.js';
import { parsePathTemplate } from '../model/path-template.js';
import { FEW, type Relation, relateTemplates } from '../model/template-relations.js';
import type { HttpMethod } from '../schema/types.js';

// The first matching rule decides, so each rule's policies leave out the paths before it. That is the part of a
// translation that grows with the square of the rules. These figures for it err upwards.

const OPERATOR_BYTES = 50;
const CHARACTERS_PER_COMPARISON = 32;
const MAY_BRANCH = /[|?[]/;
const LONE_DOT = /(?<!\\)\.(?![*+])|%2e/i;
/** These three are never left out, and leave out the rules after them too. */
const ROOTS = ['/', '/*', '/{**}'];

type Route = { readonly path: string; readonly methods: readonly HttpMethod[] };

/** What first-match order costs one rule. */
export interface PathCost {
  /** Its lists of paths: one, or one for each method. */
  readonly operations: number;
  /** The expression of its route. */
  readonly routeBytes: number;
  /** The paths in one of its lists, its own included. */
  readonly bytes: number;
  readonly comparisons: number;
  /** The characters of its own paths. */
  readonly spelledBytes: number;
}

/** The work of comparing each rule's path with each other's, which validation and translation do a few times. */
export function comparingWork(rules: readonly { readonly path: string }[], areTemplates: boolean): number {
  let segments = 0;
  if (areTemplates && rules.length > FEW) for (const { path } of rules) segments += path.split('/').length;
  return (rules.length * rules.length) / 2 + segments * (10 + rules.length / 25);
}

function operationsOf({ methods }: Route, isSplit: boolean): number {
  return isSplit ? new Set(methods).size : 1;
}

/** A list that is worked out for one method costs more than one that is only copied. */
function weightOf(operations: number): number {
  return operations > 1 ? 3 * operations : 1;
}

/** In a route's expression, a sign may be escaped and an operator spelled out. */
function escapedBytes(path: string, bytes: number): number {
  let added = 0;
  for (let at = 0; at < path.length; at++) {
    const character = path[at];
    if (character === '{') added += OPERATOR_BYTES;
    else if (
      character === '.' ||
      character === '$' ||
      character === '+' ||
      character === '(' ||
      character === ')'
    )
      added += 2;
  }
  return bytes + added;
}

/** The costs of v2's rules. Each leaves out all earlier paths with which it shares a method. */
export function templateCosts(rules: readonly Route[]): PathCost[] {
  const sizes = rules.map(({ path }) => jsonBytes(path) + 1);
  const methods = rules.map((rule) => methodBitsOf(rule.methods));
  let overlap: Relation | undefined;
  return rules.map((rule, index) => {
    const own = methods[index] ?? 0;
    const end = ROOTS.includes(rule.path) ? rules.length : index;
    let bytes = sizes[index] ?? 0;
    let listed = 0;
    let isSplit = false;
    for (let other = 0; other < end; other++) {
      const shared = own & (methods[other] ?? 0);
      if (shared === 0 || other === index) continue;
      bytes += sizes[other] ?? 0;
      listed++;
      // Where an overlapping rule takes only some of the methods, each method may get its own list.
      if (shared === own || isSplit) continue;
      overlap ??= relateTemplates(rules.map(({ path }) => parsePathTemplate(path))).overlap;
      isSplit = overlap(index, other);
    }
    const operations = operationsOf(rule, isSplit);
    return {
      operations,
      bytes,
      routeBytes: escapedBytes(rule.path, sizes[index] ?? 0),
      spelledBytes: sizes[index] ?? 0,
      comparisons: listed * weightOf(operations),
    };
  });
}

/** A translation decodes percent escapes, so the start is known only up to the first. */
function knownStartOf(path: string): LiteralStart {
  const found = literalStartOf(path);
  const percent = found.start.indexOf('%');
  return percent < 0 ? found : { start: found.start.slice(0, Math.max(0, percent - 1)), isWhole: false };
}

function spellOut(path: string): { count: number; bytes: number; routeBytes: number } {
  const written = jsonBytes(path) + 2;
  const alternatives = MAY_BRANCH.test(path) && expandRegex(path.replace(/%2e/gi, '.'), 'istio');
  const count = alternatives ? alternatives.length : 1;
  const spelled = alternatives
    ? alternatives.reduce((sum, { length }) => sum + length + written - path.length, 0)
    : 0;
  const bytes = Math.max(written, spelled);
  // Only the route of an expression with a lone dot is written anew, from the policy's paths.
  const routeBytes = LONE_DOT.test(path) ? bytes + count * escapedBytes(path, 2) : written;
  return { count, bytes, routeBytes };
}

/** The costs of v1beta1's rules. Each alternative of an expression is compared with those that start alike. */
export function expressionCosts(rules: readonly Route[]): PathCost[] {
  const paths = rules.map(({ path, methods }) => ({
    spelled: spellOut(path),
    weight: 1 + path.length / CHARACTERS_PER_COMPARISON,
    methods: methodBitsOf(methods),
  }));
  const isNear = rules.length > 1 && relateStarts(rules.map(({ path }) => knownStartOf(path)));
  return rules.map((rule, index) => {
    const own = paths[index];
    let [bytes, listed, compared, isSplit] = [own?.spelled.bytes ?? 0, 0, 0, false];
    for (let earlier = 0; own && isNear && earlier < index; earlier++) {
      const other = paths[earlier];
      if (!other || (own.methods & other.methods) === 0 || !isNear(index, earlier)) continue;
      bytes += other.spelled.bytes;
      listed += other.spelled.count;
      compared += other.spelled.count * own.spelled.count * Math.min(own.weight, other.weight);
      isSplit ||= (own.methods & other.methods) !== own.methods;
    }
    const operations = operationsOf(rule, isSplit);
    return {
      operations,
      bytes,
      routeBytes: own?.spelled.routeBytes ?? 0,
      spelledBytes: own?.spelled.bytes ?? 0,
      comparisons: compared + listed * (weightOf(operations) - 1),
    };
  });
}
