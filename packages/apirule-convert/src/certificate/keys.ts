import { formatPem, parsePem } from './pem.js';

/** A WebCrypto key pair. It is spelled out so that these types need no DOM library. */
export interface KeyPair {
  readonly publicKey: { readonly type: string; readonly extractable: boolean };
  readonly privateKey: { readonly type: string; readonly extractable: boolean };
}

/** Makes a fresh, extractable RSA key pair. */
export type GenerateKeyPair = () => KeyPair | Promise<KeyPair>;

/** An RSA key in the forms that a certificate needs. */
export interface RsaKey {
  signer: CryptoKey;
  spki: ArrayBuffer;
  /** PKCS#1, which is all that upstream reads. */
  pem: string;
}

/** The one kind of signature that we make. */
export const RSA_SHA256 = { name: 'RSASSA-PKCS1-v1_5', hash: 'SHA-256' } as const;

/** In PKCS#8, these bytes stand between the outer header and an RSA key: version 0, and rsaEncryption. */
const RSA_PREAMBLE = [2, 1, 0, 0x30, 13, 6, 9, 0x2a, 0x86, 0x48, 0x86, 0xf7, 13, 1, 1, 1, 5, 0];
const HEADER_LENGTH = 4;

/** A DER header with a two-byte length, which is what every usable RSA key needs. */
function header(tag: number, length: number): number[] {
  return [tag, 0x82, length >> 8, length & 0xff];
}

/** WebCrypto knows only PKCS#8, which is PKCS#1 in a fixed wrapper. */
function wrapPkcs1(key: Uint8Array): Uint8Array<ArrayBuffer> {
  const inner = [...RSA_PREAMBLE, ...header(4, key.length)];
  return Uint8Array.from([...header(0x30, inner.length + key.length), ...inner, ...key]);
}

/**
 * Makes an RSA key pair with WebCrypto. This is the one source of randomness here, and runs only if you pass it.
 *
 * @example
 * planWebhookCertificate(objects, { now, generateKeyPair: generateRsaKeyPair });
 * planWebhookCertificate(objects, { now, generateKeyPair: () => generateRsaKeyPair(2048) });
 */
export function generateRsaKeyPair(modulusLength = 4096): Promise<KeyPair> {
  return crypto.subtle.generateKey(
    { ...RSA_SHA256, modulusLength, publicExponent: Uint8Array.of(1, 0, 1) },
    true,
    ['sign', 'verify'],
  );
}

/** A key from the caller's generator, or `undefined` if it fails or gives something else. */
export async function takeKey(generateKeyPair: GenerateKeyPair): Promise<RsaKey | undefined> {
  try {
    const { publicKey, privateKey } = await generateKeyPair();
    if (!(publicKey instanceof CryptoKey && privateKey instanceof CryptoKey)) return undefined;
    const pkcs8 = await crypto.subtle.exportKey('pkcs8', privateKey);
    return {
      signer: await crypto.subtle.importKey('pkcs8', pkcs8, RSA_SHA256, false, ['sign']),
      spki: await crypto.subtle.exportKey('spki', publicKey),
      pem: formatPem('RSA PRIVATE KEY', new Uint8Array(pkcs8, 2 * HEADER_LENGTH + RSA_PREAMBLE.length)),
    };
  } catch {
    return undefined; // The cause could quote key material.
  }
}

/** The RSA key of a PKCS#1 or PKCS#8 PEM text, or `undefined` if it holds none. */
export async function importPrivateKey(pem: string): Promise<CryptoKey | undefined> {
  const block = parsePem(pem).find(({ label }) => label === 'RSA PRIVATE KEY' || label === 'PRIVATE KEY');
  if (block === undefined) return undefined;
  const pkcs8 = block.label === 'PRIVATE KEY' ? block.der : wrapPkcs1(block.der);
  return crypto.subtle.importKey('pkcs8', pkcs8, RSA_SHA256, false, ['sign']).catch(() => undefined);
}

/** Whether the holder of an RSA public key signed some data. */
export async function isSignedBy(
  spki: ArrayBuffer,
  hash: string,
  signature: ArrayBuffer,
  data: ArrayBuffer,
): Promise<boolean> {
  try {
    const key = await crypto.subtle.importKey('spki', spki, { ...RSA_SHA256, hash }, false, ['verify']);
    return await crypto.subtle.verify(RSA_SHA256, key, signature, data);
  } catch {
    return false;
  }
}

/** Whether a private key is consistent and belongs to a public key. A trial signature shows both. */
export async function isKeyOf(key: CryptoKey, spki: ArrayBuffer): Promise<boolean> {
  const signature = await crypto.subtle.sign(RSA_SHA256, key, spki).catch(() => undefined);
  return signature !== undefined && isSignedBy(spki, RSA_SHA256.hash, signature, spki);
}
