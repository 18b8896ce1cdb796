import type { MeshOptions } from '@pureplane/jwt-istio-translate/simulate';
import { createTokenIssuer } from '@pureplane/jwt-istio-translate/testing';
import type { Invocation } from '../../command.js';
import { nameOf } from '../../io/files.js';

/** The key set that each URI serves. */
export type KeySets = NonNullable<MeshOptions['jwks']>;

/** Every text under one of some keys, however deep. Istio and Oathkeeper each keep these in their own places. */
function textsUnder(keys: readonly string[], value: unknown): string[] {
  if (typeof value !== 'object' || value === null) return [];
  return Object.entries(value).flatMap(([key, member]: [string, unknown]) =>
    keys.includes(key)
      ? [member].flat().filter((item) => typeof item === 'string')
      : textsUnder(keys, member),
  );
}

/** Signs claims with a new key, and has every JWKS URI of the objects serve it. `iss` is by default their first. */
export async function signClaims(
  claims: object,
  objects: readonly object[],
): Promise<{ token: string; claims: object; jwks: KeySets }> {
  const issuer = await createTokenIssuer();
  const [iss = issuer.authentication.issuer] = textsUnder(['issuer', 'trusted_issuers'], objects);
  const all = { iss, sub: 'user', ...claims };
  const served = textsUnder(['jwksUri', 'jwks_urls'], objects).flatMap((uri) =>
    Object.values(issuer.jwks).map((keys) => [uri, keys]),
  );
  return { token: await issuer.sign(all), claims: all, jwks: Object.fromEntries(served) };
}

/** Reads the files of `--jwks`. */
export async function readKeySets(
  { files, limits, report }: Invocation,
  given: readonly [uri: string, path: string][],
): Promise<KeySets> {
  const entries: [string, KeySets[string]][] = [];
  for (const [uri, path] of given) {
    const json = await files.readText(path, limits.maxInputBytes);
    if (json === undefined) continue;
    const keySet = parseKeySet(json);
    if (keySet) entries.push([uri, keySet]);
    else
      report.unreadable(
        nameOf(path),
        'jwks-invalid',
        'This is not a JSON key set.',
        'Save what the URI serves.',
      );
  }
  return Object.fromEntries(entries);
}

function parseKeySet(json: string): KeySets[string] | undefined {
  try {
    const { keys } = JSON.parse(json);
    return Array.isArray(keys) ? { keys } : undefined;
  } catch {
    return undefined; // The cause quotes the text, which may be a private key.
  }
}
