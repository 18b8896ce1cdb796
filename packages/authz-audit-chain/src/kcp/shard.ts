import { remember } from '@pureplane/core/internal';
import { goQuote } from '../model/go-quote.js';
import type { AuthzLimits } from '../model/limits.js';
import { Policy, type PolicyLayout, type Source } from '../policy/policy.js';
import { ResourceCatalog } from '../policy/resources.js';
import { RbacStore } from '../policy/store.js';
import { BOOTSTRAP_CLUSTER, type KcpProfile } from './names.js';
import type { ApiBinding, ApiExport, GroupResource, LogicalCluster, WorkspaceType } from './objects.js';

/** `local` is this shard's own objects, and `global` the cache of all shards'. */
export type StoreName = 'local' | 'global';

/** One logical cluster's objects in one store. */
export interface Holder extends Source {
  logicalCluster: LogicalCluster | undefined;
  readonly apiExports: Map<string, ApiExport>;
  readonly types: Map<string, WorkspaceType>;
}

/** One logical cluster, with the RBAC evaluations that kcp makes in it. */
export class Workspace {
  readonly local: Holder;
  readonly global: Holder;
  readonly policies: Readonly<Record<'access' | 'ceiling' | StoreName, Policy>>;
  readonly apiBindings = new Map<string, ApiBinding>();
  private quoted: string | undefined;
  private bound: { exportRevision: number; byGroup: Map<string, Map<string, ApiBinding>> } | undefined;

  constructor(cluster: string, profile: KcpProfile, bootstrap: Source) {
    const { limits } = bootstrap.store;
    const holder = (store: RbacStore): Holder => ({
      cluster,
      store,
      logicalCluster: undefined,
      apiExports: new Map(),
      types: new Map(),
    });
    const local = holder(cluster === BOOTSTRAP_CLUSTER ? bootstrap.store : new RbacStore(limits));
    const global = holder(new RbacStore(limits));
    const policy = (layout: PolicyLayout): Policy =>
      new Policy({ ...layout, capitalizesKinds: profile === '0.11' });
    const all = [local, global, bootstrap];
    const forAccess = profile === '0.11' ? [local, bootstrap] : all;
    this.local = local;
    this.global = global;
    this.policies = {
      access: policy({ clusterRoleBindings: forAccess, roleBindings: [], roles: forAccess }),
      ceiling: policy({
        clusterRoleBindings: all,
        roleBindings: [local, global],
        roles: all,
        qualifiesNames: true,
      }),
      local: policy({ clusterRoleBindings: [local], roleBindings: [local], roles: [local, bootstrap] }),
      global: policy({ clusterRoleBindings: [global], roleBindings: [global], roles: [global, bootstrap] }),
    };
  }

  get quotedName(): string {
    this.quoted ??= goQuote(this.local.cluster);
    return this.quoted;
  }

  get isEmpty(): boolean {
    const holdsNothing = ({ store, logicalCluster, apiExports, types }: Holder): boolean =>
      store.isEmpty && logicalCluster === undefined && apiExports.size + types.size === 0;
    return this.apiBindings.size === 0 && holdsNothing(this.local) && holdsNothing(this.global);
  }

  setApiBinding(name: string, binding: ApiBinding | undefined): void {
    if (binding) this.apiBindings.set(name, binding);
    else this.apiBindings.delete(name);
    this.bound = undefined;
  }

  /** The APIBinding that provides a resource; the last, if several do. */
  bindingFor(shard: Shard, apiGroup: string, name: string): ApiBinding | undefined {
    if (this.bound?.exportRevision !== shard.exportRevision) {
      this.bound = { exportRevision: shard.exportRevision, byGroup: new Map() };
      for (const binding of this.apiBindings.values()) {
        for (const { group, resource } of shard.resourcesOf(binding)) {
          remember(this.bound.byGroup, group, () => new Map()).set(resource, binding);
        }
      }
    }
    return this.bound.byGroup.get(apiGroup)?.get(name);
  }
}

/** All that one kcp shard knows. */
export class Shard {
  readonly profile: KcpProfile;
  readonly bootstrapPolicy: Policy;
  readonly limits: AuthzLimits;
  readonly catalog = new ResourceCatalog();
  /** Grows with every change to an APIExport. */
  exportRevision = 0;
  private readonly bootstrap: Source;
  private readonly workspaces = new Map<string, Workspace>();
  private readonly clustersByPath = { local: new Map<string, string>(), global: new Map<string, string>() };
  private readonly exportsByPath = {
    local: new Map<string, Set<ApiExport>>(),
    global: new Map<string, Set<ApiExport>>(),
  };

  constructor(profile: KcpProfile, limits: AuthzLimits) {
    this.limits = limits;
    this.bootstrap = { cluster: BOOTSTRAP_CLUSTER, store: new RbacStore(limits) };
    const own = [this.bootstrap];
    const capitalizesKinds = profile === '0.11';
    this.profile = profile;
    this.bootstrapPolicy = new Policy({
      clusterRoleBindings: own,
      roleBindings: own,
      roles: own,
      capitalizesKinds,
    });
  }

  /** A workspace to read. An unknown one is empty and is not kept, so that requests cannot fill the memory. */
  workspace(cluster: string): Workspace {
    return this.workspaces.get(cluster) ?? new Workspace(cluster, this.profile, this.bootstrap);
  }

  /** Whether any object is in the cluster of this name. */
  has(cluster: string): boolean {
    return this.workspaces.has(cluster);
  }

  /** A workspace to write to. */
  open(cluster: string): Workspace {
    return remember(this.workspaces, cluster, () => this.workspace(cluster));
  }

  /** Forgets a workspace whose last object is gone, so that a long watch does not fill the memory. */
  prune(cluster: string): void {
    if (this.workspaces.get(cluster)?.isEmpty) this.workspaces.delete(cluster);
  }

  /** The name of the cluster with a path such as `root:org`. Anything else is taken to be a name. */
  resolve(path: string): string {
    if (this.workspaces.has(path)) return path;
    return this.clustersByPath.local.get(path) ?? this.clustersByPath.global.get(path) ?? path;
  }

  setLogicalCluster(store: StoreName, cluster: string, logicalCluster: LogicalCluster | undefined): void {
    const [holder, paths] = [this.open(cluster)[store], this.clustersByPath[store]];
    const oldPath = holder.logicalCluster?.path ?? '';
    if (paths.get(oldPath) === cluster) paths.delete(oldPath);
    if (logicalCluster?.path) paths.set(logicalCluster.path, cluster);
    holder.logicalCluster = logicalCluster;
  }

  setApiExport(store: StoreName, cluster: string, name: string, apiExport: ApiExport | undefined): void {
    const [{ apiExports }, index] = [this.open(cluster)[store], this.exportsByPath[store]];
    const previous = apiExports.get(name);
    this.exportRevision++;
    if (previous) {
      for (const key of exportKeys(previous)) {
        index.get(key)?.delete(previous);
        if (index.get(key)?.size === 0) index.delete(key);
      }
    }
    apiExports.delete(name);
    if (apiExport === undefined) return;
    apiExports.set(name, apiExport);
    for (const key of exportKeys(apiExport)) remember(index, key, () => new Set()).add(apiExport);
  }

  /** The exports that a binding could mean. */
  exportsFor({ exportPath, exportName }: Pick<ApiBinding, 'exportPath' | 'exportName'>): ApiExport[] {
    return this.exportsBy(`${exportPath}/${exportName}`);
  }

  /** The exports that share an identity. */
  exportsWith(identityHash: string): ApiExport[] {
    return this.exportsBy(identityHash);
  }

  /** The resources that a binding provides, or will once kcp has reconciled it. */
  resourcesOf(binding: ApiBinding): readonly GroupResource[] {
    return binding.boundResources ?? this.exportsFor(binding).flatMap(({ resources }) => resources);
  }

  /** From the first store that has any. */
  private exportsBy(key: string): ApiExport[] {
    return [...(this.exportsByPath.local.get(key) ?? this.exportsByPath.global.get(key) ?? [])];
  }
}

function exportKeys({ cluster, path, name, identityHash }: ApiExport): string[] {
  return [`${cluster}/${name}`, `${path || cluster}/${name}`, ...(identityHash ? [identityHash] : [])];
}
