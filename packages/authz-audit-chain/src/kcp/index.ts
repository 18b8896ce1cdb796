// kcp's authorizer, and the blocks from which such a chain is built.
export { type AuditDomains, buildAnnotations } from '../chain/annotations.js';
export {
  type AsyncGateCheck,
  type ChainOptions,
  createChain,
  type GateCheck,
  type GateRuling,
  gate,
  withAnonymization,
  withAudit,
  withReasonPrefix,
} from '../chain/blocks.js';
export {
  type AsyncKcpAuthorizer,
  createKcpAuthorizer,
  type KcpAuthorizer,
  type KcpAuthorizerOptions,
  type KcpMember,
} from './authorizer.js';
export { buildBootstrapPolicy } from './bootstrap.js';
export type { KcpProfile } from './names.js';
