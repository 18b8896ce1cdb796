import { andThen, type Eventually, type Step, tracedStep } from '../chain/steps.js';
import { combinedResource, type RequestAttributes, resourceAction, type User } from '../model/attributes.js';
import type { ApiExportRef, AuthorizationOptions } from '../model/authorizer.js';
import { goQuote } from '../model/go-quote.js';
import { type Verdict, verdictOf } from '../model/verdict.js';
import { type Principal, prefixPrincipal, readWarrants } from './identity.js';
import { APIS_GROUP, SCOPES_EXTRA, VIRTUAL_STEP, WARRANT_EXTRA } from './names.js';
import { type ApiBinding, type ApiExport, isFor } from './objects.js';
import type { Shard } from './shard.js';

const READS = ['get', 'list', 'watch'];

/** kcp intersects the verbs of the two claims literally, so `*` on one side alone allows nothing. */
function isClaimed(binding: ApiBinding, apiExport: ApiExport, request: RequestAttributes): boolean {
  const offered = apiExport.claims.filter(isFor(request));
  return binding.acceptedClaims.filter(isFor(request)).some(({ identityHash, verbs }) => {
    const claim = offered.find((each) => each.identityHash === identityHash);
    return [request.verb, '*'].some((verb) => verbs.includes(verb) && claim?.verbs.includes(verb));
  });
}

/** Why the consumer's workspace does not let a provider make a request, if it does not. */
function objectionOf(
  shard: Shard,
  cluster: string,
  apiExport: ApiExport,
  request: RequestAttributes,
): string | undefined {
  const binding = [...shard.workspace(cluster).apiBindings.values()].find((each) =>
    shard.exportsFor(each).includes(apiExport),
  );
  if (binding === undefined) return 'The workspace has no APIBinding to the export.';
  const isRead =
    request.apiGroup === APIS_GROUP && request.resource === 'apibindings' && READS.includes(request.verb);
  if (isRead || shard.resourcesOf(binding).some(isFor(request)) || isClaimed(binding, apiExport, request))
    return undefined;
  return 'The resource is not bound, and no accepted claim has this verb in both the export and the binding.';
}

/** A principal as one user, who is in scope everywhere. */
function withoutScopes({ user, warrants }: Principal): User {
  const texts = warrants
    .map(withoutScopes)
    .map(({ name, ...rest }) => JSON.stringify({ user: name, ...rest }));
  return { ...user, extra: { ...user.extra, [SCOPES_EXTRA]: [], [WARRANT_EXTRA]: texts } };
}

/** The questions that the shard has to allow: on the export's content, and under the ceiling of a claimed resource. */
function questionsOf(
  shard: Shard,
  apiExport: ApiExport,
  request: RequestAttributes,
): { options: AuthorizationOptions; attributes: RequestAttributes }[] | string {
  const { user, verb } = request;
  const content = resourceAction({
    user,
    verb,
    apiGroup: APIS_GROUP,
    resource: 'apiexports',
    subresource: 'content',
    name: apiExport.name,
  });
  const identity = apiExport.claims.find(isFor(request))?.identityHash;
  const providers = identity ? shard.exportsWith(identity) : [];
  if (identity && providers.length === 0) return 'No APIExport has the identity of the claimed resource.';
  const consumer = withoutScopes(prefixPrincipal(readWarrants(user, shard.limits)));
  return [
    { options: { cluster: apiExport.cluster }, attributes: content },
    ...providers
      .filter(({ policy }) => policy === 'local')
      .map(({ cluster }) => ({
        options: { cluster, deepReview: true },
        attributes: { ...request, user: consumer },
      })),
  ];
}

/** The authorizer of an APIExport's virtual workspace. It asks the shard's `chain`, which leaves no annotation. */
export function virtualStep(
  shard: Shard,
  { cluster: provider, name }: ApiExportRef,
  chain: Step<RequestAttributes>,
): Step<RequestAttributes> {
  return tracedStep(VIRTUAL_STEP, false, (request, { cluster = '', recorder }) => {
    const refuse = (detail: string): Verdict => {
      if (recorder) recorder.detail = detail;
      return verdictOf('NoOpinion', 'access denied');
    };
    const { local, global } = shard.workspace(provider);
    const apiExport = local.apiExports.get(name) ?? global.apiExports.get(name);
    const isChecked = cluster !== '' && request.resourceRequest;
    if (apiExport === undefined) {
      if (!isChecked) return refuse('The export does not exist. Its cluster has to be given by name.');
      return verdictOf(
        'NoOpinion',
        '',
        `API export not found: apiexport.${APIS_GROUP} ${goQuote(name)} not found`,
      );
    }
    const questions =
      (isChecked ? objectionOf(shard, cluster, apiExport, request) : undefined) ??
      questionsOf(shard, apiExport, request);
    if (typeof questions === 'string') return refuse(questions);
    const ask = (position: number): Eventually<Verdict> => {
      const question = questions[position];
      if (question === undefined) return verdictOf('Allowed', 'access granted');
      const { options, attributes } = question;
      return andThen(chain(attributes, options), ({ decision }) =>
        decision === 'Allowed'
          ? ask(position + 1)
          : refuse(
              `In cluster ${goQuote(options.cluster ?? '')}, ${goQuote(attributes.user.name)} may not ${attributes.verb} ${combinedResource(attributes)}.`,
            ),
      );
    };
    return ask(0);
  });
}
