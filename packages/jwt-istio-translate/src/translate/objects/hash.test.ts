import fc from 'fast-check';
import { expect, it } from 'vitest';
import { createOperationHasher, hashNamespace, hashSelector } from './hash.js';

const hashOperations = createOperationHasher();

it('gives the values of the Go library', () => {
  const to = [{ operation: { hosts: ['shop.example.com'], methods: ['GET'], paths: ['/orders'] } }];
  expect([hashNamespace('demo'), hashSelector({ matchLabels: { app: 'shop' } }), hashOperations(to)]).toEqual(
    ['bggxga1p5670', '1curmhcfs7jgs', 'aqhpki2e8gh8a'],
  );
  expect(hashSelector(undefined)).toBe(0xa8c7f832281a39c5n.toString(32));
});

it('agrees with FNV-1 in BigInt arithmetic', () => {
  fc.assert(
    fc.property(fc.string({ unit: 'grapheme' }), (text) => {
      const expected = Buffer.from(text).reduce(
        (hash, byte) => BigInt.asUintN(64, hash * 0x100000001b3n) ^ BigInt(byte),
        0xcbf29ce484222325n,
      );
      expect(hashNamespace(text)).toBe(expected.toString(36));
    }),
  );
});
