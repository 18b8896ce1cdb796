import { toGatewayReference } from '../model/gateway-name.js';
import { ORIGINAL_VERSION_ANNOTATION } from '../schema/names.js';
import type { SpecV1beta1, SpecV2 } from '../schema/types.js';
import { type Context, originOf, setOrigin } from './context.js';
import { readSavedSpec } from './saved.js';
import { buildSpec, durationToSeconds } from './specs.js';

/** Whether a write through v2alpha1 or v2 makes that version the object's origin. */
export function claimsOrigin(origin: unknown, hasRules: boolean): boolean {
  return origin === undefined || (hasRules && (origin === 'v1beta1' || origin === 'v1beta2'));
}

/** Records a write through v2alpha1 or v2, which is how an owner moves an APIRule off v1beta1. */
export function stampWrite(spec: SpecV2 | undefined, version: 'v2alpha1' | 'v2', context: Context): void {
  if (claimsOrigin(context.annotations[ORIGINAL_VERSION_ANNOTATION], Boolean(spec?.rules?.length)))
    setOrigin(context, version);
}

/** Releases 3.0 and 3.1 stored an unconvertible object with an empty spec. This fills in all but its rules. */
export function refill(live: SpecV2, saved: SpecV1beta1, { namespace = 'default' }: Context): SpecV2 {
  if (live.gateway !== undefined || live.externalGateway !== undefined || live.rules?.length) return live;
  const gateway = saved.gateway === undefined ? undefined : toGatewayReference(saved.gateway, namespace);
  // A gateway that does not convert explains its own absence; whatever else is missing was removed on purpose.
  if (gateway === undefined && live.hosts !== undefined) return live;
  const hosts = saved.host === undefined ? undefined : [saved.host];
  return {
    ...buildSpec(saved, {
      hosts,
      gateway,
      maxAge: durationToSeconds(saved.corsPolicy?.maxAge),
      rules: undefined,
    }),
    ...live,
  };
}

/** A stored v2alpha1 spec as v2 shows it. */
export function showAsV2(live: SpecV2, context: Context): SpecV2 {
  const saved =
    live.gateway === undefined && originOf(context) === 'v1beta1' ? readSavedSpec(context) : undefined;
  return saved === undefined ? live : refill(live, saved, context);
}
