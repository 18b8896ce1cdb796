import { checkRbacWrite, compareRbac, createRbacAuthorizer } from '@pureplane/authz-audit-chain';
import { refOf, unwrap } from '@pureplane/core';
import fc from 'fast-check';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { buildDefaultPolicy } from '../../authz-audit-chain/src/policy/defaults.js';
import * as tables from '../../authz-audit-chain/src/policy/kubernetes-1.34.js';
import { anyRequest, grant } from '../../authz-audit-chain/test/policies.js';
import { anyEdit, anyWrites } from '../../authz-audit-chain/test/rbac-cases.js';
import { collectionPath, objectPath } from '../../examples/src/kubernetes/paths.js';
import { type Cluster, startCluster } from '../support/cluster.js';
import { apply, mapConcurrently, namespaceNamed } from '../support/cluster-objects.js';
import { askServer, dumpRbac, install, senderFor, setApart } from '../support/rbac.js';
import { readKubernetesTables } from '../support/rbac-tables.js';

const CASES = Math.ceil(fc.readConfigureGlobal().numRuns * 0.3);

let cluster: Cluster;
beforeAll(async () => {
  cluster = await startCluster();
});
afterAll(() => cluster?.stop());

it('has a current table of the default policy and the built-in resources', async () => {
  expect({ ...tables }, 'Run packages/integration/scripts/rbac-tables.ts.').toEqual(
    await readKubernetesTables(cluster.client),
  );
  // The table's notation must also lose nothing.
  const essence = ({
    kind,
    metadata: { name, namespace, labels },
    rules,
    aggregationRule,
    roleRef,
    subjects,
  }) => [
    `${kind} ${namespace} ${name}`,
    { labels, rules: rules ?? [], aggregationRule, roleRef, subjects: subjects ?? [] },
  ];
  const stored = (await dumpRbac(cluster.client)).flatMap(
    (list) => list.items?.map((item) => ({ ...item, kind: list.kind.replace(/List$/, '') })) ?? list,
  );
  expect(Object.fromEntries(buildDefaultPolicy().map(essence))).toEqual(
    Object.fromEntries(stored.map(essence)),
  );
});

it('takes and refuses random writes as the server does, in the same words', async () => {
  const cases = fc
    .sample(anyWrites, CASES)
    .map((each, index) => setApart({ ...each, name: 'ada', namespaces: ['x', 'y'] }, `w${index}`));
  await mapConcurrently(
    cases.flatMap(({ namespaces }) => namespaces),
    (name) => apply(cluster.client, namespaceNamed(name)),
  );
  await install(
    cluster.client,
    cases.flatMap(({ objects }) => objects),
  );
  const send = senderFor(cluster);
  const codes = [];
  for (const { objects, writes, name } of cases) {
    const rbac = unwrap(createRbacAuthorizer(objects, { bootstrap: '1.34' }));
    const user = { name, groups: ['system:authenticated'] };
    await mapConcurrently(writes, async ({ verb, object }) => {
      const [method, path] =
        verb === 'create' ? ['POST', collectionPath(refOf(object))] : ['PUT', objectPath(refOf(object))];
      const theirs = await send(method, `${path}?dryRun=All`, object, { 'Impersonate-User': name });
      const { allowed, rejection } = unwrap(checkRbacWrite(rbac, { user, verb, object }));
      const label = `${verb} ${JSON.stringify(object)}: ${theirs.body.message}`;
      expect([allowed, rejection?.code ?? theirs.code], label).toEqual([theirs.code < 300, theirs.code]);
      // The server lists missing roles in the order of a Go map, and prints an invalid value as a Go struct.
      const stable = (message) => message.replace(/(: RBAC:|; resolution errors:| is invalid: ).*/s, '$1');
      if (rejection) expect(stable(rejection.message), label).toBe(stable(theirs.body.message));
      codes.push(theirs.code);
    });
  }
  expect(new Set(codes)).toEqual(new Set([200, 201, 403, 404, 409, 422]));
});

it('finds the requests that flip on the server when a random policy is edited', async () => {
  const anyCase = fc.tuple(anyEdit, fc.array(anyRequest, { minLength: 30, maxLength: 30 }));
  const cases = fc
    .sample(anyCase, CASES)
    .map((each, index) => ({ sides: each[0], requests: each[1], index }));
  // Both sides are on the server at once, under different names.
  await install(
    cluster.client,
    cases.flatMap(({ sides, index }) =>
      sides.flatMap((objects, side) => setApart(objects, `c${index}-${side}`)),
    ),
  );
  let examples = 0;
  for (const { sides, requests, index } of cases) {
    const ask = (request) =>
      Promise.all(
        [0, 1].map(
          async (side) => (await askServer(cluster.client, setApart(request, `c${index}-${side}`))).allowed,
        ),
      );
    const { changes } = unwrap(compareRbac(...sides, { bootstrap: '1.34' }));
    examples += changes.length;
    await mapConcurrently(changes, async ({ kind, example }) => {
      expect(await ask(example), JSON.stringify(example)).toEqual([kind === 'narrower', kind === 'wider']);
    });
    await mapConcurrently(requests, async (request) => {
      const [before, after] = await ask(request);
      if (before === after) return;
      const changed = changes
        .filter(({ kind }) => (kind === 'wider') === after)
        .flatMap(({ subject, namespace, rule }, at) =>
          grant(`g${at}`, [rule], { namespace }).map((object) =>
            object.roleRef ? { ...object, subjects: [subject] } : object,
          ),
        );
      expect(unwrap(createRbacAuthorizer(changed)).authorize(request).decision, JSON.stringify(request)).toBe(
        'Allowed',
      );
    });
  }
  expect(examples).toBeGreaterThan(CASES);
});
