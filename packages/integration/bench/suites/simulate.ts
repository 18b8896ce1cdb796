import assert from 'node:assert/strict';
import type { ApiRule, RuleV1beta1, RuleV2 } from '@pureplane/apirule-convert';
import { makeApiRule } from '@pureplane/apirule-convert/testing';
import { indexObjects, type ObjectLike, unwrap } from '@pureplane/core';
import { translateApiRule } from '@pureplane/jwt-istio-translate';
import {
  checkMigration,
  compareAccess,
  compareApiRules,
  listAccess,
} from '@pureplane/jwt-istio-translate/simulate';
import { makeGateway, makeService } from '@pureplane/jwt-istio-translate/testing';
import { formatDuration, type Row, ratio, type Suite, time } from '../measure.js';

const [issuer, jwksUri] = ['https://id.example.com', 'https://id.example.com/keys'];
const basics = [makeGateway(), makeService()];
const range = (length: number): number[] => Array.from({ length }, (_, index) => index);

function scoped(path: string, scope: string): RuleV2 {
  const authorizations = [{ requiredScopes: [scope], audiences: ['shop'] }];
  return { path, methods: ['GET', 'POST'], jwt: { authentications: [{ issuer, jwksUri }], authorizations } };
}

function scopedByOry(path: string, scope: string): RuleV1beta1 {
  const config = {
    trusted_issuers: [issuer],
    jwks_urls: [jwksUri],
    required_scope: [scope],
    target_audience: ['shop'],
  };
  return { path, methods: ['GET', 'POST'], accessStrategies: [{ handler: 'jwt', config }] };
}

/** One APIRule under Oathkeeper, and as v2. Each rule has a scope of its own. */
function migration(rules: number): [ApiRule, ApiRule] {
  return [
    makeApiRule('v1beta1', {
      spec: { rules: range(rules).map((n) => scopedByOry(`/api/part${n}/.*`, `scope${n}`)) },
    }),
    makeApiRule('v2', {
      spec: { rules: range(rules).map((n) => scoped(`/api/part${n}/{**}`, `scope${n}`)) },
    }),
  ];
}

/** APIRules of three rules, each with its Service. The one at `opened` has lost a rule's protection. */
function repository(size: number, opened?: number): ObjectLike[] {
  return range(size).flatMap((index) => {
    const name = `app-${index}`;
    const rules: RuleV2[] = [
      { path: '/health', methods: ['GET'], noAuth: true },
      index === opened
        ? { path: '/admin/{**}', methods: ['GET', 'POST'], noAuth: true }
        : scoped('/admin/{**}', 'admin'),
      scoped('/orders/{*}', 'read'),
    ];
    const spec = { hosts: [`${name}.example.com`], service: { name, port: 8080 }, rules };
    return [makeApiRule('v2', { name, spec }), makeService({ name })];
  });
}

function oneEditRow(): Promise<Row> {
  const [before, after] = [
    [...basics, ...repository(2000)],
    [...basics, ...repository(2000, 7)],
  ];
  const { exhaustive, changes } = unwrap(compareAccess(before, after));
  assert.ok(exhaustive && changes.filter(({ kind }) => kind === 'wider').length === 1);
  const translate = (all: ObjectLike[]): void => {
    const objects = unwrap(indexObjects(all));
    for (const object of all) if (object.kind === 'APIRule') unwrap(translateApiRule(object, { objects }));
  };
  return ratio(
    'compareAccess, one edit among 2,000 APIRules',
    '× translating both sides',
    2,
    () => compareAccess(before, after),
    () => [before, after].map(translate),
  );
}

function amongOthersRow(name: string, analyse: typeof compareApiRules | typeof checkMigration): Promise<Row> {
  const [from, to] = migration(1);
  const [among, alone] = [
    unwrap(indexObjects([...basics, ...repository(2000)])),
    unwrap(indexObjects(basics)),
  ];
  assert.ok(analyse(from, to, { objects: among }).ok);
  return ratio(
    `${name}, 2,000 unrelated APIRules in the index`,
    '× the same alone',
    1.5,
    () => analyse(from, to, { objects: among }),
    () => analyse(from, to, { objects: alone }),
  );
}

async function manyRulesRows(): Promise<Row[]> {
  const comparing = (rules: number) => {
    const [from, to] = migration(rules);
    return () => assert.ok(unwrap(compareAccess([...basics, from], [...basics, to])).exhaustive);
  };
  const [few = 0, many = 0] = await time(comparing(50), comparing(300));
  return [
    {
      work: 'compareAccess, 50 scoped jwt rules from Ory to v2',
      unit: 's',
      figure: few / 1e6,
      target: { atMost: 0.3 },
      detail: formatDuration(few),
    },
    {
      work: 'compareAccess, 300 such rules, exhaustive',
      unit: '× time of 50',
      figure: many / few,
      target: { atMost: (300 / 50) ** 2 },
      detail: `${formatDuration(many)} against ${formatDuration(few)}`,
    },
  ];
}

async function listRow(): Promise<Row> {
  const objects = [...basics, ...repository(200)];
  const [duration = 0] = await time(() => unwrap(listAccess(objects)));
  const detail = `${formatDuration(duration)} for 200`;
  return { work: 'listAccess, APIRules of three rules', unit: 'ms each', figure: duration / 200_000, detail };
}

export const suite: Suite = async () => [
  await oneEditRow(),
  await amongOthersRow('compareApiRules', compareApiRules),
  await amongOthersRow('checkMigration', checkMigration),
  ...(await manyRulesRows()),
  await listRow(),
];
