import type { JsonObject } from '@pureplane/core';
import { Fields } from '@pureplane/core/internal';
import { type RequestAttributes, resourceAction } from '../model/attributes.js';
import type { Hurdle, Route } from '../model/authorizer.js';
import { goQuote } from '../model/go-quote.js';
import { failureStatus, forbiddenStatus } from '../model/status.js';
import { qualify } from '../policy/resources.js';
import { APIS_GROUP, TENANCY_GROUP } from './names.js';
import { type Reference, readReference, type WorkspaceType } from './objects.js';
import { rejectInactive } from './routing.js';
import type { Shard } from './shard.js';

const ROOT = 'root';

function readSpec(object: JsonObject): { name: string; spec: Fields } {
  // A field of the wrong type reads as empty, which names nothing that anyone may bind or use.
  const fields = new Fields(object, () => undefined);
  const metadata = fields.child('metadata');
  return {
    name: metadata.text('name') || metadata.text('generateName') || 'Unknown',
    spec: fields.child('spec'),
  };
}

/** A new APIBinding needs `bind` on its export, in the export's cluster. */
function bindHurdle(shard: Shard, cluster: string, request: RequestAttributes, object: JsonObject): Hurdle {
  const { name, spec } = readSpec(object);
  const wanted = readReference(spec.child('reference').child('export'));
  const cause = `no permission to bind to export ${wanted.path && `${wanted.path}:`}${wanted.name}`;
  const rejection = forbiddenStatus({ ...request, name }, `unable to create APIBinding: ${cause}`);
  const [apiExport] = shard.exportsFor({ exportPath: wanted.path, exportName: wanted.name });
  const home = wanted.path === '' ? cluster : wanted.path === ROOT ? ROOT : apiExport?.cluster;
  if (home === undefined) return { rejection };
  const attributes = resourceAction({
    user: request.user,
    verb: 'bind',
    apiGroup: APIS_GROUP,
    resource: 'apiexports',
    name: wanted.name,
  });
  return { rejection, unless: { cluster: home, attributes } };
}

function findType(shard: Shard, { path, name }: Reference): WorkspaceType | undefined {
  const { local, global } = shard.workspace(shard.resolve(path));
  return local.types.get(name) ?? global.types.get(name);
}

/** Without a name, a type is the parent's default. Without a path, it is the nearest on the way up to `root`. */
function resolveType(shard: Shard, cluster: string, given: Reference): Reference {
  const { path: own = '', type = '' } = shard.workspace(cluster).local.logicalCluster ?? {};
  const cut = type.lastIndexOf(':');
  const parentType = findType(shard, { path: type.slice(0, cut), name: type.slice(cut + 1) });
  const { path, name } = given.name === '' ? (parentType?.defaultChild ?? given) : given;
  if (path !== '') return { path, name };
  for (const steps = (own || cluster).split(':'); steps.length > 0; steps.pop()) {
    const candidate = { path: steps.join(':'), name };
    if (findType(shard, candidate)) return candidate;
  }
  return { path: ROOT, name: name || 'universal' };
}

/** A new Workspace needs `use` on each type that its type extends, and then on the type itself. */
function useHurdles(shard: Shard, cluster: string, request: RequestAttributes, object: JsonObject): Hurdle[] {
  const { name, spec } = readSpec(object);
  const own = resolveType(shard, cluster, readReference(spec.child('type')));
  const types = new Map([[`${own.path}:${own.name}`, own]]);
  for (const type of types.values()) {
    for (const base of findType(shard, type)?.extended ?? []) types.set(`${base.path}:${base.name}`, base);
  }
  return [...types].reverse().map(([id, type]) => ({
    rejection: forbiddenStatus(
      { ...request, name },
      `unable to use workspace type ${id}: missing verb='use' permission on workspacetype`,
    ),
    unless: {
      cluster: shard.resolve(type.path),
      attributes: resourceAction({
        user: request.user,
        verb: 'use',
        apiGroup: TENANCY_GROUP,
        resource: 'workspacetypes',
        name: type.name,
      }),
    },
  }));
}

/** What kcp 0.32 checks after it has authorized a request. */
export function hurdlesOf(
  shard: Shard,
  route: Route,
  request: RequestAttributes,
  body: () => JsonObject | undefined,
): Hurdle[] {
  const { verb, apiGroup, resource, subresource } = request;
  const inactive = route.apiExport && rejectInactive(shard, route);
  if (inactive) return [{ rejection: inactive }];
  if (route.isWildcard && request.resourceRequest && verb !== 'list' && verb !== 'watch') {
    const kind = goQuote(qualify({ plural: resource, group: apiGroup }));
    return [
      {
        rejection: failureStatus(
          405,
          `${verb} is not supported on resources of kind ${kind} in the \`*\` logical cluster`,
        ),
      },
    ];
  }
  if (verb !== 'create' || subresource !== '' || route.apiExport) return [];
  const isBinding = apiGroup === APIS_GROUP && resource === 'apibindings';
  const object = isBinding || (apiGroup === TENANCY_GROUP && resource === 'workspaces') ? body() : undefined;
  if (object === undefined) return [];
  return isBinding
    ? [bindHurdle(shard, route.cluster, request, object)]
    : useHurdles(shard, route.cluster, request, object);
}
