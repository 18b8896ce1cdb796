import { formatRef, printable, refOf } from '@pureplane/core';
import { quote } from '@pureplane/core/internal';
import { DELEGATING } from '../chain/steps.js';
import { combinedResource, type RequestAttributes } from '../model/attributes.js';
import { CLUSTER_ANNOTATION } from '../model/names.js';
import { decidingSteps, type Evaluation, type TraceStep } from '../model/trace.js';
import type { Explanation } from './explain.js';

const WORDS = { Allowed: 'allowed', Denied: 'denied', NoOpinion: 'no opinion', Delegated: 'passed' };

/** Far more than any real reason. Escaping a text of megabytes would take many times its size. */
const MAX_LINE_LENGTH = 10_000;

/** A text as one line that is safe in a terminal. */
export function toLine(text: string): string {
  return printable(text.length > MAX_LINE_LENGTH ? `${text.slice(0, MAX_LINE_LENGTH)}…` : text);
}

/** A question without its question mark. */
export function describeQuestion(attributes: RequestAttributes): string {
  const { user, verb, resourceRequest, apiGroup, namespace, name, path } = attributes;
  const who =
    user.name === '' && user.groups.length > 0
      ? `groups ${user.groups.map(quote).join(', ')}`
      : quote(user.name);
  if (!resourceRequest) return `may ${who} ${verb} ${quote(path)}`;
  const what = `${combinedResource(attributes)}${apiGroup && ` (${apiGroup})`}${name && ` ${quote(name)}`}`;
  return `may ${who} ${verb} ${what}${namespace && ` in namespace ${quote(namespace)}`}`;
}

function heading({ about, attributes, cluster, decision, error }: Evaluation): string {
  const where = cluster && ` on cluster ${quote(cluster)}`;
  const question = attributes
    ? `${describeQuestion(attributes)}${where}?`
    : `(question not recorded)${where}:`;
  const outcome = decision === 'NoOpinion' ? 'refused' : WORDS[decision];
  const failure = error === undefined ? '' : `, with the error: ${error}`;
  return `${about}: ${question} ${outcome}${failure}`;
}

function describeStep({ key, verdict, reason, error }: TraceStep, decides: boolean): string {
  // A step that delegated and has another reason only repeats the steps below it.
  const delegation = reason.startsWith(DELEGATING) ? reason.slice(DELEGATING.length) : '';
  const why =
    verdict === 'Delegated' ? delegation.trim() : reason.trim().replace(/:$/, ': no rule allows it');
  const failure = error !== undefined && verdict !== 'Delegated' ? ` (error: ${error})` : '';
  return `${key} ${WORDS[verdict]}${why && `: ${why}`}${failure}${decides ? '  ◀' : ''}`;
}

function drawSteps(steps: readonly TraceStep[], deciding: readonly TraceStep[], indent: string): string[] {
  const shown = steps.filter((step) => step.audited || deciding.includes(step));
  return shown.flatMap((step, index) => {
    const isLast = index === shown.length - 1;
    const inner = indent + (isLast ? '   ' : '│  ');
    return [
      `${indent}${isLast ? '└─' : '├─'} ${describeStep(step, deciding.includes(step))}`,
      ...(step.detail ? [`${inner}${step.steps.length > 0 ? '│  ' : ''}${step.detail}`] : []),
      ...drawSteps(step.steps, deciding, inner),
    ];
  });
}

/**
 * Draws each evaluation as a tree, with `◀` at the steps that decided. Control characters are escaped, so
 * the text is safe in a terminal.
 *
 * @example
 * formatTrace(authorizeRequest(kcp, request).trace);
 * // request: may "bob" list pods on cluster "team"? refused
 * // └─ 01-requiredgroups passed: logical cluster does not require groups
 * //    └─ 02-content no opinion: no verb=access permission on /  ◀
 */
export function formatTrace(trace: readonly Evaluation[]): string {
  return trace
    .flatMap((evaluation) => [
      heading(evaluation),
      ...drawSteps(evaluation.steps, decidingSteps(evaluation.steps), ''),
    ])
    .map(toLine)
    .join('\n');
}

/**
 * Writes an explanation for a terminal: the tree, the near misses, and the names of the objects in the fix.
 *
 * @example
 * console.log(formatExplanation(unwrap(explainDecision(rbac, attributes))));
 */
export function formatExplanation(explanation: Explanation): string {
  const { grant } = explanation;
  const source = grant?.aggregatedFrom
    ? [toLine(`${formatRef(grant.role)} has the rule from ${formatRef(grant.aggregatedFrom)}.`)]
    : [];
  return [formatTrace([explanation]), ...source, ...describeRemedies(explanation)].join('\n');
}

/** The lines on an explanation's near misses and its fix. */
export function describeRemedies({ nearMisses, fix }: Explanation): string[] {
  const section = (title: string, items: readonly string[]): string[] =>
    items.length > 0 ? [title, ...items.map((item) => toLine(`- ${item}`))] : [];
  const objects = (fix?.objects ?? []).map((object) => {
    const cluster = object.metadata?.annotations?.[CLUSTER_ANNOTATION];
    return formatRef(refOf(object)) + (cluster ? ` on cluster ${quote(cluster)}` : '');
  });
  return [
    ...section(
      'Near misses:',
      nearMisses.map(({ message }) => message),
    ),
    ...section(fix?.sufficient ? 'These would allow it:' : 'These are needed, but not enough:', objects),
  ];
}
