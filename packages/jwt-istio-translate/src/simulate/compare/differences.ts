import { remember } from '@pureplane/core/internal';
import { groupBy } from '../../collections.js';
import { type Cell, cellOf, weakest } from '../explore/cells.js';
import { textQuestion } from '../explore/domains.js';
import type { Exploration, Leaf } from '../explore/exploration.js';
import { type Cube, meetCubes, type Region } from '../explore/regions.js';
import { NOT_EMPTY } from '../model/pattern.js';
import type { Cors } from '../model/routes.js';
import { allowsOrigin } from '../pipeline/cors.js';
import type { Edits } from './edits.js';
import { corsGrants, type Effect, effectOf, grantsBeyond, reachedBy, resultKey } from './effects.js';

/** Requests with one path that end in one way before, and in another after. */
export interface Difference {
  readonly cell: Cell;
  readonly leaves: readonly [before: Leaf, after: Leaf];
  readonly effect: Effect;
  /** For a change of CORS alone, the origins that it is about and what their pages gain or lose. */
  readonly cors?: CorsChange;
}

/** A change of what the pages of some origins may do. */
export interface CorsChange {
  readonly kind: 'wider' | 'narrower';
  readonly origins: Region;
  readonly grants: readonly string[];
}

/** Finds where the leaves of two states overlap and differ, at one site. */
export class Differences {
  private readonly effects = new Map<string, { effect: Effect | undefined }>();
  private readonly corsChanges = new Map<string, CorsChange[]>();

  constructor(
    private readonly exploration: Exploration,
    private readonly edits: Edits,
  ) {}

  /** The differences for one path, less those that a caller who needs less has too. */
  between(before: readonly Leaf[], after: readonly Leaf[]): Difference[] {
    const found: Difference[] = [];
    const keyOf = ({ outcome, journey }: Leaf): string =>
      `${resultKey(outcome)}\n${journey.absences[0]?.unknown ?? ''}`;
    const groups = groupBy(after, keyOf);
    for (const [oldKey, olds] of groupBy(before, keyOf)) {
      for (const [newKey, currents] of groups) {
        const [[old], [current]] = [olds, currents];
        if (!old || !current) continue;
        const { effect } = remember(this.effects, `${oldKey}\n\n${newKey}`, () => ({
          effect: effectOf(old.outcome, current.outcome, this.edits),
        }));
        // A route to a Service that was not given may well lead somewhere.
        const [absence] = oldKey === newKey ? [] : current.journey.absences;
        const mayDifferInCors =
          !effect &&
          reachedBy(current.outcome).length > 0 &&
          [...olds, ...currents].some(({ journey }) => journey.cors);
        if (!effect && !absence && !mayDifferInCors) continue;
        if (!this.exploration.spendOnPairs(olds.length * currents.length)) break;
        for (const one of olds) {
          for (const other of currents) {
            const cube = meetCubes(one.cube, other.cube);
            if (cube === undefined) continue;
            if (absence) this.exploration.reportGap(absence);
            if (effect)
              found.push({ cell: cellOf(cube, this.exploration.space), leaves: [one, other], effect });
            else if (mayDifferInCors) found.push(...this.inCors(cube, [one, other]));
          }
        }
      }
    }
    // That a refused request is refused in another way is no news beside one that needs less and now gets in.
    return weakest(
      found,
      (kept, item) =>
        kept.effect.key === item.effect.key ||
        (item.effect.kind === 'different' && kept.effect.kind !== 'different' && !kept.cors),
    );
  }

  private inCors(cube: Cube, leaves: readonly [Leaf, Leaf]): Difference[] {
    const [old, current] = [leaves[0].journey.cors, leaves[1].journey.cors];
    const describe = (cors: Cors | undefined) =>
      cors && [cors.origins.map(({ key }) => key), corsGrants(cors)];
    const changes = remember(this.corsChanges, JSON.stringify([describe(old), describe(current)]), () =>
      this.compareCors(old, current),
    );
    return changes.flatMap((cors, index) => {
      const own: (Region | undefined)[] = [];
      own[cors.origins.dimension.id] = cors.origins;
      const narrowed = meetCubes(cube, own);
      const effect = { kind: cors.kind, key: `cors ${index} ${cors.grants}`, targets: [] };
      return narrowed ? [{ cell: cellOf(narrowed, this.exploration.space), leaves, effect, cors }] : [];
    });
  }

  /** A change for each class of origins that has one. What holds for any origin is not said again of one. */
  private compareCors(old: Cors | undefined, current: Cors | undefined): CorsChange[] {
    const sent = this.exploration.space
      .root('header origin')
      .where({ question: textQuestion(NOT_EMPTY), isYes: true });
    let regions = sent ? [sent] : [];
    for (const pattern of [...(old?.origins ?? []), ...(current?.origins ?? [])]) {
      const question = textQuestion(pattern);
      if (!this.exploration.spend(regions.length)) break;
      regions = regions.flatMap((region) =>
        [false, true].flatMap((isYes) => region.where({ question, isYes }) ?? []),
      );
    }
    const changes = regions.flatMap((origins): CorsChange[] => {
      const [had = [], has = []] = [old, current].map((cors) =>
        cors && allowsOrigin(cors, String(origins.sample)) === true ? corsGrants(cors) : [],
      );
      const [gained, lost] = [grantsBeyond(has, had), grantsBeyond(had, has)];
      if (gained.length > 0) return [{ kind: 'wider' as const, origins, grants: gained }];
      return lost.length > 0 ? [{ kind: 'narrower' as const, origins, grants: lost }] : [];
    });
    const ofAny = changes.find(({ origins }) => origins === regions[0] && origins.sample === sent?.sample);
    return changes.filter(
      (change) =>
        change === ofAny ||
        change.kind !== ofAny?.kind ||
        grantsBeyond(change.grants, ofAny.grants).length > 0,
    );
  }
}
