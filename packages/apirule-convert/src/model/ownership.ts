import type { ObjectMeta } from '@pureplane/core';
import { LEGACY_OWNER_LABEL, OWNER_NAME_LABEL, OWNER_NAMESPACE_LABEL } from '../schema/names.js';

interface HasMetadata {
  readonly metadata?: ObjectMeta | undefined;
}

/** The namespace of an object. A manifest that names none is taken to be in `default`. */
export function namespaceOf({ metadata }: HasMetadata): string {
  return metadata?.namespace || 'default';
}

/** How {@link ownerKeyOf} names an APIRule. A namespace has no dot, so this is unambiguous. */
export function apiRuleKeyOf(apiRule: HasMetadata): string {
  return `${apiRule.metadata?.name ?? ''}.${namespaceOf(apiRule)}`;
}

/** The APIRule that generated an object, as `<name>.<namespace>`. The older label wins if both are set. */
export function ownerKeyOf({ metadata }: HasMetadata): string | undefined {
  const labels = metadata?.labels ?? {};
  const [name, namespace] = [labels[OWNER_NAME_LABEL], labels[OWNER_NAMESPACE_LABEL]];
  return labels[LEGACY_OWNER_LABEL] ?? (name && namespace ? `${name}.${namespace}` : undefined);
}

/**
 * Whether an object was generated for an APIRule, under either scheme of labels.
 *
 * @example
 * const others = objects.filter((object) => !isOwnedBy(object, apiRule));
 */
export function isOwnedBy(object: HasMetadata, apiRule: HasMetadata): boolean {
  return ownerKeyOf(object) === apiRuleKeyOf(apiRule);
}
