import {
  formatGoDuration,
  formatSeconds,
  MAX_DURATION_SECONDS,
  parseGoDuration,
  wholeSeconds,
} from '../schema/duration.js';
import type { CorsPolicy, RuleV1beta1, RuleV2, SpecV1beta1, SpecV2 } from '../schema/types.js';
import { type AllOf, buildRuleV1beta1 } from './rules.js';

// The fields that versions hold differently are worked out by the caller. These functions add the rest.

type Shared = 'service' | 'gateway' | 'corsPolicy' | 'rules' | 'timeout';

/** What differs in a v1beta1 spec. */
interface PartsV1beta1 {
  host: string | undefined;
  gateway: string | undefined;
  maxAge: string | undefined;
  rules: RuleV1beta1[] | undefined;
}

/** What differs in a later spec. */
interface Parts {
  hosts: string[] | undefined;
  gateway: string | undefined;
  externalGateway?: string | undefined;
  maxAge: number | undefined;
  rules: RuleV2[] | undefined;
}

function withMaxAge<Age>(
  cors: Omit<CorsPolicy, 'maxAge'> & { maxAge?: unknown },
  maxAge: Age | undefined,
): Omit<CorsPolicy, 'maxAge'> & { maxAge?: Age } {
  const { maxAge: _, ...rest } = cors;
  return maxAge === undefined ? rest : Object.assign(rest, { maxAge });
}

/** A v1beta1 spec with the service, timeout and CORS lists of `from`. */
export function buildSpecV1beta1(
  from: SpecV1beta1 | SpecV2,
  { host, gateway, maxAge, rules }: PartsV1beta1,
): AllOf<SpecV1beta1, Shared | 'host'> {
  const spec: SpecV1beta1 = {};
  if (host !== undefined) spec.host = host;
  if (from.service) spec.service = from.service;
  if (gateway !== undefined) spec.gateway = gateway;
  if (from.corsPolicy) spec.corsPolicy = withMaxAge(from.corsPolicy, maxAge);
  if (rules?.length) spec.rules = rules;
  if (from.timeout !== undefined) spec.timeout = from.timeout;
  return spec;
}

/** A later spec with the service, timeout and CORS lists of `from`. */
export function buildSpec(
  from: SpecV1beta1,
  { hosts, gateway, externalGateway, maxAge, rules }: Parts,
): AllOf<SpecV2, Shared | 'hosts' | 'externalGateway'> {
  const spec: SpecV2 = {};
  if (hosts) spec.hosts = hosts;
  if (from.service) spec.service = from.service;
  if (gateway !== undefined) spec.gateway = gateway;
  if (externalGateway !== undefined) spec.externalGateway = externalGateway;
  if (from.corsPolicy) spec.corsPolicy = withMaxAge(from.corsPolicy, maxAge);
  if (rules?.length) spec.rules = rules;
  if (from.timeout !== undefined) spec.timeout = from.timeout;
  return spec;
}

/** A v1beta1 spec as Go writes it: `maxAge` in canonical form, and no empty list of mutators. */
export function canonicalSpec(spec: SpecV1beta1): SpecV1beta1 {
  const written = spec.corsPolicy?.maxAge;
  const nanoseconds = written === undefined ? undefined : parseGoDuration(written);
  return buildSpecV1beta1(spec, {
    host: spec.host,
    gateway: spec.gateway,
    maxAge: nanoseconds === undefined ? written : formatGoDuration(nanoseconds),
    rules: spec.rules?.map((rule) =>
      rule.mutators?.length === 0 ? buildRuleV1beta1(rule, rule.accessStrategies, []) : rule,
    ),
  });
}

/** A v1beta1 `maxAge` in seconds, if it is a Go duration of at least one. */
export function durationToSeconds(maxAge: string | undefined): number | undefined {
  return maxAge === undefined ? undefined : wholeSeconds(parseGoDuration(maxAge));
}

/** Seconds as a v1beta1 `maxAge`, if a Go duration can hold them. */
export function secondsToDuration(maxAge: number | undefined): string | undefined {
  return maxAge !== undefined && maxAge >= 0 && maxAge <= MAX_DURATION_SECONDS
    ? formatSeconds(maxAge)
    : undefined;
}
