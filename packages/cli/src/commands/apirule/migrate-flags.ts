import type { MigrateApiRuleOptions } from '@pureplane/apirule-convert';
import type { MigrateApiRulesOptions } from '@pureplane/jwt-istio-translate/repository';
import { CALLERS_FLAG, progressOf, SHARED_FLAGS } from '../../apirule-input.js';
import type { Invocation } from '../../command.js';
import { UsageError } from '../../exit-codes.js';
import { choice, list, pairs, parseJsonObject, refine, splitAt, text, toggle } from '../../flags.js';
import { checkAccess, readOptionsFile } from './migrate-options.js';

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

function readAccess(given: readonly string[]): MigrateApiRuleOptions['access'] {
  const complaint = '--access takes a rule’s index and a JSON object, such as 0=\'{"noAuth":true}\'.';
  const entries = given.map((pair) => {
    const [index, json] = splitAt(pair, /^\d+=/.test(pair) ? pair.indexOf('=') : -1, complaint);
    return [Number(index), checkAccess(parseJsonObject(json, complaint), '--access')];
  });
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}

/** The flags of `migrate`. Most settle something that only an APIRule's owner knows. */
export const flags = {
  write: toggle('write', 'Edit the files where they are.'),
  check: toggle('check', 'Print what --write would change as a diff, and write nothing.'),
  companions: toggle(
    'companions',
    'Add the AuthorizationPolicies that keep --in-cluster-callers, and APIRules that are still v1beta1, working.',
  ),
  inClusterCallers: CALLERS_FLAG,
  options: text(
    'options',
    'FILE',
    'Options for single APIRules: a YAML map from NAMESPACE/NAME to the flags below in camel case, with issuers: {JWKS_URI: ISSUER}.',
  ),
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

/** Opening rule 0 of one APIRule must not open rule 0 of all. */
export function requireOne({ flag }: Invocation, count: number): void {
  if (count > 1 && (flag(flags.host) !== undefined || flag(flags.access) !== undefined))
    throw new UsageError(
      `--host and --access are about one APIRule, and the input has ${count}. Use --options.`,
    );
}

/** The library's options for these flags. */
export async function readMigrateOptions(invocation: Invocation): Promise<MigrateApiRulesOptions> {
  const { flag, limits } = invocation;
  const file = flag(flags.options);
  return {
    byApiRule: file === undefined ? undefined : await readOptionsFile(invocation, file),
    jwtHandler: flag(flags.jwtHandler),
    emulate: flag(flags.emulate),
    domain: flag(flags.domain),
    noCompare: flag(flags.noCompare),
    companions: flag(flags.companions),
    inClusterCallers: flag(flags.inClusterCallers),
    onProgress: progressOf(invocation),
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
    host: flag(flags.host),
    access: flag(flags.access),
    limits,
  };
}
