import type { RequestAttributes, User } from '../model/attributes.js';
import { goQuote } from '../model/go-quote.js';
import { RBAC_GROUP } from '../model/names.js';
import { joinErrors, type Verdict } from '../model/verdict.js';
import { compareGrants, describeGrant, earlier, type Grant } from './grants.js';
import { IndexCache } from './index-cache.js';
import { ruleAllows } from './match.js';
import { type Binding, type Origin, type Rule, rbacRef, roleRefOf } from './objects.js';
import type { RuleIndex } from './rule-index.js';
import { grantsOf, type Holdings, type RbacStore, type Scope } from './store.js';

/** A store, and the logical cluster that it is of (`''` outside kcp). */
export interface Source {
  readonly cluster: string;
  readonly store: RbacStore;
}

/** Where one RBAC evaluation finds its objects. Kubernetes has one store; kcp combines up to three. */
export interface PolicyLayout {
  readonly clusterRoleBindings: readonly Source[];
  readonly roleBindings: readonly Source[];
  /** Roles of one name are merged. */
  readonly roles: readonly Source[];
  /** Whether reasons name a binding `<cluster>:<name>`. */
  readonly qualifiesNames?: boolean;
  /** Whether a missing role reads `ClusterRole.rbac…`, as in kcp 0.11, and not `clusterrole.rbac…`. */
  readonly capitalizesKinds?: boolean;
}

/** Up to this many bindings of one subject, trying each is faster than an index. */
const MAX_SCANNED = 4;

/** From this many rules and URLs on, a role that refuses is not read again for the same request. */
const LARGE_ROLE = 32;

/** What one decision has learnt of a scope's roles. */
interface Scan {
  readonly dangling: Grant[];
  refusing: Set<string> | undefined;
}

/** What the bindings of a scope give any of the users, each once. */
export function holdingsOf(scope: Scope | undefined, users: readonly User[]): Holdings[] {
  const found: Holdings[] = [];
  if (scope === undefined) return found;
  for (const user of users) {
    const own = scope.users.get(user.name);
    if (own) found.push(own);
    for (const group of user.groups) {
      const shared = scope.groups.get(group);
      if (shared) found.push(shared);
    }
  }
  return found.length > 1 ? [...new Set(found)] : found;
}

/** Where a binding's role is looked up, unless the reference cannot name one. */
function roleNamespace({ roleKind, namespace }: Binding): string | undefined {
  if (roleKind === 'ClusterRole') return '';
  return roleKind === 'Role' && namespace !== '' ? namespace : undefined;
}

/** RBAC over a layout of stores. It reads them live, so it follows their changes. */
export class Policy {
  readonly layout: PolicyLayout;
  /** Each policy has its own, since they resolve the same role name differently. */
  private indexes: IndexCache | undefined;

  constructor(layout: PolicyLayout) {
    this.layout = layout;
  }

  /** Allows if a binding of any of the users does. RBAC never denies, and has no errors. */
  decide(users: readonly User[], request: RequestAttributes): Verdict {
    const missing: string[] = [];
    const reason =
      this.search(this.layout.clusterRoleBindings, '', users, request, missing) ??
      (request.namespace === ''
        ? undefined
        : this.search(this.layout.roleBindings, request.namespace, users, request, missing));
    if (reason !== undefined) return { decision: 'Allowed', reason };
    return { decision: 'NoOpinion', reason: missing.length > 0 ? `RBAC: ${joinErrors(missing)}` : '' };
  }

  /** The rules of a binding's role, or `undefined` if it is missing or cannot be aggregated. */
  rulesOf(binding: Binding): readonly Rule[] | undefined {
    const namespace = roleNamespace(binding);
    if (namespace === undefined) return undefined;
    let merged: readonly Rule[] | undefined;
    for (const { store } of this.layout.roles) {
      const rules = store.rulesOf(namespace, binding.roleName);
      if (rules) merged = merged ? [...merged, ...rules] : rules;
      else if (store.hasRole(namespace, binding.roleName)) return undefined;
    }
    return merged;
  }

  /** The binding and the role that give a rule, and for an aggregated role the one that supplied it. */
  originOf(binding: Binding, rule: Rule): Origin {
    const origin = { binding: rbacRef(binding), role: roleRefOf(binding) };
    for (const { store } of binding.roleKind === 'ClusterRole' ? this.layout.roles : []) {
      const supplier = store.supplierOf(binding.roleName, rule);
      if (supplier) return { ...origin, aggregatedFrom: rbacRef(supplier) };
    }
    return origin;
  }

  /** Whether a binding's role exists. Unlike `rulesOf`, it sets off no aggregation. */
  hasRole(binding: Binding): boolean {
    const namespace = roleNamespace(binding);
    return (
      namespace !== undefined &&
      this.layout.roles.some(({ store }) => store.hasRole(namespace, binding.roleName))
    );
  }

  /** The server's words for a binding whose role cannot be found, or ours if it cannot be aggregated. */
  describeMissing(binding: Binding): string {
    const { roleKind, roleName } = binding;
    if (roleKind !== 'ClusterRole' && roleKind !== 'Role') {
      return `unsupported role reference kind: ${goQuote(roleKind)}`;
    }
    const kind = this.layout.capitalizesKinds ? roleKind : roleKind.toLowerCase();
    const problem = this.hasRole(binding) ? 'is past the limit maxAggregationSteps' : 'not found';
    return `${kind}.${RBAC_GROUP} ${goQuote(roleName)} ${problem}`;
  }

  /** The reason of the first grant in a namespace that allows. Missing roles are noted on the way. */
  private search(
    sources: readonly Source[],
    namespace: string,
    users: readonly User[],
    request: RequestAttributes,
    missing: string[],
  ): string | undefined {
    for (const { cluster, store } of sources) {
      const scan: Scan = { dangling: [], refusing: undefined };
      const { dangling } = scan;
      let first: Grant | undefined;
      for (const holdings of holdingsOf(store.scopes.get(namespace), users)) {
        first = earlier(first, this.firstAllowing(holdings, request, scan));
      }
      if (first && this.layout.qualifiesNames) return describeGrant(first, `${cluster}:`);
      if (first) {
        first.reason ??= describeGrant(first);
        return first.reason;
      }
      if (dangling.length > 1) dangling.sort(compareGrants);
      for (const { binding } of dangling) missing.push(this.describeMissing(binding));
    }
    return undefined;
  }

  private firstAllowing(holdings: Holdings, request: RequestAttributes, scan: Scan): Grant | undefined {
    const index = holdings.grants.length > MAX_SCANNED ? this.indexOf(holdings) : undefined;
    if (index) {
      const found = index.find(request);
      if (found === undefined) for (const grant of index.dangling) scan.dangling.push(grant);
      return found;
    }
    for (const grant of grantsOf(holdings)) {
      const { binding } = grant;
      if (scan.refusing?.has(`${binding.roleKind}/${binding.roleName}`)) continue;
      const rules = this.rulesOf(binding);
      if (rules === undefined) scan.dangling.push(grant);
      let size = 0;
      for (const rule of rules ?? []) {
        if (ruleAllows(rule, request)) return grant;
        size += 1 + rule.nonResourceURLs.length;
      }
      if (size >= LARGE_ROLE)
        scan.refusing = (scan.refusing ?? new Set()).add(`${binding.roleKind}/${binding.roleName}`);
    }
    return undefined;
  }

  private indexOf(holdings: Holdings): RuleIndex | undefined {
    let revision = 0;
    for (const { store } of this.layout.roles) revision += store.roleRevision;
    if (this.indexes?.revision !== revision || this.indexes.isOutgrown) {
      this.indexes = new IndexCache(revision, (binding) => this.rulesOf(binding));
    }
    return this.indexes.get(holdings);
  }
}
