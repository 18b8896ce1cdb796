import { PassThrough } from 'node:stream';
import { createGunzip } from 'node:zlib';
import { type AuditBatch, type AuditRecord, createAuditLogReader } from '@pureplane/authz-audit-chain/audit';
import type { Invocation } from '../../command.js';
import { EXIT } from '../../exit-codes.js';
import { list, refine, toggle } from '../../flags.js';
import { nameOf } from '../../io/files.js';

/** A log's name, also after rotation and compression, as in `audit.log.1` or `audit-2030.log.gz`. */
const LOG_NAME = /\.(?:log|json|jsonl|ndjson)(?:[.-][^/\\]*)?$/i;
const MAX_WARNINGS = 20;

/** The flags that say which questions a log holds. */
export const logFlags = {
  users: refine(list('user', 'USER', 'Look only at this user.'), (users) =>
    users.length > 0 ? users : undefined,
  ),
  ignoreOwners: toggle(
    'ignore-owners',
    'The server does not run the admission plugin OwnerReferencesPermissionEnforcement.',
  ),
};

/** The audit logs that the operands name, as one stream of records. */
export class Logs implements AsyncIterable<AuditRecord> {
  /** The file of the latest record. */
  file = '';
  /** How many records there have been. */
  count = 0;

  /** The users who were asked for, and whom no record has named yet. */
  private readonly unseen: Set<string | undefined>;

  constructor(
    private readonly invocation: Invocation,
    users: readonly string[] = [],
  ) {
    this.unseen = new Set(users);
  }

  async *[Symbol.asyncIterator](): AsyncGenerator<AuditRecord> {
    const { files, operands, report, terminal } = this.invocation;
    const named = files.orStdin(operands);
    const skipped: string[] = [];
    for await (const path of files.list(named, [''])) {
      if (terminal.outputFault !== undefined) return;
      if (named.includes(path) || LOG_NAME.test(path)) yield* this.read(path);
      else skipped.push(path);
    }
    if (skipped.length > 0) {
      const message = `Files that are not named like a log were skipped: ${skipped.length}, such as ${skipped[0]}.`;
      report.add({
        code: 'files-skipped',
        severity: 'warning',
        path: [],
        message,
        hint: 'Name a file to have it read, or leave it out with --exclude.',
      });
    }
    for (const user of this.count > 0 ? this.unseen : []) {
      const message = `The input has no event of the user ${JSON.stringify(user)}.`;
      report.add({ code: 'event-missing', severity: 'error', path: [], message, hint: 'Check the name.' });
    }
    if (this.count === 0 && report.exitCode === 0) {
      report.add({
        code: 'event-missing',
        severity: 'warning',
        path: [],
        message: 'The input has no event.',
        hint: 'Check the paths.',
      });
    }
  }

  private async *read(path: string): AsyncGenerator<AuditRecord> {
    const { files, limits, report, terminal } = this.invocation;
    const [file, reader, start] = [nameOf(path), createAuditLogReader({ limits }), this.count];
    this.file = file;
    let warnings = 0;
    const take = ({ records, diagnostics }: AuditBatch): AuditRecord[] => {
      for (const diagnostic of diagnostics) if (++warnings <= MAX_WARNINGS) report.add(diagnostic, { file });
      this.count += records.length;
      for (const { attributes, impersonator, impersonation, trace } of this.unseen.size > 0 ? records : []) {
        const asked = trace.map((each) => each.attributes?.user.name);
        for (const name of [attributes.user.name, impersonator, impersonation?.user.name, ...asked])
          this.unseen.delete(name);
      }
      return records;
    };
    const bytes = path.toLowerCase().endsWith('.gz') ? createGunzip() : new PassThrough();
    // A stream that is closed with a write pending never calls back.
    let release = (_goesOn: boolean): void => undefined;
    bytes.once('close', () => release(false));
    const write = (chunk: Uint8Array): Promise<boolean> =>
      new Promise((resolve) => {
        release = resolve;
        bytes.write(chunk, (error) => resolve(!error));
      });
    files.stream(path, write).then(
      () => bytes.end(),
      (error) => bytes.destroy(error),
    );
    try {
      for await (const chunk of bytes) {
        yield* take(reader.read(chunk));
        terminal.progress(`${this.count - start} requests read from ${file}`);
        await terminal.flush();
        // The reader has left, so a line that is cut off here is no fault of the log.
        if (terminal.outputFault !== undefined) return;
      }
    } catch (error) {
      if (!(error instanceof Error && 'code' in error && String(error.code).startsWith('Z_'))) throw error;
      report.unreadable(
        file,
        'log-invalid',
        `It cannot be unpacked to its end: ${error.message}.`,
        'Copy the file again.',
      );
    }
    yield* take(reader.end());
    if (warnings > MAX_WARNINGS) {
      const message = `${warnings - MAX_WARNINGS} more warnings are not shown.`;
      report.add({ code: 'warnings-omitted', severity: 'warning', path: [], message }, { file });
    }
    if (this.count === start && warnings > 0) {
      report.unreadable(
        file,
        'log-invalid',
        'Nothing in it is an audit event.',
        'Give an audit log in JSON. If it is gzipped, its name must end in .gz.',
      );
    }
  }

  /** Whether there was nothing to go by. An empty draft or replay would read as "nothing is needed". */
  refuseIfEmpty(): boolean {
    if (this.count === 0) this.invocation.report.raise(EXIT.unreadable);
    return this.count === 0;
  }
}
