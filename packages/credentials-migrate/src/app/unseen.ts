import { append, hint, OBJECTS, option, quote } from '@pureplane/core/internal';
import type { KorifiInstance } from '@pureplane/vcap-services-builder/internal';
import { scopedKey } from '../cluster/snapshot.js';
import type { Planning } from '../planning/planning.js';
import type { Obstacle } from '../planning/state.js';
import { servicesIn } from './vcap.js';

/** A binding that an app's VCAP_SERVICES names, and that is not among the objects. */
export type UnseenBinding = { namespace: string; name: string; appName: string };

/** Those bindings by their instance. There are none if the caller says that all the bindings are given. */
export function findUnseenBindings(planning: Planning): ReadonlyMap<string, UnseenBinding[]> {
  const { snapshot } = planning;
  const unseen = new Map<string, UnseenBinding[]>();
  for (const secret of planning.isStated('CFServiceBinding') ? [] : snapshot.ofKind('Secret')) {
    const { namespace = '', name = '', ownerReferences = [] } = secret.metadata;
    for (const { bindingGuid, instanceGuid } of servicesIn(planning, secret) ?? []) {
      if (!bindingGuid || !instanceGuid || snapshot.get('CFServiceBinding', namespace, bindingGuid)) continue;
      const appName =
        ownerReferences.find(({ kind }) => kind === 'CFApp')?.name ?? name.replace(/-vcap-services$/, '');
      append(unseen, scopedKey(namespace, instanceGuid), { namespace, name: bindingGuid, appName });
    }
  }
  return unseen;
}

/** The unseen bindings of one instance. */
export function unseenBindingsOf(planning: Planning, { namespace, name }: KorifiInstance): UnseenBinding[] {
  return planning.once(findUnseenBindings).get(scopedKey(namespace, name)) ?? [];
}

/** Why it cannot be said what a change to this instance restarts. */
export function findUnseenObstacles(planning: Planning, instance: KorifiInstance): Obstacle[] {
  return unseenBindingsOf(planning, instance).map(({ name, appName }) => ({
    code: 'objects-incomplete',
    path: [],
    message: `The VCAP_SERVICES of the app ${quote(appName)} names the binding ${quote(name)}, which was not given, so the plan cannot say what happens to that app.`,
    hint: hint`Add the CFServiceBindings to ${OBJECTS}. If they are all there, say so with ${option('listed')}.`,
  }));
}
