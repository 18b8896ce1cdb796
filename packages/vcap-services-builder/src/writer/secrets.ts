import type { NewObject, NewObjectMeta } from '@pureplane/core';
import {
  encodeBase64,
  hint,
  isDnsLabel,
  isDnsSubdomain,
  MAX_SECRET_BYTES,
  option,
  quote,
  type Reporter,
  remember,
  setOwn,
  utf8Length,
} from '@pureplane/core/internal';
import type { VcapCode } from '../codes.js';
import { BINDING_TYPE_PREFIX } from '../platform.js';
import type { Directory } from './directory.js';

/** How the services become Kubernetes objects. */
export interface SecretOptions {
  /** By default the objects have none, and kubectl chooses. */
  readonly namespace?: string | undefined;
  /** Put before each object's name, so that two apps can each have a `db` in one namespace. */
  readonly prefix?: string | undefined;
  /** With it, each Secret gets a ServiceBinding that mounts it in this workload. */
  readonly workload?:
    | { readonly apiVersion: string; readonly kind: string; readonly name: string }
    | undefined;
  /** The version of servicebinding.io to write. By default `v1`. */
  readonly bindingVersion?: 'v1' | 'v1beta1' | undefined;
}

/** A Secret for each directory, and then the ServiceBindings. */
export function writeSecrets(
  directories: readonly Directory[],
  options: SecretOptions,
  report: Reporter<VcapCode>,
): NewObject[] {
  const { namespace, prefix = '', workload, bindingVersion = 'v1' } = options;
  const metadataOf = (name: string): NewObjectMeta => ({
    name: prefix + name,
    ...(namespace && { namespace }),
  });
  const validity = {
    prefix: isDnsLabel(`${prefix}a`),
    namespace: !namespace || isDnsLabel(namespace),
    workload: !workload || (workload.name.length <= 120 && isDnsSubdomain(workload.name)),
  };
  for (const [name, isValid] of Object.entries(validity)) {
    if (!isValid)
      report.error(
        'input-invalid',
        [],
        `The ${name} cannot be part of a Kubernetes name.`,
        hint`Use a few lower-case letters, digits and "-" in ${option(name)}.`,
      );
  }
  // Services of one offering share their descriptor, their tags and often a certificate.
  const encoded = new Map<string, ReturnType<typeof encode>>();
  const secrets = directories.map(({ entry, name, type, files }) => {
    // `kubectl apply` removes a key that is gone from `data`, and not one that is gone from `stringData`.
    const data: Record<string, string> = {};
    let bytes = 0;
    for (const [key, content] of files) {
      const { size, base64 } = remember(encoded, content, () => encode(content));
      bytes += size;
      setOwn(data, key, base64);
    }
    if (bytes > MAX_SECRET_BYTES) {
      const message = `The files of ${quote(entry.name)} take ${bytes} bytes, and a Secret holds ${MAX_SECRET_BYTES}.`;
      report.error('secret-too-large', [entry.index], message, 'Move large values out of the credentials.');
    }
    return {
      apiVersion: 'v1',
      kind: 'Secret',
      metadata: metadataOf(name),
      type: BINDING_TYPE_PREFIX + type,
      data,
    };
  });
  if (!workload) return secrets;
  const bindings = directories.map(({ name }) => ({
    apiVersion: `servicebinding.io/${bindingVersion}`,
    kind: 'ServiceBinding',
    metadata: metadataOf(`${workload.name}-${name}`),
    spec: {
      name,
      service: { apiVersion: 'v1', kind: 'Secret', name: prefix + name },
      workload: { apiVersion: workload.apiVersion, kind: workload.kind, name: workload.name },
    },
  }));
  return [...secrets, ...bindings];
}

function encode(content: string): { size: number; base64: string } {
  const size = utf8Length(content);
  // For ASCII, the platform's encoder gives the same in a fraction of the time.
  return { size, base64: size === content.length ? btoa(content) : encodeBase64(content) };
}
