import { DEFAULT_LIMITS, type Limits } from '@pureplane/core';

/** Bounds on a simulation. Past the last two, an analysis goes on with probes and is not exhaustive. */
export interface SimulationLimits extends Limits {
  /** Paths in all AuthorizationPolicies together. */
  maxPolicyPaths: number;
  /** Size of the regular expressions and path templates of one object or host, in about RE2's instructions. */
  maxPatternSize: number;
  /** Characters in one request's path and headers. A longer one gets Envoy's 431. */
  maxRequestLength: number;
  /** Automaton steps to split one host's paths, for each 250 of its patterns. */
  maxAutomatonSteps: number;
  /** Requests tried in one analysis. The work of finding them is bounded in proportion. */
  maxCases: number;
}

/** The limits in force for a simulation unless a caller overrides them. */
export const DEFAULT_SIMULATION_LIMITS: Readonly<SimulationLimits> = /* @__PURE__ */ Object.freeze({
  ...DEFAULT_LIMITS,
  maxPolicyPaths: 200_000,
  maxPatternSize: 500_000,
  maxRequestLength: 60 * 1024,
  maxAutomatonSteps: 5_000_000,
  maxCases: 1_000_000,
});
