import type { Diagnostic } from '@pureplane/core';
import { type ActionTarget, type FieldPath, type PatchAction, planPatch, refOf } from '@pureplane/core';
import {
  type ClusterObject,
  createReporter,
  decodeBase64,
  decodeUtf8,
  encodeBase64,
  hint,
  isRecord,
  option,
  valueAt,
} from '@pureplane/core/internal';
import { readCertificates } from './inspect.js';
import type { CertificateCode, Settings } from './settings.js';

/** One `caBundle`: where it is, and its PEM text. */
export interface Bundle {
  readonly object: ClusterObject;
  /** The path of the `clientConfig` that holds it. */
  readonly path: FieldPath;
  readonly pem: string;
}

/** A Secret that can never be written must not make the bundles grow with each attempt. */
const MAX_KEPT = 8;

const CRD_STANZA = [
  ['conversion', 'conversion'],
  ['webhook', 'conversion webhook'],
  ['clientConfig', 'client config for conversion webhook'],
] as const;

/** The text of a base64 field, or the empty string if it holds none. */
export function decodeText(encoded: unknown): string {
  const bytes = typeof encoded === 'string' ? decodeBase64(encoded) : undefined;
  return (bytes && decodeUtf8(bytes)) ?? '';
}

function bundleAt(object: ClusterObject, path: FieldPath): Bundle[] {
  const clientConfig = valueAt(object, path);
  return isRecord(clientConfig) ? [{ object, path, pem: decodeText(clientConfig.caBundle) }] : [];
}

/** The bundles of the CRD and of the admission configurations. */
export function findBundles(
  objects: readonly ClusterObject[],
  settings: Settings,
  diagnostics: Diagnostic<CertificateCode>[],
): Bundle[] {
  const crd = objects.findLast(
    ({ kind, metadata }) => kind === 'CustomResourceDefinition' && metadata.name === settings.crdName,
  );
  const path = ['spec', ...CRD_STANZA.map(([key]) => key)];
  const missing = CRD_STANZA.find((_, depth) => !isRecord(valueAt(crd, path.slice(0, depth + 2))));
  if (crd === undefined) {
    createReporter(diagnostics).warning(
      'crd-missing',
      [],
      'The CRD is not among the objects, so its caBundle is not kept.',
      hint`Pass the CRD, or set ${option('crdName')}.`,
    );
  } else if (missing) {
    const message = `can not add certificate into CRD: ${missing[1]} not found in APIRule CRD`;
    createReporter(diagnostics, refOf(crd)).error(
      'webhook-missing',
      path,
      message,
      'Add the conversion webhook to the CRD.',
    );
  }
  const configurations = objects.filter(
    ({ kind, metadata }) =>
      kind.endsWith('WebhookConfiguration') &&
      settings.webhookConfigurationNames.includes(metadata.name ?? ''),
  );
  return [
    ...(crd ? bundleAt(crd, path) : []),
    ...configurations.flatMap((object) =>
      Array.isArray(object.webhooks)
        ? object.webhooks.flatMap((_, index) => bundleAt(object, ['webhooks', index, 'clientConfig']))
        : [],
    ),
  ];
}

/** The certificates of a PEM text that have not expired, each as PEM. */
export function unexpired(pem: string, now: number): string[] {
  return readCertificates(pem).flatMap((facts) => (facts && facts.notAfter > now ? [facts.pem] : []));
}

/** A bundle that trusts the `chains`, and goes on trusting what it did: a running server may still present that. */
export function widen(bundle: string, chains: readonly string[], now: number): string {
  const needed = chains.flatMap((chain) => unexpired(chain, now));
  const kept = unexpired(bundle, now).filter((pem) => !needed.includes(pem));
  return [...new Set([...kept.slice(0, MAX_KEPT), ...needed])].join('');
}

/** One patch for each object that has a bundle other than `desired` makes of it. */
export function planBundles(
  bundles: readonly Bundle[],
  desired: (pem: string) => string,
): PatchAction<ActionTarget>[] {
  const edited = new Map<ClusterObject, ClusterObject>();
  for (const { object, path, pem } of bundles) {
    const wanted = desired(pem);
    if (wanted === pem) continue;
    const copy = edited.get(object) ?? structuredClone(object);
    edited.set(object, copy);
    const clientConfig = valueAt(copy, path);
    if (isRecord(clientConfig)) clientConfig.caBundle = encodeBase64(wanted);
  }
  return [...edited].flatMap(([object, copy]) => planPatch(object, copy) ?? []);
}
