import { distinct } from '../../collections.js';
import { ACCESS_TOKEN, BEARER, type TokenLocation } from '../old/model/token-location.js';
import type { Variant } from './claim-sets.js';
import type { Demands, Signer } from './demands.js';
import type { ExampleToken } from './example.js';
import type { RequestTrait } from './traits.js';

/** All of a request's credentials but the claims that policies read. */
export interface Envelope {
  readonly token?: ExampleToken;
  /** A place that holds text which is no token. */
  readonly junk?: TokenLocation;
}

type TokenPart = Partial<ExampleToken>;

const OTHER_ISSUER = 'https://other-issuer.example';
const YEAR_2100 = 4_102_444_800;

function variant<T>(value: T, ...traits: RequestTrait[]): Variant<T> {
  return { value, traits };
}

const keyOf = (value: unknown): string => JSON.stringify(value);

/** The ways of presenting a token that the checks can tell apart, plain ones first. */
export function envelopesOf(demands: Demands): Variant<Envelope>[] {
  const locations = locationsOf(demands);
  const places = distinct(locations, ({ value }) => placeOf(value));
  const signers = signersOf(demands);
  const envelopes: Variant<Envelope>[] = [];
  const add = (
    location: Variant<TokenLocation>,
    signer: Variant<TokenPart>,
    quirk: Variant<TokenPart>,
    junk?: TokenLocation,
  ): void => {
    const claims = { ...signer.value.claims, ...quirk.value.claims };
    const token = { ...signer.value, ...quirk.value, claims, location: location.value };
    const traits = [...location.traits, ...signer.traits, ...quirk.traits];
    envelopes.push(
      junk ? variant({ token, junk }, ...traits, 'token-beside-junk') : variant({ token }, ...traits),
    );
  };
  const { crossed, single } = quirksOf(demands);
  for (const location of locations) {
    const elsewhere = places.filter(({ value }) => placeOf(value) !== placeOf(location.value));
    for (const signer of signers) {
      const isPlain = location.traits.length + signer.traits.length === 0;
      for (const quirk of signer.value.opaque ? crossed.slice(0, 1) : crossed) {
        add(location, signer, quirk);
        for (const junk of elsewhere) add(location, signer, quirk, junk.value);
      }
      if (isPlain && !signer.value.opaque) for (const quirk of single) add(location, signer, quirk);
    }
    envelopes.push(variant({ junk: location.value }, ...location.traits, 'token-malformed'));
  }
  return envelopes.sort((a, b) => a.traits.length - b.traits.length);
}

function placeOf(location: TokenLocation): string {
  return 'header' in location ? location.header : keyOf(location);
}

function locationsOf({ locations, usesOathkeeper }: Demands): Variant<TokenLocation>[] {
  const named = distinct(locations, keyOf).map((location) =>
    location === ACCESS_TOKEN ? variant(location, 'token-in-query') : variant(location),
  );
  if (!usesOathkeeper) return named;
  // Oathkeeper takes the scheme in any case, and its anonymous authenticator minds any Authorization header.
  const spellings = [
    variant(BEARER),
    variant({ header: 'authorization', prefix: 'bearer ' }, 'token-scheme-lower-case'),
    variant({ header: 'authorization' }, 'token-scheme-missing'),
  ];
  return distinct([...named, ...spellings], ({ value }) => keyOf(value));
}

/** Oathkeeper does not tie keys to issuers, so every issuer is tried with every key set and endpoint. */
function signersOf({ signers, bystanders, usesOathkeeper }: Demands): Variant<TokenPart>[] {
  const all = distinct([...signers, ...bystanders], keyOf);
  const accepts = (
    field: 'jwksUri' | 'introspectionUrl',
    place: string | undefined,
    issuer: string,
  ): boolean =>
    place !== undefined &&
    signers.some((signer) => signer[field] === place && (signer.issuer ?? issuer) === issuer);
  const part = (issuer: string, { jwksUri, introspectionUrl }: Omit<Signer, 'issuer'>): TokenPart => ({
    claims: { iss: issuer },
    ...(jwksUri !== undefined && { jwksUri }),
    ...(introspectionUrl !== undefined && { introspectionUrl }),
  });
  const valuesOf = (field: keyof Signer): string[] => distinct(all.flatMap((signer) => signer[field] ?? []));
  const issuers = [...valuesOf('issuer'), OTHER_ISSUER];
  const variants: Variant<TokenPart>[] = [];
  for (const issuer of issuers) {
    const isNamed = signers.some((signer) => signer.issuer === issuer);
    const ownKeySets = all.flatMap((signer) => (signer.issuer === issuer ? (signer.jwksUri ?? []) : []));
    for (const jwksUri of usesOathkeeper ? [...valuesOf('jwksUri'), undefined] : [...ownKeySets, undefined]) {
      for (const introspectionUrl of [...valuesOf('introspectionUrl'), undefined]) {
        const token = part(issuer, { jwksUri, introspectionUrl });
        const isAccepted =
          accepts('jwksUri', jwksUri, issuer) || accepts('introspectionUrl', introspectionUrl, issuer);
        const isUsual = isAccepted && (isNamed || issuers.length === 1);
        const traits: RequestTrait[] = isUsual ? [] : [isNamed ? 'token-key-other' : 'token-issuer-other'];
        if (jwksUri === undefined && introspectionUrl !== undefined) {
          variants.push(variant({ ...token, opaque: true }, ...traits, 'token-opaque'));
        }
        variants.push(variant(token, ...traits));
      }
    }
  }
  return variants;
}

/**
 * Quirks fall into two classes: both proxies refuse them, like junk, or only Oathkeeper does. One of the
 * second class is `crossed` with everything else; each of the others is tried on a plain token alone.
 */
function quirksOf({
  usesOathkeeper,
  algorithms,
}: Demands): Record<'crossed' | 'single', Variant<TokenPart>[]> {
  const [none, expired] = [variant({}), variant({ expiresIn: -3600 }, 'token-expired')];
  if (!usesOathkeeper) return { crossed: [none], single: [expired] };
  const signedWith = (alg: string) => variant({ header: { alg } }, 'token-algorithm-other');
  return {
    crossed: [
      none,
      variant({ header: { kid: null } }, 'token-kid-missing'),
      ...distinct(algorithms)
        .filter((alg) => alg !== 'RS256')
        .map(signedWith),
    ],
    single: [
      expired,
      variant({ expiresIn: -30 }, 'token-just-expired'),
      variant({ claims: { iat: YEAR_2100 } }, 'token-issued-in-future'),
      signedWith('ES256'),
    ],
  };
}
