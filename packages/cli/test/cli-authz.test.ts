import { PassThrough } from 'node:stream';
import { gzipSync } from 'node:zlib';
import { makeBinding, makeRole } from '@pureplane/authz-audit-chain/testing';
import { describe, expect, it, vi } from 'vitest';
import { Capture, cli, folderWith, jsonLines, sample } from './cli.js';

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
    ['get deploy/web --as ada', true],
    ['get /version --as ada', true],
    ['get /version --as ada --no-bootstrap', false],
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

describe('with the default roles', () => {
  const bindings = JSON.stringify([
    makeBinding({ name: 'dev', namespace: 'kube-system', clusterRole: 'edit', users: ['ada'] }),
    makeBinding({ name: 'look', clusterRole: 'view', users: ['bob'] }),
  ]);

  it('can-i --list lists a user’s rules', async () => {
    const { code, stdout } = await cli('can-i --list --as bob', bindings);
    expect([code, stdout]).toEqual([
      0,
      expect.stringMatching(/User bob may get, list, watch .*pods.*aggregate-to-view/),
    ]);
  });

  it('can-i warns of a request that cannot be', async () => {
    expect((await cli('can-i list nodes -n shop --as bob', bindings)).stderr).toContain('request-impossible');
  });

  it('can-i apply says all that an installer lacks', async () => {
    const cwd = folderWith({
      'app/rbac.yaml': policy.replaceAll(', namespace: shop', ''),
      'app/sa.json': '{"apiVersion":"v1","kind":"ServiceAccount","metadata":{"name":"a"}}',
    });
    const { code, stdout } = await cli('can-i apply app -n kube-system --as ada', bindings, { cwd });
    expect([code, stdout]).toEqual([
      1,
      expect.stringMatching(/^no\nRole kube-system.*lacks create roles.*lacks get, list pods\/\*/s),
    ]);
    expect(stdout).not.toContain('ServiceAccount');
  });

  it('who-can names the flag for narrower grants', async () => {
    const [all, anywhere] = [
      await cli('who-can get secrets', bindings),
      await cli('who-can get secrets --anywhere', bindings),
    ];
    expect([
      all.stdout.includes('ada'),
      all.stderr.includes('--anywhere'),
      anywhere.stdout.includes('User ada'),
    ]).toEqual([false, true, true]);
  });

  it('who-can --escalate shows the steps', async () => {
    const { stdout } = await cli('who-can --escalate', bindings);
    expect(stdout).toMatch(/^User ada can become cluster-admin:\n {2}1\. impersonate/);
    expect(stdout).not.toContain('bob');
  });
});

describe('draft and replay', () => {
  const annotations = {
    'authorization.k8s.io/decision': 'allow',
    'authorization.k8s.io/reason': 'RBAC: allowed',
  };
  const log = event('ada', 'allow', { annotations });

  it('agree that a draft is enough, and that another policy is not', async () => {
    const cwd = folderWith({ 'drafted.yaml': (await cli('draft', log)).stdout, 'other.yaml': policy });
    expect(await cli('replay --policy drafted.yaml', log, { cwd })).toMatchObject({ code: 0, stderr: '' });
    expect(await cli('replay --policy other.yaml --unused', log, { cwd })).toMatchObject({
      code: 1,
      stdout: expect.stringMatching(/^revoked: may "ada" list pods\?\nunused: User ada/),
    });
    expect((await cli('draft --policy drafted.yaml', log, { cwd })).stdout).toBe('');
  });

  it('give no answer about an empty log', async () => {
    expect(await cli('replay --policy rbac', '')).toMatchObject({ code: 3, stdout: '' });
  });
});

describe('explain', () => {
  it('reads rotated and gzipped logs, and counts what it skips', async () => {
    const refusal = event('bob', 'forbid');
    const cwd = folderWith({
      'logs/audit.log.1': refusal,
      'logs/audit-2.log.gz': gzipSync(refusal),
      'logs/notes.txt': '',
    });
    expect(await cli('explain --summary logs', '', { cwd })).toMatchObject({
      stdout: 'Requests: 0 allowed, 2 refused, 0 unknown.\n     2  bob  authorization  list pods\n',
      stderr: expect.stringContaining('skipped: 1'),
    });
  });

  it('reports a gzipped log that is cut off, or is none', async () => {
    const cwd = folderWith({
      'a.log.gz': gzipSync(event('bob', 'forbid').repeat(9)).subarray(0, -9),
      'b.log.gz': 'x'.repeat(500_000),
    });
    const { code, stderr } = await cli('explain .', '', { cwd });
    expect([code, stderr.match(/cannot be unpacked/g).length]).toEqual([3, 2]);
  });

  it('adds the near misses and the fix', async () => {
    const objectRef = { resource: 'pods', subresource: 'log', namespace: 'shop' };
    const { stdout } = await cli('explain --policy rbac', event('ada', 'forbid', { verb: 'get', objectRef }));
    expect(stdout).toMatch(/no wildcard.*These would allow it/s);
  });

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

it.each(['explain', 'draft', 'replay --policy rbac'])(
  '%s fails for a user who is not in the log',
  async (command) => {
    expect(await cli(`${command} --user user-l kcp/audit-event.json`)).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('no event of the user "user-l"'),
    });
  },
);
