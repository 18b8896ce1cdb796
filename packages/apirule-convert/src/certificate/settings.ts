import type { InputCode, LimitOptions } from '@pureplane/core';
import { isDnsLabel, isDnsSubdomain, type Report } from '@pureplane/core/internal';
import { CRD_NAME, WEBHOOK_SERVICE } from '../schema/names.js';
import type { GenerateKeyPair } from './keys.js';

/** The code of any diagnostic of `planWebhookCertificate`. */
export type CertificateCode =
  | InputCode
  | 'bundle-corrected'
  | 'certificate-expired'
  | 'certificate-invalid'
  | 'certificate-missing'
  | 'certificate-name-wrong'
  | 'certificate-renewed'
  | 'crd-missing'
  | 'key-generation-failed'
  | 'key-mismatched'
  | 'owner-missing'
  | 'secret-immutable'
  | 'webhook-missing';

/** Options of `planWebhookCertificate`. The defaults are upstream's names and lifetimes. */
export interface PlanWebhookCertificateOptions extends LimitOptions {
  readonly now: Date;
  /** Called twice when a certificate is issued, and never otherwise. `generateRsaKeyPair` will do. */
  readonly generateKeyPair: GenerateKeyPair;
  /** The namespace of the Secret, the Service and the Deployment. By default kyma-system. */
  readonly namespace?: string | undefined;
  /** By default api-gateway-webhook-certificate. */
  readonly secretName?: string | undefined;
  /** By default api-gateway-webhook-service. */
  readonly serviceName?: string | undefined;
  /** The owner of the Secret. By default api-gateway-controller-manager. */
  readonly deploymentName?: string | undefined;
  /** The CRD whose conversion webhook gets the `caBundle`. By default APIRule's. */
  readonly crdName?: string | undefined;
  /** The admission configurations, of either kind, that get it too if they are among the objects. */
  readonly webhookConfigurationNames?: readonly string[] | undefined;
  /** The names to certify. By default `<serviceName>.<namespace>.svc`. */
  readonly dnsNames?: readonly string[] | undefined;
  /** The addresses to certify, for a webhook that is reached by URL. */
  readonly ipAddresses?: readonly string[] | undefined;
  /** Counted from an hour before `now`, which allows for clock skew. By default 90 days. */
  readonly lifetimeSeconds?: number | undefined;
  /** How long before its end a certificate is renewed. By default 14 days. */
  readonly renewBeforeSeconds?: number | undefined;
  /** How long the old pair is still served, while API servers learn of the new CA. By default 30. */
  readonly propagationSeconds?: number | undefined;
  /** How long after that the old CA stays trusted, for replicas that switch late. By default an hour. */
  readonly overlapSeconds?: number | undefined;
}

type Configurable = Omit<PlanWebhookCertificateOptions, 'now' | 'limits'>;

/** The options with their defaults. `now` is in whole seconds since the epoch, as all times here are. */
export type Settings = { [Key in keyof Configurable]-?: NonNullable<Configurable[Key]> } & { now: number };

/** How far the start of a certificate lies in the past. */
export const BACKDATE_SECONDS = 3600;

const DAY = 86_400;
/** The end of the year 9999, after which X.509 cannot write a time. */
const MAX_TIME = 253_402_300_799;

/** Fills in the defaults. */
export function resolveSettings(options: PlanWebhookCertificateOptions): Settings {
  const { namespace = WEBHOOK_SERVICE.namespace, serviceName = WEBHOOK_SERVICE.name } = options;
  return {
    now: options.now instanceof Date ? Math.floor(options.now.getTime() / 1000) : Number.NaN,
    generateKeyPair: options.generateKeyPair,
    namespace,
    serviceName,
    secretName: options.secretName ?? 'api-gateway-webhook-certificate',
    deploymentName: options.deploymentName ?? 'api-gateway-controller-manager',
    crdName: options.crdName ?? CRD_NAME,
    webhookConfigurationNames: options.webhookConfigurationNames ?? [
      'api-gateway-mutating-webhook-configuration',
      'api-gateway-validating-webhook-configuration',
    ],
    dnsNames: options.dnsNames ?? [`${serviceName}.${namespace}.svc`],
    ipAddresses: options.ipAddresses ?? [],
    lifetimeSeconds: options.lifetimeSeconds ?? 90 * DAY,
    renewBeforeSeconds: options.renewBeforeSeconds ?? 14 * DAY,
    propagationSeconds: options.propagationSeconds ?? 30,
    overlapSeconds: options.overlapSeconds ?? 3600,
  };
}

function isIpAddress(text: string): boolean {
  // The URL parser also takes shorthand such as 127.1, so an IPv4 address must come back as it was written.
  if (text.includes(':')) return /^[0-9a-f:]+$/i.test(text) && URL.canParse(`https://[${text}]`);
  return (
    /^[\d.]+$/.test(text) && URL.canParse(`https://${text}`) && new URL(`https://${text}`).hostname === text
  );
}

/** Reports the settings that would give an unusable certificate, or a new one on every pass. */
export function checkSettings(settings: Settings, error: Report<CertificateCode>): void {
  const {
    now,
    namespace,
    secretName,
    dnsNames,
    ipAddresses,
    lifetimeSeconds,
    renewBeforeSeconds,
    propagationSeconds,
    overlapSeconds,
  } = settings;
  const expect = (holds: boolean, option: string, expected: string): void => {
    if (!holds) error('input-invalid', [option], `The option ${option} is invalid.`, `Give ${expected}.`);
  };
  expect(now >= BACKDATE_SECONDS && now <= MAX_TIME, 'now', 'a valid Date');
  expect(isDnsLabel(namespace), 'namespace', 'the name of a namespace');
  expect(isDnsSubdomain(secretName), 'secretName', 'the name of a Secret');
  expect(
    dnsNames.every(isDnsSubdomain) && dnsNames.length + ipAddresses.length > 0,
    'dnsNames',
    'at least one lower-case DNS name',
  );
  expect(ipAddresses.every(isIpAddress), 'ipAddresses', 'IPv4 or IPv6 addresses');
  for (const [option, seconds] of Object.entries({
    renewBeforeSeconds,
    propagationSeconds,
    overlapSeconds,
  })) {
    expect(Number.isInteger(seconds) && seconds >= 0, option, 'a whole number of seconds, 0 or more');
  }
  const lastsUntilRenewal =
    Number.isInteger(lifetimeSeconds) && lifetimeSeconds > renewBeforeSeconds + BACKDATE_SECONDS;
  expect(
    lastsUntilRenewal && !(now + lifetimeSeconds > MAX_TIME),
    'lifetimeSeconds',
    'a whole number that exceeds renewBeforeSeconds by more than an hour',
  );
}
