export * from './audit/index.js';
export * from './kcp/index.js';
export * from './rbac/index.js';
