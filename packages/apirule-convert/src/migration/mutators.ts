import type { FieldPath } from '@pureplane/core';
import { hint, option, quote, setOwn, valueAt } from '@pureplane/core/internal';
import type { Access } from '../conversion/access.js';
import type { Request } from '../conversion/request.js';
import { entriesKeyOf, readMutatorConfig } from '../model/handler-config.js';
import type { RuleV1beta1 } from '../schema/types.js';
import type { Migration } from './options.js';

/** What handled a v1beta1 rule's requests: Oathkeeper, Istio's JWT check, or nothing at all. */
export type Enforcer = 'oathkeeper' | 'istio' | 'none';

/** A rule's access and request changes in v2. */
export interface Behaviour {
  access: Access;
  request: Request | undefined;
}

/** The headers in which the rule's credentials are looked for, in lower case. */
function credentialHeaders(rule: RuleV1beta1, { jwt, extAuth }: Access): string[] {
  const named = [
    ...rule.accessStrategies.map(({ config }) => valueAt(config, ['token_from', 'header'])),
    ...((jwt ?? extAuth?.restrictions)?.authentications ?? []).flatMap(({ fromHeaders = [] }) =>
      fromHeaders.map(({ name }) => name),
    ),
    ...(extAuth ? ['authorization', 'cookie'] : []),
  ];
  return named.filter((name) => typeof name === 'string').map((name) => name.toLowerCase());
}

/** Turns mutators into `request`, and into an external authorizer where only one can do their work. */
export function migrateMutators(
  rule: RuleV1beta1,
  access: Access,
  enforcer: Enforcer,
  at: FieldPath,
  migration: Migration,
): Behaviour {
  const { options, report } = migration;
  const request: Request = {};
  const inexpressible: [path: FieldPath, what: string][] = [];
  const credentials = new Set(enforcer === 'istio' ? [] : credentialHeaders(rule, access));
  for (const [index, mutator] of (rule.mutators ?? []).entries()) {
    const key = entriesKeyOf(mutator.handler);
    if (key === undefined) {
      if (mutator.handler !== 'noop')
        inexpressible.push([[...at, index], `the mutator ${quote(mutator.handler)}`]);
      continue;
    }
    const inConfig = [...at, index, 'config'];
    const { value: entries, faults, ignored } = readMutatorConfig(mutator);
    for (const { path, message } of faults)
      report.error('config-invalid', [...inConfig, ...path], message, 'Correct the config.');
    for (const path of ignored)
      report.warning(
        'config-dropped',
        [...inConfig, ...path],
        'The key is unknown and had no effect.',
        `Put entries under ${key}.`,
      );
    for (const [name, value] of Object.entries(entries)) {
      const path = [...inConfig, key, name];
      if (enforcer !== 'istio' && value.includes('{{')) {
        inexpressible.push([path, `the template for ${quote(name)}, so a client can now send its own value`]);
      } else if (credentials.has(key === 'cookies' ? 'cookie' : name.toLowerCase())) {
        const message =
          'Ory set this after its check. v2 would set it before, so it would stand in for the client’s credential.';
        if (options.dropMutators)
          report.warning('mutator-dropped', path, message, 'Check that the workload does without it.');
        else
          report.error(
            'mutator-unmigratable',
            path,
            message,
            hint`Use another name, or leave it out with ${option('dropMutators')}.`,
          );
      } else {
        request[key] ??= {};
        setOwn(request[key], name, value);
        if (enforcer === 'oathkeeper' && value.includes('%')) {
          report.warning(
            'mutator-changed',
            path,
            'Ory sent a percent sign as it stood; Envoy takes it for the start of a variable.',
            'Check the value that reaches the workload.',
          );
        }
      }
    }
  }
  const isSet = Object.keys(request).length > 0;
  if (isSet && enforcer === 'none') {
    report.warning(
      'mutator-changed',
      at,
      'Mutators had no effect on this strategy; in v2 their headers and cookies are set.',
      'Remove them if they are not meant for an open path.',
    );
  } else if (request.cookies && enforcer === 'oathkeeper') {
    report.warning(
      'mutator-changed',
      at,
      'Ory added cookies to the client’s; v2 replaces them all.',
      'Check that the workload needs none of the client’s cookies.',
    );
  }
  return { access: settle(inexpressible, access, enforcer, migration), request: isSet ? request : undefined };
}

function settle(
  inexpressible: readonly [FieldPath, string][],
  access: Access,
  enforcer: Enforcer,
  { options, report }: Migration,
): Access {
  // Only Oathkeeper ran these, so elsewhere nothing is lost.
  const isDropped = options.dropMutators || enforcer !== 'oathkeeper';
  const { authorizer } = options;
  for (const [path, what] of inexpressible) {
    const message = `v2 cannot express ${what}.`;
    if (isDropped)
      report.warning('mutator-dropped', path, message, 'Check that the workload does not rely on it.');
    else if (authorizer !== undefined)
      report.warning('authorizer-assumed', path, message, `Make ${quote(authorizer)} do this work.`);
    else
      report.error(
        'mutator-unmigratable',
        path,
        message,
        hint`Hand the work to an external authorizer with ${option('authorizer')}, or set ${option('dropMutators')}.`,
      );
  }
  if (inexpressible.length === 0 || isDropped || authorizer === undefined || !(access.noAuth || access.jwt))
    return access;
  return { extAuth: { authorizers: [authorizer], ...(access.jwt && { restrictions: access.jwt }) } };
}
