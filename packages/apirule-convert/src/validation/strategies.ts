import { formatPath } from '@pureplane/core';
import { hint, option } from '@pureplane/core/internal';
import { entriesKeyOf, readJwtConfig, readMutatorConfig } from '../model/handler-config.js';
import type { RuleService } from '../model/service.js';
import { unknownNameHint } from '../schema/suggest.js';
import type { Handler, JwtConfig, JwtHandler } from '../schema/types.js';
import { attributeOf, below, type Findings, type Place } from './findings.js';
import { checkAuthentications, checkAuthorizations, checkUri, type Dialect } from './jwt.js';
import { checkWorkload } from './workload.js';

const SECURE = ['jwt', 'cookie_session', 'oauth2_client_credentials', 'oauth2_introspection'];
const UNSECURE = ['allow', 'no_auth', 'noop', 'unauthorized', 'anonymous'];
const CONFIGURABLE = ['jwt', 'oauth2_client_credentials', 'oauth2_introspection'];

/** What the checks of a v1beta1 or v1beta2 APIRule share. */
export interface LegacyChecks {
  readonly dialect: Dialect;
  readonly jwtHandler: JwtHandler;
  readonly findings: Findings;
}

function isEmpty(config: Handler['config']): boolean {
  return config === undefined || Object.keys(config).length === 0;
}

/** Checks a rule's strategies, and returns each Istio JWT config that could be read, by index. */
export function checkStrategies(
  strategies: readonly Handler[],
  service: RuleService,
  at: Place,
  checks: LegacyChecks,
): [index: number, jwt: JwtConfig][] {
  const { findings } = checks;
  checkCombination(strategies, at, checks);
  const configs: [number, JwtConfig][] = [];
  strategies.forEach((strategy, index) => {
    const { handler, config } = strategy;
    if (!SECURE.includes(handler) && !UNSECURE.includes(handler)) {
      findings.fail(
        'strategy-unsupported',
        below(at, index, 'handler'),
        `Unsupported accessStrategy: ${handler}`,
        unknownNameHint(handler, [...SECURE, ...UNSECURE]),
      );
    } else if (!CONFIGURABLE.includes(handler) && !isEmpty(config)) {
      findings.fail(
        'config-unsupported',
        below(at, index, 'config'),
        `strategy: ${handler} does not support configuration`,
        'Remove the config.',
      );
    } else if (handler === 'jwt') {
      const jwt = checkJwtStrategy(strategy, service, below(at, index), checks);
      if (jwt) configs.push([index, jwt]);
    }
  });
  return configs;
}

function checkCombination(
  strategies: readonly Handler[],
  at: Place,
  { jwtHandler, findings }: LegacyChecks,
): void {
  if (strategies.length === 0)
    findings.fail(
      'strategy-missing',
      at,
      'No accessStrategies defined',
      'Add a strategy, such as no_auth or jwt.',
    );
  if (strategies.length < 2) return;
  const handlers = strategies.map(({ handler }) => handler);
  const hint = 'Keep one strategy, or split the rule.';
  for (const solitary of ['allow', 'no_auth', 'jwt', 'noop']) {
    const index = handlers.indexOf(solitary);
    if (index < 0 || (solitary === 'jwt' && jwtHandler === 'ory')) continue;
    const place = {
      path: [...at.path, index, 'handler'],
      attribute: `${attributeOf(at)}.accessStrategies[${index}].handler`,
    };
    findings.fail(
      'strategy-conflict',
      place,
      `${solitary} access strategy is not allowed in combination with other access strategies`,
      hint,
    );
  }
  if (
    handlers.some((handler) => SECURE.includes(handler)) &&
    handlers.some((handler) => UNSECURE.includes(handler))
  ) {
    findings.fail(
      'strategy-conflict',
      at,
      'Secure access strategies cannot be used in combination with unsecure access strategies',
      hint,
    );
  }
}

function checkJwtStrategy(
  { config }: Handler,
  service: RuleService,
  at: Place,
  { dialect, jwtHandler, findings }: LegacyChecks,
): JwtConfig | undefined {
  if (jwtHandler === 'istio')
    checkWorkload(service, { path: at.path, attribute: `${attributeOf(at)}.injection` }, dialect, findings);
  const inConfig = below(at, 'config');
  if (isEmpty(config)) {
    findings.fail(
      'config-invalid',
      inConfig,
      'supplied config cannot be empty',
      'Name the issuer and its keys.',
    );
    return undefined;
  }
  const {
    value: jwt,
    faults: [fault],
    nulls,
  } = readJwtConfig(config);
  if (fault) {
    refuseType(fault, inConfig, attributeOf(inConfig), findings);
    // Istio's keys are read apart from Ory's, so they can still be checked.
    if (jwtHandler === 'ory' || /^auth/i.test(String(fault.path[0]))) return undefined;
  }
  if (jwtHandler === 'ory') {
    if (jwt.authentications?.length) {
      findings.fail(
        'jwt-handler-mismatch',
        below(inConfig, 'authentications'),
        'Configuration for authentications is not supported with Ory handler',
        hint`Use trusted_issuers and jwks_urls, or set ${option('jwtHandler', 'istio')} if the cluster uses that handler.`,
      );
    }
    for (const [index, issuer] of jwt.trustedIssuers.entries())
      checkUri(issuer, below(inConfig, 'trusted_issuers', index), dialect, findings);
    for (const [index, url] of jwt.jwksUrls.entries())
      checkUri(url, below(inConfig, 'jwks_urls', index), dialect, findings);
    return undefined;
  }
  const refuseOryKey = (values: readonly string[], key: string, named = key): void => {
    if (values.length === 0) return;
    const place = { path: [...inConfig.path, key], attribute: `${attributeOf(inConfig)}.${named}` };
    findings.fail(
      'jwt-handler-mismatch',
      place,
      `Configuration for ${named} is not supported with Istio handler`,
      hint`Use authentications and authorizations, or set ${option('jwtHandler', 'ory')} if the cluster uses that handler.`,
    );
  };
  refuseOryKey(jwt.jwksUrls, 'jwks_urls');
  refuseOryKey(jwt.requiredScope, 'required_scope', 'required_scopes');
  refuseOryKey(jwt.trustedIssuers, 'trusted_issuers');
  checkAuthorizations(jwt, inConfig, dialect, findings, nulls);
  checkAuthentications(jwt, inConfig, dialect, findings, {
    path: [...inConfig.path, 'authentications'],
    attribute: attributeOf(at),
  });
  return jwt;
}

function refuseType(
  fault: Pick<Place, 'path'> & { message: string },
  config: Place,
  attribute: string,
  findings: Findings,
): void {
  const place = { path: [...config.path, ...fault.path], attribute };
  findings.fail(
    'config-invalid',
    place,
    `Can't read json: ${formatPath(fault.path)}: ${fault.message}`,
    'Correct the type of the value.',
    `In the config, ${formatPath(fault.path) || 'the value'} has the wrong type. ${fault.message}`,
  );
}

/** Checks the mutators of a `jwt` rule that Istio enforces. */
export function checkMutators(mutators: readonly Handler[], at: Place, findings: Findings): void {
  const seen = new Set<string>();
  mutators.forEach((mutator, index) => {
    const { handler } = mutator;
    const [name, config] = [below(at, index, 'handler'), below(at, index, 'config')];
    const attribute = attributeOf(name);
    if (seen.has(handler)) {
      findings.fail(
        'mutator-invalid',
        { ...name, attribute: `${attribute}.${handler}` },
        'mutator for same handler already exists',
        'Merge the two into one.',
      );
    }
    seen.add(handler);
    const key = entriesKeyOf(handler);
    if (key === undefined) {
      findings.fail(
        'mutator-invalid',
        name,
        handler === '' ? 'mutator handler cannot be empty' : `unsupported mutator: ${handler}`,
        'With Istio, use header or cookie.',
      );
      return;
    }
    const {
      value: entries,
      faults: [fault],
    } = readMutatorConfig(mutator);
    if (fault) {
      refuseType(fault, config, `${attribute}.config`, findings);
    } else if (Object.keys(entries).length === 0) {
      findings.fail(
        'config-invalid',
        { ...config, attribute: `${attribute}.config` },
        `${key} cannot be empty`,
        `Add entries under config.${key}, or remove the mutator.`,
      );
    } else if (Object.hasOwn(entries, '')) {
      findings.fail(
        'config-invalid',
        { path: [...config.path, key], attribute: `${attribute}.config.${key}.name` },
        'cannot be empty',
        `Give each of the ${key} a name.`,
      );
    }
  });
}
