import { formatRef, printable } from '@pureplane/core';
import type { Permission } from '../explain/queries.js';
import type { PolicyRule, Subject } from '../policy/objects.js';
import type { RbacChange } from './compare.js';
import type { EscalationPath } from './escalation.js';

/** A subject in words, such as `ServiceAccount shop/web`. Like the other formats, it is safe in a terminal. */
export function formatSubject(subject: Subject): string {
  return printable(
    `${subject.kind} ${subject.kind === 'ServiceAccount' ? `${subject.namespace}/` : ''}${subject.name}`,
  );
}

/** A rule in words, such as `get, list deployments (apps) named web`. */
export function formatRule({
  verbs,
  apiGroups = [],
  resources = [],
  resourceNames = [],
  nonResourceURLs = [],
}: PolicyRule): string {
  const groups = apiGroups.some((group) => group !== '')
    ? ` (${apiGroups.map((group) => group || 'core').join(', ')})`
    : '';
  const names =
    resourceNames.length > 0 ? ` named ${resourceNames.map((name) => name || '""').join(', ')}` : '';
  return printable(`${verbs.join(', ')} ${[...resources, ...nonResourceURLs].join(', ')}${groups}${names}`);
}

/**
 * A change in one line.
 *
 * @example
 * formatRbacChange(change); // 'User ada gains get secrets in namespace shop, through RoleBinding shop/read of …'
 */
export function formatRbacChange(change: RbacChange): string {
  return describeGiven(change, change.kind === 'wider' ? 'gains' : 'loses');
}

/** A permission in one line, such as `User ada may get pods cluster-wide, through ClusterRoleBinding …`. */
export function formatPermission(permission: Permission): string {
  return describeGiven(permission, 'may');
}

function describeGiven(
  { subject, rule, binding, role, aggregatedFrom }: Omit<Permission, 'cluster'>,
  verb: string,
): string {
  const where = binding.namespace === undefined ? 'cluster-wide' : `in namespace ${binding.namespace}`;
  const origin = `${formatRef(binding)} of ${formatRef(role)}${aggregatedFrom ? ` (from ${formatRef(aggregatedFrom)})` : ''}`;
  return printable(`${formatSubject(subject)} ${verb} ${formatRule(rule)} ${where}, through ${origin}`);
}

/**
 * A path, with a line for each step.
 *
 * @example
 * formatEscalationPath(path);
 * // User ada can become cluster-admin:
 * //   1. token: create serviceaccounts/token in namespace ci (RoleBinding ci/tokens), to act as ServiceAccount ci/deploy
 */
export function formatEscalationPath({ subject, steps, adminBinding }: EscalationPath): string {
  const through = adminBinding ? ` through ${formatRef(adminBinding)}` : '';
  if (steps.length === 0) return printable(`${formatSubject(subject)} is cluster-admin${through}`);
  const lines = steps.map(({ technique, uses, becomes }, index) => {
    const permissions = uses.map(({ verb, apiGroup, resource, namespace, name, binding }) => {
      const rule = formatRule({
        verbs: [verb],
        apiGroups: [apiGroup],
        resources: [resource],
        resourceNames: name === undefined ? [] : [name],
      });
      return `${rule}${namespace ? ` in namespace ${namespace}` : ''}${binding ? ` (${formatRef(binding)})` : ''}`;
    });
    const end = index === steps.length - 1 && through ? `, which is cluster-admin${through}` : '';
    return `  ${index + 1}. ${technique}: ${permissions.join(' and ')}${becomes ? `, to act as ${formatSubject(becomes)}` : ''}${end}`;
  });
  return [`${formatSubject(subject)} can become cluster-admin:`, ...lines].map(printable).join('\n');
}
