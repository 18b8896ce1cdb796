import { parseAuditLog } from '@pureplane/authz-audit-chain/audit';
import { compare } from './compare.js';
import { migrate } from './migrate.js';

/** All that the page asks of the libraries. It runs in a worker, so that typing never waits for it. */
export const JOBS = { migrate, compare, audit: (log: string) => parseAuditLog(log) };

/** The jobs by name. */
export type Jobs = typeof JOBS;

/** What the worker answers. */
export type Reply<Value> = { readonly value: Value } | { readonly failure: string };
