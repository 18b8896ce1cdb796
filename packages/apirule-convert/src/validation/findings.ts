import {
  type Diagnostic,
  type FieldPath,
  formatPath,
  type Limits,
  type ObjectRef,
  printable,
} from '@pureplane/core';
import {
  CappedList,
  createReporter,
  type Hint,
  hint,
  hintMembers,
  OBJECTS,
  option,
  type Reporter,
} from '@pureplane/core/internal';
import type { Cluster, ClusterKind } from '../cluster/cluster.js';
import type { ApiRuleCode } from '../codes.js';

/** A finding of validation. */
export interface ValidationDiagnostic extends Diagnostic<ApiRuleCode> {
  /** How upstream's controller words a failure in the status. Its attribute need not be a real field. */
  upstream?: { attribute: string; message: string };
}

/** A field, and the attribute by which upstream names it if that is not simply its path. */
export interface Place {
  readonly path: FieldPath;
  readonly attribute?: string;
}

/** The attribute that upstream gives a place. */
export function attributeOf({ path, attribute }: Place): string {
  return attribute ?? `.${formatPath(path)}`;
}

/** A place further down, which upstream reaches by the same steps. */
export function below({ path, attribute }: Place, ...steps: FieldPath): Place {
  const deeper = [...path, ...steps];
  if (attribute === undefined) return { path: deeper };
  return {
    path: deeper,
    attribute:
      attribute + steps.map((step) => (typeof step === 'number' ? `[${step}]` : `.${step}`)).join(''),
  };
}

/** Collects the findings about one APIRule, in the order in which upstream checks. */
export class Findings {
  readonly cluster: Cluster;
  readonly #found: CappedList<ValidationDiagnostic>;
  readonly #object: ObjectRef;
  readonly #tellsSkipped: boolean;
  #told: Set<string> | undefined;

  constructor(object: ObjectRef, cluster: Cluster, limits: Limits, tellsSkipped: boolean) {
    this.#tellsSkipped = tellsSkipped;
    this.#found = new CappedList(limits);
    this.#object = object;
    this.cluster = cluster;
  }

  get diagnostics(): ValidationDiagnostic[] {
    return this.#found.items;
  }

  /** Whether any more failures of a kind would be left out. */
  isFull(code: ApiRuleCode): boolean {
    return this.#found.isFull({ code, severity: 'error' });
  }

  /** For findings that upstream does not have. */
  get report(): Reporter<ApiRuleCode> {
    return createReporter(this.#found, this.#object);
  }

  /** Records a failure in upstream's words, unless those are Go's and there are `own` ones. */
  fail(code: ApiRuleCode, place: Place, message: string, remedy: Hint, own = message): void {
    if (this.isFull(code)) return;
    const upstream = { attribute: attributeOf(place), message };
    this.#found.push({
      code,
      severity: 'error',
      message: printable(own),
      path: [...place.path],
      object: this.#object,
      ...hintMembers(remedy),
      upstream,
    });
  }

  /** Whether a subject comes up for the first time, so that many rules give one finding. */
  isFirst(subject: string): boolean {
    this.#told ??= new Set();
    return this.#told.size < this.#told.add(subject).size;
  }

  /** Reports a check as not run, once. */
  skip(check: string, path: FieldPath, reason: string, remedy: Hint): void {
    if (!this.#tellsSkipped || !this.isFirst(check)) return;
    this.report.info('check-not-run', path, `The ${check} check was not run, since ${reason}.`, remedy);
  }

  /** Whether all objects of a kind were given. If not, the check that needs them is reported as not run. */
  canCheck(check: string, kind: ClusterKind, path: FieldPath): boolean {
    const { objects } = this.cluster;
    if (objects.isListed(kind)) return true;
    if (!this.#tellsSkipped || this.#told?.has(check)) return false;
    const reason = objects.list(kind).length > 0 ? `some ${kind}s may be missing` : `no ${kind} was given`;
    const remedy = hint`Pass the cluster’s ${kind}s in ${OBJECTS}, or set ${option('complete')} if it has none.`;
    this.skip(check, path, reason, remedy);
    return false;
  }
}
