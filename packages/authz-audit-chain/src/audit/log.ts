import type { Diagnostic, Result } from '@pureplane/core';
import { fail, isRecord, limitExceeded, resolveLimits, succeed } from '@pureplane/core/internal';
import type { AuthzCode } from '../model/codes.js';
import { type AuthzLimits, DEFAULT_AUTHZ_LIMITS } from '../model/limits.js';
import { type AuditOptions, type AuditRecord, parseAuditEvent } from './event.js';
import { type Frame, Framer } from './framing.js';
import { LineSplitter } from './lines.js';

/** The requests that ended in one part of a log, and warnings about what was skipped there. */
export interface AuditBatch {
  records: AuditRecord[];
  diagnostics: Diagnostic<AuthzCode>[];
}

/** Reads a log of any size in bounded memory. */
export interface AuditLogReader {
  /** Takes the next part of the log, cut anywhere. A line that is fed alone needs its `\n`. */
  read(chunk: string | Uint8Array): AuditBatch;
  /** Ends the log, and gives the requests that were still open, such as watches. */
  end(): AuditBatch;
}

const OPEN_STAGES = ['RequestReceived', 'ResponseStarted'];

function warningAt(line: number, diagnostic: Omit<Diagnostic<AuthzCode>, 'severity'>): Diagnostic<AuthzCode> {
  return {
    ...diagnostic,
    severity: 'warning',
    message: `At line ${line}: ${diagnostic.message}`,
    position: { line, column: 1 },
  };
}

function describeFault(
  fault: 'syntax' | 'unfinished' | 'size',
  limits: AuthzLimits,
): Omit<Diagnostic<AuthzCode>, 'severity'> {
  if (fault === 'size') return limitExceeded('An event was skipped, since it', 'maxInputBytes', limits);
  const message =
    fault === 'syntax' ? 'Skipped, since it is not JSON.' : 'The value that starts here is cut off.';
  return {
    code: 'line-invalid',
    path: [],
    message,
    hint: 'Give one event a line, indented events, or an EventList.',
  };
}

/** The events of a list, or the value itself. */
function eventsOf(value: unknown): readonly unknown[] {
  if (Array.isArray(value)) return value;
  if (!isRecord(value)) return [value];
  if (Array.isArray(value.items)) return value.items;
  return value.kind === 'EventList' && value.items == null ? [] : [value];
}

/**
 * A reader of audit logs: JSON Lines or an EventList, in UTF-8 or UTF-16. Each request gives one record, from
 * its last event. A bad line is reported and skipped.
 *
 * @example
 * const reader = createAuditLogReader();
 * for await (const chunk of stream) for (const record of reader.read(chunk).records) show(record);
 * for (const record of reader.end().records) show(record);
 */
export function createAuditLogReader(options: AuditOptions = {}): AuditLogReader {
  const limits = resolveLimits(DEFAULT_AUTHZ_LIMITS, options.limits);
  const eventOptions = { domains: options.domains, limits: options.limits };
  const [splitter, framer] = [new LineSplitter(limits.maxInputBytes), new Framer(limits.maxInputBytes)];
  const open = new Map<string, AuditRecord>();

  const settle = (record: AuditRecord, line: number, { records, diagnostics }: AuditBatch): void => {
    // A client can choose its audit ID, so the ID alone would let one request hide another.
    const key = `${record.auditID} ${record.time}`;
    open.delete(key);
    if (record.auditID !== '' && OPEN_STAGES.includes(record.stage)) open.set(key, record);
    else records.push(record);
    if (open.size <= limits.maxOpenRequests) return;
    const exceeded = limitExceeded('The number of open requests', 'maxOpenRequests', limits);
    diagnostics.push(
      warningAt(line, {
        ...exceeded,
        message: `${exceeded.message} They are given as they stand, and may come again.`,
      }),
    );
    flush(records);
  };
  const flush = (records: AuditRecord[]): void => {
    for (const record of open.values()) records.push(record);
    open.clear();
  };
  const consume = (frames: readonly Frame[], batch: AuditBatch): void => {
    for (const frame of frames) {
      const { line } = frame;
      if ('fault' in frame) {
        batch.diagnostics.push(warningAt(line, describeFault(frame.fault, limits)));
        continue;
      }
      if (frame.hasReplacement) {
        const message =
          'It holds U+FFFD, the mark of bytes that could not be decoded, so a name may be wrong.';
        batch.diagnostics.push(
          warningAt(line, { code: 'encoding-invalid', path: [], message, hint: 'Save the log as UTF-8.' }),
        );
      }
      for (const event of eventsOf(frame.value)) {
        const read = parseAuditEvent(event, eventOptions);
        if (read.ok) settle({ ...read.value, line }, line, batch);
        for (const fault of read.diagnostics) {
          batch.diagnostics.push(
            warningAt(line, { ...fault, message: `${fault.message} The event was skipped.` }),
          );
        }
      }
    }
  };
  return {
    read: (chunk) => {
      const batch: AuditBatch = { records: [], diagnostics: [] };
      if (typeof chunk !== 'string' && !(chunk instanceof Uint8Array)) {
        batch.diagnostics.push({
          code: 'input-invalid',
          severity: 'error',
          path: [],
          message: 'Expected text or bytes.',
        });
      } else {
        for (const line of splitter.push(chunk)) consume(framer.push(line), batch);
      }
      return batch;
    },
    end: () => {
      const batch: AuditBatch = { records: [], diagnostics: [] };
      for (const line of splitter.end()) consume(framer.push(line), batch);
      consume(framer.end(), batch);
      flush(batch.records);
      return batch;
    },
  };
}

/**
 * Reads a whole audit log, as {@link createAuditLogReader} does. It fails only if there is something in the
 * input and none of it is an audit event.
 *
 * @example
 * for (const { trace } of unwrap(parseAuditLog(text))) console.log(formatTrace(trace));
 */
export function parseAuditLog(
  input: string | Uint8Array,
  options: AuditOptions = {},
): Result<AuditRecord[], AuthzCode> {
  const reader = createAuditLogReader(options);
  const batches = [reader.read(input), reader.end()];
  const records = batches.flatMap((batch) => batch.records);
  const diagnostics = batches.flatMap((batch) => batch.diagnostics);
  if (records.length > 0 || diagnostics.length === 0) return succeed(records, diagnostics);
  return fail(diagnostics.map((diagnostic) => ({ ...diagnostic, severity: 'error' })));
}
