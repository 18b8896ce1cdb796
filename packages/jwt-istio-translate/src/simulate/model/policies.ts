import { ownerKeyOf } from '@pureplane/apirule-convert/internal';
import { formatRef } from '@pureplane/core';
import { quote, remember } from '@pureplane/core/internal';
import { distinct } from '../../collections.js';
import { escapeRegex, isTemplate, readValueForm } from '../../istio/text-forms.js';
import { addressPattern } from './addresses.js';
import type { Condition, RequestPrincipal } from './conditions.js';
import {
  caselessPattern,
  exactPattern,
  formPattern,
  globPattern,
  NOT_EMPTY,
  type Pattern,
  PRESENT,
  pathPattern,
  regexPattern,
  valuePattern,
} from './pattern.js';
import { type Source, type Typed, unreadUnder } from './resource.js';
import type { Settings } from './settings.js';
import type { Unknown } from './truth.js';

/** An AuthorizationPolicy as it was read. */
export type Policy = Typed<'security.istio.io/AuthorizationPolicy'>;

/** A rule matches if all of some `to` hold, all of some `from`, and all of `when`. Neither list is empty. */
export interface PolicyRule {
  readonly source: Source;
  readonly to: readonly (readonly Condition[])[];
  readonly from: readonly (readonly Condition[])[];
  readonly when: readonly Condition[];
}

interface Scope {
  readonly source: Source;
  readonly settings: Settings;
  readonly shared: SharedValues;
}

/** The policies of an APIRule repeat its paths and issuers, so each is read, and compiled, once for all. */
export class SharedValues {
  private readonly paths = new Map<string, Pattern>();
  private readonly principals = new Map<string, RequestPrincipal>();

  readonly path = (value: string): Pattern => remember(this.paths, value, () => pathPattern(value));
  readonly requestPrincipal = (value: string): RequestPrincipal =>
    remember(this.principals, value, () => requestPrincipalOf(value));
}

const CLAIM_ALIASES: ReadonlyMap<string, string> = /* @__PURE__ */ new Map([
  ['request.auth.audiences', 'aud'],
  ['request.auth.presenter', 'azp'],
]);

/** The rules of a policy, ready to match. */
export function compilePolicy(policy: Policy, settings: Settings, shared: SharedValues): PolicyRule[] {
  return (policy.spec.rules ?? []).map(({ from = [], to = [], when = [] }, index) => {
    const source = { resource: policy, path: ['spec', 'rules', index] };
    const read = (
      field: string,
      key: string,
      values: readonly string[] = [],
      notValues: readonly string[] = [],
    ) =>
      values.length + notValues.length > 0
        ? [toCondition(field, key, values, notValues, { source, settings, shared })]
        : [];
    const sources = from.map(({ source: given = {} }) => [
      ...read('principals', 'source.principal', given.principals, given.notPrincipals),
      ...read('namespaces', 'source.namespace', given.namespaces, given.notNamespaces),
      ...read('serviceAccounts', 'source.serviceAccount', given.serviceAccounts, given.notServiceAccounts),
      ...read('trustDomains', 'source.trustDomain', given.trustDomains, given.notTrustDomains),
      ...read('ipBlocks', 'source.ip', given.ipBlocks, given.notIpBlocks),
      ...read('remoteIpBlocks', 'remote.ip', given.remoteIpBlocks, given.notRemoteIpBlocks),
      ...read(
        'requestPrincipals',
        'request.auth.principal',
        given.requestPrincipals,
        given.notRequestPrincipals,
      ),
    ]);
    const operations = to.map(({ operation: given = {} }) => [
      ...read('paths', ':path', given.paths, given.notPaths),
      ...read('methods', ':method', given.methods, given.notMethods),
      ...read('hosts', ':authority', given.hosts, given.notHosts),
      ...read('ports', 'destination.port', given.ports, given.notPorts),
    ]);
    const unread = unreadUnder(policy, ...source.path).map(
      (doubt): Condition => ({ on: 'unread', field: '', doubt }),
    );
    return {
      source,
      to: operations.length > 0 ? operations : [[]],
      from: sources.length > 0 ? sources : [[]],
      when: [
        ...when.flatMap(({ key = '', values, notValues }) => read(key, key, values, notValues)),
        ...unread,
      ],
    };
  });
}

/** Istio refuses a template with an empty segment, or else Envoy does, and then keeps the configuration that it had. */
export function findUnloadable(policy: Policy): Unknown[] {
  const isBroken = (path: string): boolean => path.includes('//') && isTemplate(path);
  const index = (policy.spec.rules ?? []).findIndex(({ to = [] }) =>
    to.some(({ operation }) => operation?.paths?.some(isBroken) || operation?.notPaths?.some(isBroken)),
  );
  // For the policy of an APIRule, translation reports that, at the path that the user wrote.
  if (index < 0 || ownerKeyOf(policy.object) !== undefined) return [];
  const unknown = `what the proxy had before: ${formatRef(policy.ref)} has a path template with "//", which it cannot load`;
  return [{ unknown, source: { resource: policy, path: ['spec', 'rules', index] } }];
}

function toCondition(
  field: string,
  key: string,
  values: readonly string[],
  notValues: readonly string[],
  { source, settings, shared }: Scope,
): Condition {
  const lists = <Value>(read: (value: string) => Value | readonly Value[]) => ({
    field,
    values: values.flatMap(read),
    notValues: notValues.flatMap(read),
  });
  const unread = (why: string): Condition => ({
    on: 'unread',
    field,
    doubt: { unknown: `${quote(field)} in ${formatRef(source.resource.ref)}, ${why}`, source },
  });
  const { trustDomains } = settings;
  switch (key) {
    case ':path':
      return { on: 'path', ...lists(shared.path) };
    case ':method':
      return { on: 'method', ...lists(valuePattern) };
    case ':authority':
      return { on: 'host', ...lists((host) => caselessPattern(readValueForm(host), host)) };
    case 'destination.port':
      return { on: 'port', ...lists((port) => exactPattern(String(Number(port)))) };
    case 'connection.sni':
      return { on: 'serverName', ...lists(valuePattern) };
    case 'source.principal':
      return { on: 'principal', ...lists((value) => withAliases(value, trustDomains).map(principalPattern)) };
    case 'source.namespace':
      return { on: 'principal', ...lists(namespacePattern) };
    case 'source.serviceAccount':
      return { on: 'principal', ...lists((value) => accountPattern(value, source.resource.namespace)) };
    case 'source.trustDomain':
      return {
        on: 'principal',
        ...lists((value) => (trustDomains.includes(value) ? trustDomains : [value]).map(trustDomainPattern)),
      };
    case 'request.auth.principal':
      return { on: 'requestPrincipal', ...lists(shared.requestPrincipal) };
    case 'source.ip':
    case 'remote.ip': {
      const blocks = lists((block) => addressPattern(block) ?? []);
      if (blocks.values.length + blocks.notValues.length < values.length + notValues.length)
        return unread('which has a value that is no address');
      return { on: key === 'source.ip' ? 'peerAddress' : 'clientAddress', ...blocks };
    }
  }
  const name = /^request\.headers\[(.+)\]$/.exec(key)?.[1]?.toLowerCase();
  if (name !== undefined) {
    return {
      on: 'header',
      name,
      isEmptyIfMissing: false,
      ...lists((value) => (value === '*' ? PRESENT : valuePattern(value))),
    };
  }
  const alias = CLAIM_ALIASES.get(key);
  const claim = alias ? [alias] : /^request\.auth\.claims\[(.+)\]$/.exec(key)?.[1]?.split('][');
  return claim ? { on: 'claim', claim, ...lists(valuePattern) } : unread('which is not modelled');
}

/** A full principal of the mesh's own trust domain, or of `cluster.local`, stands for that of every alias. */
function withAliases(principal: string, trustDomains: readonly string[]): string[] {
  const [domain = '', ...rest] = principal.split('/');
  const fits = (pattern: string, text: string): boolean => valuePattern(pattern).test(text) === true;
  const isOwn =
    domain === 'cluster.local' || trustDomains.some((own) => fits(domain, own) || fits(own, domain));
  if (rest.length !== 4 || domain === '*' || !isOwn) return [principal];
  return distinct(
    trustDomains.map((own) =>
      domain.startsWith('*') && fits(domain, own) ? principal : [own, ...rest].join('/'),
    ),
  );
}

function principalPattern(value: string): Pattern {
  const text = value.replace(/^\*|\*$/, '');
  // Whole principals near the pattern, which make better examples than an automaton finds.
  const hints = [text, `${text}caller`, `${text}sa/caller`, `cluster.local/ns/other${text}`];
  return { ...valuePattern(value), hints };
}

/** The callers of a namespace. A star works anywhere in its name. */
export function namespacePattern(value: string): Pattern {
  return {
    ...globPattern(`*/ns/${value}/*`.split('*'), value),
    hints: [`cluster.local/ns/${value.replaceAll('*', 'x')}/sa/caller`],
  };
}

function accountPattern(value: string, ownNamespace: string): Pattern {
  const slash = value.indexOf('/');
  const [namespace, account] = [slash < 0 ? ownNamespace : value.slice(0, slash), value.slice(slash + 1)];
  const regex = `.+/ns/${escapeRegex(namespace)}/(?:.+/)?sa/${escapeRegex(account)}(?:/.+)?`;
  const hints = [`cluster.local/ns/${namespace}/sa/${account}`];
  return { ...compiledIfNear(regex, value, [`/ns/${namespace}/`, `sa/${account}`]), hints };
}

/** The callers of a trust domain. */
export function trustDomainPattern(value: string): Pattern {
  const star = value.indexOf('*');
  const hints = [`${value.replace('*', 'x')}/ns/other/sa/caller`];
  if (star < 0) return { ...formPattern({ form: 'prefix', text: `${value}/` }, value), hints };
  const [before, after] = [value.slice(0, star), value.slice(star + 1)];
  const regex = `${escapeRegex(before)}[^/]*${escapeRegex(after)}/.*`;
  return { ...compiledIfNear(regex, value, [before, `${after}/`]), hints };
}

/** A policy can list thousands of callers, so an expression is compiled only for a text that has its plain parts. */
function compiledIfNear(regex: string, source: string, parts: readonly string[]): Pattern {
  const pattern = regexPattern(regex, source);
  return { ...pattern, test: (text) => parts.every((part) => text.includes(part)) && pattern.test(text) };
}

function requestPrincipalOf(source: string): RequestPrincipal {
  const slash = source.lastIndexOf('/');
  const [before, after] = [
    slash < 0 ? source : source.slice(0, slash),
    slash < 0 ? '' : source.slice(slash + 1),
  ];
  const pair = (issuer: Pattern, subject: Pattern): RequestPrincipal => ({ source, issuer, subject });
  const { form } = readValueForm(source);
  if (form === 'exact') return pair(exactPattern(before), exactPattern(after));
  if (slash < 0)
    return form === 'prefix' ? pair(valuePattern(source), NOT_EMPTY) : pair(NOT_EMPTY, valuePattern(source));
  if (form === 'suffix') return pair(valuePattern(before), exactPattern(after));
  return pair(
    exactPattern(before),
    after === '*' ? NOT_EMPTY : formPattern({ form, text: after.slice(0, -1) }),
  );
}

/** The rules of one action on one proxy. */
export class RuleSet {
  private all: readonly PolicyRule[] | undefined;
  private last: { path: string; rules: PolicyRule[] } | undefined;

  constructor(
    readonly policies: readonly Policy[],
    private readonly compile: (policy: Policy) => readonly PolicyRule[],
  ) {}

  get rules(): readonly PolicyRule[] {
    this.all ??= this.policies.flatMap(this.compile);
    return this.all;
  }

  /** The rules that cover a path, less their conditions on it. An analysis tries one path many times in a row. */
  about(path: string): readonly PolicyRule[] {
    if (this.last?.path === path) return this.last.rules;
    const rules: PolicyRule[] = [];
    for (const rule of this.rules) {
      let to: (readonly Condition[])[] | undefined;
      for (const operation of rule.to) {
        const rest = afterPath(operation, path);
        if (rest) to = [...(to ?? []), rest];
      }
      if (to) rules.push({ source: rule.source, from: rule.from, when: rule.when, to });
    }
    this.last = { path, rules };
    return rules;
  }
}

/** What is left of an operation for a path, or `undefined` if it does not cover it. The path is its first condition. */
function afterPath(operation: readonly Condition[], path: string): readonly Condition[] | undefined {
  const [first] = operation;
  if (first?.on !== 'path') return operation;
  const listed = first.values.map(({ test }) => test(path));
  if (listed.length > 0 && listed.every((truth) => truth === false)) return undefined;
  const excluded = first.notValues.map(({ test }) => test(path));
  if (excluded.includes(true)) return undefined;
  return [...listed, ...excluded].every((truth) => typeof truth === 'boolean')
    ? operation.slice(1)
    : operation;
}
