import { remember } from '@pureplane/core/internal';
import { BitSet } from './bit-set.js';
import { ANY_SEGMENTS, ONE_SEGMENT } from './path-template.js';

/** What a template demands of a path's first segments, and of its last ones, counting from the end. */
export interface Ends {
  readonly first: readonly string[];
  readonly last: readonly string[];
}

/** The outer templates that disagree with one inner template, at some place where both make a demand. */
export interface Clashes {
  /** No segment meets both demands. */
  readonly apart: BitSet;
  /** The outer one demands more. */
  readonly stricter: BitSet;
}

/** The templates that have one segment at one place. */
interface Group {
  readonly outers: number[];
  readonly inners: Clashes[];
}

const newGroup = (): Group => ({ outers: [], inners: [] });

/**
 * Compares every outer template with every inner one, a place at a time and 32 templates to a step. A trie
 * would not do: each `{*}` forks the walk, so that one look-up can visit all of it.
 */
export function findClashes(outers: readonly Ends[], inners: readonly Ends[]): Clashes[] {
  const size = outers.length;
  const rows = inners.map((ends) => ({ ends, apart: new BitSet(size), stricter: new BitSet(size) }));
  for (const end of ['first', 'last'] as const) {
    const longestFirst = (a: { segments: readonly string[] }, b: typeof a): number =>
      b.segments.length - a.segments.length;
    const demanding = outers.map((ends, index) => ({ segments: ends[end], index })).sort(longestFirst);
    const compared = rows.map((row) => ({ segments: row.ends[end], row })).sort(longestFirst);
    for (let place = 0; place < (demanding[0]?.segments.length ?? 0); place++) {
      const groups = new Map<string, Group>();
      const groupOf = (segment = ''): Group => groups.get(segment) ?? remember(groups, segment, newGroup);
      for (const { segments, index } of demanding) {
        if (place >= segments.length) break;
        groupOf(segments[place]).outers.push(index);
      }
      for (const { segments, row } of compared) {
        if (place >= segments.length) break;
        groupOf(segments[place]).inners.push(row);
      }
      if (groups.size > 1) noteClashes(groups, size);
    }
  }
  return rows;
}

function noteClashes(groups: ReadonlyMap<string, Group>, size: number): void {
  const [literal, empty, operator] = [new BitSet(size), new BitSet(size), new BitSet(size)];
  for (const [segment, { outers }] of groups) {
    if (segment === ANY_SEGMENTS) continue;
    for (const index of outers) (segment === ONE_SEGMENT ? operator : literal).set(index);
  }
  for (const index of groups.get('')?.outers ?? []) empty.set(index);
  for (const [segment, { outers, inners }] of groups) {
    if (segment === ONE_SEGMENT || segment === ANY_SEGMENTS) {
      for (const { apart, stricter } of inners) {
        stricter.addAll(literal);
        if (segment === ONE_SEGMENT) apart.addAll(empty);
        else stricter.addAll(operator);
      }
    } else {
      for (const index of outers) literal.set(index, false);
      for (const { apart } of inners) {
        apart.addAll(literal);
        if (segment === '') apart.addAll(operator);
      }
      for (const index of outers) literal.set(index);
    }
  }
}
