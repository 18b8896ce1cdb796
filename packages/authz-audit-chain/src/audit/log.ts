import type { Diagnostic, Result } from '@pureplane/core';
import {
  CappedList,
  capDiagnostics,
  fail,
  hint,
  hintMembers,
  limitExceeded,
  limitOption,
  resolveLimits,
  succeed,
} from '@pureplane/core/internal';
import { type AuthzCode, invalid } from '../model/codes.js';
import { type AuthzLimits, DEFAULT_AUTHZ_LIMITS } from '../model/limits.js';
import { readEvent, settingsOf } from './event.js';
import { type Fault, type Frame, Framer } from './framing.js';
import { LineSplitter } from './lines.js';
import type { AuditOptions, AuditRecord } from './record.js';
import { entriesOf } from './vendors.js';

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

/** A batch that is being collected. */
interface OpenBatch {
  readonly records: AuditRecord[];
  readonly diagnostics: CappedList<Diagnostic<AuthzCode>>;
}

const OPEN_STAGES = ['RequestReceived', 'ResponseStarted'];

/** How much of a log that is given whole is read between two looks at the limits. */
const SLICE_LENGTH = 65_536;

/**
 * A reader of audit logs: JSON Lines, an EventList or an export of EKS, AKS or GKE, in UTF-8 or UTF-16. Each request gives one record, from
 * its last event. A bad line is reported and skipped.
 *
 * @example
 * const reader = createAuditLogReader();
 * for await (const chunk of stream) for (const record of reader.read(chunk).records) show(record);
 * for (const record of reader.end().records) show(record);
 */
export function createAuditLogReader(options: AuditOptions = {}): AuditLogReader {
  const settings = settingsOf(options);
  const { limits } = settings;
  const [splitter, framer] = [new LineSplitter(limits.maxInputBytes), new Framer(limits)];
  const open = new Map<string, AuditRecord>();
  // Joining a key for each event is slow, so that waits until an ID has been used twice.
  let reused = 0;

  const warn = ({ diagnostics }: OpenBatch, line: number, fault: Fault, effect = ''): void => {
    const message = `At line ${line}: ${fault.message}${effect && ` ${effect}`}`;
    diagnostics.push({ ...fault, severity: 'warning', message, position: { line, column: 1 } });
  };
  const settle = (record: AuditRecord, line: number, batch: OpenBatch): void => {
    const { records } = batch;
    record.line = line;
    // A failed authentication is logged once, as a response that has started.
    const isOpen = record.auditID !== '' && OPEN_STAGES.includes(record.stage) && record.responseCode !== 401;
    if (!isOpen) records.push(record);
    if (!isOpen && open.size === 0) return;
    // A client can choose its audit ID, so the ID alone would let one request hide another.
    const isReused = (open.get(record.auditID) ?? record).time !== record.time;
    const longKey = isReused || reused > 0 ? `${record.auditID} ${record.time}` : '';
    const key = isReused || open.has(longKey) ? longKey : record.auditID;
    if (isReused) reused++;
    open.delete(key);
    if (isOpen) open.set(key, record);
    if (open.size <= limits.maxOpenRequests) return;
    const exceeded = limitExceeded('The number of open requests', 'maxOpenRequests', limits);
    warn(batch, line, exceeded, 'They are given as they stand, and may come again.');
    flush(records);
  };
  const flush = (records: AuditRecord[]): void => {
    for (const record of open.values()) records.push(record);
    open.clear();
  };
  const take = (frames: readonly Frame[], batch: OpenBatch): void => {
    for (const frame of frames) {
      const { line } = frame;
      if ('fault' in frame) {
        warn(batch, line, frame.fault);
        continue;
      }
      if (frame.hasReplacement) {
        const message =
          'It holds U+FFFD, the mark of bytes that could not be decoded, so a name may be wrong.';
        warn(batch, line, { code: 'encoding-invalid', path: [], message, hint: 'Save the log as UTF-8.' });
      }
      const events = entriesOf(frame.value);
      if (events.length > limits.maxResults) {
        warn(batch, line, limitExceeded('The list was skipped, since it', 'maxResults', limits));
        continue;
      }
      for (const event of events) {
        const read = readEvent(event, settings);
        if (Array.isArray(read)) for (const fault of read) warn(batch, line, fault, 'The event was skipped.');
        else settle(read, line, batch);
      }
    }
  };
  const collect = (fill: (batch: OpenBatch) => void): AuditBatch => {
    const batch: OpenBatch = { records: [], diagnostics: new CappedList(limits) };
    fill(batch);
    return { records: batch.records, diagnostics: batch.diagnostics.items };
  };
  return {
    read: (chunk) =>
      typeof chunk === 'string' || chunk instanceof Uint8Array
        ? collect((batch) => {
            for (const line of splitter.push(chunk)) take(framer.push(line), batch);
          })
        : { records: [], diagnostics: invalid('Expected text or bytes.').diagnostics },
    end: () =>
      collect((batch) => {
        for (const line of splitter.end()) take(framer.push(line), batch);
        take(framer.end(), batch);
        flush(batch.records);
      }),
  };
}

function* batchesOf(input: string | Uint8Array, reader: AuditLogReader): Generator<AuditBatch> {
  if (typeof input !== 'string' && !(input instanceof Uint8Array)) return yield reader.read(input);
  for (let start = 0; start < input.length; start += SLICE_LENGTH)
    yield reader.read(input.slice(start, start + SLICE_LENGTH));
  yield reader.end();
}

/**
 * Reads a whole audit log, as {@link createAuditLogReader} does. It fails if there is something in the
 * input and none of it is an audit event, or past `maxResults` records or `maxDiagnostics` warnings.
 *
 * @example
 * for (const { trace } of unwrap(parseAuditLog(text))) console.log(formatTrace(trace));
 */
export function parseAuditLog(
  input: string | Uint8Array,
  options: AuditOptions = {},
): Result<AuditRecord[], AuthzCode> {
  const limits = resolveLimits(DEFAULT_AUTHZ_LIMITS, options.limits);
  const { records, diagnostics }: AuditBatch = { records: [], diagnostics: [] };
  const refuse = (what: string, limit: keyof AuthzLimits): Result<never, AuthzCode> => {
    const remedy = hintMembers(hint`Read the log in parts, or raise ${limitOption(limit)}.`);
    return fail([
      { ...limitExceeded(what, limit, limits), ...remedy },
      ...capDiagnostics(diagnostics, limits),
    ]);
  };
  for (const batch of batchesOf(input, createAuditLogReader(options))) {
    for (const record of batch.records) records.push(record);
    for (const diagnostic of batch.diagnostics) diagnostics.push(diagnostic);
    if (records.length > limits.maxResults) return refuse('The number of records', 'maxResults');
    if (diagnostics.length >= limits.maxDiagnostics)
      return refuse('The number of warnings', 'maxDiagnostics');
  }
  if (records.length > 0 || diagnostics.length === 0) return succeed(records, diagnostics);
  return fail(diagnostics.map((diagnostic) => ({ ...diagnostic, severity: 'error' })));
}
