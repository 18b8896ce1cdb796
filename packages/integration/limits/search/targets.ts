import * as apiRules from '@pureplane/apirule-convert';
import { migrateText } from '@pureplane/apirule-convert/edit';
import { makeApiRule } from '@pureplane/apirule-convert/testing';
import * as authz from '@pureplane/authz-audit-chain';
import { makeWorkspace } from '@pureplane/authz-audit-chain/testing';
import { unwrap } from '@pureplane/core';
import { parseManifests } from '@pureplane/core/manifests';
import * as credentials from '@pureplane/credentials-migrate';
import { makeLegacyInstance } from '@pureplane/credentials-migrate/testing';
import { checkJwks, listObjects, planApiRule, translateApiRule } from '@pureplane/jwt-istio-translate';
import { compareAccess, createMesh, listAccess } from '@pureplane/jwt-istio-translate/simulate';
import { makeGateway, makeService } from '@pureplane/jwt-istio-translate/testing';
import * as vcap from '@pureplane/vcap-services-builder';
import { makeBinding } from '@pureplane/vcap-services-builder/testing';
import type { Target } from './climb.js';
import {
  API_RULES,
  CREDENTIALS,
  EVENT,
  MESH,
  OVERLAPPING,
  QUESTION,
  RBAC,
  REQUEST,
  WORKLOAD,
  WRITE,
  YAML,
} from './samples.js';

const now = new Date(0);
const objects = [makeService(), makeGateway()];
const instance = makeLegacyInstance({ apps: ['app-1', 'app-2'] });
const migration = {
  issuer: 'https://id.example',
  jwksUri: 'https://id.example/keys',
  authorizer: 'sso',
  overlaps: 'protected',
  dropMutators: true,
} as const;

/** An analysis may use all of its limits on a small input. With low ones, the search finds the work that they do not count. */
const limits = { maxCases: 2000, maxAutomatonSteps: 100_000 };
const states = [...API_RULES.map((apiRule) => [apiRule]), MESH];
const joined = (parts: unknown[]): string => parts.flat(9).join('');

/** The entry points that a tenant's objects, files or requests reach. */
export const TARGETS: Record<string, Target> = {
  parseManifests: {
    samples: YAML,
    ceiling: [300, 600],
    call: (parts: unknown[]) => parseManifests(joined(parts)),
  },
  parseApiRule: { samples: API_RULES, ceiling: [10, 10], call: (input) => apiRules.parseApiRule(input) },
  handleConversionReview: {
    samples: API_RULES.map((apiRule) => [apiRule]),
    ceiling: [10, 10],
    call: (listed) =>
      ['v1beta1', 'v2'].map((version) =>
        apiRules.handleConversionReview({
          request: { uid: 'u', desiredAPIVersion: `gateway.kyma-project.io/${version}`, objects: listed },
        }),
      ),
  },
  'the admission reviews': {
    samples: API_RULES,
    ceiling: [60, 10],
    call: (object) => {
      const review = { request: { uid: 'u', operation: 'UPDATE', object, oldObject: makeApiRule('v2') } };
      return [apiRules.handleMutatingReview(review), apiRules.handleValidatingReview(review)];
    },
  },
  validateApiRule: {
    samples: API_RULES,
    ceiling: [60, 30],
    call: (input) => apiRules.validateApiRule(input, { objects }),
  },
  migrateApiRule: {
    samples: [...API_RULES, ...OVERLAPPING].filter(({ apiVersion }) => apiVersion.endsWith('v1beta1')),
    ceiling: [100, 10],
    call: (input) => apiRules.migrateApiRule(input, migration),
  },
  translateApiRule: {
    samples: API_RULES,
    ceiling: [300, 100],
    call: (input) => translateApiRule(input, { objects, emulate: '3.10' }),
  },
  planApiRule: {
    samples: API_RULES,
    ceiling: [100, 60],
    call: (input) => planApiRule(input, { objects, now }),
  },
  'planApiRule of rules that overlap': {
    samples: OVERLAPPING.map((apiRule) => ({ apiRule, workload: WORKLOAD })),
    ceiling: [100, 150],
    call: ({ apiRule, workload }: { apiRule: object; workload: [] }) =>
      planApiRule(apiRule, { objects: [makeGateway(), ...workload], now, jwtHandler: 'istio' }),
  },
  'translateApiRule beside another': {
    samples: [
      { own: API_RULES[0], other: OVERLAPPING[1] },
      { own: OVERLAPPING[0], other: API_RULES[0] },
    ],
    ceiling: [100, 120],
    call: ({ own, other }: { own: object; other: object }) => {
      const neighbour = { ...other, metadata: { name: 'other', namespace: 'demo' } };
      const theirs = translateApiRule(neighbour, { objects, jwtHandler: 'istio' });
      const known = [...objects, neighbour, ...(theirs.ok ? listObjects(theirs.value) : [])];
      return translateApiRule(own, { objects: known, jwtHandler: 'istio' });
    },
  },
  migrateText: {
    samples: API_RULES.slice(1),
    ceiling: [250, 20],
    call: (input) => migrateText(JSON.stringify(input), migration),
  },
  checkJwks: {
    samples: [{ keys: [{ kty: 'RSA', kid: 'a§', n: 'AQAB§', e: 'AQAB', key_ops: ['a§'] }] }],
    ceiling: [10, 10],
    call: (jwks) => checkJwks(jwks),
  },
  'createMesh and send': {
    samples: states.map((given) => ({ given, request: REQUEST })),
    ceiling: [100, 10],
    call: ({ given, request }: { given: []; request: typeof REQUEST }) => {
      const mesh = createMesh([...objects, ...given], { now });
      return mesh.ok ? mesh.value.send(request) : mesh;
    },
  },
  compareAccess: {
    samples: states,
    ceiling: [2000, 10],
    call: (given: []) => compareAccess(objects, [...objects, ...given], { limits }),
  },
  listAccess: {
    samples: states,
    ceiling: [2000, 10],
    call: (given: []) => listAccess([...objects, ...given], { limits }),
  },
  'createRbacAuthorizer and its questions': {
    samples: [{ policy: RBAC, question: QUESTION }],
    ceiling: [15, 15],
    call: ({ policy, question }: { policy: []; question: typeof QUESTION }) => {
      const created = authz.createRbacAuthorizer(policy);
      if (!created.ok) return created;
      const { value } = created;
      return [
        value.authorize(question),
        authz.explainDecision(value, question),
        authz.whoCan(value, question),
        authz.whatCan(value, question.user),
      ];
    },
  },
  'compareRbac and findEscalationPaths': {
    samples: [RBAC],
    ceiling: [100, 80],
    call: (policy: []) => {
      const created = authz.createRbacAuthorizer(policy);
      return [authz.compareRbac([], policy), created.ok && authz.findEscalationPaths(unwrap(created))];
    },
  },
  'checkRbacWrite and authorizeRequest': {
    samples: [{ policy: RBAC, write: WRITE }],
    ceiling: [50, 15],
    call: ({ policy, write }: { policy: []; write: typeof WRITE }) => {
      const rbac = authz.createRbacAuthorizer(policy);
      const workspace = makeWorkspace({ cluster: write.cluster, admins: ['ada0'], members: ['bob0'] });
      const kcp = unwrap(authz.createKcpAuthorizer(workspace, { profile: '0.32', bootstrap: true }));
      return [
        rbac.ok && authz.checkRbacWrite(rbac.value, { user: write.user, verb: 'update', object: write.body }),
        authz.authorizeRequest(kcp, write),
      ];
    },
  },
  'parseAuditLog, replayAuditLog and draftRoles': {
    samples: [{ policy: RBAC, events: [EVENT] }],
    ceiling: [15, 15],
    call: ({ policy, events }: { policy: []; events: object[] }) => {
      const records = authz.parseAuditLog(events.map((event) => JSON.stringify(event)).join('\n'));
      const rbac = authz.createRbacAuthorizer(policy);
      if (!records.ok || !rbac.ok) return records;
      return [records, authz.replayAuditLog(records.value, rbac.value), authz.draftRoles(records.value)];
    },
  },
  'planCredentialsUpdate and planCredentialsMigration': {
    samples: [CREDENTIALS],
    ceiling: [1000, 100],
    call: (given: typeof CREDENTIALS) => {
      const credentialsJson = JSON.stringify(given);
      const update = credentials.planCredentialsUpdate(instance, {
        now,
        namespace: 'space-1',
        instance: 'db',
        credentialsJson,
      });
      const data = Object.fromEntries(
        Object.entries(given).map(([key, value]) => [key, btoa(encodeURI(JSON.stringify(value)))]),
      );
      const stored = instance.with(1, { apiVersion: 'v1', kind: 'Secret', ...instance[1], data });
      return [update, credentials.planCredentialsMigration(stored, { now, phase: 'switch' })];
    },
  },
  convertServices: {
    samples: [[{ name: 'db§', label: 'sql§', tags: ['a§'], credentials: CREDENTIALS }]],
    ceiling: [300, 40],
    call: (services) => {
      const read = vcap.parseServices(JSON.stringify({ sql: services }));
      const forms = ['dotenv', 'tree', 'secrets'] as const;
      return read.ok ? forms.map((to) => vcap.convertServices(read.value, { to })) : read;
    },
  },
  projectCredentials: {
    samples: [CREDENTIALS],
    ceiling: [200, 10],
    call: (credentials) => vcap.projectCredentials(JSON.stringify(credentials), { descriptor: true }),
  },
  'buildVcapServices and parseServices': {
    samples: [[makeBinding({ name: 'db§', credentials: CREDENTIALS, tags: ['sql§'] })]],
    ceiling: [150, 15],
    call: (bindings) => {
      const built = vcap.buildVcapServices(bindings, { platform: 'cf' });
      return built.ok ? [built, vcap.parseServices(built.value.text)] : built;
    },
  },
  parseInstanceCreate: {
    samples: [
      {
        type: 'user-provided',
        name: 'db§',
        tags: ['a§'],
        credentials: CREDENTIALS,
        metadata: { labels: { 'a§': 'b§' } },
        relationships: { space: { data: { guid: 's' } } },
      },
    ],
    ceiling: [300, 10],
    call: (body) => vcap.parseInstanceCreate(JSON.stringify(body)),
  },
};
