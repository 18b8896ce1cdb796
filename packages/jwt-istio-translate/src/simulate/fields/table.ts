import { getOwn } from '@pureplane/core/internal';
import { GATEWAY_API_FIELDS } from './gateway-api.js';
import { ISTIO_FIELDS, MESH_CONFIG_FIELDS } from './istio.js';
import { isListShape, type Shape, type Verdict } from './shape.js';
import { WORKLOAD_FIELDS } from './workloads.js';

/** Every kind and field that bears on a request, by `<group>/<kind>`. It is also the schema that objects are read by. */
export const FIELDS = {
  ...ISTIO_FIELDS,
  ...GATEWAY_API_FIELDS,
  ...WORKLOAD_FIELDS,
  'mesh.istio.io/MeshConfig': MESH_CONFIG_FIELDS,
} as const;

/** A kind of one of these groups that the table lacks is unread. */
const WATCHED_GROUPS = [
  'networking.istio.io',
  'security.istio.io',
  'extensions.istio.io',
  'gateway.networking.k8s.io',
  'gateway.networking.x-k8s.io',
];

/** The table's entry for `<group>/<kind>`. */
export function shapeOf(type: string): Shape {
  const isWatched = (): boolean => WATCHED_GROUPS.includes(type.slice(0, type.indexOf('/')));
  return getOwn<Shape>(FIELDS, type) ?? (isWatched() ? 'unread' : 'harmless');
}

/** One line of the table. */
export interface FieldRow {
  /** `<group>/<kind>`. */
  readonly type: string;
  /** Under `spec`, without the indexes of lists. `*` is any other key, and the empty path is the whole kind. */
  readonly path: readonly string[];
  /** It holds for all that is under the path. */
  readonly verdict: Verdict;
}

/** The table as a flat list of its leaves. */
export function listFields(): FieldRow[] {
  const rows = (type: string, shape: Shape, path: readonly string[]): FieldRow[] => {
    if (isListShape(shape)) return rows(type, shape[0], path);
    if (typeof shape === 'object')
      return Object.entries(shape).flatMap(([key, member]) => rows(type, member, [...path, key]));
    return [{ type, path, verdict: shape === 'harmless' || shape === 'unread' ? shape : 'modelled' }];
  };
  return Object.entries<Shape>(FIELDS).flatMap(([type, shape]) => rows(type, shape, []));
}
