import {
  type CertificatePair,
  generateRsaKeyPair,
  type PlanWebhookCertificateOptions,
  planWebhookCertificate,
} from '@pureplane/apirule-convert/certificate';
import { formatPlan, unwrap } from '@pureplane/core';
import { applyPlan } from '../kubernetes/apply.js';
import { ApiError } from '../kubernetes/client.js';
import type { Context } from '../kubernetes/follow.js';
import { listObjects, type Query } from '../kubernetes/list.js';
import { type Loop, type Pass, startController } from '../kubernetes/loop.js';
import { NAMES } from './registration.js';

/** What to certify, and for how long. The defaults are those of `planWebhookCertificate`. */
export type CertificateOptions = Partial<
  Pick<
    PlanWebhookCertificateOptions,
    | 'dnsNames'
    | 'ipAddresses'
    | 'generateKeyPair'
    | `${'lifetime' | 'renewBefore' | 'propagation' | 'overlap'}Seconds`
  >
>;

const ADMISSION = 'admissionregistration.k8s.io';
const INPUTS: Query[] = [
  { group: '', kind: 'Secret', namespace: NAMES.namespace, name: NAMES.secret },
  { group: 'apps', kind: 'Deployment', namespace: NAMES.namespace, name: NAMES.deployment },
  { group: 'apiextensions.k8s.io', kind: 'CustomResourceDefinition', name: NAMES.crd },
  { group: ADMISSION, kind: 'MutatingWebhookConfiguration', name: NAMES.mutating },
  { group: ADMISSION, kind: 'ValidatingWebhookConfiguration', name: NAMES.validating },
];
const INIT_ATTEMPTS = 10;

/** The init step: gives the pair to serve, once it is in the Secret and every `caBundle` trusts it. */
export async function initCertificate(
  context: Context,
  options: CertificateOptions,
): Promise<CertificatePair> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await reconcile(context, options);
    } catch (error) {
      // Replicas that start together race for the Secret, and the losers adopt the winner's.
      if (!(error instanceof ApiError && error.isConflict) || attempt === INIT_ATTEMPTS) throw error;
    }
  }
}

/** Renews the certificate and repairs the bundles from now on. `serve` gets the right pair after each pass. */
export function keepCertificate(
  context: Context,
  options: CertificateOptions,
  serve: (pair: CertificatePair) => void,
): Promise<Loop> {
  return startController(context, INPUTS, async (pass) => serve(await reconcile(context, options, pass)));
}

async function reconcile(
  { client, log }: Context,
  options: CertificateOptions,
  pass?: Pass,
): Promise<CertificatePair> {
  const planned = await planWebhookCertificate(await listObjects(client, INPUTS), {
    generateKeyPair: generateRsaKeyPair,
    ...options,
    now: new Date(),
    namespace: NAMES.namespace,
    secretName: NAMES.secret,
    deploymentName: NAMES.deployment,
    crdName: NAMES.crd,
    webhookConfigurationNames: [NAMES.mutating, NAMES.validating],
  });
  const plan = unwrap(planned);
  pass?.report(planned.diagnostics);
  if (plan.actions.length > 0) log(`The certificate\n${formatPlan(plan)}`);
  await applyPlan(client, plan);
  pass?.requeueAfter(plan.requeueAfterSeconds);
  return plan.serve;
}
