import type { Diagnostic, FieldPath } from '@pureplane/core';
import type { ClusterObject, Hint } from '@pureplane/core/internal';
import type { KorifiInstance } from '@pureplane/vcap-services-builder/internal';
import type { MigrationCode } from '../codes.js';

/** What an instance offers its bindings once the plan so far is applied. */
export interface InstanceState {
  instance: KorifiInstance;
  /** The value of `status.credentials.name`. */
  credentialsName: string | undefined;
  /** The document in that Secret, unless it is unreadable or not to be trusted. */
  json: string | undefined;
  /** Whether `spec.secretName` names that document, so that the legacy Secret no longer counts. */
  isSwitched: boolean;
}

/** Why something cannot be done, before it is known which object to report it on. */
export interface Obstacle {
  code: MigrationCode;
  path: FieldPath;
  message: string;
  hint: Hint;
}

/** The Secret that an instance's spec names. It has `json` exactly when it has no obstacles. */
export type Source =
  | { format: 'legacy' | 'document'; secret: ClusterObject; json: string | undefined; obstacles: Obstacle[] }
  | { format: 'missing' | 'unreadable' | 'ambiguous'; json: undefined; obstacles: Obstacle[] };

/** The hint of a finding that is passed on, with the options that it names. */
export function hintOf({ hint = '', options }: Diagnostic): Hint {
  return options ? { hint, options } : hint;
}
