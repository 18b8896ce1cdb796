import type { ObjectRef } from '@pureplane/core';
import type { Unknown } from '../model/truth.js';
import type { Call } from './call.js';

/** The stage that answers a request. */
export type MeshStage =
  'gateway' | 'gateway-cors' | 'oathkeeper' | 'ext-authz' | 'sidecar-jwt' | 'sidecar-rbac' | 'workload';

/** How a request ends. */
export interface Outcome {
  readonly decidedBy: MeshStage | 'undetermined';
  readonly status: number | null;
  /** Put off, since an analysis explains few of the requests that it tries. */
  readonly explain: () => string;
  readonly object?: ObjectRef | undefined;
  /** Finds `object` where that takes as much work as the explanation. */
  readonly blame?: () => ObjectRef | undefined;
  readonly body?: string;
  readonly headers?: Readonly<Record<string, string>>;
  /** `namespace/name`, once a route or a Rule has picked one. */
  readonly service?: string;
  /** What the workload receives. */
  readonly delivered?: Call;
  /** The checks that accepted a token on the way, whatever happened afterwards. */
  readonly acceptedBy?: string;
}

/** The outcome of a request that hangs on a missing fact. */
export function undetermined({ unknown }: Unknown, object?: ObjectRef): Outcome {
  return {
    decidedBy: 'undetermined',
    status: null,
    object,
    explain: () => `The outcome depends on ${unknown}.`,
  };
}

/** Whether a stage ended the request, rather than passing something on. */
export function isOutcome(value: object): value is Outcome {
  return 'decidedBy' in value;
}

/** The missing fact that a field stands for. */
export function unmodelledField(field: string | undefined, where: string): Unknown | undefined {
  return field === undefined ? undefined : { unknown: `${field} in ${where}, which is not modelled` };
}
