import {
  type ApiRule,
  type ApiRuleVersion,
  buildApiRuleCrd,
  convertApiRule,
  createApiRuleValidator,
  handleConversionReview,
  planStorageMigration,
} from '@pureplane/apirule-convert';
import { makeApiRule } from '@pureplane/apirule-convert/testing';
import { hasErrors, type ObjectLike, unwrap } from '@pureplane/core';
import { againstJsonCost, growth, type Row, type Suite } from '../measure.js';

const jwt = {
  authentications: [
    { issuer: 'https://login.example.com', jwksUri: 'https://login.example.com/oauth2/certs' },
  ],
  authorizations: [{ requiredScopes: ['orders.read'], audiences: ['shop'] }],
};

function legacy(name: string): ApiRule {
  return makeApiRule('v1beta1', {
    name,
    labels: { app: name },
    spec: {
      rules: [
        { path: '/health', methods: ['GET'], accessStrategies: [{ handler: 'no_auth' }] },
        { path: '/orders', methods: ['GET', 'POST'], accessStrategies: [{ handler: 'jwt', config: jwt }] },
      ],
    },
  });
}

function modern(version: 'v1beta2' | 'v2', name: string): ApiRule {
  return makeApiRule(version, {
    name,
    labels: { app: name },
    spec: {
      hosts: [`${name}.example.com`],
      service: { name, port: 8080 },
      rules: [
        { path: '/health', methods: ['GET'], noAuth: true },
        { path: '/orders', methods: ['GET', 'POST'], jwt },
      ],
    },
  });
}

function names(count: number): string[] {
  return Array.from({ length: count }, (_, index) => `shop-${index}`);
}

function conversion(work: string, apiRule: ApiRule, to: ApiRuleVersion): Promise<Row> {
  return againstJsonCost(`convert an APIRule, ${work}`, 3, apiRule, (input) =>
    unwrap(convertApiRule(input, to)),
  );
}

function review(): Promise<Row> {
  const objects = names(1000).map((name, index) => (index % 2 === 0 ? legacy(name) : modern('v2', name)));
  const request = { uid: 'bench', desiredAPIVersion: 'gateway.kyma-project.io/v2alpha1', objects };
  return againstJsonCost(
    'a ConversionReview of 1,000',
    3,
    { apiVersion: 'apiextensions.k8s.io/v1', kind: 'ConversionReview', request },
    (input) => {
      const answer = handleConversionReview(input);
      if (answer.response.convertedObjects?.length !== objects.length) throw new Error('The review failed.');
      return answer;
    },
  );
}

function workload(name: string): ObjectLike[] {
  const metadata = { name, namespace: 'demo', labels: { app: name, tier: 'web' } };
  return [
    { apiVersion: 'v1', kind: 'Service', metadata, spec: { selector: metadata.labels } },
    { apiVersion: 'v1', kind: 'Pod', metadata, spec: { containers: [{ name: 'istio-proxy' }] } },
    {
      apiVersion: 'networking.istio.io/v1',
      kind: 'VirtualService',
      metadata,
      spec: { hosts: [`${name}.internal`] },
    },
  ];
}

function validation(count: number): () => unknown {
  const apiRules = names(count).map((name) => modern('v2', name));
  const objects = names(count).flatMap(workload);
  return () => {
    const validator = unwrap(createApiRuleValidator({ objects }));
    for (const apiRule of apiRules) unwrap(validator.validate(apiRule));
    return validator;
  };
}

function storageSwitch(count: number): () => unknown {
  const crd = { ...unwrap(buildApiRuleCrd()), status: { storedVersions: ['v1beta1', 'v2alpha1'] } };
  const objects = [crd, ...names(count).map((name) => modern('v2', name))];
  return () => {
    const result = planStorageMigration(objects, { to: 'v2alpha1' });
    if (hasErrors(result.diagnostics)) throw new Error('The plan is blocked.');
    return result;
  };
}

export const suite: Suite = async () => [
  await conversion('v1beta1 to v2', legacy('shop'), 'v2'),
  await conversion('v1beta1 to v1beta2', legacy('shop'), 'v1beta2'),
  await conversion('v1beta2 to v1beta1', modern('v1beta2', 'shop'), 'v1beta1'),
  await conversion('v1beta2 to v2', modern('v1beta2', 'shop'), 'v2'),
  await conversion('v2 to v1beta1', modern('v2', 'shop'), 'v1beta1'),
  await conversion('v2 to v1beta2', modern('v2', 'shop'), 'v1beta2'),
  await conversion('v2 to v2alpha1', modern('v2', 'shop'), 'v2alpha1'),
  await conversion('restoring v1beta1', unwrap(convertApiRule(legacy('shop'), 'v2alpha1')), 'v1beta1'),
  await review(),
  ...(await growth('validate APIRules against one snapshot', validation)),
  ...(await growth('plan the storage switch', storageSwitch)),
];
