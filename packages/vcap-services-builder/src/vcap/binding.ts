import type { Fields } from '@pureplane/core/internal';
import type { Budget } from '../limits.js';
import { USER_PROVIDED } from '../platform.js';

/** The service instance that a {@link Binding} is to. */
export interface BoundInstance {
  readonly guid: string;
  readonly name: string;
  readonly type: 'user-provided' | 'managed';
  /** The offering's name, or Korifi's `spec.serviceLabel`. */
  readonly label?: string | null | undefined;
  /** Shown by CF, for managed instances. */
  readonly plan?: string | null | undefined;
  readonly tags?: readonly string[] | undefined;
  /** Shown by CF, for managed instances, before the instance's own tags. */
  readonly offeringTags?: readonly string[] | undefined;
}

/** One binding of an app to a service instance. Lists of them are oldest first. */
export interface Binding {
  readonly guid: string;
  readonly name?: string | null | undefined;
  readonly instance: BoundInstance;
  /** The credentials as JSON text. With neither this nor `credentials`, they are not available yet. */
  readonly credentialsJson?: string | undefined;
  /** The credentials as a value, in place of `credentialsJson`. */
  readonly credentials?: object | null | undefined;
  /** Shown by CF. */
  readonly syslogDrainUrl?: string | null | undefined;
  /** Shown by CF, cut down to `container_dir`, `mode` and `device_type`. */
  readonly volumeMounts?: readonly object[] | undefined;
  /** A binding that is being deleted is left out. */
  readonly deleting?: boolean | undefined;
  /** CF's last operation. Anything but the default, `create succeeded`, is left out there. */
  readonly state?: string | undefined;
}

/** A binding whose fields have been checked, except for the content of its credentials. */
export interface CheckedBinding {
  /** Its place in the caller's list. */
  index: number;
  guid: string;
  name: string | null;
  instanceGuid: string;
  instanceName: string;
  isManaged: boolean;
  label: string | undefined;
  plan: string | null;
  tags: string[];
  offeringTags: string[];
  credentialsField: 'credentials' | 'credentialsJson';
  credentials: unknown;
  syslogDrainUrl: string | null;
  volumeMounts: Record<string, string | null>[];
  deleting: boolean;
  isCreated: boolean;
}

const MOUNT_KEYS = ['container_dir', 'mode', 'device_type'];

/** Checks the types of one binding's fields. It is `undefined` once the budget is spent. */
export function checkBinding(binding: Fields, index: number, budget: Budget): CheckedBinding | undefined {
  const instance = binding.child('instance');
  const items =
    countItems(instance, 'tags') + countItems(instance, 'offeringTags') + countItems(binding, 'volumeMounts');
  if (budget.spend(0, 1 + items)) return undefined;
  const type = instance.optionalText('type') ?? USER_PROVIDED;
  if (type !== USER_PROVIDED && type !== 'managed') instance.refuse("'user-provided' or 'managed'", 'type');
  const [text, value] = [binding.optionalText('credentialsJson'), binding.raw('credentials')];
  if (typeof value === 'string')
    binding.refuse('an object; JSON text goes in credentialsJson', 'credentials');
  else if (text !== undefined && value !== undefined)
    binding.refuse('this or credentialsJson, not both', 'credentials');
  const checked: CheckedBinding = {
    index,
    guid: binding.requiredText('guid'),
    name: binding.optionalText('name') ?? null,
    instanceGuid: instance.requiredText('guid'),
    instanceName: instance.requiredText('name'),
    isManaged: type === 'managed',
    label: instance.optionalText('label'),
    plan: instance.optionalText('plan') ?? null,
    tags: instance.texts('tags'),
    offeringTags: instance.texts('offeringTags'),
    credentialsField: value === undefined ? 'credentialsJson' : 'credentials',
    credentials: typeof value === 'string' ? null : (text ?? value),
    syslogDrainUrl: binding.optionalText('syslogDrainUrl') ?? null,
    volumeMounts: binding.children('volumeMounts', checkMount),
    deleting: binding.flag('deleting'),
    isCreated: (binding.optionalText('state') ?? 'create succeeded') === 'create succeeded',
  };
  return budget.spend(lengthOfTexts(checked), 0) ? undefined : checked;
}

function countItems(fields: Fields, key: string): number {
  const list = fields.raw(key);
  return Array.isArray(list) ? list.length : 0;
}

/** All but the credentials, which are counted when they are read. */
function lengthOfTexts(binding: CheckedBinding): number {
  const { guid, name, instanceGuid, instanceName, label, plan, syslogDrainUrl } = binding;
  const lengthOf = (texts: readonly (string | null | undefined)[]): number =>
    texts.reduce((sum, text) => sum + (text?.length ?? 0), 0);
  return binding.volumeMounts.reduce(
    (sum, mount) => sum + lengthOf(Object.values(mount)),
    lengthOf([guid, name, instanceGuid, instanceName, label, plan, syslogDrainUrl]) +
      lengthOf(binding.tags) +
      lengthOf(binding.offeringTags),
  );
}

function checkMount(mount: Fields): Record<string, string | null> {
  const keys = mount.keys().filter((key) => MOUNT_KEYS.includes(key));
  return Object.fromEntries(keys.map((key) => [key, mount.optionalText(key) ?? null]));
}
