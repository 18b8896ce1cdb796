import { originalVersionOf } from '@pureplane/apirule-convert';
import { type Diagnostic, indexObjects, type ObjectIndex, refOf } from '@pureplane/core';
import {
  type AccessEntry,
  type AccessOptions,
  checkIntent,
  formatAccessRoute,
  listAccess,
} from '@pureplane/jwt-istio-translate/simulate';
import type { Command, Invocation } from '../../command.js';
import { EXIT } from '../../exit-codes.js';
import { toggle } from '../../flags.js';
import { readInput, readManifests } from '../../io/manifests.js';
import { accessOptions, CLUSTER_FLAGS, type Cluster, toCluster } from './cluster.js';
import { count, type Finding, formatLine, type Origin } from './findings.js';
import { FORMAT, formatOf, printReview } from './formats.js';
import { adminFinding, findAdmins } from './rbac.js';

const flags = {
  format: FORMAT,
  inCluster: toggle('in-cluster', 'Also list what callers inside the cluster can reach.'),
  ...CLUSTER_FLAGS,
};

/** `pureplane audit`. */
export const audit: Command = {
  name: 'audit',
  usage: '[FLAG...] [PATH...]',
  summary: 'List what is reachable and what it needs, and who can become cluster-admin',
  description:
    'Lists every way from outside the cluster to a workload, open ones first. Then come the places where the ' +
    'cluster does not do what an APIRule says, the APIRules that are still v1beta1, and who is cluster-admin or ' +
    'can become it. It exits with 1 if a path is open although its APIRule protects it.',
  example: 'manifests/',
  flags,
  async run(invocation) {
    const { flag, limits, report } = invocation;
    formatOf(invocation);
    const manifests = await readInput(invocation);
    const cluster = toCluster(invocation, [
      ...(await readManifests(invocation, flag(flags.objects))),
      ...manifests,
    ]);
    const origin = (subject: Pick<Diagnostic, 'object' | 'path'>): Origin => ({
      object: subject.object,
      path: subject.path,
      ...cluster.locate(subject),
    });
    const indexed = indexObjects(cluster.objects, { limits });
    // The analyses tell what the index has to say, of the kinds that they read.
    const objects = indexed.ok ? indexed.value : report.take<never>(indexed, cluster.locate);
    if (!objects) return;
    const options = accessOptions(invocation, 'Listing');
    const listed = listAccess(objects, { ...options, inCluster: flag(flags.inCluster) });
    const diagnostics = listed.diagnostics.filter(({ code }) => code !== 'analysis-incomplete');
    const access = report.take({ ...listed, diagnostics }, cluster.locate);
    const admins = report.take(findAdmins(cluster, invocation), cluster.locate);
    if (!access || !admins) return;

    const intents = checkIntents(cluster, objects, options, invocation);
    const legacy = cluster.objects
      .filter((object) => object.kind === 'APIRule' && originalVersionOf(object) === 'v1beta1')
      .map(refOf);
    const findings: Finding[] = [
      ...intents.map(
        (found): Finding => ({
          topic: found.severity === 'error' ? 'intent-open' : 'intent-unmet',
          message: found.message,
          origins: [origin(found)],
        }),
      ),
      ...access.unjudged.map(
        (entry): Finding => ({ topic: 'access-unjudged', message: entry.reason, origins: [origin(entry)] }),
      ),
      ...legacy.map(
        (object): Finding => ({
          topic: 'apirule-legacy',
          message:
            'It is still v1beta1, which Kyma no longer reconciles without an exemption. pureplane migrate rewrites it.',
          origins: [origin({ object, path: [] })],
        }),
      ),
      ...admins.map((path) => adminFinding('rbac-admin', path, cluster)),
    ];
    const isWhole = report.exitCode !== EXIT.unreadable;
    const passes = isWhole && !findings.some(({ topic }) => topic === 'intent-open');
    if (!passes) report.raise(EXIT.no);

    const { entries } = access;
    const hostOf = ({ host, request }: AccessEntry): string =>
      request.viaLoadBalancer ? `load balancer of ${host}` : host;
    const targetOf = ({ service, port }: AccessEntry): string =>
      port === undefined ? service : `${service}:${port}`;
    const rows = entries.map((entry) => [
      hostOf(entry),
      formatAccessRoute(entry),
      entry.needs,
      targetOf(entry),
      entry.sources.slice(0, 1).map(origin).map(formatLine).join(''),
    ]);
    const open = entries.filter((entry) => entry.open);
    const counts = [
      `${count(entries.length, 'route')} found, of which ${open.length} open`,
      ...(intents.length > 0
        ? [count(intents.length, 'finding about an APIRule', 'findings about APIRules')]
        : []),
      ...(access.unjudged.length > 0 ? [`${access.unjudged.length} unjudged`] : []),
      ...(isWhole ? [] : ['and some input could not be read']),
    ];
    const review = {
      title: 'What is reachable',
      table: rows.length > 0 ? [['Host', 'Route', 'Needs', 'Service', 'Source'], ...rows] : [],
      findings,
      tabled: open.map(
        (entry): Finding => ({
          topic: 'access-open',
          message: `${formatAccessRoute(entry)} on ${hostOf(entry)} needs ${entry.needs} to reach ${targetOf(entry)}.`,
          origins: entry.sources.map(origin),
        }),
      ),
      notes: access.assumptions,
      summary: `${counts.join(', ')}.`,
      passes,
    };
    const placed = entries.map((entry) => ({
      ...entry,
      sources: entry.sources.map((source) => ({
        ...source,
        file: origin(source).file,
        line: origin(source).position?.line,
      })),
    }));
    printReview(invocation, review, {
      passes,
      ...access,
      exhaustive: isWhole && access.exhaustive,
      entries: placed,
      findings: intents,
      legacy,
      admins,
    });
  },
};

/** What `checkIntent` finds. The list has told of an APIRule that cannot be translated, and of what is unjudged. */
function checkIntents(
  { objects: all }: Cluster,
  objects: ObjectIndex,
  options: AccessOptions,
  { terminal }: Invocation,
): Diagnostic[] {
  const apiRules = all.filter(({ kind }) => kind === 'APIRule');
  return apiRules.flatMap((apiRule, index) => {
    terminal.progress(`Checking APIRule ${index + 1} of ${apiRules.length}`);
    const result = checkIntent(apiRule, { ...options, objects, deployed: true });
    const codes = new Set<string>(result.ok ? result.value.findings.map(({ code }) => code) : []);
    return result.diagnostics.filter(({ code }) => codes.has(code));
  });
}
