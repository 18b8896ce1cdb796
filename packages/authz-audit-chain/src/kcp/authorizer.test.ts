import { describe, expect, it } from 'vitest';
import { GET_PODS, grant, kcpOf } from '../../test/policies.js';
import {
  authorizeRequest,
  buildBootstrapPolicy,
  createKcpAuthorizer,
  traceDecision,
  traceDecisionAsync,
} from '../index.js';
import {
  makeAccessReview,
  makeApiBinding,
  makeApiExport,
  makeUser,
  makeWorkspace,
} from '../testing/index.js';

const ada = makeUser('ada');
const root = makeUser('root', ['system:masters']);
const getPods = { user: ada, verb: 'get', resource: 'pods' };
const inTeam = { cluster: 'team' };
const team = makeWorkspace({ ...inTeam, path: 'root:team', admins: ['ada'] });
const apiBinding = makeApiBinding({
  name: 'e',
  ...inTeam,
  exportPath: 'root:p',
  resources: [{ group: '', resource: 'pods' }],
});
const apiExport = makeApiExport({ name: 'e', cluster: 'p', path: 'root:p', maximalPermissionPolicy: true });

describe('options', () => {
  it.each([
    undefined,
    {},
    { profile: 'current' },
    { profile: '0.11', order: [] },
    { profile: '0.11', webhook: {} },
    { profile: '0.32', order: ['Node'] },
  ])('%j are a programming error', (options) => {
    expect(() => createKcpAuthorizer([], options)).toThrow(TypeError);
  });

  it('set the always-allow steps and their order', () => {
    const kcp = kcpOf('0.32', [], { alwaysAllowGroups: ['ops'], alwaysAllowPaths: ['/docs'] });
    expect(traceDecision(kcp, { user: makeUser('ada', ['ops']) }).decidedBy).toEqual(['always-allow-groups']);
    expect(traceDecision(kcp, { user: ada, path: '/docs' }).decidedBy).toEqual(['always-allow-paths']);
    expect(kcp.authorize({ user: root, path: '/healthz' }).decision).toBe('NoOpinion');
    expect(kcpOf('0.32', [], { order: ['RBAC'] }).authorize({ user: root }).decision).toBe('NoOpinion');
  });

  it('add a webhook, which hears of each effective user and the true cluster, unless a step denied', async () => {
    const heard = [];
    const webhook = {
      authorize: async ({ user }) => {
        heard.push([user.name, user.extra['authorization.kcp.io/cluster-name']]);
        return { decision: user.name === 'eve' ? 'Allowed' : 'NoOpinion', reason: 'remote' };
      },
    };
    const extra = {
      'authorization.kcp.io/cluster-name': ['forged'],
      'authorization.kcp.io/warrant': ['{"user":"eve"}'],
    };
    const attributes = { ...getPods, user: makeUser('bob', [], extra) };
    const kcp = kcpOf('0.32', [...team, ...makeWorkspace({ cluster: 'shut', requiredGroups: 'a' })], {
      webhook,
    });
    expect(await traceDecisionAsync(kcp, attributes, inTeam)).toMatchObject({
      decision: 'Allowed',
      reason: 'remote',
      decidedBy: ['webhook'],
    });
    expect((await kcp.authorize(attributes, { cluster: 'shut' })).decision).toBe('Denied');
    await kcp.authorize(attributes);
    expect(heard).toEqual([
      ['bob', ['team']],
      ['eve', ['team']],
      ['bob', []],
      ['eve', []],
    ]);
  });
});

describe('objects', () => {
  const load = (objects, options = {}) =>
    createKcpAuthorizer([...buildBootstrapPolicy('0.32'), ...objects], { profile: '0.32', ...options });
  const findings = (objects, options) =>
    load(objects, options).diagnostics.map(({ severity, code }) => `${severity} ${code}`);

  it('need a cluster', () => {
    const objects = [
      team[0],
      ...grant('r', [GET_PODS, { verbs: ['access'], nonResourceURLs: ['/'] }], { users: ['ada'] }),
    ];
    expect(findings(objects)).toEqual(['warning cluster-missing', 'warning cluster-missing']);
    expect(load(objects, { defaultCluster: 'team' }).value.authorize(getPods, inTeam).decision).toBe(
      'Allowed',
    );
  });

  it('are warned of when their export is missing, whichever way it fails', () => {
    expect(load([apiBinding]).diagnostics).toMatchObject([
      { code: 'export-missing', message: expect.stringContaining('not enforced') },
    ]);
    expect(load([apiBinding], { failClosedOnMissingExport: true }).diagnostics).toMatchObject([
      { code: 'export-missing', message: expect.stringContaining('refused') },
    ]);
    expect(findings([...team, apiBinding], { globalObjects: [apiExport] })).toEqual([]);
    expect(JSON.stringify(traceDecision(kcpOf('0.32', [...team, apiBinding]), getPods, inTeam))).toContain(
      'Warning: without the export',
    );
  });

  it.each([
    [{ ...apiBinding, status: { boundResources: 'pods' } }],
    [{ ...apiBinding, metadata: { ...apiBinding.metadata, labels: 1 } }],
    [{ ...apiExport, spec: { maximalPermissionPolicy: true } }],
    [{ ...apiExport, metadata: { ...apiExport.metadata, labels: 1 } }],
  ])('that cap access cannot be left out as unreadable (%#)', (object) => {
    expect(load([object]).ok).toBe(false);
  });

  it('count only under their own group and name', () => {
    const [logicalCluster] = team;
    const impostors = [
      { ...logicalCluster, apiVersion: 'example.com/v1' },
      { ...logicalCluster, metadata: { ...logicalCluster.metadata, name: 'other' } },
    ];
    expect(traceDecision(kcpOf('0.32', impostors), getPods, inTeam).decidedBy).toEqual(['01-requiredgroups']);
    expect(load([], { globalObjects: 'none' }).ok).toBe(false);
  });

  it('outlive the deletion of all else in their cluster', () => {
    const objects = [
      ...team,
      apiBinding,
      apiExport,
      ...grant('r', [GET_PODS], { cluster: 'p', groups: ['apis.kcp.io:binding:ops'] }),
    ];
    const question = { ...getPods, user: makeUser('ada', ['ops']) };
    const expected = traceDecision(kcpOf('0.32', objects), question, inTeam);
    for (const kept of objects) {
      const kcp = kcpOf('0.32', objects);
      for (const type of ['DELETED', 'ADDED']) {
        for (const object of objects) if (object !== kept) kcp.update({ type, object });
      }
      expect(traceDecision(kcp, question, inTeam)).toEqual(expected);
    }
  });

  it('follow watch events in either store', () => {
    const kcp = kcpOf('0.32', []);
    const after = (type, object, store) => {
      expect(kcp.update({ type, object }, { store }).ok).toBe(true);
      const { decision, rejection, trace } = authorizeRequest(kcp, {
        user: ada,
        method: 'GET',
        url: '/clusters/root:team/api/v1/pods',
      });
      return rejection?.code ?? `${decision} ${trace[0].cluster} ${trace[0].decidedBy}`;
    };
    expect(after('ADDED', team[0], 'global')).toBe('NoOpinion team 02-content');
    expect(after('ADDED', team[1])).toBe('Allowed team 05-local');
    expect(after('ADDED', apiExport)).toBe('Allowed team 05-local');
    expect(after('ADDED', apiBinding)).toBe('NoOpinion team 04-maxpermissionpolicy');
    expect(after('MODIFIED', { ...apiExport, spec: {} })).toBe('Allowed team 05-local');
    expect(after('ADDED', apiExport, 'global')).toBe('Allowed team 05-local');
    expect(after('DELETED', apiExport)).toBe('NoOpinion team 04-maxpermissionpolicy');
    expect(kcp.update({ type: 'MODIFIED', object: { ...apiBinding, status: 1 } }).ok).toBe(false);
    expect(kcp.authorize(getPods, inTeam).decision).toBe('NoOpinion');
    expect(after('DELETED', apiBinding)).toBe('Allowed team 05-local');
    expect(after('DELETED', team[0], 'global')).toBe(404);
  });
});

describe('ahead of the chain', () => {
  const get = (kcp, url, more = {}) => authorizeRequest(kcp, { user: ada, method: 'GET', url, ...more });

  it('the URL names the cluster', () => {
    const kcp = kcpOf('0.32', team);
    expect(get(kcp, '/clusters/root:team/api/v1/pods', { cluster: 'other' })).toMatchObject({
      decision: 'Allowed',
      annotations: { 'kcp.io/cluster': 'team', 'kcp.io/path': 'root:team' },
    });
    expect(Object.keys(get(kcp, '/clusters/*/api/v1/pods').annotations)).not.toContain('kcp.io/cluster');
    expect(get(kcp, '/clusters/team?a').trace[0].attributes.path).toBe('/');
  });

  it('0.32 serves metrics from root only', () => {
    expect(get(kcpOf('0.32', team), '/clusters/team/metrics')).toMatchObject({
      decision: 'NoOpinion',
      rejection: { code: 501 },
    });
    expect(get(kcpOf('0.32', team), '/metrics').trace[0].cluster).toBe('root');
    expect(get(kcpOf('0.11', team), '/clusters/team/metrics').decision).toBe('Allowed');
  });

  it('0.32 closes an inactive cluster, but for its LogicalCluster and OpenAPI', () => {
    const inactive = structuredClone(team);
    inactive[0].metadata.annotations['core.kcp.io/inactive'] = 'true';
    const kcp = kcpOf('0.32', inactive);
    expect(get(kcp, '/api/v1/pods', inTeam)).toMatchObject({
      decision: 'Denied',
      reason: 'logicalclusters.core.kcp.io "team" is forbidden: logical cluster is marked inactive',
      rejection: { code: 403 },
    });
    expect(get(kcp, '/openapi/v3', inTeam).decision).toBe('Allowed');
    expect(get(kcp, '/apis/core.kcp.io/v1alpha1/logicalclusters/cluster', inTeam).decision).toBe('Allowed');
  });

  it('impersonation stays in the workspace, and gains no privileged group', () => {
    const as = (profile, user, group) =>
      get(kcpOf(profile, team), '/api', {
        ...inTeam,
        user,
        headers: { 'Impersonate-User': 'bob', 'Impersonate-Group': group },
      });
    const extraOf = ({ trace }) => trace.at(-1).attributes.user.extra;
    expect(extraOf(as('0.32', ada, 'ops'))).toEqual({ 'authentication.kcp.io/scopes': ['cluster:team'] });
    expect(extraOf(as('0.11', ada, 'ops'))).toEqual({});
    expect(extraOf(as('0.32', root, 'system:kcp:admin'))).toEqual({});
    expect(as('0.32', makeUser('ada', ['system:kcp:admin']), 'system:kcp:admin').decision).toBe('Allowed');
    for (const group of ['system:masters', 'system:kcp:admin', 'system:kcp:logical-cluster-admin']) {
      expect(as('0.32', ada, group)).toMatchObject({ decision: 'Denied', rejection: { code: 403 } });
    }
  });
});

describe('reviews', () => {
  const post = (kcp, user, kind, headers) => {
    const url = `/apis/authorization.k8s.io/v1/${kind.startsWith('Local') ? 'namespaces/x/' : ''}${kind.toLowerCase()}s`;
    const body = makeAccessReview({ ...getPods, namespace: 'x' }, { kind });
    return authorizeRequest(kcp, { ...inTeam, user, method: 'POST', url, headers, body }).annotations[
      'sar.auth.kcp.io/01-requiredgroups-reason'
    ];
  };
  const SHALLOW = 'delegating due to logical cluster does not require groups';

  it.each(['SelfSubjectAccessReview', 'LocalSubjectAccessReview'])(
    'of the kind %s are audited on request',
    (kind) => {
      expect(post(kcpOf('0.32', team), ada, kind)).toBeUndefined();
      expect(post(kcpOf('0.32', team, { auditAllReviews: true }), ada, kind)).toBe(SHALLOW);
    },
  );

  it('are deep only for a plain review, the exact header, and an effective member of system:masters', () => {
    const deep = (value = 'true') => ({ 'x-kcp-internal-deep-subjectaccessreview': value });
    const kcp = kcpOf('0.32', team, { auditAllReviews: true });
    const warranted = makeUser('ada', [], {
      'authorization.kcp.io/warrant': ['{"groups":["system:masters"]}'],
    });
    const scoped = { ...root, extra: { 'authentication.kcp.io/scopes': ['cluster:other'] } };
    expect(post(kcp, warranted, 'SubjectAccessReview', deep())).toBe('delegating due to deep SAR request');
    expect(post(kcpOf('0.11', team), warranted, 'SubjectAccessReview', deep())).toBe(SHALLOW);
    expect(post(kcp, scoped, 'SubjectAccessReview', deep())).toBe(SHALLOW);
    expect(post(kcp, root, 'SubjectAccessReview', deep('True'))).toBe(SHALLOW);
    expect(post(kcp, root, 'LocalSubjectAccessReview', deep())).toBe(SHALLOW);
  });
});

describe.each(['0.11', '0.32'])('the bootstrap policy of %s', (profile) => {
  it('is valid, and lets the bootstrapper through a ceiling', () => {
    const { value, diagnostics } = createKcpAuthorizer(
      [...buildBootstrapPolicy(profile), ...team, apiBinding, apiExport],
      { profile },
    );
    const user = makeUser('b', ['system:kcp:tenancy:workspace-bootstrapper']);
    expect(diagnostics).toEqual([]);
    expect(traceDecision(value, { ...getPods, user }, inTeam)).toMatchObject({
      decision: 'Allowed',
      decidedBy: ['05-bootstrap'],
    });
  });

  it('has the newer roles only in 0.32', () => {
    const names = buildBootstrapPolicy(profile).map(({ metadata }) => metadata.name);
    expect(names.includes('system:kcp:metrics-reader')).toBe(profile === '0.32');
  });
});
