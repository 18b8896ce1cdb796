import { quote } from '@pureplane/core/internal';
import { distinct } from '../../collections.js';
import { clusterHost, INGRESS_PRINCIPAL, OATHKEEPER_PRINCIPAL } from '../../istio/kyma.js';
import { decodeUnreserved, escapeRegex } from '../../istio/text-forms.js';
import type { Model } from '../old/model/model.js';
import { formPattern, type Pattern, regexPattern, valuePattern } from '../old/model/pattern.js';
import type { PolicyRuleSpec, RouteSpec } from '../old/model/schemas.js';
import type { Workload } from '../old/model/workloads.js';
import { splitHost } from '../old/pipeline/call.js';
import { serviceAt } from '../old/pipeline/gateway.js';
import { isOathkeeper } from '../old/pipeline/itinerary.js';
import type { Variant } from './claim-sets.js';
import { ASCII, type Divider, type Space, type Splitter } from './splitter.js';
import { isOddPath } from './traits.js';

/** A host, or a Service with a caller, and one value of each class of the other parts of a request to it. */
export interface Target {
  /** Spellings of one host, the plain one first. */
  readonly hosts: readonly Variant<string>[];
  readonly sourcePrincipal?: string;
  readonly paths: readonly string[];
  readonly methods: readonly string[];
  readonly origins: readonly string[];
}

/** What an analysis needs besides the models. */
export interface Survey {
  readonly models: readonly Model[];
  readonly splitter: Splitter;
  readonly reportGap: (gap: string) => void;
  /** Further patterns to split by. */
  readonly paths: readonly Pattern[];
  readonly methods: readonly Pattern[];
}

const METHODS = ['GET', 'POST', 'PUT', 'PATCH', 'DELETE', 'HEAD', 'OPTIONS', 'CONNECT', 'TRACE', 'PROPFIND'];
const NAME = '[a-z0-9][-a-z0-9]*';
const DOTTED_NAME = '[a-z0-9][-a-z0-9.]*';
const spaceOf = (regex: string): Space => ({ regex, symbols: ASCII });
const exactly = (text: string): Pattern => formPattern({ form: 'exact', text });

function rulesOf(workloads: readonly Workload[]): PolicyRuleSpec[] {
  return distinct(workloads.flatMap(({ custom, deny, allow }) => [...custom, ...deny, ...allow])).flatMap(
    ({ spec }) => spec.rules,
  );
}

function patternsOf(rules: readonly PolicyRuleSpec[], field: 'hosts' | 'paths' | 'methods'): Pattern[] {
  const negated = ({ hosts: 'notHosts', paths: 'notPaths', methods: 'notMethods' } as const)[field];
  return rules.flatMap(({ to }) =>
    to.flatMap(({ operation }) => [...operation[field], ...operation[negated]]),
  );
}

/** All that a request to a host can meet, in any of the models. */
function reachableFrom(name: string, { models }: Survey) {
  const parts = models.map(({ virtualHosts, oathkeeper, workloads }) => {
    const routes = virtualHosts.routesOf(name) ?? [];
    const services = routes.flatMap(({ spec, object }) =>
      spec.route.flatMap(({ destination }) => serviceAt(destination.host, undefined, object.namespace) ?? []),
    );
    const spellings = services.some(isOathkeeper) ? [name, ...oathkeeper.spellingsOf(name)] : [];
    const urls = distinct(spellings).flatMap((host) =>
      oathkeeper.candidates(host).map((rule) => ({ host, rule })),
    );
    const upstreams = urls.flatMap(
      ({ rule }) => serviceAt(splitHost(rule.spec.upstream.url.split('/')[2] ?? '').name, undefined) ?? [],
    );
    const behind = [...services, ...upstreams].flatMap((service) =>
      workloads.behind(service.namespace, service.name),
    );
    return { routes: routes.map(({ spec }) => spec), urls, behind, spellings };
  });
  return {
    routes: parts.flatMap(({ routes }) => routes),
    urls: parts.flatMap(({ urls }) => urls),
    spellings: parts.flatMap(({ spellings }) => spellings),
    rules: rulesOf(parts.flatMap(({ behind }) => behind)),
  };
}

/** One host name of each class that the gateway serves. */
export function hostNames(written: readonly string[], survey: Survey): string[] {
  const served = survey.models.flatMap(({ virtualHosts }) => virtualHosts.hosts());
  return distinct(
    distinct(written).flatMap((host) => {
      if (!host.startsWith('*')) return [host];
      const [suffix, usual] = [host.slice(1), `any${host.slice(1)}`];
      const named = patternsOf(reachableFrom(usual, survey).rules, 'hosts').map(({ source }) =>
        source.replace(/:[\d*]*$/, ''),
      );
      const withRules = survey.models.flatMap(({ oathkeeper }) => oathkeeper.hosts());
      const patterns = [...served.filter((other) => other.endsWith(suffix)), ...named, ...withRules].map(
        valuePattern,
      );
      const space = spaceOf(`(?:${NAME}\\.)*${NAME}${escapeRegex(suffix)}`);
      return survey.splitter
        .representatives(patterns, space, [usual])
        .filter((name) => name === usual || !served.includes(name));
    }),
  );
}

/** The requests that can come to a host through the gateway. */
export function gatewayTarget(name: string, survey: Survey): Target {
  const { routes, urls, rules, spellings } = reachableFrom(name, survey);
  const matches = routes.flatMap(({ match }) => match);
  reportUnvaried(matches, survey);
  for (const { rule } of urls.filter((url) => url.rule.host === undefined)) {
    survey.reportGap(
      `The host in ${quote(rule.spec.match.url)} is an expression, and hosts are not split by it.`,
    );
  }
  const byPort = patternsOf(rules, 'hosts').filter(({ source }) => /:|\d$/.test(source));
  const withPorts =
    byPort.length > 0
      ? survey.splitter.representatives(byPort, spaceOf(`${escapeRegex(name)}:[1-9][0-9]{0,4}`), [
          `${name}:443`,
          `${name}:8443`,
        ])
      : [`${name}:443`];
  const others = [...withPorts, ...spellings];
  const hosts = distinct([name, ...others, ...(spellings.length > 0 ? [name.toUpperCase()] : [])]);
  const origins = routes.flatMap(({ corsPolicy }) => corsPolicy?.allowOrigins ?? []);
  const methods = [
    ...matches.flatMap(({ method }) => method ?? []),
    ...urls.flatMap(({ rule }) => rule.methods.map(exactly)),
  ];
  const dividers = [
    ...matches.flatMap(({ uri }) => (uri ? [{ pattern: uri }] : [])),
    ...urls.map(({ host, rule }) => ({ pattern: rule.url, urlBefore: `https://${host}` })),
  ];
  return {
    hosts: hosts.map((value) => ({
      value,
      traits: value === name ? [] : [value.includes(':') ? 'host-port' : 'host-case'],
    })),
    ...splitRequests(dividers, methods, rules, survey),
    origins: survey.splitter.representatives(origins, spaceOf('.+'), ['https://app.example']),
  };
}

function reportUnvaried(matches: readonly RouteSpec['match'][number][], { reportGap }: Survey): void {
  if (
    matches.some(
      ({ headers, withoutHeaders, queryParams }) =>
        Object.keys({ ...headers, ...withoutHeaders, ...queryParams }).length > 0,
    )
  ) {
    reportGap('A route matches on headers or query parameters, which are not varied.');
  }
}

/** The calls that can come to each Service from inside the cluster, if anything checks them. */
export function* inClusterTargets(survey: Survey): Generator<Target> {
  const { models, splitter } = survey;
  for (const [key, { ref, spec }] of models[0]?.workloads.services ?? []) {
    if (!models.every(({ workloads }) => workloads.services.has(key))) continue;
    const behind = models.flatMap(({ workloads }) => workloads.behind(ref.namespace, ref.name));
    if (
      behind.every(
        (workload) =>
          [workload.providers, workload.custom, workload.deny, workload.allow].flat().length === 0,
      )
    )
      continue;
    const rules = rulesOf(behind);
    const requests = { ...splitRequests([], [], rules, survey), origins: ['https://app.example'] };
    const proxies = [INGRESS_PRINCIPAL, OATHKEEPER_PRINCIPAL];
    const usual = [`cluster.local/ns/${ref.namespace}/sa/caller`, ''];
    const peers = [...peerPatterns(rules), ...proxies.map(exactly)];
    // A caller from another trust domain stands only for a class that has no local one.
    const callers = ['cluster\\.local', DOTTED_NAME].reduce(
      (found, domain) =>
        splitter.representatives(peers, spaceOf(`${domain}/ns/${NAME}/sa/${DOTTED_NAME}`), found),
      usual,
    );
    const names = [
      clusterHost(ref),
      `${ref.name}.${ref.namespace}`,
      `${ref.name}.${ref.namespace}.svc`,
      ref.name,
    ];
    const hostPatterns = patternsOf(rules, 'hosts');
    const ports = spec.ports.length > 0 ? spec.ports.map(({ port }) => `:${port}`) : [''];
    const hosts = ports.flatMap((port) =>
      distinct([...names.map((name) => name + port), ...(ports.length === 1 ? names : [])], (host) =>
        hostPatterns.map(({ test }) => test(host)).join(),
      ),
    );
    for (const sourcePrincipal of callers.filter((caller) => !proxies.includes(caller))) {
      const isNeighbour = sourcePrincipal.split('/')[2] === ref.namespace;
      for (const value of hosts.filter((host) => isNeighbour || host.includes('.'))) {
        yield { ...requests, hosts: [{ value, traits: ['caller-in-cluster'] }], sourcePrincipal };
      }
    }
  }
}

/** What the policies ask of a peer, all as patterns over its principal. */
function peerPatterns(rules: readonly PolicyRuleSpec[]): Pattern[] {
  const inNamespace = ({ regex }: Pattern): Pattern =>
    regexPattern(`${DOTTED_NAME}/ns/(?:${regex})/sa/${DOTTED_NAME}`);
  return rules.flatMap(({ from, when }) => [
    ...from.flatMap(({ source }) => [
      ...source.principals,
      ...source.notPrincipals,
      ...[...source.namespaces, ...source.notNamespaces].map(inNamespace),
    ]),
    ...when.flatMap(({ key, values, notValues }) => {
      if (key === 'source.namespace') return [...values, ...notValues].map(inNamespace);
      return key === 'source.principal' ? [...values, ...notValues] : [];
    }),
  ]);
}

function splitRequests(
  dividers: readonly Divider[],
  methods: readonly Pattern[],
  rules: readonly PolicyRuleSpec[],
  survey: Survey,
): Pick<Target, 'paths' | 'methods'> {
  const all = [
    ...dividers,
    ...[...patternsOf(rules, 'paths'), ...survey.paths].map((pattern) => ({ pattern })),
  ];
  // OPTIONS stands apart because preflights are tried with it.
  const methodPatterns = [...methods, ...patternsOf(rules, 'methods'), ...survey.methods, exactly('OPTIONS')];
  return {
    paths: survey.splitter.split(all, pathSpace(all)),
    methods: survey.splitter.representatives(methodPatterns, spaceOf('[A-Z][A-Z-]*'), METHODS),
  };
}

/** Paths as they are after normalization: no dot segment, no backslash, and no escape of a letter or digit. */
function pathSpace(dividers: readonly Divider[]): Space {
  const sources = dividers.map(({ pattern }) => pattern.source).join(' ');
  const foreign = distinct(['é', ...(sources.match(/[^\0-\x7f\p{Cs}\p{Cc}]/gu) ?? [])]);
  const ascii = Array.from({ length: 127 }, (_, index) => `%${(index + 1).toString(16).padStart(2, '0')}`);
  const escapes = [...ascii, ...(sources.match(/%(?!00)[\da-f]{2}/gi) ?? [])].filter(
    (sequence) => decodeUnreserved(sequence) === sequence,
  );
  const symbols = [
    ...ASCII.filter((character) => !'%?#\\"<>^`{|}'.includes(character)),
    ...escapes.flatMap((sequence) => [sequence.toUpperCase(), sequence.toLowerCase(), sequence]),
    ...foreign.flatMap((character) => [encodeURIComponent(character)]),
    '%-',
  ];
  return {
    regex: '(?:/(?:[^/]*[^/.][^/]*|\\.{3,})?)+',
    symbols: distinct(symbols).filter((symbol) => !isOddPath(symbol)),
    oddSymbols: distinct(symbols).filter(isOddPath),
  };
}
