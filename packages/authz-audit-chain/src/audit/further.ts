import { type ClusterObject, type Fields, groupOf, hint, option, remember } from '@pureplane/core/internal';
import { type RequestAttributes, resourceAction } from '../model/attributes.js';
import type { Decision } from '../model/verdict.js';
import { kindOf, RBAC_VERSION } from '../policy/objects.js';
import { guessPlural, ResourceCatalog } from '../policy/resources.js';
import { isRbacWrite } from '../request/rbac-write.js';
import type { FurtherCheck, LoggedQuestion, Tally } from './logged.js';
import { refusedAction } from './refusal.js';
import { storesObject } from './written.js';

/** The server ends a generated name with five of these characters. */
const GENERATED = /[bcdfghjklmnpqrstvwxz2456789]{5}$/;
const LOG_BODIES = 'Log these requests at the level Request, or add the permission if the workload needs it.';

/** Works out which permissions a request took besides its own. It remembers the names that the server generated. */
export class FurtherChecks {
  private readonly tally: Tally;
  private readonly ignoresOwners: boolean;
  private readonly catalog = new ResourceCatalog();
  /** By cluster, namespace and resource: the prefixes of generated names, `''` if a prefix was not logged. */
  private readonly prefixes = new Map<string, Set<string>>();

  constructor(tally: Tally, ignoresOwners: boolean) {
    this.tally = tally;
    this.ignoresOwners = ignoresOwners;
  }

  /** The request's own question, and then the others. */
  of(own: LoggedQuestion, record: Fields): LoggedQuestion[] {
    const { attributes } = own;
    const { verb, apiGroup, resource, subresource, namespace, name } = attributes;
    const place = `${record.text('cluster')} ${namespace} ${resource}.${apiGroup}`;
    const written = record.has('written') ? record.child('written') : undefined;
    if (record.flag('hasGeneratedName'))
      remember(this.prefixes, place, () => new Set()).add(written?.text('generateName') ?? '');
    const questions = [this.isGenerated(place, name) ? { ...own, cause: 'generated-name' as const } : own];
    if (own.decision !== 'Allowed' || !storesObject(attributes)) return questions;

    const [code, refusal] = [record.raw('responseCode'), record.child('refusal')];
    const isDone = typeof code !== 'number' || code < 300;
    const add = (
      cause: FurtherCheck,
      asked: RequestAttributes,
      decision: Decision = 'Allowed',
      object?: ClusterObject,
    ): void => {
      questions.push({ about: 'admission', cause, attributes: asked, decision, ...(object && { object }) });
    };
    const isCreated = subresource === '' && (verb === 'create' || code === 201);
    if (verb !== 'create' && isCreated) add('create', { ...attributes, verb: 'create' });
    const refused =
      refusal.text('by') === 'authorization'
        ? refusedAction(refusal.text('message'), attributes.user)
        : undefined;
    if (refused) add('create', refused, 'NoOpinion');

    // The check for escalation comes before the one for a name in use.
    if (
      isRbacWrite(attributes) &&
      (isDone || code === 409 || refusal.text('by') === 'escalation') &&
      !written?.flag('isOwnersOnly')
    ) {
      if (written && !written.flag('isPartial'))
        add(
          'escalation',
          attributes,
          refusal.has('by') ? 'NoOpinion' : 'Allowed',
          toObject(attributes, written),
        );
      else
        this.tally.doubt(
          'Writes of roles and bindings that may have needed bind, escalate or the rules that they grant',
          LOG_BODIES,
        );
    }
    if (!isDone) return questions;
    if (subresource === 'approval' && resource === 'certificatesigningrequests') {
      if (written?.has('signerName'))
        add('signer', {
          ...attributes,
          verb: 'approve',
          resource: 'signers',
          subresource: '',
          name: written.text('signerName'),
        });
      else this.tally.doubt('Approvals of certificates that needed approve on a signer', LOG_BODIES);
    }
    if (
      isCreated &&
      ['apibindings.apis.kcp.io', 'workspaces.tenancy.kcp.io'].includes(`${resource}.${apiGroup}`)
    )
      this.tally.doubt(
        'Creates that needed bind on an APIExport, or use on a WorkspaceType, in another workspace',
      );
    for (const finalizers of this.ignoresOwners ? [] : this.ownersOf(attributes, isCreated, written))
      add('owner-reference', finalizers);
    return questions;
  }

  private isGenerated(place: string, name: string): boolean {
    if (!GENERATED.test(name)) return false;
    const known = this.prefixes.get(place);
    if (known?.has('') || known?.has(name.slice(0, -5))) return true;
    if (name.at(-6) === '-')
      this.tally.doubt(
        'Requests for a name that looks generated, and may differ next time',
        hint`If it does, pass ${option('widenNames')} when drafting.`,
      );
    return false;
  }

  /** An owner that is to wait for the object takes `update` on its finalizers. */
  private ownersOf(
    { user, namespace }: RequestAttributes,
    isCreated: boolean,
    written: Fields | undefined,
  ): RequestAttributes[] {
    if (isCreated && written === undefined)
      this.tally.doubt('Creates that may have needed update on the finalizers of an owner', LOG_BODIES);
    if (!isCreated && written?.flag('patchesOwners'))
      this.tally.doubt(
        'Patches that needed delete on the object, and update on the finalizers of its owners, if they changed its owners',
      );
    if (!isCreated || written === undefined) return [];
    return written
      .children('ownerReferences', (owner) => {
        const [apiGroup, kind] = [groupOf(owner.text('apiVersion')), owner.text('kind')];
        const known = this.catalog.ofKind(apiGroup, kind);
        const target = {
          apiGroup,
          resource: known?.plural ?? guessPlural(kind),
          subresource: 'finalizers',
          name: owner.text('name'),
        };
        return owner.flag('blockOwnerDeletion')
          ? [
              resourceAction({
                user,
                verb: 'update',
                ...target,
                namespace: known?.isNamespaced === false ? '' : namespace,
              }),
            ]
          : [];
      })
      .flat();
  }
}

function toObject({ resource, namespace, name }: RequestAttributes, written: Fields): ClusterObject {
  const kind = kindOf({ type: resource.endsWith('bindings') ? 'binding' : 'role', namespace });
  const [rules, roleRef, aggregationRule] = ['rules', 'roleRef', 'aggregationRule'].map((key) =>
    written.raw(key),
  );
  return {
    apiVersion: RBAC_VERSION,
    kind,
    metadata: { name: written.text('name') || name },
    rules,
    roleRef,
    aggregationRule,
  };
}
