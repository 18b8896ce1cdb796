import { jsonBytes } from '@pureplane/core/internal';
import { type LiteralStart, literalStartOf, relateStarts } from '../model/literal-start.js';
import { methodBitsOf } from '../model/methods.js';
import { expandRegex } from '../model/path-regex.js';
import { parsePathTemplate } from '../model/path-template.js';
import { type Relation, relateTemplates } from '../model/template-relations.js';
import type { HttpMethod } from '../schema/types.js';

// The first matching rule decides, so each rule's policies leave out the paths before it. That is the part of a
// translation that grows with the square of the rules. These figures for it err upwards.

const CHARACTERS_PER_COMPARISON = 32;
/** These three are never left out, and leave out the rules after them too. */
const ROOTS = ['/', '/*', '/{**}'];

type Route = { readonly path: string; readonly methods: readonly HttpMethod[] };

/** What first-match order costs one rule. */
export interface PathCost {
  /** Its lists of paths: one, or one for each method. */
  readonly operations: number;
  readonly ownBytes: number;
  /** The paths in one of its lists, its own included. */
  readonly bytes: number;
  readonly comparisons: number;
}

function operationsOf({ methods }: Route, isSplit: boolean): number {
  return isSplit ? new Set(methods).size : 1;
}

/** The costs of v2's rules. Each leaves out all earlier paths with which it shares a method. */
export function templateCosts(rules: readonly Route[]): PathCost[] {
  const sizes = rules.map(({ path }) => jsonBytes(path) + 1);
  const methods = rules.map((rule) => methodBitsOf(rule.methods));
  let overlap: Relation | undefined;
  return rules.map((rule, index) => {
    const own = methods[index] ?? 0;
    const end = ROOTS.includes(rule.path) ? rules.length : index;
    let [bytes, listed, isSplit] = [sizes[index] ?? 0, 0, false];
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
    return { operations, bytes, ownBytes: sizes[index] ?? 0, comparisons: listed * operations };
  });
}

/** A translation decodes percent escapes, so the start is known only up to the first. */
function knownStartOf(path: string): LiteralStart {
  const found = literalStartOf(path);
  const percent = found.start.indexOf('%');
  return percent < 0 ? found : { start: found.start.slice(0, Math.max(0, percent - 1)), isWhole: false };
}

function spellOut(path: string): { count: number; bytes: number } {
  const alternatives = expandRegex(path.includes('%') ? path.replace(/%2e/gi, '.') : path, 'istio') ?? [path];
  const written = jsonBytes(path) + 2;
  const spelled = alternatives.reduce((sum, { length }) => sum + written - path.length + length, 0);
  return { count: alternatives.length, bytes: Math.max(written, spelled) };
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
      ownBytes: own?.spelled.bytes ?? 0,
      comparisons: compared + listed * (operations - 1),
    };
  });
}
