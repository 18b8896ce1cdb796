import type { HintOption, LimitOptions } from '@pureplane/core';
import { FLAG, listOf, type OptionRules, oneOf } from '@pureplane/core/internal';
import type { KorifiVersion } from '@pureplane/vcap-services-builder';
import { KORIFI } from '@pureplane/vcap-services-builder/internal';
import type { MigrationLimits } from './limits.js';

/** `copy` restarts nothing, `switch` restarts the apps that mount a legacy Secret, and `cleanup` deletes those Secrets. */
export type MigrationPhase = 'copy' | 'switch' | 'cleanup';

/** The kinds whose absence from the objects can be stated as a fact. */
export type ListedKind = 'Pod' | 'StatefulSet' | 'CFServiceInstance' | 'CFServiceBinding' | 'ServiceBinding';

/** How credentials are written, in a migration and in an update alike. */
export interface WriteOptions extends LimitOptions<MigrationLimits> {
  /** The release that the cluster runs. By default its CRDs tell, if they are among the objects, or else the objects do. */
  readonly korifi?: KorifiVersion | undefined;
  /**
   * By default `exact`. With `korifi`, binding Secrets and VCAP_SERVICES get the bytes that Korifi's
   * controllers write, rounded numbers included, so that the two never rewrite each other's work.
   */
  readonly encoding?: 'exact' | 'korifi' | undefined;
  /** Give no file to a key that a Secret cannot hold. By default such a key blocks the binding. */
  readonly skipInvalidKeys?: boolean | undefined;
}

/** How legacy Secrets are read. Pass the same on every call until the instance is switched. */
export interface MigrationOptions extends WriteOptions {
  /**
   * What becomes of a value that is not UTF-8. By default it blocks the instance. `base64` encodes it, and
   * `replace` turns each bad byte into U+FFFD, as Korifi does.
   */
  readonly binaryValues?: 'block' | 'base64' | 'replace' | undefined;
  /** How to read a Secret that has `credentials` and other keys too. By default it blocks the instance. */
  readonly ambiguousSecrets?: 'block' | 'legacy' | 'document' | undefined;
  /** Leave `"type":"user-provided"` out of the copy. Korifi may have added it, but so may the user. */
  readonly dropAddedType?: boolean | undefined;
  /** The kinds that you listed in full, so that finding none of them means that there are none. */
  readonly listed?: readonly ListedKind[] | undefined;
}

/** What each of the {@link WriteOptions} may be. */
export const WRITE_RULES: OptionRules<WriteOptions> = /* @__PURE__ */ (() => ({
  korifi: KORIFI,
  encoding: oneOf('exact', 'korifi'),
  skipInvalidKeys: FLAG,
}))();

/** What each of the {@link MigrationOptions} may be. */
export const MIGRATION_RULES: OptionRules<MigrationOptions> = /* @__PURE__ */ (() => ({
  ...WRITE_RULES,
  binaryValues: oneOf('block', 'base64', 'replace'),
  ambiguousSecrets: oneOf('block', 'legacy', 'document'),
  dropAddedType: FLAG,
  listed: listOf(oneOf('Pod', 'StatefulSet', 'CFServiceInstance', 'CFServiceBinding', 'ServiceBinding')),
}))();

/** The phase `switch`, as a hint names it. */
export const SWITCH: HintOption = { name: 'phase', value: 'switch', words: "the phase 'switch'" };
