import { hint, option, quote } from '@pureplane/core/internal';
import { templateCovers, templatesOverlap } from '../model/path-template.js';
import { parseSchemaDuration, wholeSeconds } from '../schema/duration.js';
import type { CorsPolicy, SpecV1beta1 } from '../schema/types.js';
import { isAtLeastAsStrict } from './access.js';
import type { Migration } from './options.js';
import { blocks, type Entry, isNear } from './order.js';
import type { Source } from './sources.js';

/** The CORS policy for v2. */
export function migrateCorsPolicy(
  cors: SpecV1beta1['corsPolicy'],
  { options, report }: Migration,
): CorsPolicy | undefined {
  const path = ['spec', 'corsPolicy'];
  const remedy = hint`If browsers call this host from other origins, set ${option('keepCors')}.`;
  if (cors === undefined) {
    if (options.keepCors) {
      return {
        allowHeaders: ['Authorization', 'Content-Type', '*'],
        allowMethods: ['GET', 'POST', 'PUT', 'DELETE', 'PATCH'],
        allowOrigins: [{ regex: '.*' }],
      };
    }
    report.warning(
      'cors-default-changed',
      path,
      'Without a corsPolicy, v1beta1 allows every origin, and v2 allows none.',
      remedy,
    );
    return undefined;
  }
  if (!options.keepCors)
    report.warning(
      'access-narrowed',
      path,
      'In v2 a preflight is answered only on a rule that lists OPTIONS.',
      remedy,
    );
  const { maxAge: written, ...lists } = cors;
  const maxAge = written === undefined ? undefined : wholeSeconds(parseSchemaDuration(written));
  if (written !== undefined && maxAge === undefined) {
    report.warning(
      'max-age-changed',
      [...path, 'maxAge'],
      `${quote(written)} is not a second or more, so it is left out.`,
      'Browsers then use their own default.',
    );
  }
  return maxAge === undefined ? lists : { ...lists, maxAge };
}

/**
 * Adds `OPTIONS`, since a preflight needs a route. Any other `OPTIONS` request goes on to the workload, so a rule
 * does not get the method if that would take requests from a later rule, or from one that is more protected.
 */
export function addPreflights(
  entries: readonly Entry[],
  sources: readonly Source[],
  { report }: Migration,
): void {
  const hasOptions = ({ methods }: Entry | Source): boolean => methods.includes('OPTIONS');
  entries.forEach((entry, index) => {
    if (hasOptions(entry)) return;
    const answering = entries.slice(0, index).filter((other) => isNear(entry, other) && hasOptions(other));
    const overlaps = (shape: readonly string[]): boolean => templatesOverlap(shape, entry.shape);
    const isAnswered = (shape: readonly string[]): boolean =>
      answering.some((other) => templateCovers(other.shape, shape));
    if (isAnswered(entry.shape)) return;
    const takesFromOthers =
      entries
        .slice(index + 1)
        .some(
          (other) =>
            isNear(entry, other) && hasOptions(other) && (overlaps(other.shape) || blocks(entry, other)),
        ) ||
      sources.some(
        (other) =>
          (other.lost.length > 0 || entry.source.near.has(other.index)) &&
          !isAtLeastAsStrict(entry.source.access, other.access) &&
          (other.lost.length > 0 || other.shapes.some((shape) => overlaps(shape) && !isAnswered(shape))),
      );
    if (takesFromOthers || answering.some((other) => blocks(other, entry))) {
      report.warning(
        'access-narrowed',
        [...entry.source.at, 'methods'],
        `OPTIONS is not added to ${quote(entry.path)}, since other rules overlap it.`,
        'Add a rule for its preflights yourself.',
      );
    } else {
      entry.methods = [...entry.methods, 'OPTIONS'];
    }
  });
}
