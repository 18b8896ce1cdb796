import {
  DEFAULT_LIMITS,
  type Diagnostic,
  hasErrors,
  type Objects,
  type OwnerReference,
  type Plan,
  type PlannedAction,
  type Result,
} from '@pureplane/core';
import {
  type ClusterObject,
  checkOptions,
  createReporter,
  fail,
  formatTime,
  groupOf,
  hint,
  type KindFilter,
  option,
  type Reporter,
  readObjects,
  required,
  resolveLimits,
  stopOnUnread,
  succeed,
} from '@pureplane/core/internal';
import { namespaceOf } from '../model/ownership.js';
import { type Bundle, findBundles, planBundles, unexpired, widen } from './bundles.js';
import { inspectPair } from './inspect.js';
import { type CertificatePair, issuePair } from './issue.js';
import { planSecret, readSecret, type SecretState } from './secret.js';
import {
  BACKDATE_SECONDS,
  type CertificateCode,
  checkSettings,
  type PlanWebhookCertificateOptions,
  resolveSettings,
  type Settings,
} from './settings.js';

/** The writes for one pass, and what to do after them. It holds a private key: log it with `formatPlan` only. */
export interface CertificatePlan extends Plan<PlannedAction> {
  /** The pair to serve once the actions are applied. */
  serve: CertificatePair;
  /** When the certificate in the Secret is due for renewal. */
  renewAt: string;
  requeueAfterSeconds: number;
}

/** The Secret's state after this pass, and when its certificate ends. */
interface Outcome extends SecretState {
  notAfter: number;
}

const RECHECK_SECONDS = 3600;
const WANTED = [
  '/Secret',
  'apps/Deployment',
  'apiextensions.k8s.io/CustomResourceDefinition',
  'admissionregistration.k8s.io/MutatingWebhookConfiguration',
  'admissionregistration.k8s.io/ValidatingWebhookConfiguration',
];

const isWanted: KindFilter = (apiVersion, kind) => WANTED.includes(`${groupOf(apiVersion)}/${kind}`);

/**
 * Plans the webhook's certificate, for the init container and for every later pass. Give it the Secret (if there
 * is one), the Deployment, the CRD and the admission configurations. It issues, repairs and renews the certificate,
 * and keeps every `caBundle` right. Old and new CAs overlap, so no handshake fails during a rotation.
 *
 * @example
 * const plan = unwrap(await planWebhookCertificate(objects, { now, generateKeyPair: generateRsaKeyPair }));
 * for (const action of plan.actions) await apply(action);
 * server.setSecureContext(plan.serve);
 */
export async function planWebhookCertificate(
  objects: Objects,
  options: PlanWebhookCertificateOptions,
): Promise<Result<CertificatePlan, CertificateCode>> {
  checkOptions(options, { generateKeyPair: required() });
  const settings = resolveSettings(options);
  const read = stopOnUnread(readObjects(objects, isWanted, resolveLimits(DEFAULT_LIMITS, options.limits)));
  if (!read.ok) return read;
  const diagnostics: Diagnostic<CertificateCode>[] = read.diagnostics;
  checkSettings(settings, createReporter(diagnostics).error);
  if (hasErrors(diagnostics)) return fail(diagnostics);

  const { now, namespace, secretName, propagationSeconds, overlapSeconds } = settings;
  const report = createReporter(diagnostics, {
    apiVersion: 'v1',
    kind: 'Secret',
    namespace,
    name: secretName,
  });
  const find = (kind: string, name: string): ClusterObject | undefined =>
    read.value.findLast(
      (object) => object.kind === kind && object.metadata.name === name && namespaceOf(object) === namespace,
    );
  const secret = find('Secret', secretName);
  const bundles = findBundles(read.value, settings, diagnostics);
  const before = readSecret(secret);
  const outcome = await advance(before, bundles, settings, report);
  if (outcome === undefined) return fail(diagnostics);

  const { current, previous, rotatedAt, notAfter } = outcome;
  const write = planSecret(
    secret,
    outcome,
    ownerOf(find('Deployment', settings.deploymentName), report),
    settings,
  );
  if (secret?.immutable === true && current !== before.current) {
    report.error(
      'secret-immutable',
      ['immutable'],
      'The Secret needs a new certificate, but cannot be changed.',
      'Delete it, and plan again.',
    );
    return fail(diagnostics);
  }
  const patches = planBundles(bundles, (pem) =>
    rotatedAt === undefined ? current.cert : widen(pem, [previous?.cert ?? '', current.cert], now),
  );
  for (const { target } of current === before.current ? patches : []) {
    createReporter(diagnostics, target).info(
      'bundle-corrected',
      [],
      'The caBundle is brought into line with the Secret.',
    );
  }
  const switchAt = rotatedAt === undefined ? now : rotatedAt + propagationSeconds;
  const renewAt = notAfter - settings.renewBeforeSeconds;
  const events = [
    now + RECHECK_SECONDS,
    renewAt,
    ...(rotatedAt === undefined ? [] : [switchAt, switchAt + overlapSeconds]),
  ];
  const plan: CertificatePlan = {
    // Trust comes first: whoever reads the Secret after any of these actions finds its CA in every bundle.
    actions: write ? [...patches, write] : patches,
    serve: previous && now < switchAt ? previous : current,
    renewAt: formatTime(new Date(renewAt * 1000)),
    requeueAfterSeconds: Math.min(...events.filter((time) => time > now)) - now,
  };
  return succeed(plan, diagnostics);
}

/** Decides what the Secret is to hold after this pass. */
async function advance(
  before: SecretState,
  bundles: readonly Bundle[],
  settings: Settings,
  report: Reporter<CertificateCode>,
): Promise<Outcome | undefined> {
  const { now } = settings;
  const inspection = await inspectPair(before.current, settings);
  if (inspection.isUsable && now < inspection.notAfter - settings.renewBeforeSeconds) {
    return { ...(await continueRotation(before, bundles, settings)), notAfter: inspection.notAfter };
  }
  const at = ['data', 'tls.crt'];
  if (inspection.isUsable)
    report.info('certificate-renewed', at, 'The certificate ends soon. A new one is issued.');
  else
    report[inspection.code === 'certificate-missing' ? 'info' : 'warning'](
      inspection.code,
      at,
      `${inspection.message} A new one is issued.`,
    );
  const current = await issuePair(settings);
  if (current === undefined) {
    report.error(
      'key-generation-failed',
      [],
      'generateKeyPair failed, or gave no extractable WebCrypto RSA key pair.',
      'Pass generateRsaKeyPair.',
    );
    return undefined;
  }
  const previous =
    inspection.isUsable && inspection.notAfter > now + settings.propagationSeconds
      ? before.current
      : undefined;
  const overlaps = previous !== undefined || bundles.some(({ pem }) => unexpired(pem, now).length > 0);
  return {
    current,
    previous,
    rotatedAt: overlaps ? now : undefined,
    notAfter: now - BACKDATE_SECONDS + settings.lifetimeSeconds,
  };
}

async function continueRotation(
  { current, previous, rotatedAt }: SecretState,
  bundles: readonly Bundle[],
  settings: Settings,
): Promise<SecretState> {
  const { now, propagationSeconds, overlapSeconds } = settings;
  if (rotatedAt === undefined) return { current };
  const needed = unexpired(current.cert, now);
  const isPublished = bundles.every(({ pem }) => needed.every((certificate) => pem.includes(certificate)));
  // The wait starts again if another writer undid a bundle, or if the time cannot be true.
  const since = isPublished && rotatedAt <= now + BACKDATE_SECONDS ? rotatedAt : now;
  if (now >= since + propagationSeconds + overlapSeconds) return { current };
  const canServePrevious = previous !== undefined && (await inspectPair(previous, settings)).isUsable;
  return { current, previous: canServePrevious ? previous : undefined, rotatedAt: since };
}

function ownerOf(
  deployment: ClusterObject | undefined,
  report: Reporter<CertificateCode>,
): OwnerReference | undefined {
  const { name, uid } = deployment?.metadata ?? {};
  if (name && uid) return { apiVersion: 'apps/v1', kind: 'Deployment', name, uid };
  report.warning(
    'owner-missing',
    ['metadata', 'ownerReferences'],
    'The Deployment, with its uid, is not among the objects, so the owner reference is not kept.',
    hint`Pass the live Deployment, or set ${option('deploymentName')}.`,
  );
  return undefined;
}
