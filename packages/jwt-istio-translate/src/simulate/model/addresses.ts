import ipaddr from 'ipaddr.js';
import type { Pattern } from './pattern.js';

type Address = ipaddr.IPv4 | ipaddr.IPv6;

/** The addresses of a block. */
export interface AddressPattern extends Pattern {
  /** What holds for every address that another machine can have, if the same does. */
  readonly ofAnyPeer: boolean | undefined;
}

/** Whether a text is an IP address in its usual form. */
export function isAddress(text: string): boolean {
  return ipaddr.IPv4.isValidFourPartDecimal(text) || ipaddr.IPv6.isValid(text);
}

/** An address or a CIDR block, or `undefined` if the text is neither. */
export function addressPattern(source: string): AddressPattern | undefined {
  const [text = '', length, ...rest] = source.split('/');
  if (!isAddress(text) || rest.length > 0) return undefined;
  const base = ipaddr.parse(text);
  const width = base.toByteArray().length * 8;
  const bits = length === undefined ? width : /^\d+$/.test(length) ? Number(length) : Number.NaN;
  if (!(bits <= width)) return undefined;
  const size = 1n << BigInt(width - bits);
  const first = (toNumber(base) / size) * size;
  const isLoopback = base.range() === 'loopback' && bits >= 8;
  return {
    source,
    key: `address ${width} ${first} ${bits}`,
    // Blocks nest or are apart, so each class of addresses starts at one of these.
    hints: [first + 1n, first, first + size, first - 1n].map((value) => toText(value, width)),
    ofAnyPeer: isLoopback ? false : bits === 0 && width === 32 ? true : undefined,
    test(given) {
      const address = isAddress(given) ? ipaddr.parse(given) : undefined;
      return address?.kind() === base.kind() && toNumber(address) / size === first / size;
    },
  };
}

function toNumber(address: Address): bigint {
  return address.toByteArray().reduce((value, byte) => (value << 8n) | BigInt(byte), 0n);
}

function toText(value: bigint, width: number): string {
  const bytes = Array.from({ length: width / 8 }, (_, index) =>
    Number(BigInt.asUintN(8, value >> BigInt(width - 8 * (index + 1)))),
  );
  return ipaddr.fromByteArray(bytes).toString();
}
