import { decodeBase64, encodeBase64 } from '@pureplane/core/internal';

/** One block of a PEM text. */
export interface PemBlock {
  label: string;
  der: Uint8Array<ArrayBuffer>;
}

/** The well-formed blocks of a text. Whatever stands between them is skipped, as Go does. */
export function parsePem(text: string): PemBlock[] {
  return [...text.matchAll(/-----BEGIN ([A-Z0-9 ]{1,32})-----([A-Za-z0-9+/=\s]*)-----END \1-----/g)].flatMap(
    ([, label = '', body = '']) => {
      const der = decodeBase64(body.replace(/\s/g, ''));
      return der ? [{ label, der: new Uint8Array(der) }] : [];
    },
  );
}

/** One block, as Go writes it. */
export function formatPem(label: string, der: Uint8Array): string {
  return `-----BEGIN ${label}-----\n${encodeBase64(der).replace(/.{1,64}/g, '$&\n')}-----END ${label}-----\n`;
}
