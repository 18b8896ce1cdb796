import { isDeepStrictEqual } from 'node:util';
import { convertApiRule, migrateApiRule, parseApiRule, validateApiRule } from '@pureplane/apirule-convert';
import { formatPath, type KubernetesObject, type Result, unwrap } from '@pureplane/core';
import { stringifyManifests } from '@pureplane/core/manifests';
import { listObjects, translateApiRule } from '@pureplane/jwt-istio-translate';
import { compareApiRules, createMesh, formatAccessSummary } from '@pureplane/jwt-istio-translate/simulate';
import { makePod } from '@pureplane/jwt-istio-translate/testing';
import { formatChanges } from '../src/commands/access/changes.js';
import { table, WIDTH } from '../src/layout.js';
import { loadSample } from './samples.js';
import type { Step } from './step.js';

const CHANGES_OF_A_KIND = 3;

/** Migration with its comparison of access, then v1beta2 from storage to enforcement. */
export async function showApiRules(now: Date): Promise<Step[]> {
  const [shop] = loadSample('apirule/shop-v1beta1.yaml');
  const [billing] = loadSample('apirule/billing-v1beta2.yaml');
  const objects = loadSample('apirule/cluster.yaml');
  const stored = unwrap(convertApiRule(billing, 'v1beta1'));
  const isUnchanged = isDeepStrictEqual(unwrap(convertApiRule(stored, 'v1beta2')).spec, billing.spec);
  const enforced = [
    await enforce(shop, ['shop.example.com', '/catalog/hats', '/orders'], objects, now),
    await enforce(stored, ['billing.example.com', '/health', '/invoices'], objects, now),
  ];
  return [
    ...showMigration(shop, objects),
    [
      'A v1beta2 APIRule is stored as v1beta1, with an annotation that marks it:',
      [
        ...Object.entries(stored.metadata.annotations ?? {}).map(([key, value]) => `${key}: ${value}`),
        `Read back as v1beta2, its spec ${isUnchanged ? 'is unchanged' : 'has changed'}.`,
      ],
    ],
    ['The cluster’s toggle says Ory, and only v1beta1 follows it. With no token:', table(enforced.flat())],
    [
      'Two handlers in one rule are refused, and so is JWT without a sidecar:',
      showRefusals(billing, objects),
    ],
  ];
}

function showMigration(legacy: KubernetesObject, objects: KubernetesObject[]): Step[] {
  const migrated = unwrap(migrateApiRule(legacy));
  const [left, right] = [rulesOf(legacy), rulesOf(migrated)];
  const rows = Array.from({ length: Math.max(left.length, right.length) }, (_, row) => [
    left[row] ?? '',
    right[row] ?? '',
  ]);
  const comparison = unwrap(compareApiRules(legacy, migrated, { objects }));
  // A few that fit on a line.
  const shown = ['wider', 'narrower'].flatMap((wanted) =>
    comparison.groups
      .filter(({ kind, when }) => kind === wanted && when.length < WIDTH / 2)
      .slice(0, CHANGES_OF_A_KIND),
  );
  const more = `… and ${comparison.groups.length - shown.length} more, which "pnpm cli migrate" lists.`;
  return [
    ['Migrate the rules of an APIRule:', table([['v1beta1 (Oathkeeper)', 'v2 (Istio)'], ...rows], ' │ ')],
    [`They look alike, and are not. ${formatAccessSummary(comparison)}`, [...formatChanges(shown), more]],
  ];
}

/** The YAML of `spec.rules`, with each list of one-word values on one line. */
function rulesOf(apiRule: KubernetesObject): string[] {
  const yaml = unwrap(stringifyManifests([apiRule])).replace(
    /:((?:\n +- \S*[^\s:](?=\n))+)/g,
    (_, items: string) =>
      `: [${items
        .split(/\n +- /)
        .slice(1)
        .join(', ')}]`,
  );
  const lines = yaml.trimEnd().split('\n');
  return lines.slice(lines.indexOf('  rules:') + 1).map((line) => line.slice('    '.length));
}

async function enforce(
  apiRule: KubernetesObject,
  [host, ...paths]: [host: string, ...paths: string[]],
  objects: KubernetesObject[],
  now: Date,
): Promise<string[][]> {
  const generated = listObjects(unwrap(translateApiRule(apiRule, { objects })));
  const mesh = unwrap(createMesh([...objects, ...generated], { now }));
  const answers = paths.map(async (path) => {
    const { status, decidedBy } = await mesh.send({ method: 'GET', host, path });
    return `GET ${path} → ${status} from ${decidedBy}`;
  });
  return [
    [apiRule.metadata?.name ?? '', `becomes ${[...new Set(generated.map(({ kind }) => kind))].join(', ')}`],
    ['', (await Promise.all(answers)).join(';  ')],
  ];
}

function showRefusals(apiRule: KubernetesObject, objects: KubernetesObject[]): string[] {
  const { spec } = unwrap(convertApiRule(apiRule, 'v1beta2'));
  const rules = spec?.rules?.map((rule) => ({ ...rule, noAuth: true }));
  const pod = makePod({ name: 'billing-2', labels: { app: 'billing' }, sidecar: 'none' });
  const errorsOf = ({ diagnostics }: Result<unknown>): string[] =>
    diagnostics
      .filter(({ severity }) => severity === 'error')
      .map(({ path, message }) => `${formatPath(path)}: ${message}`);
  return [
    ...errorsOf(parseApiRule({ ...apiRule, spec: { ...spec, rules } })),
    ...errorsOf(validateApiRule(apiRule, { objects: [...objects, pod] })),
  ];
}
