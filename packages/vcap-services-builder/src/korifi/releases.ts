import { oneOf } from '@pureplane/core/internal';

/** A release of Korifi. */
export type KorifiVersion = '0.11' | '0.12' | '0.13' | '0.14' | '0.15' | '0.16' | '0.17' | '0.18';

/** What the releases that share one schema do with credentials. */
export interface Release {
  readonly versions: readonly KorifiVersion[];
  /** The field without which the server refuses an instance's spec. */
  readonly planField: 'plan_guid' | 'planGuid' | undefined;
  /** The field of a binding's status that names the mounted Secret. */
  readonly mountField: 'binding' | 'mountSecretRef';
  /** The one that names the JSON document. A release without it knows flat Secrets only. */
  readonly documentField: 'credentials' | 'envSecretRef' | undefined;
  /** Whether a binding's spec needs `type` and `parameters`. */
  readonly hasTypedBindings: boolean;
  /** Whether its controller copies a flat Secret to a JSON document by itself. */
  readonly migrates: boolean;
  /** Whether it mounts through ServiceBindings, so that a change of mount restarts the app. */
  readonly hasServiceBindings: boolean;
  /** Whether a ServiceBinding keeps a `type` or `provider` that the credentials no longer have. */
  readonly keepsMountSpec: boolean;
}

const row = (
  versions: KorifiVersion[],
  planField: Release['planField'],
  [mountField, documentField]: [Release['mountField'], Release['documentField']?],
  ...traits: ('hasTypedBindings' | 'migrates' | 'hasServiceBindings' | 'keepsMountSpec')[]
): Release => ({
  versions,
  planField,
  mountField,
  documentField,
  hasTypedBindings: traits.includes('hasTypedBindings'),
  migrates: traits.includes('migrates'),
  hasServiceBindings: traits.includes('hasServiceBindings'),
  keepsMountSpec: traits.includes('keepsMountSpec'),
});

/** Every release, oldest first. */
export const RELEASES: readonly Release[] = /* @__PURE__ */ (() => [
  row(['0.11'], undefined, ['binding'], 'hasServiceBindings'),
  row(['0.12'], undefined, ['binding', 'credentials'], 'hasServiceBindings', 'migrates', 'keepsMountSpec'),
  row(['0.13'], 'plan_guid', ['binding', 'credentials'], 'hasServiceBindings', 'migrates', 'keepsMountSpec'),
  row(['0.14'], 'plan_guid', ['binding', 'credentials'], 'hasServiceBindings', 'hasTypedBindings'),
  row(['0.15', '0.16', '0.17', '0.18'], 'planGuid', ['mountSecretRef', 'envSecretRef'], 'hasTypedBindings'),
])();

/** The releases that the option `korifi` takes, oldest first. */
export const KORIFI_VERSIONS: readonly KorifiVersion[] = /* @__PURE__ */ RELEASES.flatMap(
  ({ versions }) => versions,
);

/** The rule for an option that names a release. */
export const KORIFI: ReturnType<typeof oneOf> = /* @__PURE__ */ (() => oneOf(...KORIFI_VERSIONS))();

/** The row of a release whose name has been checked. */
export function releaseOf(version: KorifiVersion): Release {
  const release = RELEASES.find(({ versions }) => versions.includes(version));
  if (!release) throw new RangeError(`There is no Korifi ${version}.`);
  return release;
}
