import { AsnConvert, OctetString } from '@peculiar/asn1-schema';
import * as x509 from '@peculiar/asn1-x509';
import { RSA_SHA256, type RsaKey, takeKey } from './keys.js';
import { formatPem } from './pem.js';
import { BACKDATE_SECONDS, type Settings } from './settings.js';

/** What a TLS server needs, in PEM. It fits the options of Node's `tls.createSecureContext`. */
export interface CertificatePair {
  /** The leaf, then its CA. */
  cert: string;
  key: string;
}

interface Party {
  name: x509.Name;
  key: RsaKey;
}

const SHA256_WITH_RSA = '1.2.840.113549.1.1.11';
const COMMON_NAME = '2.5.4.3';
/** With a suffix of up to 16 characters, this fits the 64 that X.509 allows. */
const MAX_NAME_LENGTH = 48;

/** The subject alternative names that the settings ask for. */
export function alternativeNamesOf({ dnsNames, ipAddresses }: Settings): x509.GeneralName[] {
  return [
    ...dnsNames.map((dNSName) => new x509.GeneralName({ dNSName })),
    ...ipAddresses.map((iPAddress) => new x509.GeneralName({ iPAddress })),
  ];
}

function nameOf(commonName: string): x509.Name {
  const attribute = new x509.AttributeTypeAndValue({
    type: COMMON_NAME,
    value: new x509.AttributeValue({ utf8String: commonName }),
  });
  return new x509.Name([new x509.RelativeDistinguishedName([attribute])]);
}

function extension(extnID: string, value: object, critical = false): x509.Extension {
  return new x509.Extension({ extnID, critical, extnValue: new OctetString(AsnConvert.serialize(value)) });
}

async function digest(data: BufferSource, length: number): Promise<ArrayBuffer> {
  return (await crypto.subtle.digest('SHA-256', data)).slice(0, length);
}

/** The key is fresh, so its hash is as unpredictable as a serial must be, and needs no randomness of its own. */
async function serialOf({ name, key }: Party): Promise<ArrayBuffer> {
  const serial = new Uint8Array(
    await digest(await new Blob([key.spki, AsnConvert.serialize(name)]).arrayBuffer(), 8),
  );
  // Positive, below 2^63, and with no leading zero, which DER forbids.
  serial[0] = ((serial[0] ?? 0) & 0x3f) | 0x40;
  return serial.buffer;
}

async function sign(
  subject: Party,
  issuer: Party,
  extensions: x509.Extension[],
  { now, lifetimeSeconds }: Settings,
): Promise<string> {
  const algorithm = new x509.AlgorithmIdentifier({ algorithm: SHA256_WITH_RSA, parameters: null });
  const start = now - BACKDATE_SECONDS;
  const authority = new x509.AuthorityKeyIdentifier({
    keyIdentifier: new x509.KeyIdentifier(await digest(issuer.key.spki, 20)),
  });
  const tbsCertificate = new x509.TBSCertificate({
    version: x509.Version.v3,
    serialNumber: await serialOf(subject),
    signature: algorithm,
    issuer: issuer.name,
    validity: new x509.Validity({
      notBefore: new Date(start * 1000),
      notAfter: new Date((start + lifetimeSeconds) * 1000),
    }),
    subject: subject.name,
    subjectPublicKeyInfo: AsnConvert.parse(subject.key.spki, x509.SubjectPublicKeyInfo),
    extensions: new x509.Extensions([
      ...extensions,
      extension(
        x509.id_ce_subjectKeyIdentifier,
        new x509.SubjectKeyIdentifier(await digest(subject.key.spki, 20)),
      ),
      extension(x509.id_ce_authorityKeyIdentifier, authority),
    ]),
  });
  const signatureValue = await crypto.subtle.sign(
    RSA_SHA256,
    issuer.key.signer,
    AsnConvert.serialize(tbsCertificate),
  );
  const certificate = new x509.Certificate({ tbsCertificate, signatureAlgorithm: algorithm, signatureValue });
  return formatPem('CERTIFICATE', new Uint8Array(AsnConvert.serialize(certificate)));
}

/** Issues a fresh CA and a leaf under it, and forgets the CA's key. Gives `undefined` if the generator fails. */
export async function issuePair(settings: Settings): Promise<CertificatePair | undefined> {
  const [caKey, leafKey] = await Promise.all([
    takeKey(settings.generateKeyPair),
    takeKey(settings.generateKeyPair),
  ]);
  if (caKey === undefined || leafKey === undefined) return undefined;
  const host = (settings.dnsNames[0] ?? settings.ipAddresses[0] ?? '').slice(0, MAX_NAME_LENGTH);
  const ca = { name: nameOf(`${host}-ca@${settings.now}`), key: caKey };
  const leaf = { name: nameOf(`${host}@${settings.now}`), key: leafKey };
  const usage = x509.KeyUsageFlags.digitalSignature | x509.KeyUsageFlags.keyEncipherment;
  const caExtensions = [
    extension(x509.id_ce_keyUsage, new x509.KeyUsage(usage | x509.KeyUsageFlags.keyCertSign), true),
    extension(x509.id_ce_basicConstraints, new x509.BasicConstraints({ cA: true }), true),
  ];
  const leafExtensions = [
    extension(x509.id_ce_keyUsage, new x509.KeyUsage(usage), true),
    extension(x509.id_ce_extKeyUsage, new x509.ExtendedKeyUsage([x509.id_kp_serverAuth])),
    extension(x509.id_ce_basicConstraints, new x509.BasicConstraints({ cA: false }), true),
    extension(x509.id_ce_subjectAltName, new x509.SubjectAlternativeName(alternativeNamesOf(settings))),
  ];
  return {
    cert: (await sign(leaf, ca, leafExtensions, settings)) + (await sign(ca, ca, caExtensions, settings)),
    key: leafKey.pem,
  };
}
