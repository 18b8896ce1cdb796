import { isRecord, valueAt } from '@pureplane/core/internal';
import type { Field, Infer } from '../schema/field.js';
import {
  SAVED_FIELDS_ANNOTATION,
  V1BETA1_SPEC_ANNOTATION,
  V2ALPHA1_RULES_ANNOTATION,
} from '../schema/names.js';
import { readField, startReading } from '../schema/read-field.js';
import type { RuleV2, SpecV1beta1 } from '../schema/types.js';
import { SPEC_V1BETA1 } from '../schema/v1beta1.js';
import { SPEC_V1BETA2 } from '../schema/v1beta2.js';
import { SPEC_V2 } from '../schema/v2.js';
import { annotationPath, type Context } from './context.js';
import { toGoJson } from './go-json.js';

/** Users store this format. A change needs a new number, and a reader for every older one. */
const FORMAT_VERSION = 1;

const SAVED_FIELDS = {
  type: 'object',
  properties: {
    version: { type: 'integer' },
    v1beta1: SPEC_V1BETA1,
    v1beta2: SPEC_V1BETA2,
    v2: SPEC_V2,
    /** Marks a view for which the saved copies had no room, so that it is never written back. */
    incomplete: { type: 'boolean' },
  },
} as const satisfies Field;

/** The content of our own annotation: for each version, the fields that the current one cannot show. */
export type SavedFields = Omit<Infer<typeof SAVED_FIELDS>, 'version'>;

function parse(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

function reportUnusable(key: string, { report }: Context): undefined {
  report.warning(
    'saved-copy-unusable',
    annotationPath(key),
    'The annotation is damaged or in an unknown format, so the live spec alone was converted.',
    'Check the result, and apply the original manifest again if something is missing.',
  );
  return undefined;
}

function readAnnotation<F extends Field>(key: string, field: F, context: Context): Infer<F> | undefined {
  const text = context.annotations[key];
  if (text === undefined) return undefined;
  const reading = startReading(context.limits, true, []);
  const value = readField(field, parse(text), reading);
  return value === undefined || reading.faults.items.length > 0 ? reportUnusable(key, context) : value;
}

/** The spec in upstream's `v1beta1-spec`. */
export function readSavedSpec(context: Context): SpecV1beta1 | undefined {
  return readAnnotation(V1BETA1_SPEC_ANNOTATION, SPEC_V1BETA1, context);
}

/** Writes upstream's `v1beta1-spec`, in which three keys are `null` when absent. */
export function writeSavedSpec(spec: SpecV1beta1, { annotations }: Context): void {
  const { host = null, service, gateway = null, corsPolicy, rules = null, timeout } = spec;
  annotations[V1BETA1_SPEC_ANNOTATION] = toGoJson({ host, service, gateway, corsPolicy, rules, timeout });
}

/** The rules in upstream's `v2alpha1-rules`. */
export function readSavedRules(context: Context): RuleV2[] | undefined {
  return readAnnotation(V2ALPHA1_RULES_ANNOTATION, SPEC_V2.properties.rules, context);
}

/** Writes upstream's `v2alpha1-rules`. */
export function writeSavedRules(rules: readonly RuleV2[], { annotations }: Context): void {
  annotations[V2ALPHA1_RULES_ANNOTATION] = toGoJson(rules);
}

/** The content of our own annotation, or `undefined` if there is none that this release can read. */
export function readSavedFields(context: Context): SavedFields | undefined {
  const saved = readAnnotation(SAVED_FIELDS_ANNOTATION, SAVED_FIELDS, context);
  if (saved === undefined) return undefined;
  const { version, ...fields } = saved;
  return version === FORMAT_VERSION ? fields : reportUnusable(SAVED_FIELDS_ANNOTATION, context);
}

/** Replaces entries of our own annotation, and removes it when none is left. One that is unreadable stays until then. */
export function updateSavedFields(
  before: SavedFields | undefined,
  changes: { [Key in keyof SavedFields]: SavedFields[Key] | undefined },
  { annotations }: Pick<Context, 'annotations'>,
): void {
  if (before === undefined && Object.values(changes).every((entry) => entry === undefined)) return;
  const { v1beta1, v1beta2, v2, incomplete } = { ...before, ...changes };
  if (incomplete || [v1beta1, v1beta2, v2].some(isRecord)) {
    annotations[SAVED_FIELDS_ANNOTATION] = toGoJson({
      version: FORMAT_VERSION,
      v1beta1,
      v1beta2,
      v2,
      incomplete,
    });
  } else {
    Reflect.deleteProperty(annotations, SAVED_FIELDS_ANNOTATION);
  }
}

/** Whether our annotation marks the object as an incomplete view. */
export function isMarkedIncomplete(annotations: Readonly<Record<string, string>> | undefined): boolean {
  const text = annotations?.[SAVED_FIELDS_ANNOTATION];
  return text?.includes('"incomplete"') === true && valueAt(parse(text), ['incomplete']) === true;
}
