import { type Diagnostic, type Result, refOf } from '@pureplane/core';
import {
  checkOptions,
  createReporter,
  FLAG,
  isKubernetesObject,
  jsonEqual,
  quote,
  succeed,
  valueAt,
} from '@pureplane/core/internal';
import type { TranslateCode } from '../../codes.js';
import { type ExposedRule, type Exposure, rulePath } from '../../translate/exposure/exposure.js';
import { translateAmong } from '../../translate/translate.js';
import { listObjects } from '../../translate/translation.js';
import { reachedBy } from '../compare/effects.js';
import type { ExampleRequest } from '../explore/example.js';
import type { Exploration, Leaf } from '../explore/exploration.js';
import { Reach } from '../explore/reach.js';
import { methodNames } from '../explore/requests.js';
import { siteOfHost } from '../explore/sites.js';
import { isOddPath } from '../explore/traits.js';
import type { SimulationLimits } from '../limits.js';
import type { MeshVerdict } from '../mesh/types.js';
import { toVerdict } from '../mesh/verdict.js';
import type { Model } from '../model/model.js';
import { decodePath } from '../oathkeeper/oathkeeper.js';
import { METHODS } from '../pipeline/normalize.js';
import type { Outcome } from '../pipeline/outcome.js';
import { readSharedState, type State } from '../state/state.js';
import { readTrials } from '../state/trial.js';
import { pathPatternsOf } from '../survey/rules.js';
import { limitsOf, Survey } from '../survey/survey.js';
import type { AnalysisOptions } from '../survey/types.js';
import { credentialsFor, isMeantToRefuse } from './intent.js';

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
  /** Check the cluster as `objects` has it, instead of putting a new translation of the APIRule in it. */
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
  checkOptions<Pick<CheckIntentOptions, 'deployed'>>(options, { deployed: FLAG }, TypeError);
  const read = readSubject(apiRule, options, limits);
  if (!read.ok) return read;
  const { exposure, states } = read.value;
  const survey = new Survey(states, options);

  const findings = new Map<string, IntentFinding>();
  const met = new Set<number>();
  const patterns = pathPatternsOf(exposure);
  for (const { model } of survey.states) {
    for (const site of exposure.hosts.map((host) => siteOfHost(host.toLowerCase(), [model]))) {
      const exploration = survey.explore(site, [new Reach(model, site)], patterns);
      for (const path of exploration.classes.paths) {
        const matching = exposure.rules.filter(({ index }) => patterns[index]?.test(path) === true);
        const leaves = matching.length > 0 ? exploration.leaves(model, path) : [];
        survey.noteDoubts(exploration, leaves);
        for (const rule of matching) {
          const methods = rule.methods.filter(
            (method) => matching.find((first) => first.methods.includes(method)) === rule,
          );
          // Oathkeeper matches the decoded path, and `.` does not match the line feed in `%0A`.
          const isLost =
            rule.access.via === 'oathkeeper' && patterns[rule.index]?.test(decodePath(path) ?? '') !== true;
          if (methods.length === 0 || isLost) continue;
          met.add(rule.index);
          for (const { code, request, outcome } of judge({
            exploration,
            model,
            leaves,
            path,
            rule,
            methods,
          })) {
            const key = `${code} ${rule.index}`;
            if (!findings.has(key))
              findings.set(key, { code, rule: rule.index, request, verdict: toVerdict(outcome) });
          }
        }
      }
    }
  }
  const isExhaustive = survey.unjudged.length === 0;
  const unmet = isExhaustive ? exposure.rules.filter(({ index }) => !met.has(index)) : [];
  const all = [
    ...findings.values(),
    ...unmet.map(({ index }): IntentFinding => ({ code: 'rule-unreachable', rule: index })),
  ];
  all.sort((a, b) => a.rule - b.rule);

  const diagnostics: Diagnostic<TranslateCode | IntentCode | 'analysis-incomplete'>[] = [
    ...read.diagnostics,
    ...survey.warnings(),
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
  return succeed({ findings: all, exhaustive: isExhaustive }, diagnostics);
}

/** What an APIRule says, and the cluster to hold it against. */
function readSubject(
  apiRule: unknown,
  options: CheckIntentOptions,
  limits: SimulationLimits,
): Result<{ exposure: Exposure; states: State[] }, TranslateCode> {
  const cluster = options.deployed ? readSharedState(options.objects, options, limits) : undefined;
  if (cluster && !cluster.ok) return cluster;
  // One of the cluster's own APIRules has been translated already, with stand-ins for what was not given.
  const { name = '', namespace = 'default' } = isKubernetesObject(apiRule) ? refOf(apiRule) : {};
  const known = cluster?.value.deploymentOf({ name, namespace });
  if (cluster && known?.exposure && jsonEqual(known.apiRule.object.spec, valueAt(apiRule, ['spec'])))
    return succeed({ exposure: known.exposure, states: [cluster.value] }, cluster.diagnostics);
  const translated = translateAmong(apiRule, options);
  if (!translated.ok) return translated;
  const { exposure, translation } = translated.value;
  if (cluster) return succeed({ exposure, states: [cluster.value] }, cluster.diagnostics);
  const trials = readTrials(
    options.objects,
    [{ exposure, generated: listObjects(translation) }],
    options,
    limits,
  );
  return trials.ok ? succeed({ exposure, states: trials.value }, trials.diagnostics) : trials;
}

/** One class of paths, with the methods for which a rule is the first to match it. */
interface Trial {
  readonly exploration: Exploration;
  readonly model: Model;
  readonly leaves: readonly Leaf[];
  readonly path: string;
  readonly rule: ExposedRule;
  readonly methods: readonly string[];
}

function* judge(trial: Trial): Generator<{ code: IntentCode; request: ExampleRequest; outcome: Outcome }> {
  const { exploration, model, leaves, path, rule, methods } = trial;
  const { space, site } = exploration;
  const reaching: ExampleRequest[] = [];
  let isOverlap = false;
  for (const { cube, outcome, journey } of leaves) {
    const isFault = outcome.decidedBy === 'oathkeeper' && outcome.status === 500;
    if (!isFault && reachedBy(outcome).length === 0) continue;
    const method = methodNames(space.methodsOf(cube)).find((name) => methods.includes(name));
    if (method === undefined) continue;
    // The plainest request of a cube shows least, so if the rule admits that one, it admits them all.
    const request = { ...space.exampleOf(cube, path), method };
    if (!isFault) reaching.push(request);
    else if (journey.trail.some(({ resource }) => resource.type === 'oathkeeper.ory.sh/Rule')) continue;
    isOverlap ||= isFault;
    if (isFault || isMeantToRefuse(rule, request))
      yield {
        code: isFault ? 'oathkeeper-rules-overlap' : 'protected-path-open',
        request,
        outcome: exploration.run(model, request).outcome,
      };
  }
  // Anything odd about a path is reason enough to refuse it.
  if (isOverlap || isOddPath(path)) return;
  for (const method of methods.filter((name) => METHODS.includes(name))) {
    for (const credentials of credentialsFor(rule)) {
      const request = { method, host: site.host, path, headers: {}, ...site.dials[0], ...credentials };
      // What a gateway asks of every caller, such as a certificate or an address, is not the rule's business.
      const attempts = [
        request,
        ...reaching.map(({ clientCertificate, sourceIp, gatewayIp }) => ({
          ...request,
          clientCertificate,
          sourceIp,
          gatewayIp,
        })),
      ];
      const { outcome } = exploration.run(model, request);
      if (outcome.status === null || !exploration.spend(1)) continue;
      const [target] = reachedBy(outcome);
      if (target && target.destination.name !== `${rule.service.namespace}/${rule.service.name}`)
        yield { code: 'service-unexpected', request, outcome };
      if (
        !target &&
        attempts.every((attempt) => reachedBy(exploration.run(model, attempt).outcome).length === 0)
      )
        yield { code: credentials.token ? 'valid-token-refused' : 'open-path-refused', request, outcome };
    }
  }
}
