import { expect, it } from 'vitest';
import { readVectors, sendRecorded } from './recordings.js';

const scenarios = readVectors('recorded-oathkeeper');

/** Oathkeeper writes cookies in any order. */
const comparable = (name, value) =>
  name === 'cookie' && value ? value.split('; ').sort().join('; ') : (value ?? null);

it('has every recording', () => {
  expect([scenarios.length, scenarios.flatMap(({ requests }) => requests).length]).toEqual([30, 308]);
});

it.each(scenarios)('answers as Oathkeeper did: $name', async (scenario) => {
  const { apiRule, otherApiRules = [], services, gateways, jwtHandler } = scenario;
  const objects = [apiRule, ...otherApiRules, ...services, ...gateways];
  for (const { method, host, path, headers, token, ...recorded } of scenario.requests) {
    const request = { method, host, path, headers, token };
    const response = await sendRecorded({ ...scenario, objects }, request, {
      jwtHandler,
      emulate: 'v1beta2-era',
    });
    const { status, decidedBy, service, received } = response;
    const names = Object.keys(recorded.expectUpstreamHeaders ?? {});
    const pick = (given) => Object.fromEntries(names.map((name) => [name, comparable(name, given?.[name])]));
    expect
      .soft(
        [status, decidedBy, service, received?.path.split('?')[0], pick(received?.headers)],
        `${JSON.stringify(request)}: ${response.reason}`,
      )
      .toEqual([
        recorded.expectStatus,
        recorded.decidedBy,
        recorded.expectService,
        recorded.expectUpstreamPath,
        pick(recorded.expectUpstreamHeaders),
      ]);
  }
});
