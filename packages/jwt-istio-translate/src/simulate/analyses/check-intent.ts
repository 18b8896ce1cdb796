import { type Diagnostic, type Result, refOf } from '@pureplane/core';
import { createReporter, quote, succeed } from '@pureplane/core/internal';
import type { TranslateCode } from '../../codes.js';
import { type ExposedRule, rulePath } from '../../translate/exposure/exposure.js';
import { translateAmong } from '../../translate/translate.js';
import { listObjects } from '../../translate/translation.js';
import type { ExampleRequest } from '../explore/example.js';
import { type Case, explore } from '../explore/explore.js';
import type { MeshVerdict } from '../mesh/types.js';
import { readModel } from '../old/model/model.js';
import { toVerdict } from '../old/verdict.js';
import { type AnalysisOptions, limitsOf, modelWith } from './deployment.js';
import { gapWarnings } from './gaps.js';
import { focusOn, intentOf } from './intent.js';
import { reaches } from './novelty.js';

/** A way in which a cluster does not do what an APIRule says. */
export type IntentCode =
  | 'oathkeeper-rules-overlap'
  | 'open-path-refused'
  | 'protected-path-open'
  | 'rule-unreachable'
  | 'service-unexpected'
  | 'valid-token-refused';

/** One such finding about one rule. */
export interface IntentFinding {
  code: IntentCode;
  /** The index in `spec.rules`. */
  rule: number;
  /** A request that shows it. An unreachable rule has none. */
  request?: ExampleRequest;
  verdict?: MeshVerdict;
}

/** Options of {@link checkIntent}. */
export interface CheckIntentOptions extends AnalysisOptions {
  /** Check the APIRule's objects as they are among `objects`, instead of translating it anew. */
  readonly deployed?: boolean | undefined;
}

const DESCRIPTIONS: Record<IntentCode, [problem: string, hint: string]> = {
  'oathkeeper-rules-overlap': [
    'matches several Oathkeeper Rules, which is a 500',
    'Make the paths, or the methods, disjoint.',
  ],
  'open-path-refused': [
    'is open by this rule, but refused',
    'Split overlapping rules by method, or simplify the path.',
  ],
  'protected-path-open': [
    'gets through without what this rule asks for',
    'Look at the object that lets it through, and narrow that.',
  ],
  'rule-unreachable': [
    'No request meets this rule first.',
    'Put it before the rules that cover it, or correct its path.',
  ],
  'service-unexpected': [
    "goes to another rule's Service",
    'Give the earlier rule only its own paths and methods.',
  ],
  'valid-token-refused': [
    'has all that this rule asks for, but is refused',
    'Split overlapping rules by method, or simplify the path.',
  ],
};

/**
 * Checks that the gateway, Oathkeeper and the sidecars do what an APIRule says: that the first rule to match
 * a request decides it. Each finding is also a diagnostic, an `error` if it lets a request in.
 *
 * @example
 * const { findings } = unwrap(checkIntent(apiRule, { objects, emulate: '3.10' }));
 * // [{ code: 'protected-path-open', rule: 0, request: { method: 'GET', path: '/', … }, verdict }]
 */
export function checkIntent(
  apiRule: unknown,
  options: CheckIntentOptions,
): Result<
  { findings: IntentFinding[]; exhaustive: boolean },
  TranslateCode | IntentCode | 'analysis-incomplete'
> {
  const limits = limitsOf(options);
  const translated = translateAmong(apiRule, options);
  if (!translated.ok) return translated;
  const { exposure, translation } = translated.value;
  const { objects, deployed } = options;
  const model = deployed
    ? readModel(objects, limits)
    : modelWith(exposure.apiRule, listObjects(translation), objects, limits);
  if (!model.ok) return model;

  const findings = new Map<string, IntentFinding>();
  const met = new Set<number>();
  const judgeCase = (found: Case): void => {
    const [rule, outcome] = [exposure.rules[found.label ?? -1], found.outcomes[0]];
    const code = rule && judge(rule, found);
    if (!code || !outcome || findings.has(`${code} ${rule.index}`)) return;
    findings.set(`${code} ${rule.index}`, {
      code,
      rule: rule.index,
      request: found.request,
      verdict: toVerdict(outcome),
    });
  };
  const gaps = explore([model.value], limits, judgeCase, focusOn(exposure, met));
  const unmet = gaps.length > 0 ? [] : exposure.rules.filter(({ index }) => !met.has(index));
  const all = [
    ...findings.values(),
    ...unmet.map(({ index }): IntentFinding => ({ code: 'rule-unreachable', rule: index })),
  ];
  all.sort((a, b) => a.rule - b.rule);

  const diagnostics: Diagnostic<TranslateCode | IntentCode | 'analysis-incomplete'>[] = [
    ...model.diagnostics,
    ...gapWarnings(gaps),
  ];
  const report = createReporter(diagnostics, refOf(exposure.apiRule));
  for (const { code, rule, request, verdict } of all) {
    const [problem, hint] = DESCRIPTIONS[code];
    const message = request
      ? `${request.method} ${quote(request.host + request.path)} ${problem}. ${verdict?.reason}`
      : problem;
    report[code === 'protected-path-open' ? 'error' : 'warning'](
      code,
      rulePath({ index: rule }),
      message,
      hint,
    );
  }
  return succeed({ findings: all, exhaustive: gaps.length === 0 }, diagnostics);
}

function judge(
  rule: ExposedRule,
  { request, traits, outcomes: [outcome], itineraries: [itinerary] }: Case,
): IntentCode | undefined {
  if (outcome === undefined) return undefined;
  if (outcome.decidedBy === 'oathkeeper' && outcome.status === 500 && !itinerary?.rule)
    return 'oathkeeper-rules-overlap';
  const intent = intentOf(rule, request);
  if (intent === 'refuse' && reaches(outcome)) return 'protected-path-open';
  // Anything odd about a request is reason enough to refuse it.
  if (intent !== 'admit' || traits.some((trait) => trait !== 'token-missing')) return undefined;
  if (!reaches(outcome)) return request.token ? 'valid-token-refused' : 'open-path-refused';
  return outcome.service === `${rule.service.namespace}/${rule.service.name}`
    ? undefined
    : 'service-unexpected';
}
