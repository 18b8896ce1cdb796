const ORIGIN = /^https?:\/\/[^/?]*/i;
const CLUSTER_PREFIX = /^\/clusters\/([^/?]+)/;
const BAD_ESCAPE = /%(?![0-9a-f]{2})/i;
const ESCAPES = /(?:%[0-9a-f]{2}){1,1024}/gi;

function withoutOrigin(url: string): string {
  return url.startsWith('/') ? url : url.replace(ORIGIN, '');
}

/** The path and query of a request's URL, as sent. The `URL` class would clean the path; the server does not. */
export function splitUrl(url: string): { path: string; query: string } {
  const target = withoutOrigin(url);
  const mark = target.indexOf('?');
  return mark < 0
    ? { path: target, query: '' }
    : { path: target.slice(0, mark), query: target.slice(mark + 1) };
}

/** Takes kcp's `/clusters/<name or path>` off a URL. */
export function splitClusterPrefix(url: string): { cluster: string | undefined; url: string } {
  const target = withoutOrigin(url);
  const [prefix, name] = CLUSTER_PREFIX.exec(target) ?? [];
  if (prefix === undefined || name === undefined) return { cluster: undefined, url };
  const rest = target.slice(prefix.length);
  return { cluster: percentDecode(name) ?? name, url: rest.startsWith('/') ? rest : `/${rest}` };
}

/** Undoes percent-encoding, or gives `undefined` for a broken escape. Bytes that are not UTF-8 become U+FFFD. */
export function percentDecode(text: string): string | undefined {
  if (!text.includes('%')) return text;
  if (BAD_ESCAPE.test(text)) return undefined;
  try {
    return decodeURIComponent(text);
  } catch {
    const decoder = new TextDecoder('utf-8', { ignoreBOM: true });
    const toBytes = (run: string): Uint8Array =>
      Uint8Array.from(run.slice(1).split('%'), (hex) => Number.parseInt(hex, 16));
    return text.replace(ESCAPES, (run) => decoder.decode(toBytes(run)));
  }
}

/** The first value of each parameter. As in Go, a pair with a `;` or a broken escape is dropped. */
export function parseQuery(query: string): Map<string, string> {
  const parameters = new Map<string, string>();
  for (const pair of query.split('&')) {
    if (pair.includes(';')) continue;
    const text = pair.replaceAll('+', ' ');
    const equals = text.indexOf('=');
    const key = percentDecode(equals < 0 ? text : text.slice(0, equals));
    const value = equals < 0 ? '' : percentDecode(text.slice(equals + 1));
    if (key !== undefined && value !== undefined && !parameters.has(key)) parameters.set(key, value);
  }
  return parameters;
}
