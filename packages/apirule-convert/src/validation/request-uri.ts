const PLAIN_URL = /^https?:\/\/[\w.-]+(?::\d+)?(?:\/[\w./-]*)?$/;
const CONTROL = /[^ -~\x80-\uffff]/;
const SCHEME = /^[a-z][a-z0-9+.-]*:/i;
const BAD_ESCAPE = /%(?![0-9a-f]{2})/i;
const BAD_USER = /[^\w\-.:~!$&'()*+,;=%@]/;
// In a host, only `%25` and the bytes of non-ASCII text may be escaped.
const BAD_HOST = /[^\w\-.~!$&'()*+,;=:[\]<>"%\x80-\uffff]|%(?!25|[89a-f][0-9a-f])/i;

/**
 * Why Go's `url.ParseRequestURI` refuses a text, or `undefined` if it accepts it: anything with a scheme or a
 * leading slash that is well formed. The text is not quoted, since a URL can hold a password.
 */
export function findUriFault(text: string): string | undefined {
  if (PLAIN_URL.test(text)) return undefined;
  if (text === '') return 'value is empty';
  if (CONTROL.test(text)) return 'invalid control character in URL';
  if (text === '*') return undefined;
  const scheme = SCHEME.exec(text)?.[0] ?? '';
  const [rest = ''] = text.slice(scheme.length).split('?', 1);
  if (!rest.startsWith('/')) return scheme === '' ? 'invalid URI for request' : undefined;
  const authority = scheme !== '' && rest.startsWith('//') ? (rest.slice(2).split('/', 1)[0] ?? '') : '';
  const at = authority.lastIndexOf('@');
  const host = authority.slice(at + 1);
  if (host.startsWith('[') && !host.includes(']')) return "missing ']' in host";
  const portStart = host.startsWith('[') ? host.lastIndexOf(']') + 1 : host.lastIndexOf(':');
  if (portStart >= 0 && !/^(?::\d*)?$/.test(host.slice(portStart))) return 'invalid port after host';
  if (BAD_HOST.test(host)) return 'invalid character in host name';
  if (at > 0 && BAD_USER.test(authority.slice(0, at))) return 'invalid userinfo';
  return BAD_ESCAPE.test(rest) ? 'invalid URL escape' : undefined;
}
