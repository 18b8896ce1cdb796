import { formatRef, type KubernetesObject, refOf, unwrap } from '@pureplane/core';
import { applyPlan } from '@pureplane/core/testing';
import { formatCredentialsPlan, planCredentialsMigration } from '@pureplane/credentials-migrate';
import { makeNewBinding } from '@pureplane/credentials-migrate/testing';
import {
  buildInstanceObjects,
  buildVcapServices,
  parseInstanceCreate,
  parseServices,
  projectCredentials,
} from '@pureplane/vcap-services-builder';
import { table, WIDTH, wrap } from '../src/layout.js';
import { loadSample, readSample } from './samples.js';
import type { Step } from './step.js';

/** Nested credentials from the request to the app, then a legacy instance through its migration. */
export function showCredentials(now: Date): Step[] {
  const credentials = readSample('korifi/credentials.json');
  const legacy = loadSample('korifi/legacy.yaml');
  const plan = unwrap(planCredentialsMigration(legacy, { now }));
  const rebound = [...unwrap(applyPlan(legacy, plan, { now })), ...makeNewBinding({ app: 'worker' })];
  const settled = unwrap(applyPlan(rebound, unwrap(planCredentialsMigration(rebound, { now })), { now }));
  return [
    [`cf create-user-provided-service s2 -p '${credentials}'`, showNewInstance(credentials)],
    [
      'An instance from before, with a flat Secret and the app "web" bound, is migrated by this plan:',
      formatCredentialsPlan(plan)
        .split('\n')
        .flatMap((line) => wrap(line, WIDTH - 5).map((part, index) => (index > 0 ? `   ${part}` : part))),
    ],
    [
      'Then "worker" is bound. The legacy Secret stays for "web", and the new binding gets its own:',
      table(settled.filter(isCredentialSecret).map((secret) => describeSecret(secret, settled))),
    ],
  ];
}

function showNewInstance(credentials: string): string[] {
  const body = `{"type": "user-provided", "name": "s2", "credentials": ${credentials},
    "relationships": {"space": {"data": {"guid": "space-1"}}}}`;
  const request = unwrap(parseInstanceCreate(body, { platform: 'korifi' }));
  const { secret } = unwrap(buildInstanceObjects(request, { guid: 's2' }));
  const credentialsJson = Buffer.from(secret.data.credentials ?? '', 'base64').toString();
  const instance = { guid: 's2', name: request.name, type: 'user-provided' } as const;
  const { text } = unwrap(
    buildVcapServices([{ guid: 'b1', instance, credentialsJson }], { platform: 'korifi' }),
  );
  const seen = unwrap(parseServices(text)).map((service) => JSON.stringify(service.credentials));
  const files = Object.entries(unwrap(projectCredentials(credentialsJson)).entries);
  return table([
    ['The instance’s Secret', `credentials = ${credentialsJson}`],
    ['In VCAP_SERVICES', `"credentials":${seen}`],
    ['A binding’s flat Secret', files.map(([name, content]) => `${name} = ${content}`).join('   ')],
  ]);
}

function isCredentialSecret({ kind, data }: KubernetesObject): boolean {
  return kind === 'Secret' && !Object.hasOwn(Object(data), 'VCAP_SERVICES');
}

function describeSecret(secret: KubernetesObject, objects: readonly KubernetesObject[]): string[] {
  const namedIn = (field: string, wanted: string): string[] =>
    objects
      .filter(({ kind, status }) => kind === wanted && Object(status)[field]?.name === secret.metadata?.name)
      .map((object) => refOf(object).name);
  const uses = [
    ...namedIn('binding', 'CFServiceBinding').map((name) => `mounted by binding ${name}`),
    ...namedIn('credentials', 'CFServiceInstance').map((name) => `status.credentials of instance ${name}`),
  ];
  return [formatRef(refOf(secret)), `keys: ${Object.keys(Object(secret.data)).join(', ')}`, uses.join(', ')];
}
