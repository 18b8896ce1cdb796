import {
  LOST_AUTHENTICATION,
  LOST_AUTHENTICATION_IN_ERA,
  MISSED_NATIVE_SIDECAR,
  MISSING_POLICY,
  MISSING_POLICY_IN_ERA,
  UNSTABLE_SELECTOR,
} from './policies.js';
import { REROUTING_MUTATOR } from './routes.js';

/** All that one controller does differently from another. */
export interface Traits {
  /** Whether it serves v2alpha1 and v2. */
  readonly knowsV2: boolean;
  /** How it labels its objects: with `<name>.<namespace>` in one label, or with two and a hashed namespace. */
  readonly labels: 'joined' | 'split';
  /** How it finds rules whose paths conflict. */
  readonly pathConflicts: 'exact' | 'upstream';
  /** Whether it has upstream's defects. If not, they are only reported. */
  readonly hasDefects: boolean;
  /** Whether it takes the steps off Oathkeeper only on a cluster that may still use v1beta1. */
  readonly maySkipSteps: boolean;
  /** The defects that are neither reproduced nor reported. */
  readonly lacks: readonly object[];
}

/** The revisions of upstream's controller that can be emulated. To add one, add its row. */
export const REVISIONS = {
  'v1beta2-era': {
    knowsV2: false,
    labels: 'joined',
    pathConflicts: 'upstream',
    hasDefects: true,
    maySkipSteps: false,
    lacks: [LOST_AUTHENTICATION, MISSING_POLICY, UNSTABLE_SELECTOR],
  },
  '3.10': {
    knowsV2: true,
    labels: 'split',
    pathConflicts: 'upstream',
    hasDefects: true,
    maySkipSteps: true,
    lacks: [LOST_AUTHENTICATION_IN_ERA, MISSED_NATIVE_SIDECAR, MISSING_POLICY_IN_ERA, REROUTING_MUTATOR],
  },
} as const satisfies Record<string, Traits>;

/** A revision of upstream's controller: the last with v1beta2, of June 2024, or release 3.10. */
export type UpstreamRevision = keyof typeof REVISIONS;

/** Ours can take over from the latest revision, and reports where that one would differ. */
const OURS: Traits = /* @__PURE__ */ (() => ({
  ...REVISIONS['3.10'],
  pathConflicts: 'exact',
  hasDefects: false,
  maySkipSteps: false,
}))();

/** The traits of a revision, or without one our own. */
export function traitsOf(revision: UpstreamRevision | undefined): Traits {
  return revision === undefined ? OURS : REVISIONS[revision];
}
