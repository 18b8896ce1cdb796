import { numberedKey, numberedSteps, type Step } from '../chain/steps.js';
import { goQuote } from '../model/go-quote.js';
import { type Verdict, verdictOf } from '../model/verdict.js';
import type { Obstacle, Requirement } from '../policy/inspector.js';
import { checkCeiling } from './ceiling.js';
import { checkContent, checkRequiredGroups, checkSystemCrd } from './gates.js';
import type { Inquiry, KcpRuling } from './inquiry.js';
import type { StoreName } from './shard.js';

/** Steps 01 to 04, by name. */
export type Gates = readonly (readonly [name: string, check: (inquiry: Inquiry) => KcpRuling])[];

/** kcp's gates in order. */
export function createGates(failClosed: boolean): Gates {
  return [
    ['requiredgroups', checkRequiredGroups],
    ['content', checkContent],
    ['systemcrd', checkSystemCrd],
    ['maxpermissionpolicy', (inquiry) => checkCeiling(inquiry, failClosed)],
  ];
}

function decideByBootstrap({ shard, users, attributes }: Inquiry): Verdict {
  const { decision, reason } = shard.bootstrapPolicy.decide(users, attributes);
  return verdictOf(decision, `bootstrap policy: ${reason}`);
}

/** The gates have refused an empty cluster name by now. */
function decideByStore(store: StoreName, { workspace, users, attributes }: Inquiry): Verdict {
  const { decision, reason } = workspace.policies[store].decide(users, attributes);
  return verdictOf(decision, `${store} cluster ${workspace.quotedName} policy: ${reason}`);
}

function readsGlobalStore({ isLegacy, isDeep }: Inquiry): boolean {
  return !isLegacy || isDeep;
}

function decideByGlobal(inquiry: Inquiry): Verdict {
  return readsGlobalStore(inquiry)
    ? decideByStore('global', inquiry)
    : verdictOf('NoOpinion', 'not a deep SAR request');
}

/** Steps 01 to 05. */
export function createNumberedChain(gates: Gates): Step<Inquiry> {
  return numberedSteps(gates, [
    ['bootstrap', decideByBootstrap],
    ['local', (inquiry) => decideByStore('local', inquiry)],
    ['global', decideByGlobal],
  ]);
}

/** What the 05 steps ask of RBAC. Step 02 may change who is asking. */
export function requirementOf(original: Inquiry): Requirement {
  const content = checkContent(original);
  const inquiry = ('delegate' in content && content.attributes) || original;
  const { shard, workspace, cluster, users, grantee, attributes } = inquiry;
  const policies = [shard.bootstrapPolicy, workspace.policies.local];
  if (readsGlobalStore(inquiry)) policies.push(workspace.policies.global);
  return { cluster, policies, users, grantee, attributes };
}

/** Every gate that refuses an inquiry. */
export function obstaclesOf(gates: Gates, inquiry: Inquiry): Obstacle[] {
  const obstacles: Obstacle[] = [];
  for (const [position, [name, check]] of gates.entries()) {
    const ruling = check(inquiry);
    if ('delegate' in ruling) continue;
    if (ruling.decision === 'Allowed') break;
    const key = numberedKey(position, name);
    const message = `Step ${key} refuses before RBAC is asked: ${ruling.reason.replace(/: $/, '')}. ${ruling.detail ?? ''}`;
    obstacles.push({ key, message: message.trim(), unmet: ruling.unmet });
  }
  return obstacles;
}

/** Sentences on why a user's own bindings, or their warrants', may not have counted. */
export function identityNotes({ users, attributes, cluster, principal }: Inquiry): string[] {
  const notes: string[] = [];
  if (!users.includes(attributes.user)) {
    const names = users.map(({ name }) => goQuote(name)).join(' and ');
    notes.push(`The user is out of scope in cluster ${goQuote(cluster)}, and counts there only as ${names}.`);
  }
  if (principal.malformed > 0) {
    notes.push(
      `Warrants skipped as malformed: ${principal.malformed}. Each is a JSON object, in which each value of "extra" is a list.`,
    );
  }
  return notes;
}
