import type { NewObject, Result } from '@pureplane/core';
import { checkOptions, compareUtf8, FLAG, remember, succeed } from '@pureplane/core/internal';
import { mergeRules, ruleFor, subjectOf } from '../explain/least-privilege.js';
import type { AuthzCode } from '../model/codes.js';
import { buildGrant, type Placement } from '../policy/manifests.js';
import { type Rule, ruleKey, type Subject, toPolicyRule } from '../policy/objects.js';
import type { AuditRecord } from './event.js';
import { isIterable, notRecords, questionsOf, Skipped } from './questions.js';

/** Options of {@link draftRoles}. */
export interface DraftRolesOptions {
  /** The names of the users to draft for. By default everyone in the log. */
  readonly users?: readonly string[] | undefined;
  /** Also covers the requests that were refused, which grants whatever a user tried. */
  readonly includeRefused?: boolean | undefined;
  /** Each object is called `<namePrefix>:<user>`. By default `drafted`. */
  readonly namePrefix?: string | undefined;
}

interface Draft {
  readonly placement: Placement;
  readonly subject: Subject;
  readonly rules: Map<string, Rule>;
}

/**
 * Roles and bindings that allow what each user did in a log, and as little else as RBAC can express: a pair
 * for each user and namespace. Nothing is generalized to a wildcard.
 *
 * @example
 * stringifyManifests(unwrap(draftRoles(records, { users: ['system:serviceaccount:shop:operator'] })));
 */
export function draftRoles(
  records: Iterable<AuditRecord>,
  options: DraftRolesOptions = {},
): Result<NewObject[], AuthzCode> {
  checkOptions(options, { includeRefused: FLAG });
  const { users, includeRefused = false, namePrefix = 'drafted' } = options;
  if (!isIterable(records)) return notRecords();
  const [drafts, skipped] = [new Map<string, Draft>(), new Skipped()];
  const wanted = users && new Set(users);
  for (const { about, cluster, attributes, decision } of questionsOf(records, skipped)) {
    const { user, namespace } = attributes;
    // Anyone who may post a review can ask about anyone, and asking is not doing.
    if (about === 'review' || wanted?.has(user.name) === false) continue;
    if (decision !== 'Allowed' && !includeRefused) continue;
    const [rule, subject] = [ruleFor(attributes), subjectOf(user)];
    if (rule === undefined || subject === undefined) {
      skipped.add('it has no user, an impossible namespace, or a "*" that a rule would take for a wildcard');
      continue;
    }
    const draft = remember(drafts, JSON.stringify([cluster, user.name, namespace]), () => ({
      placement: { name: `${namePrefix}:${user.name}`, namespace, cluster },
      subject,
      rules: new Map(),
    }));
    draft.rules.set(ruleKey(rule), rule);
  }
  const objects = [...drafts]
    .sort(([a], [b]) => compareUtf8(a, b))
    .flatMap(([, { placement, rules, subject }]) =>
      buildGrant(placement, mergeRules(rules).map(toPolicyRule), subject),
    );
  return succeed(objects, skipped.toDiagnostics());
}
