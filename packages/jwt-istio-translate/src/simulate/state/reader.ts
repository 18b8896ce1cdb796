import { readYaml } from '@pureplane/apirule-convert/internal';
import type { Diagnostic, InputCode } from '@pureplane/core';
import {
  append,
  type ClusterObject,
  createReporter,
  groupOf,
  isRecord,
  jsonEqual,
  valueAt,
} from '@pureplane/core/internal';
import { isEquivalent } from '../fields/equivalent.js';
import { shapeOf } from '../fields/table.js';
import { type Resource, toResource } from '../model/resource.js';
import { API_RULE } from '../model/unread.js';

const MESH_CONFIG = 'mesh.istio.io/MeshConfig';
/** The kinds whose own labels and annotations have a say, beside the two annotations that any may have. */
const LABELLED = ['/Pod', '/Namespace', 'gateway.networking.k8s.io/Gateway'];
const ANNOTATIONS = [
  'istio.io/dry-run',
  'networking.istio.io/exportTo',
  'gateway.kyma-project.io/original-version',
];

/** What tells an object from the others, in any state of the cluster. Generated ones share it. */
export function keyOf({ type, namespace, name }: Pick<Resource, 'type' | 'namespace' | 'name'>): string {
  return `${type} ${namespace}/${name}`;
}

/**
 * Checks objects and makes resources of them. Where it reads a second state, an object that means what one
 * of the first did gets that same resource, so what has changed is a matter of identity.
 */
export class Reader {
  /** What stands for each APIRule that cannot be translated. */
  readonly untranslated = new Map<Resource, Resource>();
  private earlier = new Map<string, Resource[]>();
  private current = new Map<string, Resource[]>();

  /** Starts on the next state. */
  next(): void {
    [this.earlier, this.current] = [this.current, new Map()];
  }

  /** The resource of an object, or nothing if it has no bearing or has faults, which go to `diagnostics`. */
  read(
    given: ClusterObject,
    diagnostics: Diagnostic<InputCode>[] | Diagnostic[],
    origin?: Resource,
  ): Resource[] {
    const isSettings =
      given.kind === 'ConfigMap' &&
      given.metadata.name === 'istio' &&
      given.metadata.namespace === 'istio-system';
    const type = isSettings ? MESH_CONFIG : `${groupOf(given.apiVersion)}/${given.kind}`;
    if (shapeOf(type) === 'harmless' && type !== API_RULE) return [];
    const object = isSettings ? { ...given, spec: readSettings(given) } : given;
    const { name, generateName = '', namespace } = object.metadata;
    const key = keyOf({ type, namespace: namespace || 'default', name: name || generateName });
    const candidates = this.earlier.get(key) ?? [];
    const same = candidates.findIndex(
      (resource) => meansTheSame(resource, object) && !resource.origin === !origin,
    );
    const { resource, faults } =
      same < 0 ? toResource(object, origin, type) : { resource: candidates.splice(same, 1)[0], faults: [] };
    for (const { path, expected } of faults) {
      const [at, field] = isSettings
        ? [['data', 'mesh'], ` at ${path.slice(1).join('.') || 'the top'}`]
        : [path, ''];
      createReporter(diagnostics, resource?.ref).error(
        'input-invalid',
        at,
        `Expected ${expected}${field}.`,
        'Correct it as its schema demands.',
      );
    }
    if (resource === undefined || faults.length > 0) return [];
    append(this.current, key, resource);
    return [resource];
  }
}

/** What is not YAML stays text, and so fails the check. */
function readSettings(configMap: ClusterObject): unknown {
  const text = valueAt(configMap, ['data', 'mesh']) ?? '';
  const settings = readYaml(text);
  return isRecord(settings) ? settings : text || {};
}

function meansTheSame({ type, object: old }: Resource, object: ClusterObject): boolean {
  const [a, b] = [old.metadata, object.metadata];
  return (
    isEquivalent(type === API_RULE ? 'any' : shapeOf(type), old.spec, object.spec) &&
    a.creationTimestamp === b.creationTimestamp &&
    (type !== API_RULE || old.apiVersion === object.apiVersion) &&
    (type !== '/Pod' || (a.uid === b.uid && jsonEqual(old.status, object.status))) &&
    (LABELLED.includes(type)
      ? jsonEqual([a.labels, a.annotations], [b.labels, b.annotations])
      : ANNOTATIONS.every((name) => a.annotations?.[name] === b.annotations?.[name]))
  );
}
