import { remember } from '@pureplane/core/internal';
import { RBAC_GROUP, splitServiceAccount } from '../model/names.js';
import { type Binding, NO_RULE, type Role, type Rule } from '../policy/objects.js';
import { EVERY_NAMESPACE, overlap, type Power, type Probe, probe, type Tenure } from './powers.js';

/** A way to gain another's permissions. */
export type EscalationTechnique =
  'impersonate' | 'bind' | 'escalate' | 'token' | 'secret' | 'workload' | 'exec' | 'certificate' | 'webhook';

/** What a move gains. An absent namespace or name means any. */
export type Prize =
  | { readonly kind: 'Everything' }
  | { readonly kind: 'User' | 'Group'; readonly name: string | undefined }
  | {
      readonly kind: 'ServiceAccount';
      readonly namespace: string | undefined;
      readonly name: string | undefined;
    }
  | { readonly kind: 'Role'; readonly namespace: string; readonly rules: readonly Rule[] };

/** One use of a technique. */
export interface Move {
  readonly uses: readonly Power[];
  readonly prize: Prize;
}

/** Someone whose moves are sought. */
export interface Actor {
  readonly tenures: readonly Tenure[];
  may(wanted: Probe): Power[];
  /** Each pair of powers that hold in the same place, with that place. */
  both(first: Probe, second: Probe): [Power, Power, namespace: string][];
  /** A role or a binding of the policy. */
  lookUp(type: 'role' | 'binding', namespace: string, name: string): Role | Binding | undefined;
  rulesOf(namespace: string, role: string): readonly Rule[] | undefined;
}

interface Technique {
  readonly name: EscalationTechnique;
  /** How the step is taken, and what it depends on that RBAC does not show. */
  readonly description: string;
  moves(actor: Actor): Move[];
}

const CERTIFICATES = 'certificates.k8s.io';
const WRITE = 'create update patch';

/** The permissions that the techniques are made of. */
export const PROBES = /* @__PURE__ */ (() => ({
  asUser: probe('impersonate', '', 'users', true),
  asGroup: probe('impersonate', '', 'groups', true),
  asAccount: probe('impersonate', '', 'serviceaccounts'),
  bindClusterRole: probe('bind', RBAC_GROUP, 'clusterroles'),
  bindRole: probe('bind', RBAC_GROUP, 'roles'),
  createClusterBinding: probe('create', RBAC_GROUP, 'clusterrolebindings', true),
  editClusterBinding: probe('update patch', RBAC_GROUP, 'clusterrolebindings', true),
  createBinding: probe('create', RBAC_GROUP, 'rolebindings'),
  editBinding: probe('update patch', RBAC_GROUP, 'rolebindings'),
  escalateClusterRole: probe('escalate', RBAC_GROUP, 'clusterroles', true),
  createClusterRole: probe('create', RBAC_GROUP, 'clusterroles', true),
  editClusterRole: probe('update patch', RBAC_GROUP, 'clusterroles', true),
  escalateRole: probe('escalate', RBAC_GROUP, 'roles'),
  editRole: probe('update patch', RBAC_GROUP, 'roles'),
  token: probe('create', '', 'serviceaccounts/token'),
  readSecret: probe('get list watch', '', 'secrets'),
  createCore: probe('create', '', 'pods replicationcontrollers'),
  editCore: probe('update patch', '', 'pods pods/ephemeralcontainers replicationcontrollers'),
  createApp: probe('create', 'apps', 'deployments daemonsets statefulsets replicasets'),
  editApp: probe('update patch', 'apps', 'deployments daemonsets statefulsets replicasets'),
  createJob: probe('create', 'batch', 'jobs cronjobs'),
  editJob: probe('update patch', 'batch', 'cronjobs'),
  exec: probe('create get', '', 'pods/exec pods/attach'),
  kubelet: probe('create get', '', 'nodes/proxy', true),
  request: probe('create', CERTIFICATES, 'certificatesigningrequests', true),
  approval: probe('update patch', CERTIFICATES, 'certificatesigningrequests/approval', true),
  signer: probe('approve', CERTIFICATES, 'signers', true),
  webhook: probe(
    WRITE,
    'admissionregistration.k8s.io',
    'mutatingwebhookconfigurations validatingwebhookconfigurations',
    true,
  ),
}))();

const EVERYTHING: Prize = { kind: 'Everything' };
const ALL_RULES: readonly Rule[] = [{ ...NO_RULE, verbs: ['*'], apiGroups: ['*'], resources: ['*'] }];
const CLIENT_SIGNERS = [undefined, 'kubernetes.io/kube-apiserver-client', 'kubernetes.io/*'];

/** How a Secret that holds the token of a service account is called by convention. */
const TOKEN_SECRET = /^(.+)-token(?:-[a-z0-9]{5})?$/;

function account({ namespace }: Power, name?: string): Prize {
  return {
    kind: 'ServiceAccount',
    namespace: namespace === '' || namespace === EVERY_NAMESPACE ? undefined : namespace,
    name,
  };
}

/** Whatever can start or enter a Pod can use any service account that a Pod of its namespace may run as. */
function anyAccount(actor: Actor, ...probes: Probe[]): Move[] {
  const byNamespace = new Map<string, Move>();
  for (const power of probes.flatMap(actor.may))
    remember(byNamespace, power.namespace, () => ({ uses: [power], prize: account(power) }));
  return [...byNamespace.values()];
}

function role(namespace: string, rules: readonly Rule[] | undefined, ...uses: Power[]): Move[] {
  if (rules === undefined) return [];
  return [
    {
      uses,
      prize: namespace === '' && rules === ALL_RULES ? EVERYTHING : { kind: 'Role', namespace, rules },
    },
  ];
}

function fits(power: Power, name: string | undefined): boolean {
  return power.name === undefined || name === undefined || power.name === name;
}

function impersonations(actor: Actor): Move[] {
  // The name of a service account is checked as that, and never as a user's.
  const users = actor.may(PROBES.asUser).filter(({ name = '' }) => !splitServiceAccount(name));
  const accounts = actor.may(PROBES.asAccount);
  const [anyone] = [...users, ...accounts];
  return [
    ...users.map((power): Move => ({ uses: [power], prize: { kind: 'User', name: power.name } })),
    ...accounts.map((power) => ({ uses: [power], prize: account(power, power.name) })),
    // A group can be asked for only together with a user.
    ...(anyone
      ? actor
          .may(PROBES.asGroup)
          .map((power): Move => ({ uses: [anyone, power], prize: { kind: 'Group', name: power.name } }))
      : []),
  ];
}

function bindings(actor: Actor): Move[] {
  const through = (write: Probe, bind: Probe, isClusterWide: boolean): Move[] =>
    actor.both(write, bind).flatMap(([writes, binds, place]) => {
      if (isClusterWide && place !== '') return [];
      const namespace = isClusterWide ? '' : place || EVERY_NAMESPACE;
      const kind = bind === PROBES.bindRole ? 'Role' : 'ClusterRole';
      // `roleRef` cannot change, so whoever may edit one binding by name can join only that binding's role.
      const edited = writes.name === undefined ? undefined : actor.lookUp('binding', namespace, writes.name);
      const roleName = edited?.type === 'binding' && edited.roleKind === kind ? edited.roleName : undefined;
      if ((writes.name !== undefined && roleName === undefined) || !fits(binds, roleName)) return [];
      const name = roleName ?? binds.name;
      if (name === undefined) return role(namespace, ALL_RULES, writes, binds);
      const rules = actor.rulesOf(kind === 'Role' ? namespace : '', name);
      return role(
        namespace,
        rules ?? (kind === 'ClusterRole' && name === 'cluster-admin' ? ALL_RULES : undefined),
        writes,
        binds,
      );
    });
  const { createClusterBinding, editClusterBinding, createBinding, editBinding, bindClusterRole, bindRole } =
    PROBES;
  return [
    ...[createClusterBinding, editClusterBinding].flatMap((write) => through(write, bindClusterRole, true)),
    ...[createBinding, editBinding].flatMap((write) => [
      ...through(write, bindClusterRole, false),
      ...through(write, bindRole, false),
    ]),
  ];
}

function escalations(actor: Actor): Move[] {
  /** Whoever writes a role that they hold, or can bind while it is harmless, gets all that they put in it. */
  const holding = (
    kind: string,
    place: string,
    isIt: (binding: Binding) => boolean,
    ...uses: Power[]
  ): Move[] => [
    ...actor.tenures.flatMap(({ binding, namespace }) =>
      binding?.roleKind === kind && isIt(binding) && overlap(place, namespace) !== undefined
        ? role(namespace, ALL_RULES, ...uses)
        : [],
    ),
    ...(kind === 'Role'
      ? []
      : actor.may(PROBES.createClusterBinding).flatMap((power) => role('', ALL_RULES, ...uses, power))),
    ...actor.may(PROBES.createBinding).flatMap((power) => {
      const shared = overlap(place, power.namespace);
      return shared === undefined ? [] : role(shared || EVERY_NAMESPACE, ALL_RULES, ...uses, power);
    }),
  ];
  const edits = (kind: string, edit: Probe, escalate: Probe): Move[] =>
    actor.both(edit, escalate).flatMap(([writes, escalates, place]) => {
      if (!fits(writes, escalates.name)) return [];
      const name = writes.name ?? escalates.name;
      // Every user holds some ClusterRole, if only system:basic-user.
      if (kind === 'ClusterRole' && name === undefined) return role('', ALL_RULES, writes, escalates);
      return holding(
        kind,
        place,
        ({ roleName }) => name === undefined || roleName === name,
        writes,
        escalates,
      );
    });
  // A new ClusterRole flows into an aggregated one by its labels, or fills in for one that is missing.
  const takesNewRules = ({ roleName }: Binding): boolean => {
    const held = actor.lookUp('role', '', roleName);
    return held?.type !== 'role' || held.selectors.length > 0;
  };
  const creations = actor
    .both(PROBES.createClusterRole, PROBES.escalateClusterRole)
    .find(([, { name }]) => name === undefined);
  return [
    ...edits('ClusterRole', PROBES.editClusterRole, PROBES.escalateClusterRole),
    ...edits('Role', PROBES.editRole, PROBES.escalateRole),
    ...(creations
      ? actor.tenures.flatMap(({ binding, namespace }) =>
          binding?.roleKind === 'ClusterRole' && takesNewRules(binding)
            ? role(namespace, ALL_RULES, creations[0], creations[1])
            : [],
        )
      : []),
  ];
}

/** Every technique. Of several that lead to the same place, a path shows the first. */
export const TECHNIQUES: readonly Technique[] = [
  {
    name: 'impersonate',
    description: 'Send requests with Impersonate headers, as kubectl --as does.',
    moves: impersonations,
  },
  { name: 'bind', description: 'Bind a role to oneself without holding its rules.', moves: bindings },
  { name: 'escalate', description: 'Add any rules to a role that one holds.', moves: escalations },
  {
    name: 'token',
    description: 'Request a token for the service account, as kubectl create token does.',
    moves: (actor) =>
      actor.may(PROBES.token).map((power) => ({ uses: [power], prize: account(power, power.name) })),
  },
  {
    name: 'workload',
    description: 'Create or change a workload, so that one’s own code runs as the service account.',
    moves: (actor) =>
      anyAccount(
        actor,
        PROBES.createCore,
        PROBES.createApp,
        PROBES.createJob,
        PROBES.editApp,
        PROBES.editJob,
        PROBES.editCore,
      ),
  },
  {
    name: 'secret',
    description:
      'Read the service account’s token from a Secret. That takes such a Secret, or the right to create one.',
    moves: (actor) =>
      actor.may(PROBES.readSecret).flatMap((power) => {
        const owner = TOKEN_SECRET.exec(power.name ?? '')?.[1];
        return power.name === undefined || owner ? [{ uses: [power], prize: account(power, owner) }] : [];
      }),
  },
  {
    name: 'exec',
    description:
      'Run a command in a Pod and read its token. That takes a Pod that runs as the service account.',
    moves: (actor) => anyAccount(actor, PROBES.exec, PROBES.kubelet),
  },
  {
    name: 'certificate',
    description:
      'Request and approve a client certificate in any name, such as that of a controller which may escalate.',
    moves: (actor) => {
      const [request] = actor.may(PROBES.request);
      const [approval] = actor.may(PROBES.approval);
      const signer = actor.may(PROBES.signer).find(({ name }) => CLIENT_SIGNERS.includes(name));
      return request && approval && signer ? [{ uses: [request, approval, signer], prize: EVERYTHING }] : [];
    },
  },
  {
    name: 'webhook',
    description:
      'Register an admission webhook, which sees the Secrets and bindings that others write, and may change them.',
    moves: (actor) => actor.may(PROBES.webhook).map((power) => ({ uses: [power], prize: EVERYTHING })),
  },
];
