import type { Hint } from '@pureplane/core/internal';
import type { UpstreamDefectCode } from '../../codes.js';

/** One point at which upstream decides otherwise than we do. A revision's row says which of them it has. */
export interface Defect<Subject, Decision> {
  readonly code: UpstreamDefectCode;
  /** Completes "Upstream's controller …". */
  readonly flaw: string;
  /** What we do instead, as a sentence. */
  readonly instead: string;
  /** How to write the manifest so that upstream's controller gets it right too. */
  readonly remedy: Hint;
  /** Set if it changes no request, so that it is worth a warning only where it is reproduced. */
  readonly isQuiet?: true;
  /** Upstream's decision, given ours. */
  upstream(ours: Decision, subject: Subject): Decision;
}

/** What upstream's decisions depend on in a rule. */
export interface SeenRule {
  readonly index: number;
  readonly path: string;
  readonly methods: readonly string[];
  readonly routesAnyMethod: boolean;
  readonly access: { readonly via: string; readonly jwt?: unknown };
}

/** What they depend on in a whole APIRule. */
export interface SeenSpec {
  readonly translator: 'ory' | 'istio-classic' | 'v2';
  readonly rules: readonly SeenRule[];
}
