import { encodeUtf8 } from '@pureplane/core/internal';
import type { PolicyOperation, PolicyRule, WorkloadSelector } from '../../istio/resources.js';

// Upstream identifies a policy by a structural hash of its Go values (mitchellh/hashstructure, over FNV-1).
// It is reproduced bit for bit, so that either controller adopts the other's policies.

/** Unsigned 64 bits in two halves. BigInt arithmetic would cost more than the rest of a translation. */
interface Hash {
  readonly high: number;
  readonly low: number;
}

const ZERO: Hash = { high: 0, low: 0 };
const OFFSET_BASIS: Hash = { high: 0xcbf29ce4 | 0, low: 0x84222325 | 0 };
const NON_ASCII = /[^\0-\x7f]/;

/** FNV-1 over `length` bytes. The prime is 2^40 + 0x1b3. */
function fnv(start: Hash, length: number, byteAt: (index: number) => number): Hash {
  let { high, low } = start;
  for (let index = 0; index < length; index++) {
    const carry = ((low >>> 16) * 0x1b3 + (((low & 0xffff) * 0x1b3) >>> 16)) >>> 16;
    high = (Math.imul(high, 0x1b3) + (low << 8) + carry) | 0;
    low = Math.imul(low, 0x1b3) ^ byteAt(index);
  }
  return { high, low };
}

function ofText(text: string): Hash {
  if (!NON_ASCII.test(text)) return fnv(OFFSET_BASIS, text.length, (index) => text.charCodeAt(index));
  const bytes = encodeUtf8(text);
  return fnv(OFFSET_BASIS, bytes.length, (index) => bytes[index] ?? 0);
}

/** Goes on from `start` with a hash's eight bytes, lowest first. */
function feed(start: Hash, { high, low }: Hash): Hash {
  return fnv(start, 8, (index) => ((index < 4 ? low : high) >>> (index << 3)) & 0xff);
}

const finish = (hash: Hash): Hash => feed(OFFSET_BASIS, hash);
const xor = (a: Hash, b: Hash): Hash => ({ high: a.high ^ b.high, low: a.low ^ b.low });

/** Order plays no part in a list, and a repeated item cancels. */
function ofList(items: readonly string[] = []): Hash {
  return items.reduce((hash, item) => xor(hash, ofText(item)), ZERO);
}

/** The hash function of a Go struct with these fields. The names are hashed once, here. */
function structHasher(name: string, fields: readonly string[]): (values: readonly Hash[]) => Hash {
  const [start, names] = [ofText(name), fields.map((field) => finish(ofText(field)))];
  return (values) =>
    names.reduce((hash, field, index) => finish(xor(hash, feed(field, values[index] ?? ZERO))), start);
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

function ofOperation({ hosts, notHosts, methods, paths, notPaths }: PolicyOperation): Hash {
  return ofOperationFields([
    ofList(hosts),
    ofList(notHosts),
    ZERO,
    ZERO,
    ofList(methods),
    ZERO,
    ofList(paths),
    ofList(notPaths),
  ]);
}

function toText({ high, low }: Hash, radix: number): string {
  return ((BigInt(high >>> 0) << 32n) | BigInt(low >>> 0)).toString(radix);
}

/** The first part of the hash label. */
export function hashNamespace(namespace: string): string {
  return toText(ofText(namespace), 36);
}

/** The second part of the hash label. */
export function hashSelector(selector: WorkloadSelector | undefined): string {
  if (selector === undefined) return toText(finish(ZERO), 32);
  const entries = Object.entries(selector.matchLabels).map(([key, value]) =>
    feed(finish(ofText(key)), ofText(value)),
  );
  return toText(ofSelectorFields([finish(entries.reduce(xor, ZERO))]), 32);
}

/** The third part of the hash label. */
export function hashOperations(to: PolicyRule['to'] = []): string {
  return toText(to.map(({ operation }) => ofToFields([ofOperation(operation)])).reduce(xor, ZERO), 32);
}
