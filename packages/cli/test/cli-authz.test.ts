import { PassThrough } from 'node:stream';
import { makeBinding, makeRole } from '@pureplane/authz-audit-chain/testing';
import { describe, expect, it, vi } from 'vitest';
import { Capture, cli, jsonLines, sample } from './cli.js';

const policy = sample('rbac/policy.yaml');
const event = (username, decision, more = {}) =>
  `${JSON.stringify({
    verb: 'list',
    user: { username },
    objectRef: { resource: 'pods' },
    annotations: { 'authorization.k8s.io/decision': decision },
    ...more,
  })}\n`;

describe('can-i', () => {
  it('says no, why not, and what would do', async () => {
    const question = 'can-i get pods --subresource log -n shop --as ada';
    const { code, stdout } = await cli(question, policy);
    expect([code, stdout]).toEqual([1, expect.stringMatching(/^no\n.*"pods\/\*", which is no wildcard/s)]);
    const fix = (await cli(`${question} --print-fix`, policy)).stdout;
    expect(await cli(question, `${policy}---\n${fix}`)).toMatchObject({
      code: 0,
      stdout: expect.stringMatching(/^yes\n/),
    });
  });

  it.each([
    ['get deployments.apps/web --as ada', true],
    ['get deployments.apps/db --as ada', false],
    ['get deployments/web --as ada', false],
    ['get deployments.apps/web --as system:anonymous', false],
    ['get /metrics --as system:serviceaccount:ops:probe', true],
    ['get /metrics --as system:serviceaccount:ops:probe --as-group other', false],
    ['delete nodes --as ada --as-group system:masters', true],
  ])('reads %s as kubectl does', async (question, allowed) => {
    const objects = [
      makeRole({
        name: 'web',
        rules: [{ verbs: ['get'], apiGroups: ['apps'], resources: ['deployments'], resourceNames: ['web'] }],
      }),
      makeRole({ name: 'metrics', rules: [{ verbs: ['get'], nonResourceURLs: ['/metrics'] }] }),
      makeBinding({ name: 'web', clusterRole: 'web', groups: ['system:authenticated'] }),
      makeBinding({ name: 'metrics', clusterRole: 'metrics', groups: ['system:serviceaccounts:ops'] }),
    ];
    const { code, stdout } = await cli(`can-i --json ${question}`, JSON.stringify(objects));
    expect([code, JSON.parse(stdout).allowed]).toEqual([allowed ? 0 : 1, allowed]);
  });

  it('asks kcp’s chain', async () => {
    const ask = async (user) => {
      const where = '--kcp 0.11 --cluster 2tgmp7irk229vwdu --bootstrap kcp/workspace.yaml';
      return JSON.parse((await cli(`can-i get configmaps --json --as ${user} ${where}`)).stdout);
    };
    expect(await ask('user-1')).toMatchObject({ allowed: true, decidedBy: ['05-local'] });
    expect(await ask('user-2')).toMatchObject({ allowed: false, decidedBy: ['02-content'] });
  });

  it('places a finding about the policy, and names the flag', async () => {
    const homeless = policy.replaceAll(', namespace: shop', '');
    expect((await cli('can-i list pods -n shop --as ada', homeless)).stderr).toMatch(
      /^<stdin>:4:1: .*--default-namespace/s,
    );
    expect((await cli('can-i list pods -n shop --as ada --default-namespace shop', homeless)).code).toBe(0);
  });
});

describe('explain', () => {
  it('draws both domains of an event', async () => {
    const { code, stdout } = await cli('explain kcp');
    expect(code).toBe(0);
    expect(stdout).toMatch(
      /^kcp.audit-event.json:1 .*05-local allowed.*review: may "user-2".*02-content no opinion.*◀/s,
    );
  });

  it('filters, and goes on after a bad line', async () => {
    const impersonation = event('eve', undefined, { responseStatus: { code: 403 } });
    const log = `${event('ada', 'allow')}oops\n${event('bob', 'forbid')}${impersonation}`;
    const lines = async (args) =>
      jsonLines((await cli(`explain --json ${args}`, log)).stdout).map(({ line }) => line);
    expect([await lines('-'), await lines('--refused'), await lines('--user ada')]).toEqual([
      [1, 3, 4],
      [3, 4],
      [1],
    ]);
    expect(await cli('explain', log)).toMatchObject({
      code: 0,
      stderr: expect.stringMatching(/^<stdin>:2:1: warning/),
    });
  });

  it('gives up on a file that is no log, in few words', async () => {
    const { code, stderr } = await cli('explain --json', 'oops\n'.repeat(500));
    expect([code, jsonLines(stderr).length]).toEqual([3, 22]);
  });

  it('shows an event before the log ends', async () => {
    const [stdin, stdout] = [new PassThrough(), new Capture()];
    const running = cli('explain', '', { stdin, stdout });
    stdin.write(event('ada', 'allow'));
    await vi.waitFor(() => expect(stdout.text).toContain('"ada"'), { timeout: 30_000 });
    stdin.end();
    expect((await running).code).toBe(0);
  });
});
