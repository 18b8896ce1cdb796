import type { ObjectRef } from '@pureplane/core';
import type { Destination, Model } from '../model/model.js';
import type { Source } from '../model/resource.js';
import type { Cors } from '../model/routes.js';
import type { Unknown } from '../model/truth.js';
import type { Workload } from '../model/workloads.js';
import type { Call } from './call.js';
import type { World } from './world.js';

/** The stage that answers a request. */
export type MeshStage =
  'gateway' | 'gateway-cors' | 'oathkeeper' | 'ext-authz' | 'sidecar-jwt' | 'sidecar-rbac' | 'workload';

/** What a refusal holds against a caller's credentials. */
export type Lack = 'token-issuer-other' | 'token-key-other' | 'claim-missing' | 'authorizer-refuses';

/** Why a request ends as it does. */
export interface Explanation {
  readonly reason: string;
  /** What decided, or came nearest to allowing. */
  readonly source?: Source | undefined;
  readonly lack?: Lack | undefined;
  /** Completes "a token without …", where the token lacks a claim. */
  readonly without?: string | undefined;
}

/** Where a request arrives. */
export interface Target {
  readonly destination: Destination;
  readonly workload: Workload;
  /** The container's. */
  readonly port: number | undefined;
  /** What the Service calls that port, if it gives a name. Without the Pod, there is no number. */
  readonly portName?: string | undefined;
}

/** How a request ends. */
export interface Outcome {
  readonly decidedBy: MeshStage | 'undetermined';
  /** 0 is a connection that is refused or reset. */
  readonly status: number | null;
  /** Put off, since an analysis explains few of the requests that it tries. */
  readonly explain: () => Explanation;
  readonly body?: string | undefined;
  readonly headers?: Readonly<Record<string, string>> | undefined;
  /** Set once a route has picked a workload, even if its sidecar then refuses. */
  readonly target?: Target | undefined;
  /** What the workload receives. */
  readonly delivered?: Call | undefined;
  /** Where chance decides, by weights or among a Service's Pods, each way in which the request can end. */
  readonly branches?: readonly Branch[] | undefined;
  /** What an undetermined outcome depends on. */
  readonly unknown?: Unknown | undefined;
}

/** One way in which a request can end, with its share of the requests where weights give that. */
export interface Branch {
  readonly outcome: Outcome;
  readonly share: number | undefined;
}

/** One request's way through a model. */
export interface Journey {
  readonly model: Model;
  readonly world: World;
  /** The addresses of the client and of the gateway's Pod, if the request gives them. */
  readonly sourceIp: string | undefined;
  readonly gatewayIp: string | undefined;
  /** What is unread on the way. The request goes on as if it were harmless, and the answer is undetermined. */
  readonly doubts: Unknown[];
  /** What the answer takes to be absent, because it was not given. */
  readonly absences: Unknown[];
  /** The places in objects that steered the request, in order. */
  readonly trail: Source[];
  /** The CORS policy of the route taken. */
  cors: Cors | undefined;
}

/** The outcome of a request that hangs on a missing fact. */
export function undetermined(unknown: Unknown, source: Source | undefined = unknown.source): Outcome {
  return {
    decidedBy: 'undetermined',
    status: null,
    unknown: { ...unknown, source: unknown.source ?? source },
    explain: () => ({ reason: `The outcome depends on ${unknown.unknown}.`, source }),
  };
}

/** A proxy's own answer. */
export function answer(
  decidedBy: MeshStage,
  status: number,
  reason: () => string,
  source?: Source,
  body = '',
): Outcome {
  return { decidedBy, status, body, explain: () => ({ reason: reason(), source }) };
}

/** Whether a stage ended the request, rather than passing something on. */
export function isOutcome(value: object): value is Outcome {
  return 'decidedBy' in value;
}

/** Every way in which a request can end. */
export function branchesOf(outcome: Outcome): readonly Branch[] {
  return outcome.branches ?? [{ outcome, share: 1 }];
}

/** A change to each way in which a request can end. */
export function mapOutcome(outcome: Outcome, change: (one: Outcome) => Outcome): Outcome {
  const branches = outcome.branches?.map(({ outcome: one, share }) => ({ outcome: change(one), share }));
  return branches ? { ...change(outcome), branches } : change(outcome);
}

/** The outcome of a choice that is left to chance. `choice` completes "The outcome depends on …". */
export function oneOf(options: readonly Branch[], choice: () => string, source?: Source): Outcome {
  const [only] = options;
  if (only && options.length === 1) return only.outcome;
  const branches = options.flatMap(({ outcome, share }) =>
    branchesOf(outcome).map((inner) => ({
      outcome: inner.outcome,
      share: share && inner.share && share * inner.share,
    })),
  );
  const first = branches[0]?.outcome;
  const isAlike = first && branches.every(({ outcome }) => outcome.status === first.status);
  return { ...(isAlike ? first : undetermined({ unknown: choice() }, source)), branches };
}

/** The object that a place is in, as an answer names it. */
export function refAt(source: Source | undefined): ObjectRef | undefined {
  return source && { ...source.resource.ref };
}
