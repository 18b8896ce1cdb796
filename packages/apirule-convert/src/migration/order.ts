import { hint, jsonEqual, option, quote, remember } from '@pureplane/core/internal';
import { ANY_SEGMENTS, templateCovers, templatesOverlap } from '../model/path-template.js';
import { upstreamHides, upstreamSegments } from '../model/template-relations.js';
import type { HttpMethod } from '../schema/types.js';
import { isAtLeastAsStrict, isClosed } from './access.js';
import type { Migration } from './options.js';
import { OVERLAPS_HINT, shareMethod } from './overlaps.js';
import type { Source } from './sources.js';

/** One v2 rule: one template of a source, for some of its methods. */
export interface Entry {
  readonly source: Source;
  readonly path: string;
  readonly shape: readonly string[];
  methods: HttpMethod[];
}

/** Whether two rules may share a path. It is much quicker than finding out. */
export function isNear(a: Entry, b: Entry): boolean {
  return a.source.near.has(b.source.index);
}

/** Whether `later` may not follow `earlier` on a shared method, for us or for upstream's controller. */
export function blocks(earlier: Entry, later: Entry): boolean {
  return (
    templateCovers(earlier.shape, later.shape) ||
    (upstreamHides(upstreamSegments(earlier.path), upstreamSegments(later.path)) &&
      !templateCovers(later.shape, earlier.shape))
  );
}

function behavesAlike(a: Source, b: Source): boolean {
  return jsonEqual(
    [a.access, a.request, a.rule.service, a.rule.timeout],
    [b.access, b.request, b.rule.service, b.rule.timeout],
  );
}

/**
 * Lists the v2 rules so that none is shadowed. They keep their order, except that one moves ahead of the first
 * that would hide it. That must not take requests from a rule that protects them better.
 */
export function orderEntries(
  sources: readonly Source[],
  overruled: ReadonlySet<string>,
  migration: Migration,
): Entry[] {
  const placed: Entry[] = [];
  for (const source of sources) {
    if (isClosed(source.access)) {
      migration.report.warning(
        'rule-dropped',
        source.at,
        'The rule refused everyone. Without it, its requests get 404.',
        'Nothing is needed unless clients rely on the 401.',
      );
      continue;
    }
    source.templates.forEach((path, index) => {
      const entry: Entry = { source, path, shape: source.shapes[index] ?? [], methods: source.methods };
      const obstacles = placed.filter(
        (other) =>
          isNear(entry, other) &&
          shareMethod(other, entry) &&
          (blocks(other, entry) ||
            (overruled.has(`${other.source.index} ${source.index}`) &&
              templatesOverlap(other.shape, entry.shape))),
      );
      // Each method moves only as far as it must, so that it passes no rule of another method.
      const groups = new Map<Entry | undefined, HttpMethod[]>();
      for (const method of source.methods) {
        const first = obstacles.find(({ methods }) => methods.includes(method));
        groups.set(first, [...(groups.get(first) ?? []), method]);
      }
      for (const [obstacle, methods] of groups) {
        if (obstacle === undefined) placed.push({ ...entry, methods });
        else placeAhead({ ...entry, methods }, obstacle, placed, migration);
      }
    });
  }
  return placed.filter(({ methods }) => methods.length > 0);
}

function placeAhead(entry: Entry, obstacle: Entry, placed: Entry[], { options, report }: Migration): void {
  const { source } = entry;
  const position = placed.indexOf(obstacle);
  const passed = placed
    .slice(position)
    .filter(
      (other) =>
        isNear(entry, other) && shareMethod(other, entry) && templatesOverlap(other.shape, entry.shape),
    );
  const stricter = passed.find((other) => !isAtLeastAsStrict(source.access, other.source.access));
  const isHidden = templateCovers(obstacle.shape, entry.shape);
  const subject = `${entry.methods.join(', ')} ${quote(entry.path)}`;
  if (isHidden && (behavesAlike(obstacle.source, source) || (stricter && options.overlaps === 'protected'))) {
    report.warning(
      'rule-dropped',
      source.at,
      `${subject} is left out, since rules[${obstacle.source.index}] takes all its requests.`,
      'Check that the earlier rule says what you want.',
    );
    return;
  }
  if (stricter && options.overlaps !== 'specific') {
    const remedy =
      options.overlaps === undefined ? OVERLAPS_HINT : hint`Separate the two with ${option('paths')}.`;
    report.error(
      'overlap-ambiguous',
      source.at,
      `To be reached, ${subject} must come before rules[${stricter.source.index}], which protects those requests better.`,
      remedy,
    );
  } else if (passed.some((other) => other.source !== source)) {
    report.warning(
      stricter ? 'access-widened' : 'rule-reordered',
      source.at,
      `${subject} moves ahead of rules[${obstacle.source.index}], and now decides its own requests.`,
      'Check that the rule says what you want.',
    );
  }
  for (const other of passed.filter(({ shape }) => templateCovers(entry.shape, shape))) {
    report.warning(
      'rule-dropped',
      other.source.at,
      `${quote(other.path)} is left out where rules[${source.index}] takes all its requests.`,
      'Check that the later rule says what you want.',
    );
    other.methods = other.methods.filter((method) => !entry.methods.includes(method));
  }
  placed.splice(position, 0, entry);
}

/**
 * Upstream's controller imitates rule order by excluding earlier paths from later policies. It never excludes `/`,
 * and stops at the first rule with the same path; in both cases the laxer policy wins.
 */
export function checkUpstreamOrder(entries: readonly Entry[], { report }: Migration): void {
  const firsts = new Map<string, number>();
  entries.forEach((entry, index) => {
    const stop = entry.path === `/${ANY_SEGMENTS}` ? index : remember(firsts, entry.path, () => index);
    const exposed = entries.find(
      (other, position) =>
        position < index &&
        isNear(entry, other) &&
        (other.path === '/' || position > stop) &&
        shareMethod(other, entry) &&
        templatesOverlap(other.shape, entry.shape) &&
        !isAtLeastAsStrict(entry.source.access, other.source.access),
    );
    if (exposed === undefined) return;
    report.error(
      'order-unenforced',
      exposed.source.at,
      `Upstream’s controller would let the laxer rules[${entry.source.index}] admit requests for ${quote(exposed.path)}.`,
      hint`Put rules with one path next to each other and keep "/" out of a catch-all, or set ${option('exactRuleOrder')} if your controller has neither defect.`,
    );
  });
}
