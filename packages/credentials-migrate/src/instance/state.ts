import type { KorifiInstance } from '@pureplane/vcap-services-builder/internal';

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
