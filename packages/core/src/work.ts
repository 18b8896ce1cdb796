import type { Diagnostic, FieldPath } from './diagnostics/result.js';
import { type Limits, limitExceeded } from './limits.js';

/**
 * The work that one call may do. Every step that is worse than linear in its input is charged to it. A unit is
 * about one comparison of two short texts, so a call that spends the default takes a fraction of a second.
 * Counting instead of timing gives the same answer on every machine.
 */
export class WorkBudget {
  /** The units charged so far. */
  spent = 0;
  private readonly limits: Pick<Limits, 'maxWork'>;

  constructor(limits: Pick<Limits, 'maxWork'>) {
    this.limits = limits;
  }

  /** Whether the call has done more than it may. Its result is then unsound, and must be refused. */
  get isExhausted(): boolean {
    return this.spent > this.limits.maxWork;
  }

  /** Charges a step before it is taken, and says whether it may be. */
  charge(units: number): boolean {
    this.spent += units;
    return !this.isExhausted;
  }

  /** Charges for results as JSON. They may share a long text, which whoever prints them pays for each time. */
  chargeOutput(results: readonly object[], copies = 1): boolean {
    return (
      !this.isExhausted &&
      results.every((result) => this.charge((copies * JSON.stringify(result).length) / 4))
    );
  }

  /** The refusal of an exhausted call. `what` opens the sentence, such as `Ordering the rules`. */
  refusal(what: string, path: FieldPath = []): Diagnostic<'limit-exceeded'> {
    return limitExceeded(what, 'maxWork', this.limits, path);
  }
}
