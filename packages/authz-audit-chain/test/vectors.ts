import { readFileSync } from 'node:fs';
import { unwrap } from '@pureplane/core';
import { createKcpAuthorizer } from '../src/index.js';

export const readVectorFile = (name: string) =>
  readFileSync(new URL(`vectors/${name}`, import.meta.url), 'utf8');

export const chainVectors = JSON.parse(readVectorFile('kcp-chain.json'));

/** The authorizer and the request of a chain vector. */
export function setUp({ profile, cluster, objects, globalObjects, request, sar }) {
  const options = { profile: profile === 'pr2678' ? '0.11' : '0.32', globalObjects } as const;
  return { kcp: unwrap(createKcpAuthorizer(objects, options)), request: { ...request, cluster, body: sar } };
}
