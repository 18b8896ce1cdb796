import { merge } from '../../collections.js';

/** Where a request carries a token. */
export type TokenLocation = { header: string; prefix?: string } | { query: string } | { cookie: string };

/** `Authorization: Bearer <token>`. */
export const BEARER: TokenLocation = { header: 'authorization', prefix: 'Bearer ' };

/** Where Istio also looks when no location is configured. */
export const ACCESS_TOKEN: TokenLocation = { query: 'access_token' };

/** Where a sidecar looks for an issuer's tokens. Configuring any location turns the usual two off. */
export function istioLocations(rule: {
  readonly fromHeaders?: readonly { name?: string; prefix?: string | undefined }[];
  readonly fromParams?: readonly string[];
  readonly fromCookies?: readonly string[];
}): TokenLocation[] {
  const { fromHeaders = [], fromParams = [], fromCookies = [] } = rule;
  const locations = [
    ...fromHeaders.map(({ name = '', prefix }) => ({
      header: name.toLowerCase(),
      ...(prefix && { prefix }),
    })),
    ...fromParams.map((query) => ({ query })),
    ...fromCookies.map((cookie) => ({ cookie })),
  ];
  return locations.length > 0 ? locations : [BEARER, ACCESS_TOKEN];
}

/** A location in words. */
export function describeLocation(location: TokenLocation): string {
  if ('query' in location) return `the query parameter ${location.query}`;
  if ('cookie' in location) return `the cookie ${location.cookie}`;
  return `the header ${location.header}${location.prefix ? ` after ${JSON.stringify(location.prefix)}` : ''}`;
}

/** A request with a token put in its place, beside what it already carries. */
export function withToken<Request extends { path: string; headers?: Readonly<Record<string, string>> }>(
  request: Request,
  location: TokenLocation,
  token: string,
): Request {
  if ('query' in location) {
    const pair = `${encodeURIComponent(location.query.replace(/\p{Cs}/gu, '\ufffd'))}=${token}`;
    return { ...request, path: `${request.path}${request.path.includes('?') ? '&' : '?'}${pair}` };
  }
  const { cookie } = request.headers ?? {};
  const [name, value] =
    'cookie' in location
      ? ['cookie', `${cookie ? `${cookie}; ` : ''}${location.cookie}=${token}`]
      : [location.header, `${location.prefix ?? ''}${token}`];
  return merge(request, { headers: { ...request.headers, [name]: value } });
}
