import { unwrap } from '@pureplane/core';
import { type Platform, USER_PROVIDED } from '../platform.js';
import type { Binding } from '../vcap/binding.js';
import { buildVcapServices } from '../vcap/build.js';
import { makeGuid } from './guid.js';

/** Options of {@link makeBinding}. */
export interface MakeBindingOptions {
  /** The instance's name, which apps look up unless the binding has one. By default `db`. */
  readonly name?: string;
  readonly bindingName?: string;
  /** A value or JSON text. By default those of a made-up database. */
  readonly credentials?: string | object;
  readonly tags?: readonly string[];
  /** Makes it a managed instance of this offering. */
  readonly offering?: string;
  /** By default `standard`, for a managed instance. */
  readonly plan?: string;
}

/** Options of {@link makeVcapServices}. */
export interface MakeVcapServicesOptions {
  /** By default `cf`, which shows the most fields. */
  readonly platform?: Platform;
}

/**
 * A binding with guids that follow from its names.
 *
 * @example
 * makeBinding({ name: 'orders', offering: 'postgres', credentials: { uri: 'postgres://db.example.com' } });
 */
export function makeBinding(options: MakeBindingOptions = {}): Binding {
  const { name = 'db', bindingName = null, tags = [], offering, plan = 'standard' } = options;
  const { credentials = { host: 'db.example.com', port: 5432, username: 'app', password: 'not-a-secret' } } =
    options;
  return {
    guid: makeGuid(`binding/${name}/${bindingName}`),
    name: bindingName,
    instance: {
      guid: makeGuid(`instance/${name}`),
      name,
      tags,
      ...(offering === undefined ? { type: USER_PROVIDED } : { type: 'managed', label: offering, plan }),
    },
    ...(typeof credentials === 'string' ? { credentialsJson: credentials } : { credentials }),
  };
}

/**
 * The text of VCAP_SERVICES, from credentials by instance name or from a list of bindings.
 *
 * @throws An `Error` if no platform could deliver them.
 * @example
 * process.env.VCAP_SERVICES = makeVcapServices({ db: { uri: 'postgres://db.example.com' } });
 */
export function makeVcapServices(
  services: Readonly<Record<string, string | object>> | readonly Binding[] = [makeBinding()],
  { platform = 'cf' }: MakeVcapServicesOptions = {},
): string {
  const bindings: readonly Binding[] = Array.isArray(services)
    ? services
    : Object.entries(services).map(([name, credentials]) => makeBinding({ name, credentials }));
  return unwrap(buildVcapServices(bindings, { platform })).text;
}
