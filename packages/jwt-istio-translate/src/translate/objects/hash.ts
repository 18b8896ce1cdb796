import { encodeUtf8, remember } from '@pureplane/core/internal';
import type { PolicyOperation, PolicyRule, WorkloadSelector } from '../../istio/resources.js';

// Upstream identifies a policy by a structural hash of its Go values (mitchellh/hashstructure, over FNV-1).
// It is reproduced bit for bit, so that either controller adopts the other's policies.

const NON_ASCII = /[^\0-\x7f]/;

/** Unsigned 64 bits in two halves, changed in place. BigInt arithmetic would cost more than the rest of a translation. */
class Hash {
  constructor(
    private high = 0,
    private low = 0,
  ) {}

  /** FNV's offset basis. */
  static start(): Hash {
    return new Hash(0xcbf29ce4 | 0, 0x84222325 | 0);
  }

  copy(): Hash {
    return new Hash(this.high, this.low);
  }

  xor({ high, low }: Hash): this {
    this.high ^= high;
    this.low ^= low;
    return this;
  }

  /** One step of FNV-1. The prime is 2^40 + 0x1b3. */
  feedByte(byte: number): void {
    const { high, low } = this;
    const carry = ((low >>> 16) * 0x1b3 + (((low & 0xffff) * 0x1b3) >>> 16)) >>> 16;
    this.high = (Math.imul(high, 0x1b3) + (low << 8) + carry) | 0;
    this.low = Math.imul(low, 0x1b3) ^ byte;
  }

  /** Goes on with another hash's eight bytes, lowest first. */
  feed({ high, low }: Hash): this {
    for (let index = 0; index < 8; index++) this.feedByte(((index < 4 ? low : high) >>> (index << 3)) & 0xff);
    return this;
  }

  /** The hash of this one's bytes. */
  finish(): Hash {
    return Hash.start().feed(this);
  }

  toText(radix: number): string {
    return ((BigInt(this.high >>> 0) << 32n) | BigInt(this.low >>> 0)).toString(radix);
  }
}

function ofText(text: string): Hash {
  const hash = Hash.start();
  if (NON_ASCII.test(text)) for (const byte of encodeUtf8(text)) hash.feedByte(byte);
  else for (let index = 0; index < text.length; index++) hash.feedByte(text.charCodeAt(index));
  return hash;
}

/** The hash function of a Go struct with these fields. The names, and the fields without a value, are hashed once, here. */
function structHasher(name: string, fields: readonly string[]): (values: (Hash | undefined)[]) => Hash {
  const start = ofText(name);
  const members = fields.map((field) => {
    const named = ofText(field).finish();
    return { named, empty: named.copy().feed(new Hash()) };
  });
  return (values) =>
    members.reduce(
      (hash, { named, empty }, index) =>
        hash.xor(values[index] ? named.copy().feed(values[index]) : empty).finish(),
      start.copy(),
    );
}

const ofSelectorFields = /* @__PURE__ */ structHasher('WorkloadSelector', ['MatchLabels']);
const ofToFields = /* @__PURE__ */ structHasher('Rule_To', ['Operation']);
const ofOperationFields = /* @__PURE__ */ structHasher('Operation', [
  'Hosts',
  'NotHosts',
  'Ports',
  'NotPorts',
  'Methods',
  'NotMethods',
  'Paths',
  'NotPaths',
]);

/** The first part of the hash label. */
export function hashNamespace(namespace: string): string {
  return ofText(namespace).toText(36);
}

/** The second part of the hash label. */
export function hashSelector(selector: WorkloadSelector | undefined): string {
  const hash = new Hash();
  if (selector === undefined) return hash.finish().toText(32);
  for (const [key, value] of Object.entries(selector.matchLabels))
    hash.xor(ofText(key).finish().feed(ofText(value)));
  return ofSelectorFields([hash.finish()]).toText(32);
}

/** The function for the third part of the hash label. It hashes a text once, however many policies list it. */
export function createOperationHasher(): (to?: PolicyRule['to']) => string {
  const known = new Map<string, Hash>();
  // Order plays no part in a list, and a repeated item cancels.
  const ofList = (items: readonly string[] | undefined): Hash | undefined => {
    if (items === undefined) return undefined;
    const hash = new Hash();
    for (const item of items) hash.xor(known.get(item) ?? remember(known, item, ofText));
    return hash;
  };
  const ofOperation = ({ hosts, notHosts, methods, paths, notPaths }: PolicyOperation): Hash =>
    ofOperationFields(
      [hosts, notHosts, undefined, undefined, methods, undefined, paths, notPaths].map(ofList),
    );
  return (to = []) =>
    to.reduce((hash, { operation }) => hash.xor(ofToFields([ofOperation(operation)])), new Hash()).toText(32);
}
