import {
  LEGACY_OWNER_LABEL,
  OWNER_NAME_LABEL,
  OWNER_NAMESPACE_LABEL,
} from '@pureplane/apirule-convert/internal';
import type { GeneratedMeta } from '../../istio/resources.js';
import type { Context } from '../context.js';
import type { Exposure } from '../exposure/exposure.js';
import { LONG_LABEL } from '../upstream/policies.js';
import { hashNamespace } from './hash.js';

/** With the index label, the identity of a policy. */
export const HASH_LABEL = 'gateway.kyma-project.io/hash';

/** A policy's position among those of its rule. */
export const INDEX_LABEL = 'gateway.kyma-project.io/index';

const MAX_LABEL_LENGTH = 63;
/** Two dots and two 64-bit numbers in base 32. */
const HASH_SUFFIX_LENGTH = 28;

/** How a revision labels what it generates. The older scheme is no defect, only another format. */
export interface Labeller {
  metadataIn(namespace: string): GeneratedMeta;
  /** The first part of the hash label. */
  hashPrefix(namespace: string): string;
}

/** The labels for an APIRule's objects. It reports a name that does not fit them. */
export function createLabeller(
  { name, namespace: home }: Exposure,
  { traits, report, settle }: Context,
): Labeller {
  const isLegacy = traits.labels === 'joined';
  const owner = isLegacy ? `${name}.${home}` : name;
  const at = ['metadata', 'name'];
  if (name === '') {
    report.error(
      'field-required',
      at,
      'The objects are labelled with the name, and there is none yet.',
      'Set metadata.name.',
    );
  } else if (owner.length > MAX_LABEL_LENGTH && !settle(LONG_LABEL, at, false, undefined)) {
    report.error(
      'name-too-long',
      at,
      `The name goes into a label, which holds ${MAX_LABEL_LENGTH} characters.`,
      'Give the APIRule a shorter name.',
    );
  }
  const generateName = `${name}-`;
  if (isLegacy) {
    return {
      metadataIn: (namespace) => ({ generateName, namespace, labels: { [LEGACY_OWNER_LABEL]: owner } }),
      hashPrefix(namespace) {
        if (namespace.length + HASH_SUFFIX_LENGTH > MAX_LABEL_LENGTH)
          settle(LONG_LABEL, ['spec'], false, undefined);
        return namespace;
      },
    };
  }
  return {
    hashPrefix: hashNamespace,
    metadataIn: (namespace) => ({
      generateName,
      namespace,
      labels: {
        [OWNER_NAME_LABEL]: name,
        [OWNER_NAMESPACE_LABEL]: home,
        'kyma-project.io/module': 'api-gateway',
        'app.kubernetes.io/managed-by': 'api-gateway',
        'app.kubernetes.io/component': 'api-gateway',
        'app.kubernetes.io/part-of': 'api-gateway',
      },
    }),
  };
}
