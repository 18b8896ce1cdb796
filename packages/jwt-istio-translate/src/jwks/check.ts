import {
  DEFAULT_LIMITS,
  type Diagnostic,
  type FieldPath,
  type LimitOptions,
  type Limits,
  type Result,
} from '@pureplane/core';
import {
  checkOptions,
  conclude,
  createReporter,
  fail,
  isRecord,
  limitExceeded,
  quote,
  type Reporter,
  resolveLimits,
  toJson,
} from '@pureplane/core/internal';
import { base64url, importJWK, type JWK } from 'jose';
import { algorithmsOf, publicPart } from './keys.js';

/** The codes that {@link checkJwks} reports. */
export type JwksCode =
  | 'input-invalid'
  | 'jwks-unusable'
  | 'key-istio-only'
  | 'key-private'
  | 'key-unusable'
  | 'key-weak'
  | 'kid-missing'
  | 'kid-repeated'
  | 'limit-exceeded';

/** What one key of a set is good for. */
export interface CheckedKey {
  kid?: string;
  /** The key's own `alg`, or else the usual one for its type. */
  algorithm?: string;
  /** Whether a sidecar verifies tokens with it. */
  istio: boolean;
  /** Whether Oathkeeper does. */
  ory: boolean;
}

/** Options of {@link checkJwks}. */
export interface CheckJwksOptions extends LimitOptions<Limits & { maxKeys: number }> {
  /** The `allowed_algorithms` of Oathkeeper's `jwt` authenticator. By default RS256 alone. */
  readonly oryAlgorithms?: readonly string[] | undefined;
}

const MAX_KEYS = 1000;
const PRIVATE_MEMBERS = ['d', 'p', 'q', 'dp', 'dq', 'qi', 'k'];
const MIN_RSA_BYTES = 256;

/**
 * Checks a key set that you have fetched, as parsed JSON. It fails if the set exposes a private key or has
 * no usable one, and warns of keys that only one of Istio and Oathkeeper would accept.
 *
 * @example
 * const checked = await checkJwks(await (await fetch(jwksUri)).json());
 * // { ok: true, value: { keys: [{ kid: 'k1', algorithm: 'ES256', istio: true, ory: false }] }, diagnostics }
 */
export async function checkJwks(
  jwks: unknown,
  options: CheckJwksOptions = {},
): Promise<Result<{ keys: CheckedKey[] }, JwksCode>> {
  checkOptions(options, {});
  const limits = resolveLimits({ ...DEFAULT_LIMITS, maxKeys: MAX_KEYS }, options.limits);
  const json = toJson(jwks, limits);
  if (!json.ok) return json;
  const diagnostics: Diagnostic<JwksCode>[] = [];
  const report = createReporter(diagnostics);
  const entries = isRecord(json.value) ? json.value.keys : undefined;
  if (!Array.isArray(entries)) {
    const hint = "Pass the parsed body of the jwksUri, not the issuer's discovery document or a single key.";
    report.error('input-invalid', ['keys'], 'Expected an object with a list of keys.', hint);
    return fail(diagnostics);
  }
  if (entries.length > limits.maxKeys)
    return fail([limitExceeded('The number of keys', 'maxKeys', limits, ['keys'])]);

  const keys: CheckedKey[] = [];
  for (const [index, entry] of entries.entries()) {
    const key = await checkKey(
      isRecord(entry) ? entry : {},
      ['keys', index],
      options.oryAlgorithms ?? ['RS256'],
      report,
    );
    if (key.ory && keys.some((earlier) => earlier.ory && earlier.kid === key.kid)) {
      key.ory = false;
      const message = 'An earlier key has the same kid. Istio tries both, Oathkeeper only the first.';
      report.warning('kid-repeated', ['keys', index, 'kid'], message, 'Give each key its own kid.');
    }
    keys.push(key);
  }
  if (!keys.some(({ istio }) => istio)) {
    report.error(
      'jwks-unusable',
      ['keys'],
      'No key can verify a token.',
      "Check that the URI serves the issuer's signing keys.",
    );
  }
  return conclude({ keys }, diagnostics);
}

async function checkKey(
  key: JWK,
  path: FieldPath,
  oryAlgorithms: readonly string[],
  report: Reporter<JwksCode>,
): Promise<CheckedKey> {
  const secret = PRIVATE_MEMBERS.find((member) => Object.hasOwn(key, member));
  if (secret !== undefined) {
    const hint = 'Replace the key, and publish only the public half of the new one.';
    report.error('key-private', [...path, secret], 'Whoever can fetch this key can sign tokens.', hint);
  }
  const fitting = algorithmsOf(key);
  const algorithm = key.alg === undefined ? fitting[0] : fitting.find((name) => name === key.alg);
  const kid = typeof key.kid === 'string' && key.kid !== '' ? { kid: key.kid } : undefined;
  if (algorithm === undefined || !(await canImport(key, algorithm))) {
    const message = algorithm
      ? 'The key is malformed.'
      : 'The key has a type or an alg that verifies no supported signature.';
    report.warning('key-unusable', path, message, 'Publish an RSA, EC or Ed25519 signing key.');
    return { ...kid, istio: false, ory: false };
  }
  if (key.kty === 'RSA' && base64url.decode(key.n ?? '').length < MIN_RSA_BYTES) {
    report.warning(
      'key-weak',
      [...path, 'n'],
      'The RSA key has fewer than 2,048 bits.',
      'Replace it with a longer one.',
    );
  }
  const faults: [JwksCode, string, string, string][] = [];
  if (!kid)
    faults.push([
      'kid-missing',
      'kid',
      'it has no kid',
      "Give the key a kid, and name it in the tokens' header.",
    ]);
  if (key.use !== 'sig')
    faults.push([
      'key-istio-only',
      'use',
      'its use is not "sig"',
      'Set use to "sig" on signing keys, and publish no others.',
    ]);
  const offered = key.alg === undefined ? fitting : [algorithm];
  if (!offered.some((name) => name !== 'EdDSA' && oryAlgorithms.includes(name))) {
    faults.push([
      'key-istio-only',
      'alg',
      `${quote(algorithm)} is not among its algorithms`,
      'Expect such tokens to start passing after a move to Istio.',
    ]);
  }
  for (const [code, member, why, hint] of faults) {
    report.warning(code, [...path, member], `Istio accepts this key, but Oathkeeper does not: ${why}.`, hint);
  }
  return { ...kid, algorithm, istio: true, ory: faults.length === 0 };
}

async function canImport(key: JWK, algorithm: string): Promise<boolean> {
  try {
    await importJWK(publicPart(key), algorithm);
    // WebCrypto imports an empty or garbled modulus without complaint.
    return (
      key.kty !== 'RSA' ||
      [key.n, key.e].every((member) => typeof member === 'string' && base64url.decode(member).length > 0)
    );
  } catch {
    return false; // The cause can quote the key, so it stops here.
  }
}
