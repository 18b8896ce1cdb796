export { formatDiagnostic, formatPath, formatRef, unwrap } from './diagnostics/format.js';
export { rewordHint } from './diagnostics/hint.js';
export type {
  Diagnostic,
  FieldPath,
  HintOption,
  InputCode,
  Position,
  Result,
  Severity,
} from './diagnostics/result.js';
export { hasErrors } from './diagnostics/result.js';
export type { JsonObject, JsonValue } from './json/value.js';
export { DEFAULT_LIMITS, type LimitOptions, type Limits } from './limits.js';
export type {
  KubernetesObject,
  NewObject,
  NewObjectMeta,
  ObjectLike,
  ObjectMeta,
  ObjectRef,
  OwnerReference,
} from './objects/object.js';
export { refOf } from './objects/object.js';
export {
  type IndexObjectsOptions,
  indexObjects,
  type ObjectIndex,
  type Objects,
} from './objects/object-index.js';
export { type GuardOptions, type PlanPatchOptions, planDelete, planPatch } from './plans/actions.js';
export { formatPlan } from './plans/format.js';
export type {
  Action,
  ActionTarget,
  CreateAction,
  DeleteAction,
  Operation,
  PatchAction,
  Plan,
  PlannedAction,
} from './plans/plan.js';
export { targetOf } from './plans/target.js';
export { printable } from './text/printable.js';
