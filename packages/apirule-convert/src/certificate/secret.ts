import { type OwnerReference, type PlannedAction, planPatch } from '@pureplane/core';
import { type ClusterObject, encodeBase64, formatTime, isRecord, valueAt } from '@pureplane/core/internal';
import { decodeText } from './bundles.js';
import type { CertificatePair } from './issue.js';
import type { Settings } from './settings.js';

// Users store this format. `tls.crt` and `tls.key` are upstream's; the rest is there only during a rotation.
const ROTATED_AT = 'apirule.pureplane/rotated-at';

/** What the Secret holds. A missing text is empty. */
export interface SecretState {
  current: CertificatePair;
  /** The pair that `current` replaced. */
  previous?: CertificatePair | undefined;
  /** When the bundles first trusted `current`, for as long as they trust anything else too. */
  rotatedAt?: number | undefined;
}

/** Reads the Secret, which may be missing or hold anything. */
export function readSecret(secret: ClusterObject | undefined): SecretState {
  const pair = (name: string): CertificatePair => ({
    cert: decodeText(valueAt(secret, ['data', `${name}.crt`])),
    key: decodeText(valueAt(secret, ['data', `${name}.key`])),
  });
  const time = secret?.metadata.annotations?.[ROTATED_AT] ?? '';
  // Without its zone, a time would be read in the machine's.
  const rotatedAt = /^[\d-]{10}T[\d:]{8}Z$/.test(time) ? Date.parse(time) / 1000 : Number.NaN;
  return {
    current: pair('tls'),
    previous: pair('previous'),
    rotatedAt: Number.isNaN(rotatedAt) ? undefined : rotatedAt,
  };
}

/** The write that gives the Secret a state and an owner. Whatever else it holds stays. */
export function planSecret(
  secret: ClusterObject | undefined,
  { current, previous, rotatedAt }: SecretState,
  owner: OwnerReference | undefined,
  { namespace, secretName }: Settings,
): PlannedAction | undefined {
  const { 'previous.crt': _cert, 'previous.key': _key, ...data } = isRecord(secret?.data) ? secret.data : {};
  for (const [name, pair] of Object.entries({ tls: current, previous })) {
    if (pair)
      Object.assign(data, {
        [`${name}.crt`]: encodeBase64(pair.cert),
        [`${name}.key`]: encodeBase64(pair.key),
      });
  }
  const { annotations: { [ROTATED_AT]: _time, ...annotations } = {}, ownerReferences = [] } =
    secret?.metadata ?? {};
  if (rotatedAt !== undefined) annotations[ROTATED_AT] = formatTime(new Date(rotatedAt * 1000));
  const needsOwner = owner !== undefined && !ownerReferences.some(({ uid }) => uid === owner.uid);
  const changes = {
    ...((secret?.metadata.annotations || rotatedAt !== undefined) && { annotations }),
    // A reference to an earlier Deployment of that name would never keep the Secret alive.
    ...(needsOwner && {
      ownerReferences: [
        ...ownerReferences.filter(({ kind, name }) => kind !== owner.kind || name !== owner.name),
        owner,
      ],
    }),
  };
  if (secret) return planPatch(secret, { ...secret, metadata: { ...secret.metadata, ...changes }, data });
  const metadata = {
    name: secretName,
    namespace,
    labels: { 'kyma-project.io/module': 'api-gateway' },
    ...changes,
  };
  return { type: 'create', object: { apiVersion: 'v1', kind: 'Secret', metadata, type: 'Opaque', data } };
}
