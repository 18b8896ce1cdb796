import { type RequestAttributes, resourceAction, type User } from '../model/attributes.js';
import { RBAC_GROUP } from '../model/names.js';
import type { Verdict } from '../model/verdict.js';
import type { AuditRefusal } from './record.js';

const CANNOT = /^(?:\S+(?: "(?:[^"\\]|\\.){0,1024}")? is )?forbidden: User ".{0,1024}?" cannot /;
const IMPERSONATION =
  / cannot impersonate[ :-]|impersonation is (?:not allowed|invalid)|: (?:when )?impersonating /;
const ESCALATION =
  /is attempting to grant RBAC permissions not currently held|privileges to use the aggregationRule/;
const DENIED_BY_POLICY =
  /^admission webhook ".{0,1024}?" denied the request|ValidatingAdmissionPolicy '.{0,1024}?' denied request/;

/** Far more than the part of a message that says who refused. */
const HEAD_LENGTH = 4096;

/** Who refused a request, if anyone did. `decision` is the authorizer's, and `said` the message of the response. */
export function refusalOf(
  code: number | undefined,
  said: string,
  decision: Verdict | undefined,
  { apiGroup }: RequestAttributes,
): AuditRefusal | undefined {
  if (code === 401) return { by: 'authentication', message: said || 'Unauthorized' };
  const head = said.slice(0, HEAD_LENGTH);
  if (decision && decision.decision !== 'Allowed')
    return { by: 'authorization', message: said || (decision.error ?? (decision.reason || 'Forbidden')) };
  // A webhook or a policy may refuse with any status.
  if (code !== 403)
    return head !== '' && DENIED_BY_POLICY.test(head) ? { by: 'admission', message: said } : undefined;
  const message = said || 'Forbidden';
  // Impersonation is checked before the authorizer writes its annotation.
  if (decision === undefined && (said === '' || IMPERSONATION.test(head)))
    return { by: 'impersonation', message };
  if (CANNOT.test(head)) return { by: 'authorization', message };
  return { by: apiGroup === RBAC_GROUP && ESCALATION.test(head) ? 'escalation' : 'admission', message };
}

const QUOTED = '"([^"\\\\]{0,1024})"';
const REFUSED_ACTION = /* @__PURE__ */ new RegExp(
  `^\\S+(?: ${QUOTED})? is forbidden: User ${QUOTED} cannot (\\S+) resource "([^"/]+)/?([^"]*)" in API group ${QUOTED}(?: in the namespace ${QUOTED})?`,
);

/** The action that the message of a 403 says `user` may not take. */
export function refusedAction(message: string, user: User): RequestAttributes | undefined {
  const [, name = '', , verb, resource = '', subresource = '', apiGroup = '', namespace = ''] =
    REFUSED_ACTION.exec(message.slice(0, HEAD_LENGTH)) ?? [];
  return verb === undefined
    ? undefined
    : resourceAction({ user, verb, apiGroup, resource, subresource, namespace, name });
}
