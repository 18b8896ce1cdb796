import { quote } from '@pureplane/core/internal';
import { splitHost } from '../model/hosts.js';
import { compileRegex } from '../model/pattern.js';
import type { HeaderChanges, PathRewrite, Redirect } from '../model/routes.js';
import type { Unknown } from '../model/truth.js';
import { type Call, type Header, headerOf, withHeaders } from './call.js';

/** A path after a rewrite. */
export function rewritePath(path: string, rewrite: PathRewrite): string | Unknown {
  if ('text' in rewrite) {
    const rest = rewrite.length === undefined ? '' : path.slice(rewrite.length);
    return rewrite.text + (rewrite.dropsSlash ? rest.replace(/^\//, '') : rest);
  }
  const matcher = compileRegex(rewrite.regex)?.matcher(path);
  if (!matcher)
    return { unknown: `the expression ${quote(rewrite.regex)}, which is not RE2 or is too large` };
  let [result, done, isFirst] = ['', 0, true];
  while (matcher.find()) {
    // RE2 takes no empty match right after another.
    if (!isFirst && matcher.end() === done) continue;
    const expanded = rewrite.substitution.replace(/\\([\d\\])/g, (_, index: string) =>
      index === '\\'
        ? index
        : Number(index) <= matcher.groupCount()
          ? (matcher.group(Number(index)) ?? '')
          : '',
    );
    [result, done, isFirst] = [result + path.slice(done, matcher.start()) + expanded, matcher.end(), false];
  }
  return result + path.slice(done);
}

/** Where a redirect sends a request. */
export function locationOf(redirect: Partial<Redirect>, call: Call, listenerPort: number): string {
  const scheme = redirect.scheme || call.scheme;
  const usual = (of: string): number => (of === 'https' ? 443 : 80);
  const wanted = redirect.port === 'listener' ? listenerPort : redirect.port;
  const port = wanted === undefined || wanted === usual(scheme) ? '' : `:${wanted}`;
  const sent = splitHost(call.host).port;
  const losesPort =
    sent !== undefined && (port !== '' || (scheme !== call.scheme && sent === usual(call.scheme)));
  const host = redirect.authority || (losesPort ? call.host.slice(0, call.host.lastIndexOf(':')) : call.host);
  const path = redirect.path ? String(rewritePath(call.path, redirect.path)) : call.path;
  return `${scheme}://${host}${port}${path.startsWith('/') ? '' : '/'}${path}${path.includes('?') ? '' : call.query}`;
}

/** The request with a route's header changes. Envoy writes no empty value. */
export function changeHeaders(call: Call, { remove, set, add }: HeaderChanges): Call {
  if (remove.length + set.length + add.length === 0) return call;
  const changes = new Map<string, Header>(remove.map((name) => [name, { values: [], from: 'constant' }]));
  const rest = remove.length > 0 ? withHeaders(call, changes) : call;
  for (const [name, template] of set) {
    const written = expand(template, rest);
    if (written.values?.[0] !== '') changes.set(name, written);
  }
  for (const [name, template] of add) {
    const old: Header = changes.get(name) ?? call.headers.get(name) ?? { values: [], from: 'client' };
    const added = expand(template, rest);
    if (added.values?.[0] === '') continue;
    const values = old.values && added.values && [...old.values, ...added.values];
    changes.set(name, { values, from: added.from === 'constant' ? old.from : 'request' });
  }
  return withHeaders(call, changes);
}

/** A response's headers with a route's changes. */
export function changeResponse(
  headers: Readonly<Record<string, string>>,
  { remove, set, add }: HeaderChanges,
  call: Call,
): Record<string, string> {
  const changed = new Map(Object.entries(headers).filter(([name]) => !remove.includes(name)));
  for (const [index, [name, template]] of [...set, ...add].entries()) {
    const [value] = expand(template, call).values ?? [];
    const old = index < set.length ? undefined : changed.get(name);
    if (value) changed.set(name, old === undefined ? value : `${old},${value}`);
  }
  return Object.fromEntries(changed);
}

/** Envoy's `%%` and `%REQ(name)%`. Any other variable makes the value unknown. */
function expand(template: string, call: Call): Header {
  if (!template.includes('%')) return { values: [template], from: 'constant' };
  const pseudoHeaders = new Map([
    [':authority', call.host],
    [':method', call.method],
    [':path', call.path + call.query],
    [':scheme', call.scheme],
  ]);
  let [isKnown, isConstant] = [true, true];
  const value = template.replace(/%%|%REQ\(([\w:-]+)\)%|%/g, (variable, written: string | undefined) => {
    isConstant &&= variable === '%%';
    const name = written?.toLowerCase();
    const found = name === undefined ? '%' : (pseudoHeaders.get(name) ?? headerOf(call, name) ?? '');
    isKnown &&= variable !== '%' && typeof found === 'string';
    return String(found);
  });
  return { values: isKnown ? [value] : undefined, from: isConstant ? 'constant' : 'request' };
}
