import { type ObjectLike, unwrap } from '@pureplane/core';
import { createMesh } from '../simulate/mesh/mesh.js';
import type { Mesh, MeshOptions } from '../simulate/mesh/types.js';
import type { TranslateApiRuleOptions } from '../translate/options.js';
import { translateApiRule } from '../translate/translate.js';
import { listObjects } from '../translate/translation.js';
import { makeServicesFor } from './builders.js';

/** Options of {@link makeMesh}: those of the translation and those of the mesh. */
export interface MakeMeshOptions
  extends Omit<MeshOptions, 'now' | 'limits'>,
    Omit<TranslateApiRuleOptions, 'objects' | 'limits' | 'migrationStep'> {
  /** More objects, such as the Gateway for a short host. A Service given here replaces the made-up one. */
  readonly objects?: readonly ObjectLike[];
  /** By default the start of 2030. */
  readonly now?: Date;
}

/**
 * A mesh that serves one APIRule, with its Services made up.
 *
 * @throws If the APIRule cannot be translated.
 * @example
 * const { status } = await makeMesh(apiRule).send({ method: 'GET', host: 'shop.example.com', path: '/admin' });
 */
export function makeMesh(apiRule: unknown, options: MakeMeshOptions = {}): Mesh {
  const objects = [...makeServicesFor(apiRule), ...(options.objects ?? [])];
  const translation = unwrap(translateApiRule(apiRule, { ...options, objects }));
  return unwrap(
    createMesh([...objects, ...listObjects(translation)], {
      ...options,
      now: options.now ?? new Date('2030-01-01T00:00:00Z'),
    }),
  );
}
