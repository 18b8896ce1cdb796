import type { FieldPath } from '@pureplane/core';
import { createReporter, stringEnd, tryParseJson } from '@pureplane/core/internal';
import { compactJson } from '../json/compact.js';
import { itemsOf, type Member, membersOf, stringOf } from '../json/members.js';
import { JSON_HINT, locateSyntaxError } from '../json/syntax.js';
import { valueEnd } from '../json/tokens.js';
import { Budget } from '../limits.js';
import { credentialFields, type Reading, type Service, toService } from './service.js';

const SHAPE = 'Give an object of lists, such as {"user-provided":[{"name":"db","credentials":{}}]}.';
const NOT_SHOWN =
  'Check that the app has bindings and that you may see them. With file-based bindings, read the files.';
/** Version 6 of the cf CLI prints an object around the variable, and later ones only its name. */
const IN_CF_ENV = /^[ \t]*"?VCAP_SERVICES"?:[ \t]*(?=\{)/m;
const IN_DOTENV = /^(?:export )?VCAP_SERVICES=/m;
const CF_ENV = /^Getting env variables for app |System-Provided:|^No system-provided env/m;

/** The services in the variable's value, or in a text that holds it: default-env.json, `cf env`, the API's answer or .env. */
export function readText(given: string, reading: Reading): Service[] {
  // Editors put a byte order mark before a local file.
  const text = given.replace(/^\ufeff/, '');
  if (/^\s*[{[]/.test(text)) return readJson(text, 0, text.length, reading);
  const [printed, assigned] = [IN_CF_ENV.exec(text), IN_DOTENV.exec(text)];
  const found = printed ?? assigned;
  if (!found)
    return CF_ENV.test(text)
      ? missing('The output of cf env', reading)
      : readJson(text, 0, text.length, reading);
  const start = found.index + found[0].length;
  // A shell and dotenv both take a bare object between double quotes or single ones.
  const isQuoted = text[start] === "'" || (text.startsWith('"{', start) && text[start + 2] !== '\\');
  const at = isQuoted ? start + 1 : start;
  const escaped = text[at] === '"' ? tryParseJson(text.slice(at, stringEnd(text, at))) : undefined;
  return typeof escaped === 'string'
    ? readJson(escaped, 0, escaped.length, reading)
    : readJson(text, at, valueEnd(text, at), reading);
}

function readJson(text: string, start: number, end: number, reading: Reading): Service[] {
  const { diagnostics, limits } = reading;
  const read = compactJson(text.slice(start, end), new Budget(limits));
  for (const diagnostic of read.diagnostics) diagnostics.push(diagnostic);
  if (!read.ok) return [];
  if (read.value) return readObject(read.value.text, reading);
  const position = locateSyntaxError(text, start);
  const message = `At line ${position.line}, column ${position.column}: VCAP_SERVICES is not valid JSON.`;
  const hint = text.trim() === '' ? 'The text is empty. An app without services has {}.' : JSON_HINT;
  diagnostics.push({ code: 'services-invalid', severity: 'error', message, path: [], position, hint });
  return [];
}

function readObject(json: string, reading: Reading): Service[] {
  const members = json.startsWith('{') ? membersOf(json) : undefined;
  // A label has a list, so any other value under these names is no service.
  const inner = (name: string): string | undefined =>
    members?.findLast(([key, value]) => key === name && !value.startsWith('['))?.[1];
  if (!members || (inner('apiVersion') && inner('kind'))) {
    const message = members
      ? 'This is a Kubernetes object, and not VCAP_SERVICES.'
      : 'VCAP_SERVICES is not a JSON object.';
    createReporter(reading.diagnostics).error(
      'services-invalid',
      [],
      message,
      members ? 'Parse it, and pass the objects.' : SHAPE,
    );
    return [];
  }
  const [variable, system] = [inner('VCAP_SERVICES'), inner('system_env_json')];
  const text = stringOf(variable);
  if (text !== undefined) return readJson(text, 0, text.length, reading);
  if (variable !== undefined) return readObject(variable, reading);
  if (system?.includes('"VCAP_SERVICES":')) return readObject(system, reading);
  return (system ?? inner('VCAP_APPLICATION'))
    ? missing('The environment', reading)
    : readLabels(members, reading);
}

function missing(what: string, { diagnostics }: Reading): Service[] {
  createReporter(diagnostics).error('services-missing', [], `${what} has no VCAP_SERVICES.`, NOT_SHOWN);
  return [];
}

function readLabels(members: readonly Member[], reading: Reading): Service[] {
  const services: Service[] = [];
  const odd: FieldPath[] = [];
  for (const [label, list] of members) {
    if (!list.startsWith('[')) odd.push([label]);
    for (const [index, json] of list.startsWith('[') ? itemsOf(list).entries() : []) {
      if (json.startsWith('{')) services.push(readEntry(json, label, [label, index], reading));
      else odd.push([label, index]);
    }
  }
  // Beside real services it is an odd entry. Alone, it is the wrong file.
  const report = createReporter(reading.diagnostics)[services.length > 0 ? 'warning' : 'error'];
  for (const path of odd)
    report(
      'services-invalid',
      path,
      `Expected ${path.length > 1 ? 'an object' : 'a list of services'}.`,
      SHAPE,
    );
  return services;
}

function readEntry(json: string, label: string, path: FieldPath, reading: Reading): Service {
  const credentials = membersOf(json).findLast(([key]) => key === 'credentials')?.[1] ?? 'null';
  const hasCredentials = credentials.startsWith('{');
  if (!hasCredentials && credentials !== 'null') {
    // CF stores "", [] and false. One such binding must not keep an app from reading the others.
    createReporter(reading.diagnostics).warning(
      'credentials-invalid',
      [...path, 'credentials'],
      'The credentials are not an object, and are read as {}.',
      'Update the instance with a JSON object.',
    );
  }
  const fields = credentialFields(hasCredentials ? credentials : '{}', [...path, 'credentials'], reading);
  const service = toService(JSON.parse(json), { name: '', label }, fields, path, reading);
  return service.label === label ? service : { ...service, listedUnder: label };
}
