import type { Diagnostic, Result } from '@pureplane/core';
import {
  capDiagnostics,
  conclude,
  createReporter,
  escapeLikeGo,
  Fields,
  fail,
  hint,
  limitExceeded,
  type OnFault,
  option,
  quote,
  type Reporter,
} from '@pureplane/core/internal';
import type { VcapCode } from '../codes.js';
import { type ParseCredentialsOptions, readCredentials, resolveRules } from '../credentials/parse.js';
import { addUnder } from '../findings.js';
import { Budget } from '../limits.js';
import { type Platform, USER_PROVIDED } from '../platform.js';
import { type CheckedBinding, checkBinding } from './binding.js';

/** What decides the entries of VCAP_SERVICES. */
export interface EntryOptions extends ParseCredentialsOptions {
  readonly platform: Platform;
  /** Leave out, with a warning, a binding whose credentials are not available yet. By default that fails. */
  readonly skipUnavailable?: boolean | undefined;
  /** Write null credentials as `null`, as both platforms do, and not as `{}`. */
  readonly keepNull?: boolean | undefined;
}

/** One entry of VCAP_SERVICES. */
export interface Entry {
  binding: CheckedBinding;
  label: string;
  name: string;
  /** The whole entry as compact JSON. */
  json: string;
}

/** The entries that a platform makes of these bindings, in the order given. */
export function buildEntries(bindings: unknown, options: EntryOptions): Result<Entry[], VcapCode> {
  const { platform } = options;
  const defaults = resolveRules(options);
  const rules = {
    ...defaults,
    keepNull: options.keepNull ?? defaults.keepNull,
    forKorifi: platform === 'korifi',
  };
  const diagnostics: Diagnostic<VcapCode>[] = [];
  const report = createReporter(diagnostics);
  if (!Array.isArray(bindings)) {
    report.error('input-invalid', [], 'Expected an array of bindings.', 'Wrap a single binding in an array.');
    return fail(diagnostics);
  }
  if (bindings.length > rules.limits.maxObjects) {
    return fail([limitExceeded('The number of bindings', 'maxObjects', rules.limits)]);
  }
  const fault: OnFault = (path, message) =>
    report.error('input-invalid', path, message, 'See the type Binding.');
  // All the bindings make one document.
  const budget = new Budget(rules.limits);
  const checked: CheckedBinding[] = [];
  for (let index = 0; index < bindings.length && !budget.refusal; index++) {
    const binding = checkBinding(new Fields(bindings[index], fault, [index]), index, budget);
    if (binding) checked.push(binding);
  }
  if (budget.refusal) return fail([...diagnostics, { ...budget.refusal, path: [checked.length] }]);

  const entries: Entry[] = [];
  for (const binding of select(checked, platform, report)) {
    if (binding.credentials === undefined) {
      report[options.skipUnavailable ? 'warning' : 'error'](
        'credentials-unavailable',
        [binding.index, binding.credentialsField],
        `The credentials of ${describeBinding(binding)} are not available.`,
        hint`Wait until the binding is ready, or build without it by setting ${option('skipUnavailable')}.`,
      );
      continue;
    }
    const credentials = readCredentials(binding.credentials, rules, budget);
    if (credentials.diagnostics.length > 0) {
      // Bindings share the limit, since each diagnostic copies a path that may be long.
      const { limits } = rules;
      const shown = capDiagnostics(
        credentials.diagnostics,
        limits,
        limits.maxDiagnostics - diagnostics.length,
      );
      const named = shown.map((found) => ({
        ...found,
        message: `${found.message} This concerns ${describeBinding(binding)}.`,
      }));
      addUnder(diagnostics, [binding.index, binding.credentialsField], named);
    }
    if (budget.refusal) break;
    if (!credentials.ok) continue;
    entries.push((platform === 'cf' ? cfEntry : korifiEntry)(binding, credentials.value));
    if (platform === 'korifi' && binding.name === '') {
      const message = `The name of ${describeBinding(binding)} is empty, so apps cannot find it by name.`;
      report.warning('binding-name-invalid', [binding.index, 'name'], message, 'Give it a name, or null.');
    }
  }
  return conclude(entries, diagnostics);
}

/** Names a binding in a message. */
export function describeBinding({ guid, instanceName }: CheckedBinding): string {
  return `binding ${quote(guid)} to ${quote(instanceName)}`;
}

/** The bindings that the platform shows to the app. The others are reported. */
function select(
  bindings: CheckedBinding[],
  platform: Platform,
  report: Reporter<VcapCode>,
): CheckedBinding[] {
  const isCf = platform === 'cf';
  const newest = new Map<string, CheckedBinding>();
  for (const binding of isCf ? bindings : [])
    if (binding.isCreated && !binding.deleting) newest.set(binding.instanceGuid, binding);
  return bindings.filter((binding) => {
    const { index, deleting, isCreated, instanceGuid } = binding;
    if (!deleting && (!isCf || newest.get(instanceGuid) === binding)) return true;
    const cause = deleting
      ? 'it is being deleted'
      : isCreated
        ? 'CF shows only the newest binding to an instance'
        : 'its creation has not succeeded';
    const message = `The ${describeBinding(binding)} is left out, since ${cause}.`;
    report[deleting ? 'info' : 'warning'](
      'binding-skipped',
      [index],
      message,
      'If the app needs it, bind again.',
    );
    return false;
  });
}

function korifiEntry(binding: CheckedBinding, credentials: string): Entry {
  const label = binding.label || (binding.isManaged ? 'managed' : USER_PROVIDED);
  const name = binding.name ?? binding.instanceName;
  const head = escapeLikeGo(writeHead({ label, name, tags: binding.tags }, binding));
  const json = `${head},"credentials":${credentials},"syslog_drain_url":null,"volume_mounts":[]}`;
  return { binding, label, name, json };
}

function cfEntry(binding: CheckedBinding, credentials: string): Entry {
  const { isManaged, plan, tags, offeringTags, syslogDrainUrl, volumeMounts } = binding;
  const label = isManaged ? binding.label || 'managed' : USER_PROVIDED;
  const name = binding.name?.trim() ? binding.name : binding.instanceName;
  const head = writeHead(
    isManaged
      ? { label, provider: null, plan, name, tags: [...new Set([...offeringTags, ...tags])] }
      : { label, name, tags },
    binding,
  );
  const drain = JSON.stringify(syslogDrainUrl?.replaceAll(',', '%2c') ?? null);
  const mounts = JSON.stringify(isManaged ? volumeMounts : []);
  const json = `${head},"credentials":${credentials},"syslog_drain_url":${drain},"volume_mounts":${mounts}}`;
  return { binding, label, name, json };
}

/** The entry up to its credentials, without the closing brace. It adds to `members`. */
function writeHead(members: Record<string, unknown>, binding: CheckedBinding): string {
  members.instance_guid = binding.instanceGuid;
  members.instance_name = binding.instanceName;
  members.binding_guid = binding.guid;
  members.binding_name = binding.name;
  return JSON.stringify(members).slice(0, -1);
}
