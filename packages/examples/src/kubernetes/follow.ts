import { setTimeout as delay } from 'node:timers/promises';
import { Watch } from '@kubernetes/client-node';
import type { KubernetesObject } from '@pureplane/core';
import type { Client } from './client.js';
import { type Listing, list, type Query } from './list.js';
import { describeError, type Log } from './log.js';

/** What hears about the objects that are followed. */
export interface Follower {
  /** Gets all the objects: at the start, and again whenever a watch has ended. */
  onList(objects: KubernetesObject[]): void;
  onEvent(event: { type: string; object: KubernetesObject }): void;
  /** Changes may go unseen from now until the next list. */
  onLost?(): void;
}

/** What a task that runs until it is stopped needs. */
export interface Context {
  readonly client: Client;
  readonly log: Log;
  readonly signal: AbortSignal;
}

const PAUSE_MILLISECONDS = 1000;

/**
 * Lists some objects and then watches them until the signal aborts. It returns after the first list.
 *
 * @throws If that first list fails. Later failures are logged and retried.
 */
export async function follow(context: Context, queries: readonly Query[], follower: Follower): Promise<void> {
  const { client, log, signal } = context;
  const refresh = async (): Promise<Listing[]> => {
    const listings = await list(client, queries);
    follower.onList(listings.flatMap(({ items }) => items));
    return listings;
  };
  const keepWatching = async (first: Listing[] | undefined): Promise<void> => {
    for (let listings = first; !signal.aborted; listings = undefined) {
      const pause = delay(PAUSE_MILLISECONDS, undefined, { ref: false });
      try {
        await watchAll(context, listings ?? (await refresh()), follower);
      } catch (error) {
        if (signal.aborted) return;
        follower.onLost?.();
        log(`A watch failed, and starts again: ${describeError(error)}`);
      }
      await pause;
    }
  };
  void keepWatching(await refresh());
}

/** Watches until one of the watches ends, as each does in time, and then ends the others. */
async function watchAll({ client, signal }: Context, listings: Listing[], follower: Follower): Promise<void> {
  const watches: Promise<AbortController>[] = [];
  let stop = (): void => {};
  let isOver = signal.aborted;
  try {
    await new Promise<void>((resolve, reject) => {
      if (isOver) return resolve();
      stop = resolve;
      signal.addEventListener('abort', stop);
      const onEvent = (type: string, object: KubernetesObject): void => {
        // An ERROR says that the listing is too old to go on from.
        if (type === 'ERROR') resolve();
        else if (!isOver) follower.onEvent({ type, object });
      };
      for (const { path, query } of listings) {
        const watch = new Watch(client.config).watch(path, query, onEvent, (error) =>
          error ? reject(error) : resolve(),
        );
        watch.catch(reject);
        watches.push(watch);
      }
    });
  } finally {
    isOver = true;
    signal.removeEventListener('abort', stop);
    for (const watch of await Promise.allSettled(watches))
      if (watch.status === 'fulfilled') watch.value.abort();
  }
}
