import { relative } from 'node:path';
import { formatRef, type ObjectRef, refOf } from '@pureplane/core';
import {
  type AccessChange,
  type AccessSource,
  compareAccess,
  formatAccessChange,
} from '@pureplane/jwt-istio-translate/simulate';
import type { Command, Invocation } from '../../command.js';
import { EmptyInputError, EXIT, UsageError } from '../../exit-codes.js';
import { list } from '../../flags.js';
import { nameOf } from '../../io/files.js';
import { listTree, type Manifest, readManifests, readTree } from '../../io/manifests.js';
import { fingerprintOf, readAcceptances } from './accept.js';
import { accessOptions, CLUSTER_FLAGS, type Cluster, toCluster } from './cluster.js';
import { count, type Finding, type Origin } from './findings.js';
import { FORMAT, formatOf, printReview } from './formats.js';
import { type Backed, reviewRbac } from './rbac.js';

const flags = {
  format: FORMAT,
  accept: list(
    'accept',
    'FILE',
    'Findings that have been reviewed: a fingerprint on each line, and # before a comment.',
  ),
  ...CLUSTER_FLAGS,
};

/** One side of a comparison. */
interface Side extends Cluster {
  /** The kustomizations and their patches, by their path under the operand. */
  readonly unbuilt: ReadonlyMap<string, { file: string; text: string }>;
}

/** `pureplane diff`. */
export const diff: Command = {
  name: 'diff',
  usage: '[FLAG...] BASE HEAD',
  summary: 'Say what a change to the manifests lets in, in the mesh and in RBAC',
  description:
    'Compares two states of a repository or a cluster. Each is a file, a folder, or - for standard input, such as ' +
    'the output of helm template or kustomize build. It exits with 0 if nothing opens, and with 1 if something ' +
    'does, or if something that it cannot judge has changed or could hide an opening. --objects adds the same ' +
    'objects to both states.',
  example: '--accept accepted.txt main/ branch/',
  flags,
  async run(invocation) {
    const { flag, operands, report } = invocation;
    const [basePath, headPath, ...more] = operands;
    if (!basePath || !headPath || more.length > 0)
      throw new UsageError('Give two files or folders: BASE and HEAD.');
    formatOf(invocation);
    const shared = await readManifests(invocation, flag(flags.objects));
    const base = await readSide(invocation, basePath, shared, 'base');
    const head = await readSide(invocation, headPath, shared, 'head');
    const acceptances = await readAcceptances(invocation, flag(flags.accept));

    const compared = compareAccess(base.objects, head.objects, accessOptions(invocation, 'Comparing'));
    // The report lists what is unjudged.
    const diagnostics = compared.diagnostics.filter(({ code }) => code !== 'analysis-incomplete');
    const mesh = report.take({ ...compared, diagnostics }, (found) => originOf(found, base, head));
    const rbac = reviewRbac(base, head, invocation);
    if (!mesh || !rbac) return;

    const accepted = new Set(acceptances.map(({ fingerprint }) => fingerprint));
    const mark = <Data>({ finding, data }: Backed<Data>): Backed<Data> => ({
      data,
      finding: { ...finding, isAccepted: accepted.has(finding.fingerprint ?? '') },
    });
    const sections = {
      changes: mesh.changes.map((change) => mark(meshChange(change, base, head))),
      rbac: rbac.changes.map(mark),
      escalations: rbac.escalations.map(mark),
      unjudged: [
        ...[...mesh.unjudged, ...rbac.unjudged].map((entry) => unjudged(entry, base, head)),
        ...unbuilt(base, head),
      ].map(mark),
    };
    const minor = new Set<Backed<object>>(sections.changes.filter(({ data }) => data.kind === 'different'));
    const findings = Object.values<Backed<object>[]>(sections)
      .flat()
      .flatMap((each) => (minor.has(each) ? [] : [each.finding]))
      .sort((a, b) => Number(fails(b)) - Number(fails(a)));
    const used = new Set(findings.map(({ fingerprint }) => fingerprint));
    const stale = acceptances.filter(({ fingerprint }) => !used.has(fingerprint));
    for (const { fingerprint, file, line } of stale) {
      const message = `The entry ${fingerprint} is stale: it accepts nothing in this change.`;
      report.add(
        { code: 'accept-stale', severity: 'warning', path: [], message, hint: 'Remove it.' },
        { file, position: { line, column: 1 } },
      );
    }
    const isWhole = report.exitCode !== EXIT.unreadable;
    const passes = isWhole && !findings.some(fails);
    if (!passes) report.raise(EXIT.no);
    const aside = `${count(minor.size, 'more change lets', 'more changes let')} nobody new in: another refusal, or another way into what was open. --format json lists all.`;
    const notes = [...(minor.size > 0 ? [aside] : []), ...mesh.assumptions];
    const listed = Object.entries<Backed<object>[]>(sections).map(([name, entries]) => [
      name,
      entries.map(({ data, finding: { message, fingerprint, isAccepted, origins } }) => ({
        ...data,
        message,
        locations: origins.flatMap(({ file, position }) =>
          file === undefined ? [] : [{ file, ...position }],
        ),
        ...(fingerprint && { fingerprint, accepted: isAccepted }),
      })),
    ]);
    const data = {
      passes,
      exhaustive: isWhole && sections.unjudged.length === 0,
      ...Object.fromEntries(listed),
      assumptions: mesh.assumptions,
      stale,
    };
    printReview(
      invocation,
      { title: 'What this change lets in', findings, notes, summary: summarize(findings, isWhole), passes },
      data,
    );
  },
};

const fails = ({ fingerprint, isAccepted }: Finding): boolean => fingerprint !== undefined && !isAccepted;

async function readSide(
  invocation: Invocation,
  path: string,
  shared: readonly Manifest[],
  role: 'base' | 'head',
): Promise<Side> {
  const { files, limits, report } = invocation;
  const tree = await listTree(invocation, [path]);
  const manifests = await readTree(invocation, tree, [path]);
  // A render that failed gives nothing, and as HEAD that would pass for a change that opens nothing.
  if (manifests.length === 0 && role === 'head') throw new EmptyInputError();
  if (manifests.length === 0 && report.exitCode !== EXIT.unreadable) {
    const message = 'BASE holds no object, so all of HEAD counts as new.';
    report.add(
      { code: 'base-empty', severity: 'warning', path: [], message, hint: 'Check the path and the pipe.' },
      { file: nameOf(path) },
    );
  }
  const unbuilt = new Map<string, { file: string; text: string }>();
  for (const file of [...tree.kustomizations, ...tree.patches]) {
    const text = (await files.readText(file, limits.maxInputBytes)) ?? '';
    unbuilt.set(relative(path, file), { file, text: text.replaceAll('\r\n', '\n').trim() });
  }
  return { ...toCluster(invocation, [...shared, ...manifests]), unbuilt };
}

function originOf(
  { object, path, side }: { object?: ObjectRef | undefined } & Omit<AccessSource, 'object'>,
  base: Cluster,
  head: Cluster,
): Origin {
  const place = side === 'before' ? {} : head.locate({ object, path });
  return { object, path, ...(place.file === undefined ? base.locate({ object, path }) : place) };
}

function meshChange(change: AccessChange, base: Cluster, head: Cluster): Backed<AccessChange> {
  const { kind, host, routes, who, after, request, sources } = change;
  const origins = sources.map((source) => originOf(source, base, head));
  const reached = routes.map(({ methods, paths, exceptPaths }) => [
    methods,
    new Set(paths),
    new Set(exceptPaths),
  ]);
  const facts = [
    host,
    new Set(reached),
    who,
    after.service,
    after.port,
    request.viaLoadBalancer,
    new Set(sources.map(({ object }) => formatRef(object))),
  ];
  const finding: Finding = {
    topic: kind === 'wider' ? 'access-wider' : 'access-narrower',
    message: formatAccessChange(change),
    origins,
  };
  return {
    data: {
      ...change,
      sources: sources.map((source, index) => ({
        ...source,
        file: origins[index]?.file,
        line: origins[index]?.position?.line,
      })),
    },
    finding: kind === 'wider' ? { ...finding, fingerprint: fingerprintOf('access', ...facts) } : finding,
  };
}

/** Its fingerprint has the object's content, so that a review holds only until the next edit of it. */
function unjudged(
  entry: AccessSource & { reason: string; hosts?: string[] },
  base: Cluster,
  head: Cluster,
): Backed<object> {
  const { object, reason, hosts = [] } = entry;
  const now = head.objects.find((each) => formatRef(refOf(each)) === formatRef(object));
  const touched =
    hosts.length === 0 || hosts.includes('*')
      ? ''
      : ` It touches ${hosts.slice(0, 5).join(', ')}${hosts.length > 5 ? ` and ${hosts.length - 5} more` : ''}.`;
  const fingerprint = fingerprintOf(
    'unjudged',
    formatRef(object),
    reason,
    now && { ...now, metadata: undefined, status: undefined },
  );
  return {
    data: entry,
    finding: {
      topic: 'access-unjudged',
      message: reason + touched,
      origins: [originOf(entry, base, head)],
      fingerprint,
    },
  };
}

/** A kustomization or a patch that differs. Only kustomize can tell what comes of it. */
function unbuilt(base: Side, head: Side): Backed<object>[] {
  return [...new Map([...base.unbuilt, ...head.unbuilt])].flatMap(([name, { file }]) => {
    const text = head.unbuilt.get(name)?.text;
    if (text === base.unbuilt.get(name)?.text) return [];
    const reason =
      'This kustomization or patch differs, and is not applied. Compare the output of kustomize build instead.';
    const finding: Finding = {
      topic: 'access-unjudged',
      message: reason,
      origins: [{ file }],
      fingerprint: fingerprintOf('unbuilt', name, text),
    };
    return [{ data: { file, reason }, finding }];
  });
}

function summarize(findings: readonly Finding[], isWhole: boolean): string {
  const failing = findings.filter(fails);
  const open = failing.filter(({ topic }) => topic !== 'access-unjudged').length;
  const accepted = findings.filter(({ isAccepted }) => isAccepted).length;
  const parts = [
    open > 0
      ? count(open, 'opening')
      : failing.length > 0 || !isWhole
        ? 'No opening found'
        : `Nothing ${accepted > 0 ? 'else ' : ''}opens`,
    ...(failing.length > open ? [`${failing.length - open} unjudged`] : []),
    ...(accepted > 0 ? [`${accepted} accepted`] : []),
    ...(isWhole ? [] : ['and some input could not be read']),
  ];
  return `${parts.join(', ')}.`;
}
