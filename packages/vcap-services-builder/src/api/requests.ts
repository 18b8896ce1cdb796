import type { LimitOptions } from '@pureplane/core';
import type { VcapLimits } from '../limits.js';
import type { Platform } from '../platform.js';

/** A request body: its text, its bytes, or the value that a framework made of it, which may have rounded numbers. */
export type RequestBody = string | Uint8Array | object;

/** Options of the functions that parse a request body. */
export interface ParsePayloadOptions extends LimitOptions<VcapLimits> {
  /** Accept what this platform accepts, and refuse in its words. By default both have to accept the body. */
  readonly platform?: Platform | undefined;
}

/** A resource's labels and annotations. */
export type ResourceMetadata = { labels: Record<string, string>; annotations: Record<string, string> };

/** Changes to labels and annotations. `null` removes a key. */
export type MetadataUpdate = {
  labels: Record<string, string | null>;
  annotations: Record<string, string | null>;
};

/** A user-provided instance, as `POST /v3/service_instances` describes it. */
export type InstanceCreate = {
  name: string;
  spaceGuid: string;
  tags: string[];
  /** Compact JSON with the user's numbers and key order; `{}` when none were given. */
  credentialsJson: string;
  syslogDrainUrl: string | null;
  routeServiceUrl: string | null;
  metadata: ResourceMetadata;
};

/** What `PATCH /v3/service_instances/:guid` changes. An absent field stays as it is. */
export type InstanceUpdate = Partial<Omit<InstanceCreate, 'spaceGuid' | 'metadata'>> & {
  metadata: MetadataUpdate;
};

/** A binding, as `POST /v3/service_credential_bindings` describes it. */
export type BindingCreate = {
  type: 'app' | 'key';
  name: string | null;
  instanceGuid: string;
  /** `null` for a key. */
  appGuid: string | null;
  /** For a managed instance's broker, as compact JSON. */
  parametersJson: string | null;
  /** CF's `multiple` asks for one more binding of the same app and instance. */
  strategy: 'single' | 'multiple';
  metadata: ResourceMetadata;
};

/** What `PATCH /v3/service_credential_bindings/:guid` changes. */
export type BindingUpdate = { metadata: MetadataUpdate };

/**
 * An instance after an update. Credentials and tags are replaced whole; metadata is merged by key.
 *
 * @example
 * applyInstanceUpdate(instance, unwrap(parseInstanceUpdate('{"name":"renamed"}'))).name; // 'renamed'
 */
export function applyInstanceUpdate(instance: InstanceCreate, update: InstanceUpdate): InstanceCreate {
  return { ...instance, ...update, metadata: mergeMetadata(update.metadata, instance.metadata) };
}

/**
 * A binding after an update.
 *
 * @example
 * applyBindingUpdate(binding, unwrap(parseBindingUpdate('{"metadata":{"labels":{"team":null}}}')));
 */
export function applyBindingUpdate(binding: BindingCreate, update: BindingUpdate): BindingCreate {
  return { ...binding, metadata: mergeMetadata(update.metadata, binding.metadata) };
}

/** The metadata that an update leaves. */
export function mergeMetadata(update: MetadataUpdate, current?: ResourceMetadata): ResourceMetadata {
  const merge = (field: keyof ResourceMetadata): Record<string, string> =>
    Object.fromEntries(
      Object.entries({ ...current?.[field], ...update[field] }).flatMap(([key, value]) =>
        value === null ? [] : [[key, value]],
      ),
    );
  return { labels: merge('labels'), annotations: merge('annotations') };
}
