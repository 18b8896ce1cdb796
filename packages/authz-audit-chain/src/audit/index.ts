// Audit logs: read them, replay them against a policy, and draft roles from them.
export { type DraftRolesOptions, draftRoles } from './draft.js';
export { parseAuditEvent } from './event.js';
export {
  type AuditSummary,
  type ExplainAuditLogOptions,
  type ExplainedRecord,
  explainAuditLog,
} from './explain.js';
export { formatAuditRecord, formatAuditSummary, formatFlip } from './format.js';
export { type AuditBatch, type AuditLogReader, createAuditLogReader, parseAuditLog } from './log.js';
export type { AuditOptions, AuditRecord, AuditRefusal } from './record.js';
export { type Flip, type Replay, type ReplayOptions, replayAuditLog } from './replay.js';
