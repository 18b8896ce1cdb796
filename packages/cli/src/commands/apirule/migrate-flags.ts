import { type MigrateApiRuleOptions, parseApiRule } from '@pureplane/apirule-convert';
import { formatPath } from '@pureplane/core';
import { SHARED_FLAGS } from '../../apirule-input.js';
import type { Invocation } from '../../command.js';
import { UsageError } from '../../exit-codes.js';
import { choice, list, pairs, parseJsonObject, refine, splitAt, text, toggle } from '../../flags.js';

function readIssuer(given: readonly string[]): MigrateApiRuleOptions['issuer'] {
  if (given.length <= 1 && !given[0]?.includes('=')) return given[0];
  const complaint = '--issuer takes one ISSUER, or JWKS_URI=ISSUER for each key set.';
  return Object.fromEntries(given.map((pair) => splitAt(pair, pair.lastIndexOf('='), complaint)));
}

function readPaths(given: [string, string][]): MigrateApiRuleOptions['paths'] {
  const templates = new Map<string, string[]>();
  for (const [path, template] of given) templates.set(path, [...(templates.get(path) ?? []), template]);
  return Object.fromEntries(templates);
}

/** The library trusts its options to have their types, so this tries the JSON out in a rule. */
function checkAccess(access: object): object {
  const { diagnostics } = parseApiRule({
    apiVersion: 'gateway.kyma-project.io/v2',
    kind: 'APIRule',
    spec: { rules: [{ ...access, path: '/', methods: ['GET'] }] },
  });
  const fault = diagnostics.find(({ path }) => path[1] === 'rules');
  if (fault)
    throw new UsageError(`--access ${formatPath(fault.path.slice(3)) || 'is invalid'}: ${fault.message}`);
  return access;
}

function readAccess(given: readonly string[]): MigrateApiRuleOptions['access'] {
  const complaint = '--access takes a rule’s index and a JSON object, such as 0=\'{"noAuth":true}\'.';
  const entries = given.map((pair) => {
    const [index, json] = splitAt(pair, /^\d+=/.test(pair) ? pair.indexOf('=') : -1, complaint);
    return [Number(index), checkAccess(parseJsonObject(json, complaint))];
  });
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}

/** The flags of `migrate`. Most settle something that only an APIRule's owner knows. */
export const flags = {
  ...SHARED_FLAGS,
  noCompare: toggle('no-compare', 'Leave out the comparison of access.'),
  issuer: refine(
    list('issuer', '[JWKS_URI=]ISSUER', 'The issuer for an Ory config that names none.'),
    readIssuer,
  ),
  jwksUri: text('jwks-uri', 'URI', 'The keys for an Ory config that names none.'),
  authorizer: text(
    'authorizer',
    'PROVIDER',
    'The Istio extension provider that takes over what only Ory did.',
  ),
  authorizerChecksClaims: toggle(
    'authorizer-checks-claims',
    'That provider checks scopes, audiences and issuers.',
  ),
  dropMutators: toggle('drop-mutators', 'Leave out the mutators that v2 cannot express.'),
  keepCors: toggle('keep-cors', 'Write out v1beta1’s allow-all CORS default.'),
  overlaps: choice(
    'overlaps',
    ['specific', 'protected'],
    'Which decides, of a rule inside a more protected one.',
  ),
  exactRuleOrder: toggle('exact-rule-order', 'The controller enforces the order of rules exactly.'),
  paths: refine(pairs('paths', 'PATH=TEMPLATE', 'A v2 template for a v1beta1 path.'), readPaths),
  gateway: text('gateway', 'NAMESPACE/NAME', 'The gateway, if the manifest’s cannot be rewritten.'),
  host: text('host', 'HOST', 'The host, if the manifest’s cannot be kept. For one APIRule only.'),
  access: refine(
    list('access', 'INDEX=JSON', 'The noAuth, jwt or extAuth of a rule. For one APIRule only.'),
    readAccess,
  ),
};

/** The library's options for these flags, when `count` APIRules are to be migrated. */
export function readMigrateOptions({ flag, limits }: Invocation, count: number): MigrateApiRuleOptions {
  const [host, access] = [flag(flags.host), flag(flags.access)];
  // Opening rule 0 of one APIRule must not open rule 0 of all.
  if (count > 1 && (host !== undefined || access !== undefined)) {
    throw new UsageError(`--host and --access are about one APIRule, and the input has ${count}.`);
  }
  return {
    issuer: flag(flags.issuer),
    jwksUri: flag(flags.jwksUri),
    authorizer: flag(flags.authorizer),
    authorizerChecksClaims: flag(flags.authorizerChecksClaims),
    dropMutators: flag(flags.dropMutators),
    keepCors: flag(flags.keepCors),
    overlaps: flag(flags.overlaps),
    exactRuleOrder: flag(flags.exactRuleOrder),
    paths: flag(flags.paths),
    gateway: flag(flags.gateway),
    host,
    access,
    limits,
  };
}
