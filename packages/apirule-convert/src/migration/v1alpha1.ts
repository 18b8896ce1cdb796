import type { FieldPath, KubernetesObject } from '@pureplane/core';
import { isKubernetesObject, isRecord, quote, type Report } from '@pureplane/core/internal';
import { apiVersionOf, KIND, V1ALPHA1 } from '../schema/versions.js';

// v1alpha1 is v1beta1 with the host at `spec.service.host`, and without these fields. Its CRD pruned them, so
// they never had an effect and must not gain one.
const LATER_FIELDS = {
  spec: ['host', 'corsPolicy', 'timeout'],
  service: ['namespace'],
  rule: ['service', 'timeout'],
};

/** Whether a value is an APIRule of v1alpha1, which only a migration takes. */
export function isV1alpha1(input: unknown): boolean {
  return isKubernetesObject(input) && input.apiVersion === V1ALPHA1 && input.kind === KIND;
}

/** A v1alpha1 APIRule as the v1beta1 one that upstream converted it to. Any other value is returned itself. */
export function liftV1alpha1(input: KubernetesObject, warn?: Report<'field-unknown'>): KubernetesObject;
export function liftV1alpha1(input: unknown): unknown;
export function liftV1alpha1(input: unknown, warn?: Report<'field-unknown'>): unknown {
  if (!isV1alpha1(input) || !isRecord(input)) return input;
  const lifted = { ...input, apiVersion: apiVersionOf('v1beta1') };
  if (!isRecord(input.spec)) return lifted;
  const prune = (
    record: Record<string, unknown>,
    later: string[],
    path: FieldPath,
  ): Record<string, unknown> => {
    for (const name of later.filter((field) => record[field] != null)) {
      const message = `v1alpha1 has no field ${quote(name)} here, so it had no effect and is left out.`;
      warn?.('field-unknown', [...path, name], message, 'Add it to the migrated APIRule if you mean it.');
    }
    return Object.fromEntries(Object.entries(record).filter(([name]) => !later.includes(name)));
  };
  const spec = prune(input.spec, LATER_FIELDS.spec, ['spec']);
  if (isRecord(spec.service)) {
    const { host, ...service } = prune(spec.service, LATER_FIELDS.service, ['spec', 'service']);
    Object.assign(spec, { host, service });
  }
  if (Array.isArray(spec.rules)) {
    spec.rules = spec.rules.map((rule: unknown, index) =>
      isRecord(rule) ? prune(rule, LATER_FIELDS.rule, ['spec', 'rules', index]) : rule,
    );
  }
  return { ...lifted, spec };
}

/** Where v1alpha1 has a field of v1beta1. */
export function pathInV1alpha1(path: FieldPath): FieldPath {
  return path[0] === 'spec' && path[1] === 'host' ? ['spec', 'service', 'host'] : path;
}
