export type { CertificatePair } from './issue.js';
export { type GenerateKeyPair, generateRsaKeyPair, type KeyPair } from './keys.js';
export { type CertificatePlan, planWebhookCertificate } from './plan.js';
export type { CertificateCode, PlanWebhookCertificateOptions } from './settings.js';
