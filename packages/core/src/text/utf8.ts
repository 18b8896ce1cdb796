import { base64 } from '@scure/base';

const NON_ASCII = /[^\0-\x7f]/;
const encoder = /* @__PURE__ */ new TextEncoder();
// The default decoder replaces bad bytes and strips a byte order mark; either would change a password.
const decoder = /* @__PURE__ */ new TextDecoder('utf-8', { fatal: true, ignoreBOM: true });

/** The UTF-8 bytes of a text. */
export function encodeUtf8(text: string): Uint8Array<ArrayBuffer> {
  return encoder.encode(text);
}

/** The text that the bytes encode, or `undefined` if they are not UTF-8. */
export function decodeUtf8(bytes: Uint8Array): string | undefined {
  try {
    return decoder.decode(bytes);
  } catch {
    return undefined;
  }
}

/** The size of a text in UTF-8, which is what Kubernetes and Linux count. */
export function utf8Length(text: string): number {
  return NON_ASCII.test(text) ? encoder.encode(text).length : text.length;
}

/** Orders texts by their UTF-8 bytes, as Go does. JavaScript's own order differs above U+FFFF. */
export function compareUtf8(a: string, b: string): number {
  const shared = Math.min(a.length, b.length);
  for (let index = 0; index < shared; index++) {
    if (a.charCodeAt(index) !== b.charCodeAt(index)) {
      return (a.codePointAt(index) ?? 0) - (b.codePointAt(index) ?? 0);
    }
  }
  return a.length - b.length;
}

/** Base64 of bytes, or of a text's UTF-8 bytes, as in a Secret's `data`. */
export function encodeBase64(content: string | Uint8Array): string {
  return base64.encode(typeof content === 'string' ? encoder.encode(content) : content);
}

/** The bytes of a base64 text, or `undefined` if it is not one. Line breaks are skipped, as in Go. */
export function decodeBase64(text: string): Uint8Array | undefined {
  try {
    return base64.decode(text.replace(/[\r\n]/g, ''));
  } catch {
    return undefined; // The cause can quote the secret, so it stops here.
  }
}
