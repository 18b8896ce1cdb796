import type { RuleV1beta1, RuleV2 } from '@pureplane/apirule-convert';
import { readJwtConfig, readMutatorConfig } from '@pureplane/apirule-convert/internal';
import { type Context, reportRefused } from '../context.js';
import { REROUTING_MUTATOR } from '../upstream/routes.js';
import { type DirectAccess, type ExposedRule, OPEN, rulePath, type Translator } from './exposure.js';
import { type Header, readCookies, readHeaders } from './headers.js';

/** The part of a rule that its version has a say in. */
export type RuleAccess = Pick<ExposedRule, 'access' | 'routesAnyMethod' | 'isAllow' | 'headers'>;

function direct(jwt: DirectAccess['jwt'], authorizers: readonly string[] = []): DirectAccess {
  return { via: 'direct', jwt, authorizers };
}

/** The access of a v1beta2, v2alpha1 or v2 rule. The schema has made sure that it names exactly one kind. */
export function readAccess({ jwt, extAuth, request }: RuleV2, index: number, context: Context): RuleAccess {
  const headers: Header[] = request?.headers
    ? readHeaders(request.headers, rulePath({ index }, 'request', 'headers'), context)
    : [];
  if (request?.cookies)
    headers.push(...readCookies(request.cookies, rulePath({ index }, 'request', 'cookies'), context));
  if (extAuth?.authorizers?.includes('')) {
    const message = 'An authorizer has no name, so Istio refuses its policy.';
    reportRefused(
      context,
      'authentication-invalid',
      rulePath({ index }, 'extAuth', 'authorizers'),
      message,
      "Name one of Istio's extensionProviders.",
    );
  }
  const access = direct(jwt ?? extAuth?.restrictions, extAuth?.authorizers);
  return { access, routesAnyMethod: false, isAllow: false, headers };
}

/** The access of a v1beta1 rule. Validation has made sure that what bypasses Oathkeeper stands alone. */
export function readLegacyAccess(
  rule: RuleV1beta1,
  index: number,
  translator: Translator,
  context: Context,
): RuleAccess {
  const { accessStrategies: authenticators, mutators = [] } = rule;
  const { handler, config } = authenticators[0] ?? {};
  const isAllow = handler === 'allow';
  const routesAnyMethod = translator === 'ory' ? handler !== 'no_auth' : isAllow;
  const ruleWith = (access: RuleAccess['access'], headers: Header[] = []): RuleAccess => ({
    access,
    routesAnyMethod,
    isAllow,
    headers,
  });
  const viaOathkeeper = { via: 'oathkeeper', authenticators, mutators } as const;
  if (isAllow || handler === 'no_auth') {
    const at = rulePath({ index }, 'mutators');
    if (mutators.length > 0) {
      context.report.warning(
        'mutator-ignored',
        at,
        `Mutators have no effect on a rule with ${handler}.`,
        'Use noop to have them run, or remove them.',
      );
    }
    return ruleWith(context.settle(REROUTING_MUTATOR, at, false, mutators) ? viaOathkeeper : OPEN);
  }
  if (handler !== 'jwt' || translator === 'ory') return ruleWith(viaOathkeeper);

  const { authentications = [], authorizations = [] } = readJwtConfig(config).value;
  const entriesOf = (name: 'cookie' | 'header', read: typeof readHeaders): Header[] =>
    mutators.flatMap((mutator, position) => {
      const at = rulePath({ index }, 'mutators', position, 'config', `${name}s`);
      return mutator.handler === name ? read(readMutatorConfig(mutator).value, at, context) : [];
    });
  const headers =
    mutators.length > 0 ? [...entriesOf('cookie', readCookies), ...entriesOf('header', readHeaders)] : [];
  return ruleWith(direct({ authentications, authorizations }), headers);
}
