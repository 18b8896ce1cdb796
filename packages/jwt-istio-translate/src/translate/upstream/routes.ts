import type { Handler } from '@pureplane/apirule-convert';
import { hint, option } from '@pureplane/core/internal';
import { distinct } from '../../collections.js';
import type { StringMatch } from '../../istio/resources.js';
import { templateToRegex } from '../paths/route-path.js';
import type { Defect, SeenRule, SeenSpec } from './defect.js';

/** A rule that gets a route, and the methods that the route is limited to. */
export interface RoutedRule {
  readonly index: number;
  readonly methods: readonly string[] | undefined;
}

export const HIDDEN_ROUTE: Defect<SeenSpec, RoutedRule[]> = {
  code: 'upstream-route-hidden',
  flaw: "keeps one route per path and lets some routes take every method, so a later rule's requests get a 404 or are handled by an earlier rule, even without their token",
  instead: 'Each rule gets the requests with its own methods.',
  remedy: 'Move to v2, which gives each rule its own route, or use each path in one rule only.',
  upstream: (ours, { translator, rules }) =>
    translator === 'v2'
      ? ours
      : distinct(rules, ({ path }) => path).map(({ index, methods, routesAnyMethod }) => ({
          index,
          methods: routesAnyMethod ? undefined : methods,
        })),
};

export const UNESCAPED_LITERAL: Defect<SeenRule, StringMatch> = {
  code: 'upstream-literal-unescaped',
  flaw: "copies the path's dots, dollars, plus signs and brackets into a regular expression, so the route misses it or takes other paths",
  instead: 'They are escaped.',
  remedy: 'Write {*} in place of the segment that has such a character.',
  upstream: (ours, { path }) =>
    'regex' in ours && /[.$+()]/.test(path) ? { regex: templateToRegex(path, (text) => text) } : ours,
};

export const UNMATCHED_ESCAPE: Defect<string, string> = {
  code: 'upstream-escape-unmatched',
  flaw: 'keeps a percent escape that the gateway decodes before it matches, so no request meets the rule',
  instead: 'The escape is decoded.',
  remedy: 'Write the character itself instead of its escape.',
  upstream: (_, written) => written,
};

const MISMATCH = {
  code: 'upstream-path-mismatched',
  flaw: 'reads the path as a regular expression in the route but as exact text, a prefix or a suffix in the policy, so requests that the rule covers get a 403 or a 404',
  instead: 'Route and policy are made to agree, and a final star means a prefix.',
  remedy: 'Use exact paths or /.*, or move to v2, where /api/{**} is a prefix.',
} as const;

export const MISMATCHED_ROUTE: Defect<{ path: string; translator: SeenSpec['translator'] }, StringMatch> = {
  ...MISMATCH,
  upstream: (_, { path, translator }) =>
    path === '/*' && translator !== 'ory' ? { prefix: '/' } : { regex: path },
};

export const MISMATCHED_POLICY_PATH: Defect<SeenRule, string[] | undefined> = {
  ...MISMATCH,
  upstream: (_, { path }) => [path === '/.*' ? '/*' : path],
};

export const MISMATCHED_RULE_PATH: Defect<SeenRule, string> = {
  ...MISMATCH,
  upstream: (_, { path }) => path,
};

export const EXPANDED_HEADER: Defect<string, string> = {
  code: 'upstream-header-expanded',
  flaw: 'passes a percent sign in a header or cookie to Envoy, which takes it for the start of a variable',
  instead: 'The value stays text.',
  remedy: /* @__PURE__ */ (() =>
    hint`Take the percent sign out of the value, or set ${option('envoyVariables')} if a variable is meant.`)(),
  upstream: (_, written) => written,
};

/** The decision is whether the route goes to Oathkeeper. */
export const REROUTING_MUTATOR: Defect<readonly Handler[], boolean> = {
  code: 'upstream-mutator-reroutes',
  flaw: 'sends an allow or no_auth rule that has mutators to Oathkeeper, which answers 404 or 500',
  instead: 'The route goes to the Service, and the mutators are ignored.',
  remedy: 'Remove the mutators, or use noop.',
  upstream: (_, mutators) => mutators.length > 0,
};

export const DROPPED_AUTHENTICATOR: Defect<SeenSpec, readonly Handler[]> = {
  code: 'upstream-authenticator-dropped',
  flaw: 'routes to Oathkeeper but, with the Istio handler, gives it only noop and oauth2_introspection, so other strategies get a 404',
  instead: 'The Rule has every strategy.',
  remedy: 'Use jwt, no_auth, noop or oauth2_introspection.',
  upstream: (ours, { translator }) =>
    translator === 'ory'
      ? ours
      : ours.filter(({ handler }) => handler === 'noop' || handler === 'oauth2_introspection'),
};
