import { decodeUtf8 } from '@pureplane/core/internal';
import { encodeGoString } from '@pureplane/vcap-services-builder/internal';

/** Bytes as the JSON string that Go makes of them: one `\ufffd` for each bad byte. `TextDecoder` writes fewer. */
export function encodeBytesLikeGo(bytes: Uint8Array): string {
  const runs: string[] = [];
  const endRun = (start: number, end: number): void => {
    runs.push(start === end ? '' : encodeGoString(decodeUtf8(bytes.subarray(start, end)) ?? '').slice(1, -1));
  };
  let start = 0;
  for (let index = 0; index < bytes.length; ) {
    const length = sequenceLength(bytes, index);
    if (length === 0) {
      endRun(start, index);
      start = index + 1;
    }
    index += length || 1;
  }
  endRun(start, bytes.length);
  return `"${runs.join('\\ufffd')}"`;
}

/** The length of the well-formed UTF-8 sequence at an index (Unicode, table 3-7), or 0. */
function sequenceLength(bytes: Uint8Array, index: number): number {
  const lead = bytes[index] ?? 0;
  if (lead < 0x80) return 1;
  if (lead < 0xc2 || lead > 0xf4) return 0;
  const length = lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4;
  // These bounds on the second byte rule out overlong forms, surrogates and all above U+10FFFF.
  const low = lead === 0xe0 ? 0xa0 : lead === 0xf0 ? 0x90 : 0x80;
  const high = lead === 0xed ? 0x9f : lead === 0xf4 ? 0x8f : 0xbf;
  for (let offset = 1; offset < length; offset++) {
    const byte = bytes[index + offset] ?? 0;
    if (byte < (offset === 1 ? low : 0x80) || byte > (offset === 1 ? high : 0xbf)) return 0;
  }
  return length;
}
