import type { JWK } from 'jose';

const CURVE_ALGORITHMS: ReadonlyMap<unknown, string> = /* @__PURE__ */ new Map([
  ['P-256', 'ES256'],
  ['P-384', 'ES384'],
  ['P-521', 'ES512'],
  ['Ed25519', 'EdDSA'],
]);
const PUBLIC_MEMBERS = ['kty', 'crv', 'n', 'e', 'x', 'y', 'k'];

/** The signature algorithms that a key of this type can verify, the usual one first. */
export function algorithmsOf({ kty, crv }: JWK): string[] {
  const sizes = ['256', '384', '512'];
  if (kty === 'RSA') return ['RS', 'PS'].flatMap((family) => sizes.map((size) => family + size));
  if (kty === 'oct') return sizes.map((size) => `HS${size}`);
  const algorithm = CURVE_ALGORITHMS.get(crv);
  return algorithm !== undefined && kty === (algorithm === 'EdDSA' ? 'OKP' : 'EC') ? [algorithm] : [];
}

/** Whether a key is of the type that an algorithm needs. */
export function keyFitsAlgorithm(key: JWK, algorithm: string): boolean {
  return algorithmsOf(key).includes(algorithm);
}

/** The members that verify. The proxies judge `use` and `alg` their own way, so jose must not. */
export function publicPart(key: JWK): JWK {
  return Object.fromEntries(Object.entries(key).filter(([member]) => PUBLIC_MEMBERS.includes(member)));
}
