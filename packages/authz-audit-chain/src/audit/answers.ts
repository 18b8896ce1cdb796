import { remember, WorkBudget } from '@pureplane/core/internal';
import { runFlow, traceDecision } from '../chain/evaluate.js';
import { ruleFor } from '../explain/least-privilege.js';
import type { RequestAttributes } from '../model/attributes.js';
import type { Authorizer } from '../model/authorizer.js';
import type { AuthzLimits } from '../model/limits.js';
import type { Evaluation } from '../model/trace.js';
import { inspectorsOf } from '../policy/inspector.js';
import type { Rule } from '../policy/objects.js';
import { parseRbacObject } from '../policy/read.js';
import { RbacStore } from '../policy/store.js';
import { tryImpersonation } from '../request/impersonation.js';
import { judgeRbacWrite, type RbacWriteAttempt, waiverOf, withRoles } from '../request/rbac-write.js';
import type { LoggedQuestion } from './logged.js';

/** Puts the questions of a log to an authorizer. It remembers the roles that the log creates, for later bindings. */
export class Answerer {
  private readonly authorizer: Authorizer;
  private readonly limits: AuthzLimits;
  private readonly created = new Map<string, RbacStore>();

  constructor(authorizer: Authorizer, limits: AuthzLimits) {
    this.authorizer = authorizer;
    this.limits = limits;
  }

  /** The answer, or `undefined` if the authorizer has no policy to look into or the check is past a limit. */
  answer(
    { about, cause, attributes, deepReview, modes, object }: LoggedQuestion,
    cluster: string,
  ): Evaluation | undefined {
    if (object) return this.checkWrite({ attributes, object, cluster });
    if (modes) {
      const trace: Evaluation[] = [];
      const outcome = runFlow(this.authorizer, tryImpersonation(modes, cluster, trace));
      return outcome && 'decision' in outcome ? outcome : trace.at(-1);
    }
    // The next run has another name, which a rule that lists this one does not cover.
    const asked =
      cause === 'generated-name'
        ? { ...attributes, name: `${attributes.name.slice(0, -5)}?????` }
        : attributes;
    return { ...traceDecision(this.authorizer, asked, { cluster, deepReview }), about };
  }

  private checkWrite(attempt: RbacWriteAttempt): Evaluation | undefined {
    const { attributes, object, cluster } = attempt;
    const inspection = inspectorsOf(this.authorizer)[0]?.(attributes, { cluster });
    if (typeof inspection !== 'object') return undefined;
    const store = remember(this.created, cluster, () => new RbacStore(this.limits));
    const trace: Evaluation[] = [];
    const budget = new WorkBudget(this.limits);
    const flow = judgeRbacWrite(
      attempt,
      withRoles(inspection.requirement, store),
      this.limits,
      budget,
      trace,
    );
    const { waiver, rejection } = runFlow(this.authorizer, flow);
    const written = parseRbacObject(
      object,
      { name: object.metadata.name ?? '', namespace: attributes.namespace },
      {},
      () => undefined,
    );
    if (written.type === 'role') store.put(written);
    if (budget.isExhausted) return undefined;
    const [
      asked = {
        about: 'admission',
        cluster,
        attributes,
        decision: 'NoOpinion',
        reason: '',
        decidedBy: [],
        steps: [],
      },
    ] = trace;
    if (waiver) return { ...asked, reason: rejection?.message ?? '' };
    return asked.decision === 'Allowed'
      ? asked
      : {
          ...asked,
          decision: 'Allowed',
          reason: 'the user holds all that it grants',
          decidedBy: [],
          steps: [],
        };
  }
}

/** The requests, or for a role the rules, that have to be granted for a question to be allowed. */
export function needsOf(
  { cause, attributes, modes, object }: LoggedQuestion,
  impersonationVerb: string,
): { request: RequestAttributes; rule: Rule | undefined }[] {
  const need = (request: RequestAttributes): { request: RequestAttributes; rule: Rule | undefined } => ({
    request,
    rule: ruleFor(request),
  });
  if (modes)
    return (
      (modes.find(({ verb }) => verb === impersonationVerb) ?? modes.at(-1))?.checks.map((check) =>
        need(check.attributes),
      ) ?? []
    );
  if (object === undefined)
    return [need(cause === 'generated-name' ? { ...attributes, name: '' } : attributes)];
  const written = parseRbacObject(object, { name: '', namespace: attributes.namespace }, {}, () => undefined);
  if (written.type === 'binding') return [need(waiverOf(attributes, written))];
  // `escalate` would allow any rule, so whoever writes a role is given the role's own rules.
  const isWild = ({ verbs, apiGroups, resources, nonResourceURLs }: Rule): boolean =>
    [verbs, apiGroups, resources, nonResourceURLs].some((list) => list.some((entry) => entry.includes('*')));
  return [
    ...written.rules.map((rule) => ({ request: attributes, rule: isWild(rule) ? undefined : rule })),
    ...(written.selectors.length > 0 ? [{ request: attributes, rule: undefined }] : []),
  ];
}
