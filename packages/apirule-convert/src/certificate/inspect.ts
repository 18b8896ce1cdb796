import { AsnConvert } from '@peculiar/asn1-schema';
import * as x509 from '@peculiar/asn1-x509';
import { encodeBase64 } from '@pureplane/core/internal';
import { alternativeNamesOf, type CertificatePair } from './issue.js';
import { importPrivateKey, isKeyOf, isSignedBy } from './keys.js';
import { formatPem, parsePem } from './pem.js';
import type { CertificateCode, Settings } from './settings.js';

/** What we need to know of a certificate. */
export interface CertificateFacts {
  pem: string;
  notBefore: number;
  notAfter: number;
  subject: string;
  issuer: string;
  spki: ArrayBuffer;
  /** Each subject alternative name, encoded. */
  names: string[];
  isCa: boolean;
  isForServers: boolean;
  signature: { hash: string | undefined; value: ArrayBuffer; data: ArrayBuffer };
}

/** Whether a pair can be served now, and until when; or what is wrong with it. */
export type Inspection =
  { isUsable: true; notAfter: number } | { isUsable: false; code: CertificateCode; message: string };

const RSA_HASHES: Readonly<Record<string, string>> = {
  '1.2.840.113549.1.1.11': 'SHA-256',
  '1.2.840.113549.1.1.12': 'SHA-384',
  '1.2.840.113549.1.1.13': 'SHA-512',
};
/** Real certificates take a few kilobytes and real bundles hold a few; the parser is slow on more. */
const MAX_CERTIFICATE_BYTES = 16_384;
const MAX_CERTIFICATES = 16;

function encode(value: object): string {
  return encodeBase64(new Uint8Array(AsnConvert.serialize(value)));
}

function readCertificate(der: Uint8Array): CertificateFacts | undefined {
  try {
    const {
      tbsCertificate: body,
      tbsCertificateRaw,
      signatureAlgorithm,
      signatureValue,
    } = AsnConvert.parse(der, x509.Certificate);
    const extension = <T>(id: string, type: new () => T): T | undefined => {
      const found = body.extensions?.find(({ extnID }) => extnID === id);
      return found && AsnConvert.parse(found.extnValue, type);
    };
    return {
      pem: formatPem('CERTIFICATE', der),
      notBefore: body.validity.notBefore.getTime().getTime() / 1000,
      notAfter: body.validity.notAfter.getTime().getTime() / 1000,
      subject: encode(body.subject),
      issuer: encode(body.issuer),
      spki: AsnConvert.serialize(body.subjectPublicKeyInfo),
      names: Array.from(extension(x509.id_ce_subjectAltName, x509.SubjectAlternativeName) ?? [], encode),
      isCa: extension(x509.id_ce_basicConstraints, x509.BasicConstraints)?.cA === true,
      isForServers:
        extension(x509.id_ce_extKeyUsage, x509.ExtendedKeyUsage)?.includes(x509.id_kp_serverAuth) ?? true,
      signature: {
        hash: RSA_HASHES[signatureAlgorithm.algorithm],
        value: signatureValue,
        data: tbsCertificateRaw ?? AsnConvert.serialize(body),
      },
    };
  } catch {
    return undefined;
  }
}

/** The certificates of a PEM text, with `undefined` for each that cannot be read. */
export function readCertificates(pem: string): (CertificateFacts | undefined)[] {
  const blocks = parsePem(pem).filter(({ label }) => label === 'CERTIFICATE');
  return blocks
    .slice(0, MAX_CERTIFICATES)
    .map(({ der }) => (der.length <= MAX_CERTIFICATE_BYTES ? readCertificate(der) : undefined));
}

async function findIssuer(
  leaf: CertificateFacts,
  chain: readonly CertificateFacts[],
): Promise<CertificateFacts | undefined> {
  const { hash, value, data } = leaf.signature;
  for (const candidate of chain) {
    const mayIssue = candidate.subject === leaf.issuer && (candidate.isCa || candidate === leaf);
    if (mayIssue && hash !== undefined && (await isSignedBy(candidate.spki, hash, value, data)))
      return candidate;
  }
  return undefined;
}

/** Checks a pair as a client that trusts `cert` itself would, and checks that the key belongs to it. */
export async function inspectPair({ cert, key }: CertificatePair, settings: Settings): Promise<Inspection> {
  const unusable = (code: CertificateCode, message: string): Inspection => ({
    isUsable: false,
    code,
    message,
  });
  if (cert === '' || key === '')
    return unusable('certificate-missing', 'There is no certificate with its key.');
  const chain = readCertificates(cert);
  const [leaf] = chain;
  if (leaf === undefined || !chain.every((facts) => facts !== undefined))
    return unusable('certificate-invalid', 'The certificate cannot be read.');
  const issuer = await findIssuer(leaf, chain);
  if (issuer === undefined || !leaf.isForServers) {
    return unusable(
      'certificate-invalid',
      'The certificate is not an RSA server certificate followed by its CA.',
    );
  }
  const notAfter = Math.min(leaf.notAfter, issuer.notAfter);
  if (!(Math.max(leaf.notBefore, issuer.notBefore) <= settings.now && settings.now < notAfter)) {
    return unusable('certificate-expired', 'The certificate has expired, or is not valid yet.');
  }
  if (!alternativeNamesOf(settings).every((name) => leaf.names.includes(encode(name)))) {
    return unusable('certificate-name-wrong', 'The certificate lacks one of the webhook’s names.');
  }
  const privateKey = await importPrivateKey(key);
  if (privateKey === undefined || !(await isKeyOf(privateKey, leaf.spki))) {
    return unusable('key-mismatched', 'The key cannot be read, or does not belong to the certificate.');
  }
  return { isUsable: true, notAfter };
}
