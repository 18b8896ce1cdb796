import type { Result } from '@pureplane/core';
import { capDiagnostics } from '@pureplane/core/internal';
import {
  type Projection,
  projectCredentials,
  type VcapCode,
  type VcapLimits,
} from '@pureplane/vcap-services-builder';
import { memoize } from '../memoize.js';
import type { WriteOptions } from '../options.js';

/** The projection of a document for one of so many bindings, which share the limit on its diagnostics. */
export type Projections = (json: string) => (bindings: number) => Result<Projection, VcapCode>;

/** Projects each document once, under the caller's options. */
export function createProjections(
  { encoding, skipInvalidKeys }: WriteOptions,
  limits: VcapLimits,
): Projections {
  const options = { encoding: encoding === 'korifi' ? encoding : 'sorted', skipInvalidKeys, limits } as const;
  return memoize((json) => {
    const projection = projectCredentials(json, options);
    return memoize((bindings) => ({
      ...projection,
      diagnostics: capDiagnostics(projection.diagnostics, limits, limits.maxDiagnostics / bindings),
    }));
  });
}
