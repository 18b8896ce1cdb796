// Audit logs: read them, replay them against a policy, and draft roles from them.
export { type DraftRolesOptions, draftRoles } from './draft.js';
export { type AuditOptions, type AuditRecord, parseAuditEvent } from './event.js';
export { type AuditBatch, type AuditLogReader, createAuditLogReader, parseAuditLog } from './log.js';
export { type Flip, type Replay, type ReplayOptions, replayAuditLog } from './replay.js';
