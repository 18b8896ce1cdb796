import { NO_ATTRIBUTES } from '../model/attributes.js';
import { goQuote } from '../model/go-quote.js';
import { AUTHENTICATED } from '../model/names.js';
import { anonymous } from './identity.js';
import { type Inquiry, isMember, type KcpRuling } from './inquiry.js';
import {
  ADMIN_GROUP,
  APIS_GROUP,
  BOOTSTRAPPER_GROUP,
  CLUSTER_ADMIN_GROUP,
  EXTERNAL_CLUSTER_ADMIN_GROUP,
} from './names.js';

export const DEEP_REVIEW = 'deep SAR request';

const OPEN_PHASES = ['Initializing', 'Ready'];
const OPEN_PHASES_SINCE_LEGACY = ['Inactive', 'Terminating', 'Deleting'];
const LIFECYCLE_PHASES = ['Initializing', 'Terminating', 'Deleting'];
const LIFECYCLE_GROUP = /^system:kcp:(?:initializer|terminator):/;
const ACCESS = { ...NO_ATTRIBUTES, verb: 'access', path: '/' };

const NO_CLUSTER: KcpRuling = {
  decision: 'NoOpinion',
  reason: 'empty cluster name',
  detail: 'The request names no workspace: its URL has to start with /clusters/<name>.',
};

function isClusterAdmin(inquiry: Inquiry): boolean {
  return isMember(inquiry, CLUSTER_ADMIN_GROUP) && !(inquiry.isLegacy && inquiry.serviceAccount);
}

/** Step 01: the groups that a workspace demands of everyone who enters. */
export function checkRequiredGroups(inquiry: Inquiry): KcpRuling {
  const { logicalCluster } = inquiry;
  if (inquiry.isDeep) return { delegate: DEEP_REVIEW };
  if (inquiry.cluster === '') return NO_CLUSTER;
  if (isClusterAdmin(inquiry)) return { delegate: 'logical cluster admin access' };
  if (inquiry.serviceAccount) return { delegate: 'service account access to logical cluster' };
  if (logicalCluster === undefined) return { decision: 'NoOpinion', reason: 'logical cluster not found' };
  if (!inquiry.isLegacy && isMember(inquiry, EXTERNAL_CLUSTER_ADMIN_GROUP)) {
    return { delegate: 'external logical cluster admin access' };
  }
  const required = logicalCluster.requiredGroups;
  if (required === undefined) return { delegate: 'logical cluster does not require groups' };
  const held = new Set(inquiry.users.flatMap(({ groups }) => groups));
  const lacking = required.split(';').map((clause) => clause.split(',').filter((group) => !held.has(group)));
  if (lacking.some(({ length }) => length === 0) || held.has(ADMIN_GROUP) || held.has(BOOTSTRAPPER_GROUP)) {
    return { delegate: `user is member of required groups: ${required}` };
  }
  const choices = lacking.map((groups) => groups.map(goQuote).join(' and ')).join(', or in ');
  const detail = `The user has to be in ${choices}.`;
  return { decision: 'Denied', reason: `user is not a member of required groups: ${required}`, detail };
}

/** Step 02: whether the workspace is open, and the user may enter it. */
export function checkContent(inquiry: Inquiry): KcpRuling {
  const { attributes, cluster, isLegacy, logicalCluster, serviceAccount } = inquiry;
  if (!isLegacy && !attributes.resourceRequest && attributes.path === '/metrics') {
    return { delegate: 'shard-level path' };
  }
  if (cluster === '' || cluster.startsWith('system:')) {
    return { decision: 'NoOpinion', reason: 'empty or system workspace' };
  }
  if (inquiry.isDeep) return delegateDeepReview(inquiry);
  if (isClusterAdmin(inquiry)) return { delegate: 'logical cluster admin access' };
  if (logicalCluster === undefined) return { decision: 'Denied', reason: 'LogicalCluster not found' };
  const { phase } = logicalCluster;
  if (!OPEN_PHASES.includes(phase) && (isLegacy || !OPEN_PHASES_SINCE_LEGACY.includes(phase))) {
    return { decision: 'NoOpinion', reason: `not permitted due to phase ${goQuote(phase)}` };
  }
  const isInLifecycle = !isLegacy && LIFECYCLE_PHASES.includes(phase);
  if (isInLifecycle && attributes.user.groups.some((group) => LIFECYCLE_GROUP.test(group))) {
    return { decision: 'Allowed', reason: 'lifecycle VW pre-authorized access' };
  }
  if (isLegacy && serviceAccount === 'foreign')
    return { decision: 'Denied', reason: 'foreign service account' };
  if (serviceAccount === 'local') return { delegate: 'local service account access' };
  return checkAccess(inquiry);
}

/** 0.11 has no scopes, so it keeps a foreign account from matching its local namesake by hiding its name. */
function delegateDeepReview(inquiry: Inquiry): KcpRuling {
  if (!inquiry.isLegacy || inquiry.serviceAccount !== 'foreign' || !isMember(inquiry, AUTHENTICATED)) {
    return { delegate: DEEP_REVIEW };
  }
  const detail = 'The foreign service account goes on as system:anonymous.';
  return {
    delegate: DEEP_REVIEW,
    attributes: { ...inquiry, users: [anonymous([AUTHENTICATED])], grantee: undefined },
    detail,
  };
}

function checkAccess({ cluster, workspace, users, grantee }: Inquiry): KcpRuling {
  const { access } = workspace.policies;
  const { decision, reason } = access.decide(users, ACCESS);
  if (decision === 'Allowed') return { delegate: 'user logical cluster access', detail: reason };
  return {
    decision,
    reason: 'no verb=access permission on /',
    detail: 'Entering takes a ClusterRoleBinding to a role such as system:kcp:workspace:access.',
    unmet: { cluster, policies: [access], users, grantee, attributes: ACCESS },
  };
}

/** Step 03: two status subresources that belong to kcp's controllers. Reading them is refused too. */
export function checkSystemCrd({ attributes, cluster }: Inquiry): KcpRuling {
  const { apiGroup, resource, subresource } = attributes;
  if (cluster === '') return NO_CLUSTER;
  if (apiGroup === APIS_GROUP && subresource === 'status') {
    if (resource === 'apibindings')
      return { decision: 'Denied', reason: 'apibinding status updates not permitted' };
    if (resource === 'apiexports')
      return { decision: 'Denied', reason: 'apiexport status updates not permitted' };
  }
  return { delegate: 'no system CRD violation' };
}
