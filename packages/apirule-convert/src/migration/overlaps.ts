import { hint, option, quote } from '@pureplane/core/internal';
import { templateCovers, templatesOverlap } from '../model/path-template.js';
import type { HttpMethod } from '../schema/types.js';
import { isAtLeastAsStrict, isClosed } from './access.js';
import { mayTakeLostPaths, nearRules } from './nearness.js';
import type { Migration } from './options.js';
import type { Source } from './sources.js';

// v2 lets the first matching rule decide. v1beta1 did not always: these checks find the requests that a rule
// would newly win from one that protects them better.

/** The remedy for an overlap that only the owner can settle. */
export const OVERLAPS_HINT = hint`Say which rule is to decide with ${option('overlaps')}, which takes "specific" or "protected".`;

/** Whether two rules have a method in common. */
export function shareMethod(
  a: { readonly methods: readonly HttpMethod[] },
  b: { readonly methods: readonly HttpMethod[] },
): boolean {
  return a.methods.some((method) => b.methods.includes(method));
}

function pathsMayOverlap(a: Source, b: Source): boolean {
  return (
    a.shapes.some((x) => b.shapes.some((y) => templatesOverlap(x, y))) ||
    mayTakeLostPaths(a, b) ||
    mayTakeLostPaths(b, a)
  );
}

/** Whether an earlier route took a rule's requests whatever their method, or kept it from getting a route. */
function isCaptured(source: Source, earlier: readonly Source[], { jwtHandler }: Migration): boolean {
  return earlier.some((other) => {
    const hadNoMethodMatch = jwtHandler === 'ory' && other.enforcer === 'oathkeeper';
    return other.rule.path === source.rule.path || (hadNoMethodMatch && pathsMayOverlap(other, source));
  });
}

/**
 * Reports what rewriting would open, and returns the pairs, as `<earlier> <later>`, in which the owner wants the
 * later and more protected rule to decide.
 */
export function checkOverlaps(sources: readonly Source[], migration: Migration): Set<string> {
  const { options, report } = migration;
  const overruled = new Set<string>();
  sources.forEach((source, index) => {
    const near = nearRules(source, sources);
    const wasCaptured = isCaptured(
      source,
      near.filter((other) => other.index < index),
      migration,
    );
    const rivals = near.filter(
      (other) => other !== source && shareMethod(source, other) && pathsMayOverlap(source, other),
    );
    const stricter = rivals.filter((other) => !isAtLeastAsStrict(source.access, other.access));
    // Oathkeeper has no order: it refuses a request that two of its Rules match.
    const clashes = (other: Source): boolean =>
      other.enforcer === 'oathkeeper' && (source.enforcer === 'oathkeeper' || wasCaptured);
    const wasInForceOver = (other: Source): boolean => other.index > index && !clashes(other) && !wasCaptured;

    const closed = stricter.find((other) => isClosed(other.access) && !wasInForceOver(other));
    if (closed) {
      report.error(
        'access-unmigratable',
        closed.at,
        `v2 has no rule that refuses everyone, and without this one rules[${index}] would take its requests.`,
        hint`Narrow rules[${index}] with ${option('paths')}, or protect this one with ${option('access')}.`,
      );
    }
    const narrowed = stricter.find((other) => !wasInForceOver(other) && mayTakeLostPaths(source, other));
    if (narrowed && !closed) {
      report.error(
        'path-unmigratable',
        [...narrowed.at, 'path'],
        `Templates match less than ${quote(narrowed.rule.path)}, and the rest could fall to rules[${index}], which protects it less.`,
        hint`Give the templates that you mean with ${option('paths')}.`,
      );
    }
    const contested = stricter.filter(
      (other) => other.index > index && !wasInForceOver(other) && !isClosed(other.access),
    );
    // A stricter rule that lies inside this one is moved ahead of it anyway.
    const [unsettled] = contested.filter((other) => !liesInside(other, source));
    if (options.overlaps === 'protected')
      for (const other of contested) overruled.add(`${index} ${other.index}`);
    if (unsettled && options.overlaps === undefined) {
      report.error(
        'overlap-ambiguous',
        source.at,
        `In v1beta1 this rule did not win over rules[${unsettled.index}], which protects some of its requests better. In v2 it would.`,
        OVERLAPS_HINT,
      );
    }
  });
  return overruled;
}

function liesInside(inner: Source, outer: Source): boolean {
  return (
    isAtLeastAsStrict(inner.access, outer.access) &&
    inner.shapes.every((shape) => outer.shapes.some((other) => templateCovers(other, shape)))
  );
}

/** Istio pools the keys of an issuer over a workload, where Ory kept each rule's to itself. */
export function checkKeyPooling(sources: readonly Source[], { report }: Migration): void {
  const keysOf = sources.map(({ access }) => {
    const byIssuer = new Map<string, Set<string>>();
    for (const { issuer, jwksUri } of (access.jwt ?? access.extAuth?.restrictions)?.authentications ?? []) {
      byIssuer.set(issuer, (byIssuer.get(issuer) ?? new Set<string>()).add(jwksUri));
    }
    return byIssuer;
  });
  const pooled = new Map<string, Set<string>>();
  for (const [issuer, urls] of keysOf.flatMap((byIssuer) => [...byIssuer])) {
    const all = pooled.get(issuer) ?? new Set<string>();
    for (const url of urls) all.add(url);
    pooled.set(issuer, all);
  }
  for (const { index, at, enforcer } of sources) {
    const [issuer] =
      [...(keysOf[index] ?? [])].find(([name, urls]) => urls.size !== pooled.get(name)?.size) ?? [];
    if (issuer === undefined || enforcer !== 'oathkeeper') continue;
    report.error(
      'access-unmigratable',
      [...at, 'accessStrategies'],
      `Another rule trusts other keys for ${quote(issuer)}, and Istio would accept those here too.`,
      hint`Give each key set its own issuer with ${option('issuer')}, or use the same keys in all rules.`,
    );
  }
}
