import type { KubernetesObject } from '@pureplane/core';
import { ApiError, type Client } from './client.js';
import { collectionPath } from './paths.js';

/** Some objects of one kind. */
export interface Query {
  /** The core group is `''`. */
  readonly group: string;
  readonly kind: string;
  /** By default the version that the server prefers. */
  readonly version?: string;
  readonly namespace?: string;
  readonly name?: string;
  /** A server that lacks the kind has no such objects. By default that is an error. */
  readonly optional?: boolean;
}

/** The answer to a query, and where to watch for what follows it. */
export interface Listing {
  readonly items: KubernetesObject[];
  readonly path: string;
  readonly query: Record<string, string>;
}

interface Page {
  metadata: { resourceVersion: string; continue?: string };
  items: KubernetesObject[];
}

/** This also bounds the conversion review that the server makes of a page. */
const PAGE_SIZE = '500';

/** The objects that the queries ask for, read afresh. */
export async function listObjects(client: Client, queries: readonly Query[]): Promise<KubernetesObject[]> {
  return (await list(client, queries)).flatMap(({ items }) => items);
}

/** A listing for each query whose kind the server has. */
export async function list(client: Client, queries: readonly Query[]): Promise<Listing[]> {
  const listings = await Promise.all(queries.map((query) => listKind(client, query)));
  return listings.filter((listing) => listing !== undefined);
}

async function listKind(client: Client, query: Query): Promise<Listing | undefined> {
  const { group, kind, version, optional } = query;
  for (const served of version ? [version] : await versionsOf(client, group)) {
    const listing = await listPages(client, query, group ? `${group}/${served}` : served).catch(ifNotFound);
    if (listing) return listing;
  }
  if (optional) return undefined;
  throw new Error(`The server does not serve ${kind} of ${group}. Install its CRD.`);
}

/** The versions of a group, the preferred one first. Each may have only some of the group's kinds. */
async function versionsOf(client: Client, group: string): Promise<string[]> {
  if (group === '') return ['v1'];
  const found = await client
    .call<{ versions: { version: string }[] }>('GET', `/apis/${group}`)
    .catch(ifNotFound);
  return found?.versions.map(({ version }) => version) ?? [];
}

async function listPages(client: Client, wanted: Query, apiVersion: string): Promise<Listing> {
  const path = collectionPath({ ...wanted, apiVersion });
  const selector = wanted.name ? { fieldSelector: `metadata.name=${wanted.name}` } : {};
  const items: KubernetesObject[] = [];
  for (let token = ''; ; ) {
    const query = { ...selector, limit: PAGE_SIZE, continue: token };
    const { metadata, items: page } = await client.call<Page>('GET', path, { query });
    // The server leaves the type out of the items of its built-in kinds.
    for (const item of page) items.push({ ...item, apiVersion, kind: wanted.kind });
    if (!metadata.continue)
      return { items, path, query: { ...selector, resourceVersion: metadata.resourceVersion } };
    token = metadata.continue;
  }
}

function ifNotFound(error: unknown): undefined {
  if (error instanceof ApiError && error.code === 404) return undefined;
  throw error;
}
