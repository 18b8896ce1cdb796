import { FLAG, hint, OBJECTS, type OptionRules, quote, type Report } from '@pureplane/core/internal';
import { traceDecision } from '../chain/evaluate.js';
import type { RequestAttributes } from '../model/attributes.js';
import { type AuthorizationOptions, type Authorizer, frontendOf } from '../model/authorizer.js';
import type { AuthzCode } from '../model/codes.js';
import { closeStep, type Evaluation, openStep } from '../model/trace.js';
import { verdictOf } from '../model/verdict.js';
import { isNeverNamespaced, qualify, REQUEST_VERBS, type ResourceCatalog } from '../policy/resources.js';

/** Where a question is asked, and how its resource is written. */
export interface QuestionOptions extends AuthorizationOptions {
  /** Reads the resource as kubectl does, so that `deploy` or `Deployment` stands for `deployments` in `apps`. */
  readonly resolve?: boolean | undefined;
}

/** The values that {@link QuestionOptions} may have. */
export const QUESTION_OPTIONS: OptionRules<QuestionOptions> = { deepReview: FLAG, resolve: FLAG };

/** A request whose resource has the group and the plural that it stands for, if those are known. */
export function resolveResource(request: RequestAttributes, catalog: ResourceCatalog): RequestAttributes {
  const { apiGroup, resource } = request;
  // kubectl also takes a version before the group, as in `deployments.v1.apps`, or the start of a group.
  const group = apiGroup.replace(/^v\d+(?:(?:alpha|beta)\d+)?(?:\.|$)/, '');
  const namesakes = catalog.named(resource);
  const found =
    namesakes.find((each) => each.group === group) ??
    namesakes.find(
      (each) => group === '' || (!catalog.isBuiltIn(group) && each.group.startsWith(`${group}.`)),
    );
  return found ? { ...request, apiGroup: found.group, resource: found.plural } : request;
}

/** A request in the form that a real one has, or `undefined` if there is none. It reports any difference. */
export function toRealRequest(
  request: RequestAttributes,
  catalog: ResourceCatalog,
  report: Report<AuthzCode>,
): RequestAttributes | undefined {
  const { verb, apiGroup, resource, namespace, resourceRequest } = request;
  if (verb !== verb.toLowerCase()) {
    report(
      'request-impossible',
      ['verb'],
      `No real request has the verb ${quote(verb)}.`,
      'Write it in lower case.',
    );
    return undefined;
  }
  // Verbs such as `impersonate` and `use` are asked about resources that are not served.
  if (!resourceRequest || !REQUEST_VERBS.includes(verb) || resource === '*' || apiGroup === '*')
    return request;
  const known = catalog.get(apiGroup, resource);
  const written = qualify({ plural: resource, group: apiGroup });
  if (namespace !== '' && isNeverNamespaced(known)) {
    report(
      'request-impossible',
      ['namespace'],
      `No real request has this form, since ${written} are not in a namespace.`,
      'Ask without a namespace.',
    );
    return { ...request, namespace: '' };
  }
  const namesakes = catalog.named(resource);
  const likely =
    namesakes.find(({ group }) => group === apiGroup) ??
    (catalog.isBuiltIn(apiGroup) ? namesakes[0] : undefined);
  // Only the core group is known whole: the others may have resources that are switched off by default.
  if (known || (likely === undefined && apiGroup !== '')) return request;
  const remedy = likely
    ? `Write ${qualify(likely)}.`
    : hint`Give its API group, or add its CustomResourceDefinition to ${OBJECTS}.`;
  report(
    'resource-unknown',
    ['resource'],
    `No real request has this form, since no resource ${quote(written)} is served.`,
    remedy,
  );
  return undefined;
}

/** Decides as a request would be decided: kcp turns some away before it asks any authorizer. */
export function traceAtGates(
  authorizer: Authorizer,
  attributes: RequestAttributes,
  options: AuthorizationOptions,
  frontend = frontendOf(authorizer),
): Evaluation {
  const { resourceRequest, apiGroup, apiVersion, resource, path, user } = attributes;
  const url = resourceRequest ? `/apis/${apiGroup}/${apiVersion || 'v1alpha1'}/${resource}` : path;
  const route = frontend?.route(options.cluster ?? '', url, user);
  if (route?.rejection === undefined) return traceDecision(authorizer, attributes, options);
  const verdict = verdictOf('Denied', route.rejection.message);
  const step = closeStep(openStep('routing', false), verdict);
  return {
    about: 'request',
    cluster: route.cluster,
    attributes,
    ...verdict,
    decidedBy: [step.key],
    steps: [step],
  };
}
