import { formatRef } from '@pureplane/core';
import { quote } from '@pureplane/core/internal';
import { isUnknown, some } from '../model/truth.js';
import type { Route } from '../model/virtual-hosts.js';
import { type Call, isPreflight } from './call.js';
import { type Outcome, undetermined, unmodelledField } from './outcome.js';

const SECONDS_PER_UNIT: Readonly<Record<string, number>> = { h: 3600, m: 60, s: 1, ms: 0.001 };

/** The gateway's own answer to an allowed preflight, or else the headers that it adds to any response. */
export function applyCors({ spec, object }: Route, call: Call): Outcome | { added: Record<string, string> } {
  const { corsPolicy: policy } = spec;
  const origin = call.headers.get('origin');
  if (policy === undefined || !origin) return { added: {} };
  const allowed =
    unmodelledField(policy.unmodelled[0], formatRef(object)) ??
    some(policy.allowOrigins, (pattern) => some([origin, '*'], pattern.test));
  if (isUnknown(allowed)) return undetermined(allowed, object);
  if (!allowed) return { added: {} };

  const listed = (list: readonly string[], asked: string): string =>
    list.join() === '*' ? (call.headers.get(`access-control-request-${asked}`) ?? '') : list.join(',');
  const always = {
    'allow-origin': origin,
    'allow-credentials': policy.allowCredentials ? 'true' : '',
    'expose-headers': policy.exposeHeaders.join(','),
  };
  if (!isPreflight(call)) return { added: accessControl(always) };
  return {
    decidedBy: 'gateway-cors',
    status: 200,
    object,
    headers: accessControl({
      ...always,
      'allow-methods': listed(policy.allowMethods, 'method'),
      'allow-headers': listed(policy.allowHeaders, 'headers'),
      'max-age': policy.maxAge === undefined ? '' : String(secondsOf(policy.maxAge)),
    }),
    explain: () => `The gateway answers the preflight itself, since it allows the origin ${quote(origin)}.`,
  };
}

function accessControl(values: Readonly<Record<string, string>>): Record<string, string> {
  const configured = Object.entries(values).filter(([, value]) => value !== '');
  return Object.fromEntries(configured.map(([name, value]) => [`access-control-${name}`, value]));
}

function secondsOf(duration: string): number {
  const parts = [...duration.slice(0, 64).matchAll(/([\d.]+)(ms|[hms])/g)];
  return Math.floor(
    parts.reduce((sum, [, count, unit = '']) => sum + Number(count) * (SECONDS_PER_UNIT[unit] ?? 0), 0),
  );
}
