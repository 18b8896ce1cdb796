import { type Diagnostic, type FieldPath, printable, type Result } from '@pureplane/core';
import { checkOptions, conclude, createReporter, FLAG, fail } from '@pureplane/core/internal';
import type { VcapCode } from '../codes.js';
import { PLATFORM, type Platform, USER_PROVIDED } from '../platform.js';
import type { BindingCreate, InstanceCreate, InstanceUpdate } from './requests.js';

/** Options of {@link validateInstanceRequest}. */
export interface ValidateInstanceRequestOptions {
  /** Whose words to refuse in. By default CF's. */
  readonly platform?: Platform | undefined;
  /** The names of the other instances in the space. */
  readonly existingNames: readonly string[];
  /** Whether the space exists and the user can see it. By default it does. */
  readonly spaceExists?: boolean | undefined;
}

/** Options of {@link validateBindingCreate}. */
export interface ValidateBindingCreateOptions {
  /** Whose rules to apply. By default both platforms have to accept the request. */
  readonly platform?: Platform | undefined;
  /** The instance that the request names, or `undefined` if there is none. */
  readonly instance:
    | {
        readonly type: 'user-provided' | 'managed';
        readonly spaceGuid: string;
        /** The spaces that it is shared with, on CF. */
        readonly sharedSpaceGuids?: readonly string[] | undefined;
      }
    | undefined;
  /** The app that the request names, or `undefined` if there is none. */
  readonly app?: { readonly spaceGuid: string } | undefined;
  /** The bindings that the app has already. */
  readonly existingBindings?: readonly Pick<BindingCreate, 'instanceGuid' | 'name'>[] | undefined;
  /** CF's limit on bindings of one app to one instance, under the strategy `multiple`. By default 1. */
  readonly maxBindingsPerInstance?: number | undefined;
}

/**
 * Checks a parsed create or update request against its space.
 *
 * @example
 * validateInstanceRequest(request, { platform: 'korifi', existingNames: ['db'] });
 */
export function validateInstanceRequest<T extends InstanceCreate | InstanceUpdate>(
  request: T,
  options: ValidateInstanceRequestOptions,
): Result<T, VcapCode> {
  checkOptions(options, { platform: PLATFORM, spaceExists: FLAG });
  const { platform = 'cf', existingNames, spaceExists = true } = options;
  const diagnostics: Diagnostic<VcapCode>[] = [];
  const report = createReporter(diagnostics);
  const fullStop = platform === 'cf' ? '.' : '';
  if (!spaceExists) {
    const message = 'Invalid space. Ensure that the space exists and you have access to it.';
    report.error('payload-invalid', ['relationships', 'space'], message, "Check the space's guid.");
  } else if (request.name !== undefined && existingNames.includes(request.name)) {
    // The cf CLI matches this text.
    const message = `The service instance name is taken: ${printable(request.name)}${fullStop}`;
    report.error('instance-name-taken', ['name'], message, 'Choose another name.');
  }
  return conclude(request, diagnostics);
}

/**
 * Checks a parsed binding request against the app and the instance that it names.
 * Like the platforms, it stops at the first refusal.
 *
 * @example
 * validateBindingCreate(request, { instance: { type: 'user-provided', spaceGuid }, app: { spaceGuid } });
 */
export function validateBindingCreate(
  request: BindingCreate,
  options: ValidateBindingCreateOptions,
): Result<BindingCreate, VcapCode> {
  checkOptions(options, { platform: PLATFORM });
  const platforms = options.platform ? [options.platform] : (['cf', 'korifi'] as const);
  const diagnostics: Diagnostic<VcapCode>[] = [];
  const report = createReporter(diagnostics);
  for (const platform of platforms) {
    const refusal = findRefusal(request, options, platform === 'cf');
    if (!refusal) continue;
    report.error(refusal.code, refusal.path, printable(refusal.detail), refusal.hint);
    return fail(diagnostics);
  }
  if (request.parametersJson !== null && options.instance?.type === USER_PROVIDED) {
    report.warning(
      'field-ignored',
      ['parameters'],
      'Korifi drops the parameters.',
      'Only brokers take them.',
    );
  }
  return conclude(request, diagnostics);
}

interface Refusal {
  code: VcapCode;
  path: FieldPath;
  detail: string;
  hint: string;
}

function findRefusal(
  request: BindingCreate,
  options: ValidateBindingCreateOptions,
  isCf: boolean,
): Refusal | undefined {
  const { instance, app } = options;
  if (!instance) return notFound('service_instance', request.instanceGuid, isCf);
  if (request.type === 'key') {
    const detail =
      "Service credential bindings of type 'key' are not supported for user-provided service instances.";
    return instance.type === USER_PROVIDED ? invalid('type', detail, 'Bind an app.') : undefined;
  }
  if (!app) return notFound('app', request.appGuid ?? '', isCf);
  if (isCf && instance.type === USER_PROVIDED && request.parametersJson !== null) {
    return invalid(
      'parameters',
      'Binding parameters are not supported for user-provided service instances',
      'Remove them.',
    );
  }
  if (instance.spaceGuid !== app.spaceGuid && !(isCf && instance.sharedSpaceGuids?.includes(app.spaceGuid))) {
    const detail = 'The service instance and the app are in different spaces';
    return invalid('relationships', detail, "Create an instance in the app's space.");
  }
  const detail = (isCf ? findCfDuplicate : findKorifiDuplicate)(request, options);
  return detail ? { code: 'binding-exists', path: ['name'], detail, hint: 'Unbind first.' } : undefined;
}

function findCfDuplicate(request: BindingCreate, options: ValidateBindingCreateOptions): string | undefined {
  const { existingBindings = [], maxBindingsPerInstance = 1 } = options;
  const same = existingBindings.filter(({ instanceGuid }) => instanceGuid === request.instanceGuid);
  if (same.length >= (request.strategy === 'multiple' ? maxBindingsPerInstance : 1)) {
    return 'The app is already bound to the service instance';
  }
  const isTaken = existingBindings.some(
    ({ instanceGuid, name }) => instanceGuid !== request.instanceGuid && name === request.name,
  );
  return request.name && isTaken
    ? `The binding name is invalid. App binding names must be unique. The app already has a binding with name '${request.name}'.`
    : undefined;
}

function findKorifiDuplicate(
  { appGuid, instanceGuid, name }: BindingCreate,
  { existingBindings = [] }: ValidateBindingCreateOptions,
): string | undefined {
  return existingBindings.some(
    (other) => other.instanceGuid === instanceGuid && (other.name ?? '') === (name ?? ''),
  )
    ? `Service binding already exists: App: ${appGuid} Service Instance: ${instanceGuid} Service Binding: ${name ?? ''}`
    : undefined;
}

function invalid(field: string, detail: string, hint: string): Refusal {
  return { code: 'payload-invalid', path: [field], detail, hint };
}

function notFound(relationship: 'app' | 'service_instance', guid: string, isCf: boolean): Refusal {
  const noun = relationship === 'app' ? 'App' : 'Service Instance';
  return {
    code: relationship === 'app' ? 'app-not-found' : 'instance-not-found',
    path: ['relationships', relationship],
    detail: isCf
      ? `The ${noun.toLowerCase()} could not be found: '${guid}'`
      : `${noun} not found. Ensure it exists and you have access to it.`,
    hint: 'Check the guid.',
  };
}
