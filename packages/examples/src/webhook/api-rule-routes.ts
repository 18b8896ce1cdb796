import {
  handleConversionReview,
  handleMutatingReview,
  handleValidatingReview,
  storageVersionOf,
} from '@pureplane/apirule-convert';
import type { KubernetesObject } from '@pureplane/core';
import { type Context, follow } from '../kubernetes/follow.js';
import type { Query } from '../kubernetes/list.js';
import { NAMES } from './registration.js';
import type { Handler } from './server.js';

/** Conversion tells reads from writes by the stored version, and validation needs the cluster's JWT handler. */
const SETTINGS: Query[] = [
  { group: 'apiextensions.k8s.io', kind: 'CustomResourceDefinition', name: NAMES.crd },
  { group: '', kind: 'ConfigMap', namespace: NAMES.namespace, name: 'api-gateway-config' },
];

/** The handlers of conversion and admission reviews, by path. */
export async function createApiRuleRoutes(context: Context): Promise<[string, Handler][]> {
  let objects: KubernetesObject[] = [];
  await follow(context, SETTINGS, {
    onList(listed) {
      objects = listed;
    },
    onEvent({ type, object }) {
      objects = objects.filter(({ kind }) => kind !== object.kind).concat(type === 'DELETED' ? [] : [object]);
    },
  });
  const crd = (): unknown => objects.find(({ kind }) => kind === 'CustomResourceDefinition');
  return [
    ['/convert', (review) => handleConversionReview(review, { storageVersion: storageVersionOf(crd()) })],
    ['/mutate', handleMutatingReview],
    ['/validate', (review) => handleValidatingReview(review, { objects })],
  ];
}
