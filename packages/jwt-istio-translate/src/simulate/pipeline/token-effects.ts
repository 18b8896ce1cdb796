import { encodeBase64, encodeUtf8, valueAt } from '@pureplane/core/internal';
import type { Provider } from '../model/proxies.js';
import type { TokenLocation } from '../model/token-location.js';
import { type Call, type Header, header, withHeaders } from './call.js';
import type { Jwt } from './world.js';

/** The headers that claims are copied to are cleared first, so that a client cannot forge them. */
export function withoutForgedClaims(providers: readonly Provider[], call: Call): Call {
  const names = providers.flatMap(({ rule }) =>
    rule.outputClaimToHeaders || rule.outputPayloadToHeader
      ? [
          rule.outputPayloadToHeader ?? '',
          ...(rule.outputClaimToHeaders ?? []).map((output) => output.header ?? ''),
        ]
      : [],
  );
  return names.length === 0
    ? call
    : withHeaders(
        call,
        names.map((name) => [name.toLowerCase(), { values: [], from: 'constant' }]),
      );
}

/** The request with claims copied to headers, and the token removed unless it is forwarded. A cookie stays. */
export function afterSuccess(
  call: Call,
  { rule }: Provider,
  jwt: Jwt,
  found: readonly { location: TokenLocation }[],
): Call {
  const { forwardOriginalToken, outputPayloadToHeader, outputClaimToHeaders = [] } = rule;
  const changes = new Map<string, Header | undefined>();
  for (const output of outputClaimToHeaders) {
    const [name, path] = [output.header?.toLowerCase() ?? '', output.claim?.split('.') ?? []];
    const earlier = changes.get(name);
    const values = [...(earlier?.values ?? []), ...claimAsHeader(valueAt(jwt.claims, path))];
    changes.set(name, { values, from: earlier ? 'request' : path });
  }
  if (outputPayloadToHeader)
    changes.set(outputPayloadToHeader.toLowerCase(), header(jwt.text.split('.')[1], 'request'));
  let { query } = call;
  for (const { location } of forwardOriginalToken ? [] : found) {
    if ('header' in location) changes.set(location.header, { values: [], from: 'constant' });
    else if ('query' in location) query = withoutParameter(query, location.query);
  }
  const changed = changes.size > 0 ? withHeaders(call, changes) : call;
  return query === call.query ? changed : { ...changed, query };
}

function claimAsHeader(value: unknown): string[] {
  if (value === undefined || value === null || value === '') return [];
  if (typeof value === 'number' && !Number.isInteger(value)) return [value.toFixed(6)];
  return [typeof value === 'object' ? encodeBase64(encodeUtf8(JSON.stringify(value))) : String(value)];
}

/** Envoy writes the other parameters anew, decoded and in the order of their names. Only the escapes of letters and digits are followed here. */
function withoutParameter(query: string, name: string): string {
  const pairs = query
    .replace(/^\?|&$/g, '')
    .replace(/%(?:3\d|[46][1-9a-f]|[57][\da])/gi, decodeURIComponent)
    .split('&')
    .map((pair) => (pair.includes('=') ? pair : `${pair}=`))
    .map((pair) => ({ pair, key: pair.slice(0, pair.indexOf('=')) }))
    .filter(({ key }) => key !== name)
    .sort((a, b) => Number(a.key > b.key) - Number(a.key < b.key));
  return pairs.length > 0 ? `?${pairs.map(({ pair }) => pair).join('&')}` : '';
}
