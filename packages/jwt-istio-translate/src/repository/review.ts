import { type ApiRuleLimits, detectJwtHandler } from '@pureplane/apirule-convert';
import { type MigrateFilesOptions, optionsFor } from '@pureplane/apirule-convert/edit';
import {
  type Cluster,
  checkNeighbours,
  findNeighbours,
  liftV1alpha1,
  readApiRule,
  readCluster,
} from '@pureplane/apirule-convert/internal';
import {
  type Diagnostic,
  type InputCode,
  type KubernetesObject,
  type NewObject,
  type Result,
  refOf,
  unwrap,
} from '@pureplane/core';
import {
  createReporter,
  hint,
  listAt,
  OBJECTS,
  option,
  quote,
  type Reporter,
  succeed,
} from '@pureplane/core/internal';
import type { TranslateCode } from '../codes.js';
import { distinct, groupBy } from '../collections.js';
import {
  type AccessComparison,
  compareAccess,
  compareApiRules,
  type SimulationLimits,
} from '../simulate/index.js';
import type { UpstreamRevision } from '../translate/options.js';
import { translateApiRule } from '../translate/translate.js';
import {
  type Assumed,
  type AssumeOptions,
  assume,
  eachOf,
  type Progress,
  serviceKeyOf,
  servicesOf,
} from './assume.js';
import { buildCompanions } from './companions.js';

/** The codes of a migration of several APIRules. */
export type RepositoryCode =
  TranslateCode | 'access-wider' | 'companion-not-written' | 'comparison-not-run' | 'analysis-incomplete';

/** Options of a migration of several APIRules. */
export interface MigrateApiRulesOptions extends MigrateFilesOptions, AssumeOptions, Progress {
  readonly limits?: Readonly<Partial<ApiRuleLimits & SimulationLimits>> | undefined;
  /** Leave out the comparison of access. */
  readonly noCompare?: boolean | undefined;
  /** Compare what that revision of upstream's controller does, defects included. */
  readonly emulate?: UpstreamRevision | undefined;
  /** Give the policies that keep `inClusterCallers`, and APIRules that are still v1beta1, working. */
  readonly companions?: boolean | undefined;
  /** Peers that keep their access to the workloads, such as `cluster.local/ns/shop/sa/billing`. */
  readonly inClusterCallers?: readonly string[] | undefined;
}

/** What the migration of one APIRule does to the cluster. */
export interface Review {
  /** Absent if it was not asked for, or could not be made. */
  readonly comparison?: AccessComparison;
  readonly companions: NewObject[];
  /** The Services, as `namespace/name`, whose Pods need a sidecar and are not known to get one. */
  readonly needSidecar: string[];
  /** What had to be made up because it was not given, each as a sentence. */
  readonly assumptions: string[];
  readonly diagnostics: Diagnostic<RepositoryCode>[];
}

/** An APIRule before and after. One that stays has no `after`. */
export interface Move {
  readonly before: KubernetesObject;
  readonly after?: KubernetesObject | undefined;
  /** A template's names and hosts are made up, so nothing can be written for it. */
  readonly isTemplate?: boolean;
}

interface Setting {
  readonly options: MigrateApiRulesOptions;
  /** The cluster once all is migrated, as given. */
  readonly cluster: Cluster;
  readonly assumed: Assumed;
  /** The same with a Gateway, which a short host needs and which would not serve the others. */
  readonly withDomain: () => Assumed;
  readonly byKind: ReadonlyMap<string, KubernetesObject[]>;
}

const STAND_IN_DOMAIN = 'example.com';

/** Reviews APIRules that are migrated together, so that none counts as left behind by another. */
export function reviewMoves(
  moves: readonly Move[],
  objects: readonly KubernetesObject[],
  options: MigrateApiRulesOptions,
  limits: ApiRuleLimits,
): Result<(Review | undefined)[], InputCode> {
  const latest = moves.map(({ before, after }) => after ?? before);
  const keyOf = (object: KubernetesObject): string => `${object.kind} ${serviceKeyOf(object)}`;
  const moved = new Set(latest.map(keyOf));
  const all = [
    ...objects.filter((object) => !moved.has(keyOf(object))),
    ...distinct(latest.map((each) => liftV1alpha1(each)).toReversed(), keyOf),
  ];
  const [cluster, assumed] = [readCluster(all, false, limits), assume(all, latest, options.domain, limits)];
  if (!cluster.ok) return cluster;
  if (!assumed.ok) return assumed;
  let withDomain: Assumed | undefined;
  const setting: Setting = {
    options,
    cluster: cluster.value,
    assumed: assumed.value,
    withDomain: () => (withDomain ??= unwrap(assume(assumed.value.index, [], STAND_IN_DOMAIN, limits))),
    byKind: groupBy(assumed.value.all, (object) =>
      object.kind === 'Service' ? serviceKeyOf(object) : object.kind,
    ),
  };
  const reviews = eachOf(
    moves,
    options,
    ({ before, after, isTemplate = false }) =>
      after && review({ before: liftV1alpha1(before), after, isTemplate }, setting),
  );
  // Several APIRules may need the same companion, and an earlier run may have written it.
  const written = new Set(objects.map(keyOf));
  const isNew = (companion: NewObject): boolean => written.size < written.add(keyOf(companion)).size;
  return succeed(
    reviews.map((each) => each && { ...each, companions: each.companions.filter(isNew) }),
    assumed.diagnostics.filter(({ object }) => object?.kind !== 'APIRule'),
  );
}

function review({ before, after, isTemplate }: Move & { after: KubernetesObject }, setting: Setting): Review {
  const { options, cluster } = setting;
  const { emulate, inClusterCallers = [], limits } = options;
  const diagnostics: Diagnostic<RepositoryCode>[] = [];
  const report = createReporter(diagnostics, refOf(before));
  const apiRule = unwrap(readApiRule(after));
  const jwtHandler =
    optionsFor(refOf(before), options).jwtHandler ?? detectJwtHandler(before, setting.assumed.index);
  const isShort = listAt(after, 'spec', 'hosts').some((host) => !String(host).includes('.'));
  const assumed = isShort ? setting.withDomain() : setting.assumed;
  const services = servicesOf(after).map(serviceKeyOf);
  const assumptions = services.flatMap((key) => setting.assumed.services.get(key) ?? []);
  if (assumed.all.length > setting.assumed.all.length)
    assumptions.push(`The cluster’s domain is ${STAND_IN_DOMAIN}.`);

  const translated = translateApiRule(after, { objects: assumed.index, inClusterCallers, limits });
  const isUnsafe = translated.diagnostics.some(({ code }) => code === 'caller-invalid');
  for (const { code, message, hint: remedy } of distinct(translated.diagnostics, (found) => found.message)) {
    if (code === 'caller-invalid') report.error(code, [], message, remedy);
    if (code === 'sidecar-missing' || code === 'sidecar-not-injected')
      report.warning(code, [], message, remedy);
  }
  const needsSidecar =
    !translated.ok || translated.diagnostics.some(({ code }) => code.startsWith('sidecar-'));

  const neighbourhoods = findNeighbours(apiRule, cluster, jwtHandler);
  const built = neighbourhoods.map((each) =>
    options.companions && !isUnsafe && !isTemplate
      ? buildCompanions(
          each,
          inClusterCallers,
          cluster,
          Boolean(after.metadata?.namespace) || each.service.namespace !== 'default',
        )
      : undefined,
  );
  for (const [index, { service, others }] of options.companions && !isUnsafe
    ? neighbourhoods.entries()
    : []) {
    if (built[index] || inClusterCallers.length + others.length === 0) continue;
    const message = `No policies are written for the Service ${quote(service.name)}, since its selector or a host is not known.`;
    report.error(
      'companion-not-written',
      [],
      message,
      hint`Pass the Service and the Gateway in ${OBJECTS}. Render a template first.`,
    );
  }
  if (!built.every((each) => each !== undefined))
    checkNeighbours(apiRule, cluster, jwtHandler, (code, path, message) =>
      report.warning(
        code,
        path,
        message,
        hint`Migrate them together, or let ${option('companions')} write a policy for the meantime.`,
      ),
    );

  const companions = built.flatMap((each) => each ?? []);
  const siblings = distinct(neighbourhoods.flatMap(({ others }) => others));
  const result = { companions, needSidecar: needsSidecar ? services : [], assumptions, diagnostics };
  if (options.noCompare) return result;
  const shared = { jwtHandler, emulate, limits };
  // Other APIRules on the workload change too, so then all of them are compared, with the objects that they name.
  const around = (): KubernetesObject[] => [
    ...[
      ...distinct([after, ...siblings].flatMap(servicesOf).map(serviceKeyOf)),
      'Gateway',
      'ExternalGateway',
    ].flatMap((key) => setting.byKind.get(key) ?? []),
    ...siblings,
  ];
  const compared =
    companions.length + siblings.length === 0
      ? compareApiRules(before, after, { ...shared, objects: assumed.index })
      : compareAccess([...around(), before], [...around(), after, ...companions], shared);
  return { ...result, ...noteComparison(compared, report) };
}

function noteComparison(
  compared: Result<AccessComparison>,
  report: Reporter<RepositoryCode>,
): { comparison?: AccessComparison } {
  if (!compared.ok) {
    for (const { message, hint: remedy } of compared.diagnostics.filter(
      ({ severity }) => severity === 'error',
    ))
      report.warning('comparison-not-run', [], `Access was not compared: ${message}`, remedy);
    return {};
  }
  const wider = compared.value.groups.filter(({ kind }) => kind === 'wider').length;
  if (wider > 0) {
    const message = `In v2, ${wider === 1 ? 'one kind of request gets' : `${wider} kinds of request get`} through that did not before.`;
    report.warning('access-wider', [], message, 'Read the changes marked "wider" in the comparison.');
  }
  for (const found of compared.diagnostics)
    if (found.code === 'analysis-incomplete') report.warning(found.code, [], found.message, found.hint);
  return { comparison: compared.value };
}
