import { type Diagnostic, printable, type Result } from '@pureplane/core';
import {
  capDiagnostics,
  checkOptions,
  conclude,
  createReporter,
  FLAG,
  hint,
  oneOf,
  option,
  quote,
  type Reporter,
  required,
  utf8Length,
} from '@pureplane/core/internal';
import type { VcapCode } from '../codes.js';
import { ENCODING } from '../credentials/parse.js';
import { capResult } from '../findings.js';
import { type Member, membersOf } from '../json/members.js';
import { limitsOf } from '../limits.js';
import type { Binding } from '../vcap/binding.js';
import { type BindingShare, buildVariable, describeShares, groupEntries } from '../vcap/build.js';
import { buildEntries, type Entry, type EntryOptions } from '../vcap/entries.js';
import { fileContentOf, topLevelOf } from './content.js';
import { isBindingDirectory, isCfFileName } from './names.js';

/** The one file of `file-based-vcap-services`. */
export const VCAP_SERVICES_FILE = 'vcap_services';

const ROOT = '/etc/cf-service-bindings';
const MAX_COUNTED_BYTES = 1_000_000;
const MAX_NAME_LENGTH = 253;
const WRITES_NOTHING = ['null', '[]', '{}'];
const ONE_FILE = /* @__PURE__ */ option('feature', 'file-based-vcap-services');

/** Options of {@link buildBindingFiles}. */
export interface BuildBindingFilesOptions extends Omit<EntryOptions, 'platform'> {
  /** The app feature: one JSON file, or a directory for each binding. */
  readonly feature: 'file-based-vcap-services' | 'service-binding-k8s';
}

/** What CF puts in an app's container in place of VCAP_SERVICES. */
export type BindingFiles = {
  /** Content by path, relative to `/etc/cf-service-bindings`. */
  files: Record<string, string>;
  /** The variable that points the app at the files. */
  env: Record<string, string>;
  /** What CF compares with its limit of 1,000,000. */
  countedBytes: number;
  shares: BindingShare[];
};

/**
 * Builds either of CF's file-based forms of an app's bindings. It names every key that CF would refuse,
 * replace or drop, and no path leads out of its directory.
 *
 * @example
 * unwrap(buildBindingFiles(bindings, { feature: 'service-binding-k8s' })).files; // { 'db/user': 'ada', … }
 */
export function buildBindingFiles(
  bindings: readonly Binding[],
  options: BuildBindingFilesOptions,
): Result<BindingFiles, VcapCode> {
  const features = oneOf('file-based-vcap-services', 'service-binding-k8s');
  checkOptions(options, {
    feature: required(features),
    encoding: ENCODING,
    skipUnavailable: FLAG,
    keepNull: FLAG,
  });
  const built = (options.feature === 'service-binding-k8s' ? buildTree : buildFile)(bindings, {
    ...options,
    platform: 'cf',
  });
  const limits = limitsOf(options);
  if (!built.ok) return capResult(built, limits);
  const { countedBytes, shares } = built.value;
  if (countedBytes > MAX_COUNTED_BYTES) {
    createReporter(built.diagnostics).error(
      'files-too-large',
      [],
      `Bindings exceed the maximum allowed bytesize of ${MAX_COUNTED_BYTES}: ${countedBytes}`,
      `Shrink or unbind the largest. ${describeShares(shares)}`,
    );
  }
  return conclude(built.value, capDiagnostics(built.diagnostics, limits));
}

// These two succeed whatever their diagnostics, so that the size is reported in the same pass.
function buildFile(bindings: readonly Binding[], options: EntryOptions): Result<BindingFiles, VcapCode> {
  const built = buildVariable(bindings, { ...options, maxBytes: Number.POSITIVE_INFINITY });
  if (!built.ok) return built;
  const { text, bytes, shares } = built.value;
  const env = { VCAP_SERVICES_FILE_PATH: `${ROOT}/${VCAP_SERVICES_FILE}` };
  const countedBytes = bytes + VCAP_SERVICES_FILE.length;
  return { ...built, value: { files: { [VCAP_SERVICES_FILE]: text }, env, countedBytes, shares } };
}

function buildTree(bindings: readonly Binding[], options: EntryOptions): Result<BindingFiles, VcapCode> {
  const built = buildEntries(bindings, options);
  if (!built.ok) return built;
  const diagnostics: Diagnostic<VcapCode>[] = built.diagnostics;
  const report = createReporter(diagnostics);
  const files: Record<string, string> = {};
  const shares: BindingShare[] = [];
  const names = new Set<string>();
  for (const entry of groupEntries(built.value, 'cf').flatMap(([, group]) => group)) {
    checkName(entry, names, report);
    shares.push({ guid: entry.binding.guid, name: entry.name, bytes: writeDirectory(entry, files, report) });
  }
  const countedBytes = shares.reduce((sum, { bytes }) => sum + bytes, 0);
  return { ...built, value: { files, env: { SERVICE_BINDING_ROOT: ROOT }, countedBytes, shares } };
}

function checkName({ name, binding }: Entry, taken: Set<string>, report: Reporter<VcapCode>): void {
  const path = [binding.index, 'name'];
  const remedy = hint`Bind again under another name, or use ${ONE_FILE}, which takes any name.`;
  if (!isBindingDirectory(name)) {
    const message = `Invalid binding name: '${unquoted(name)}'. Name must match /^[a-z0-9\\-.]{1,253}$/`;
    report.error('binding-name-invalid', path, message, remedy);
  } else if (taken.has(name)) {
    report.error('binding-name-duplicate', path, `Duplicate binding name: ${name}`, remedy);
  }
  taken.add(name);
}

/** A refused name, in CF's message. */
function unquoted(name: string): string {
  return printable(name.length > 2 * MAX_NAME_LENGTH ? `${name.slice(0, MAX_NAME_LENGTH)}…` : name);
}

/** Adds one binding's files, and returns the bytes that CF counts for them, replaced files included. */
function writeDirectory(entry: Entry, files: Record<string, string>, report: Reporter<VcapCode>): number {
  const path = [entry.binding.index, entry.binding.credentialsField];
  const attributes = new Map(membersOf(entry.json));
  const credentials = topLevelOf(attributes.get('credentials') ?? 'null', path, report);
  attributes.delete('credentials');
  const label = JSON.stringify(entry.label);
  const platformFiles: Member[] = [...attributes, ['type', label], ['provider', label]];
  // A longer name is refused anyway, and every path would repeat it.
  const directory = entry.name.slice(0, MAX_NAME_LENGTH + 1);
  let bytes = 0;
  const write = (member: Member): void => {
    const [file, content] = [`${directory}/${member[0]}`, fileContentOf(member, path, report)];
    const replaced = files[file];
    if (replaced !== undefined && replaced !== content && credentials.has(member[0])) {
      const message = `CF replaces the credential ${quote(member[0])} of ${quote(entry.name)} with its own file.`;
      report.warning(
        'key-replaced',
        [...path, member[0]],
        message,
        hint`Rename it, or use ${ONE_FILE}, which takes any name.`,
      );
    }
    files[file] = content;
    bytes += utf8Length(file) + utf8Length(content);
  };
  for (const [key, json] of credentials) {
    if (!isCfFileName(key)) {
      const remedy = hint`Use lower-case letters, digits, "-", "_" and ".", or use ${ONE_FILE}, which takes any name.`;
      report.error('key-invalid', [...path, key], `Invalid file name: ${unquoted(key)}`, remedy);
    } else if (WRITES_NOTHING.includes(json)) {
      const message = `The credential ${quote(key)} of ${quote(entry.name)} is null or empty, so it gets no file.`;
      report.warning('key-dropped', [...path, key], message, 'Have the app read a missing file as empty.');
    } else {
      write([key, json]);
    }
  }
  for (const member of platformFiles) if (!WRITES_NOTHING.includes(member[1])) write(member);
  return bytes;
}
