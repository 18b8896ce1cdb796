import { goQuote } from '../model/go-quote.js';
import { ANONYMOUS, BINDING_PREFIX } from '../model/names.js';
import { DEEP_REVIEW } from './gates.js';
import { effectiveUsers, ownIdentity, prefixPrincipal, prefixUser } from './identity.js';
import type { Inquiry, KcpRuling } from './inquiry.js';
import type { ApiBinding, ApiExport } from './objects.js';

/** Step 04: the most that the provider of an API lets its consumers do. It grants nothing by itself. */
export function checkCeiling(inquiry: Inquiry, failClosed: boolean): KcpRuling {
  if (inquiry.isDeep) return { delegate: DEEP_REVIEW };
  const { apiGroup, resource } = inquiry.attributes;
  const binding = inquiry.workspace.bindingFor(inquiry.shard, apiGroup, resource);
  if (binding === undefined) return { delegate: 'no relevant binding found', keepReason: inquiry.isLegacy };
  const [apiExport, rival] = inquiry.shard.exportsFor(binding);
  if (apiExport === undefined) return ruleOnMissingExport(binding, inquiry.isLegacy, failClosed);
  if (rival === undefined) return checkExport(apiExport, inquiry);
  return {
    decision: 'NoOpinion',
    reason: 'access not permitted by maximal permission policy',
    error: `error getting API export: multiple apiexports.apis.kcp.io found for ${binding.exportPath}:${binding.exportName}`,
  };
}

function ruleOnMissingExport(
  { exportPath, exportName }: ApiBinding,
  isLegacy: boolean,
  failClosed: boolean,
): KcpRuling {
  const reason = `APIExport ${goQuote(exportPath)}:${goQuote(exportName)} not found`;
  if (!isLegacy && !failClosed) {
    return {
      delegate: reason,
      detail: 'Warning: without the export, its maximal permission policy is not enforced.',
    };
  }
  const detail = 'Warning: without the export, every request for its resources is refused.';
  if (!isLegacy) return { decision: 'NoOpinion', reason, detail };
  const error = `apiexports.apis.kcp.io ${goQuote(`${exportPath}:${exportName}`)} not found`;
  return { decision: 'NoOpinion', reason, error, detail };
}

function checkExport({ cluster, name, policy }: ApiExport, inquiry: Inquiry): KcpRuling {
  const { attributes } = inquiry;
  const provider = inquiry.shard.workspace(cluster);
  const id = `${provider.quotedName}|${goQuote(name)}`;
  if (policy === 'none') return { delegate: `no maximum permission policy in API Export ${id}` };
  if (policy === 'empty') return { delegate: `no local maximum permission policy in API Export ${id}` };
  const { users, grantee } = asConsumer(inquiry);
  const { ceiling } = provider.policies;
  const verdict = ceiling.decide(users, attributes);
  const reason = `API export ${id} policy: ${verdict.reason}`;
  if (verdict.decision === 'Allowed') return { delegate: reason };
  return {
    decision: 'NoOpinion',
    reason,
    detail: `The provider has to allow this in cluster ${provider.quotedName}, to a subject that starts with "${BINDING_PREFIX}".`,
    unmet: { cluster, policies: [ceiling], users, grantee, attributes },
  };
}

/** The user as the provider knows them. Scope is still tested against the cluster of the request. */
function asConsumer({ isLegacy, principal, cluster }: Inquiry): Pick<Inquiry, 'users' | 'grantee'> {
  if (isLegacy) {
    const user = prefixUser(principal.user);
    return { users: [user], grantee: user };
  }
  const prefixed = prefixPrincipal(principal);
  const isNameless = prefixed.user.name === BINDING_PREFIX + ANONYMOUS;
  return {
    users: effectiveUsers(prefixed, cluster),
    grantee: isNameless ? undefined : ownIdentity(prefixed.user, cluster),
  };
}
