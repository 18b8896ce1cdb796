import {
  type Diagnostic,
  type FieldPath,
  type KubernetesObject,
  type ObjectRef,
  refOf,
} from '@pureplane/core';
import { isKubernetesObject, isRecord } from '@pureplane/core/internal';
import type { ApiRuleCode } from '../codes.js';
import { migrateApiRule } from '../migration/migrate.js';
import type { MigrateApiRuleOptions } from '../migration/options.js';
import { API_GROUP, isV2Family, KIND, parseApiVersion } from '../schema/versions.js';
import { isMasked, standIn, type Templates } from './templates.js';
import type { Lineage } from './yaml-edit.js';

/** The codes of a migration of files, which include those of a migration of objects. */
export type EditCode = ApiRuleCode | 'edit-failed' | 'patch-unmigratable' | 'template-unmigratable';

/** A masked APIRule as it is written, and as it is to be. */
export interface Draft {
  readonly before: KubernetesObject;
  readonly after: KubernetesObject;
  readonly ruleMap: readonly (readonly number[])[];
}

/** The migration of one masked APIRule. Without a `draft` it has failed. */
export interface Attempt {
  readonly draft?: Draft;
  /** Both forms as objects that can be translated: a template's values are made up. */
  readonly objects?: { readonly before: KubernetesObject; readonly after: KubernetesObject };
  readonly diagnostics: Diagnostic<EditCode>[];
}

/** The options for one APIRule. */
export type OptionsFor = (apiRule: ObjectRef) => MigrateApiRuleOptions;

/** The keys of v2 that take the place of older ones. */
export const RENAMED: NonNullable<Lineage['renamed']> = {
  hosts: 'host',
  noAuth: 'accessStrategies',
  jwt: 'accessStrategies',
  extAuth: 'accessStrategies',
  request: 'mutators',
};

export const TEMPLATE_HINT =
  'Edit the template by hand. To see the v2 form, render it and migrate the output.';

/** Whether a value says that it is an APIRule, of whichever version. */
export function isApiRule(value: unknown): value is KubernetesObject {
  return (
    isKubernetesObject(value) &&
    value.kind === KIND &&
    (value.apiVersion.startsWith(API_GROUP) || isMasked(value.apiVersion))
  );
}

/** For each new rule, the index of the old one. */
export function originsOf(ruleMap: Draft['ruleMap']): number[] {
  const origins: number[] = [];
  for (const [old, indices] of ruleMap.entries()) for (const index of indices) origins[index] = old;
  return origins;
}

/** A masked object's reference, in the words of its template. */
export function writtenRefOf(object: KubernetesObject, templates: Templates): ObjectRef {
  const ref = refOf(object);
  const namespace = ref.namespace && templates.unmask(ref.namespace);
  return { ...ref, name: templates.unmask(ref.name), ...(namespace && { namespace }) };
}

/** Migrates a masked APIRule. `isTemplate` says that its document has actions, which may stand for whole lines. */
export function attempt(
  before: KubernetesObject,
  isTemplate: boolean,
  templates: Templates,
  options: MigrateApiRuleOptions,
): Attempt {
  const object = writtenRefOf(before, templates);
  const named = (found: Diagnostic<EditCode>): Diagnostic<EditCode> => ({
    ...found,
    object,
    message: templates.unmask(found.message),
  });
  if (!isTemplate) {
    const result = migrateApiRule(before, options);
    if (!result.ok) return result;
    const isDone =
      before.apiVersion === result.value.apiVersion &&
      result.diagnostics.some(({ code }) => code === 'migration-not-needed');
    const after = isDone ? before : result.value;
    return {
      draft: { before, after, ruleMap: result.ruleMap },
      objects: { before, after },
      diagnostics: result.diagnostics,
    };
  }
  const apiVersion = `${API_GROUP}/v2`;
  if (isV2Family(parseApiVersion(before.apiVersion))) {
    const rules = isRecord(before.spec) && Array.isArray(before.spec.rules) ? before.spec.rules : [];
    return {
      draft: { before, after: { ...before, apiVersion }, ruleMap: rules.map((_, index) => [index]) },
      diagnostics: [],
    };
  }
  const spec =
    isRecord(before.spec) && options.gateway && isMasked(String(before.spec.gateway))
      ? { ...before.spec, gateway: options.gateway }
      : before.spec;
  const obstacle: FieldPath | undefined = templates.findObstacle({ ...before, spec });
  if (obstacle) {
    const message = 'The migration has to know this value, and a template supplies it.';
    return {
      diagnostics: [
        named({
          code: 'template-unmigratable',
          severity: 'error',
          path: obstacle,
          message,
          hint: TEMPLATE_HINT,
        }),
      ],
    };
  }
  // A template's metadata stays as it is, since whole lines of it may be missing here.
  const { name = 'unnamed', namespace } = before.metadata ?? {};
  const metadata = {
    name: isMasked(String(name)) ? String(name).toLowerCase() : name,
    ...(namespace && { namespace }),
  };
  const standIns = standIn(spec);
  const given = { apiVersion: before.apiVersion, kind: KIND, metadata, spec: standIns.spec };
  const result = migrateApiRule(given, options);
  const diagnostics = result.diagnostics.map(named);
  if (!result.ok) return { diagnostics };
  const after = { ...before, apiVersion, spec: standIns.restore(result.value.spec) };
  return {
    draft: { before, after, ruleMap: result.ruleMap },
    objects: { before: given, after: result.value },
    diagnostics,
  };
}
