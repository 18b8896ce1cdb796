import type { WorkBudget } from '@pureplane/core/internal';
import {
  ANY_TEXT,
  expandRegex,
  LOOSE_DOT,
  SEGMENT,
  SLASHES,
  SOME_TEXT,
  WILDCARD,
} from '../model/path-regex.js';
import {
  ANY_SEGMENTS,
  findMisplacedOperator,
  ONE_SEGMENT,
  parsePathTemplate,
  templateCovers,
} from '../model/path-template.js';
import { PATH_TEMPLATE } from '../schema/patterns.js';
import type { JwtHandler } from '../schema/types.js';

/** A v1beta1 path as v2 templates, which never match a path that the expression did not. */
export interface RewrittenPath {
  templates: string[];
  /** How the paths start that the expression matches and the templates may not. Empty if nothing is lost. */
  lost: string[];
}

/** The texts that stand for a wildcard or a literal, and whether they match all that it does. */
function rewriteAtom(atoms: readonly string[], index: number): [texts: string[], isExact: boolean] {
  const atom = atoms[index] ?? '';
  const [startsSegment, isLast] = [atoms[index - 1]?.endsWith('/'), index === atoms.length - 1];
  switch (atom) {
    case ANY_TEXT:
      if (index === 0 && isLast) return [[`/${ANY_SEGMENTS}`], true];
      return startsSegment || !isLast ? [[ANY_SEGMENTS], true] : [['', `/${ANY_SEGMENTS}`], false];
    case SOME_TEXT:
      return [isLast ? [ONE_SEGMENT, `${ONE_SEGMENT}/${ANY_SEGMENTS}`] : [ONE_SEGMENT], false];
    case SEGMENT:
      return [[ONE_SEGMENT], true];
    case LOOSE_DOT:
      return [['.'], false];
    case SLASHES:
      return [index === 0 || !isLast ? ['/'] : ['', '/'], false];
    default:
      return [[atom], true];
  }
}

/** What it costs to compare two templates, however short, in the units of `maxWork`. */
const WORK_PER_COMPARISON = 10;

/** Whether a value is a path that both the schema and the controller accept. */
export function isTemplate(path: unknown): boolean {
  return (
    typeof path === 'string' && PATH_TEMPLATE.test(path) && !findMisplacedOperator(parsePathTemplate(path))
  );
}

/** Rewrites a regular expression, or gives `undefined` if templates cannot come close to it or the budget is spent. */
export function rewritePath(
  expression: string,
  handler: JwtHandler,
  budget: WorkBudget,
): RewrittenPath | undefined {
  const templates = new Set<string>();
  const lost = new Set<string>();
  const alternatives = expandRegex(expression, handler);
  // A literal star or brace would be read as an operator.
  if (alternatives === undefined || alternatives.some((text) => /[*{]/.test(text))) return undefined;
  // The alternatives are rewritten, and then compared with each other.
  if (!budget.charge((alternatives.length * (alternatives.length + 8) * expression.length) / 4))
    return undefined;
  // No request has an empty path.
  for (const text of alternatives.filter(({ length }) => length > 0)) {
    const atoms = text.split(WILDCARD).filter(({ length }) => length > 0);
    const parts = atoms.map((_, index) => rewriteAtom(atoms, index));
    if (parts.some(([, isExact]) => !isExact)) lost.add(text.slice(0, text.search(WILDCARD)));
    // Only the last atom has more than one text.
    const start = parts
      .slice(0, -1)
      .map(([texts]) => texts[0])
      .join('');
    const paths = parts.at(-1)?.[0].map((text) => start + text) ?? [];
    for (const path of paths) templates.add(path);
  }
  const found = [...templates];
  if (found.length === 0 || !found.every(isTemplate)) return undefined;
  if (!budget.charge(WORK_PER_COMPARISON * found.length ** 2)) return undefined;
  const shapes = found.map(parsePathTemplate);
  const isRedundant = shapes.map((shape) =>
    shapes.some((other) => other !== shape && templateCovers(other, shape)),
  );
  return { templates: found.filter((_, index) => !isRedundant[index]), lost: [...lost] };
}

/** Whether a template may match a path that starts with `start`. In doubt it says yes. */
export function mayStartWith(template: string, start: string): boolean {
  const operator = template.indexOf('{');
  if (operator < 0) return template.startsWith(start);
  const length = Math.min(operator, start.length);
  return template.slice(0, length) === start.slice(0, length);
}
