import type { MigrateApiRuleOptions } from '@pureplane/apirule-convert';
import { type Diagnostic, formatRef, hasErrors, type KubernetesObject, refOf } from '@pureplane/core';
import { type LocatedManifest, locateManifests, stringifyManifests } from '@pureplane/core/manifests';
import { type GeneratedObject, listObjects } from '@pureplane/jwt-istio-translate';
import sample from '../../../samples/apirule/shop-v1beta1.yaml';
import { summarizeChanges } from '../../outcomes/access-changes.js';
import { changesTable } from './changes-table.js';
import { byId, type Child, count, element, fill, scrollable } from './dom.js';
import { Editor } from './editor.js';
import { type Migration, migrate } from './migration.js';

const settings = byId('settings', HTMLFormElement);
const picked = byId('picked', HTMLSelectElement);
const editor = new Editor({ input: 'manifest', status: 'migrate-status' }, sample, render);

/** Shows the sample's migration, and follows the user's edits. */
export function startMigrateTool(): void {
  settings.addEventListener('input', () => editor.refreshSoon());
  picked.addEventListener('change', () => editor.refresh());
  editor.refresh();
}

function render(text: string): void {
  const read = locateManifests(text, { skipInvalid: true });
  const manifests = read.ok ? read.value : [];
  const chosen = pick(manifests.filter(({ object }) => object.kind.toLowerCase() === 'apirule'));
  const objects = manifests.map(({ object }) => object);
  const migration = chosen && migrate(chosen, objects, readOptions());
  const diagnostics = [...read.diagnostics, ...(migration?.diagnostics ?? [])];

  if (migration?.outcome) showOutcome(migration.outcome, diagnostics);
  else if (hasErrors(diagnostics)) showFailure(diagnostics);
  else {
    const advice =
      text.trim() === '' ? 'Paste an APIRule, or restore the sample.' : 'The text has no APIRule.';
    show([bar('The v2 APIRule'), element('p', 'empty', 'It appears here as you type.')], []);
    editor.announce('idle', advice);
  }
}

/** Offers a choice if several were pasted. */
function pick(apiRules: readonly LocatedManifest[]): LocatedManifest | undefined {
  const index = Math.max(0, Math.min(picked.selectedIndex, apiRules.length - 1));
  fill(
    picked,
    apiRules.map(({ object }) => element('option', '', formatRef(refOf(object)))),
  );
  picked.selectedIndex = index;
  byId('picker', HTMLElement).hidden = apiRules.length < 2;
  return apiRules[index];
}

function readOptions(): MigrateApiRuleOptions {
  const data = new FormData(settings);
  const text = (name: string): string | undefined => String(data.get(name)).trim() || undefined;
  return {
    issuer: text('issuer'),
    jwksUri: text('jwksUri'),
    authorizer: text('authorizer'),
    gateway: text('gateway'),
    host: text('host'),
    overlaps: (['specific', 'protected'] as const).find((value) => value === text('overlaps')),
    keepCors: data.has('keepCors'),
    dropMutators: data.has('dropMutators'),
    authorizerChecksClaims: data.has('authorizerChecksClaims'),
    exactRuleOrder: data.has('exactRuleOrder'),
  };
}

function showFailure(diagnostics: readonly Diagnostic[]): void {
  const errors = diagnostics.filter(({ severity }) => severity === 'error');
  if (errors.some(({ hint }) => hint?.includes('the option')))
    byId('options', HTMLDetailsElement).open = true;
  show([bar('What stands in the way'), editor.findings(errors)], []);
  editor.announce('error', `Not migrated: ${count(errors.length, 'error')}.`);
}

function showOutcome(
  { apiRule, translation, comparison, assumptions }: NonNullable<Migration['outcome']>,
  diagnostics: readonly Diagnostic[],
): void {
  const generated = translation.ok ? listObjects(translation.value) : [];
  show(
    [bar('The v2 APIRule', copyButton('the v2 APIRule', [apiRule])), yamlBlock('The v2 APIRule', apiRule)],
    [
      bar('What changes'),
      comparison.ok && (changesTable(comparison.value) || element('p', 'empty', 'No change was found.')),
      editor.findings(comparison.diagnostics.filter(({ severity }) => comparison.ok || severity === 'error')),
      diagnostics.length > 0 && bar('Before you switch'),
      editor.findings(diagnostics),
      bar('The Istio objects', translation.ok && copyButton('the Istio objects', generated)),
      assumptions.length > 0 && element('p', 'aside', `These assume that ${assumptions.join(', and ')}.`),
      ...generated.map((object) =>
        element(
          'details',
          'object',
          element('summary', '', object.kind, ' ', element('span', 'aside', scopeOf(object))),
          yamlBlock(object.kind, object),
        ),
      ),
      // Their hints are about options of the translation, which this page does not offer.
      editor.findings(translation.diagnostics.map(({ hint: _, ...finding }) => finding)),
    ],
  );
  const changes = comparison.ok ? summarizeChanges(comparison.value) : 'Access could not be compared.';
  const isQuiet = comparison.ok && comparison.value.exhaustive && comparison.value.groups.length === 0;
  if (hasErrors(diagnostics))
    editor.announce('error', `Migrated, but some of the text is unreadable. ${changes}`);
  else editor.announce(isQuiet ? 'good' : 'warning', `Migrated. ${changes}`);
}

/** What tells an object from the others of its kind, since their names are yet to be generated. */
function scopeOf({ kind, spec }: GeneratedObject): string {
  if (kind === 'VirtualService') return spec.hosts.join(', ');
  if (kind === 'RequestAuthentication') return spec.jwtRules.map(({ issuer }) => issuer).join(', ');
  if (kind === 'Rule') return spec.match.url;
  const paths = spec.rules.flatMap(({ to = [] }) => to.flatMap(({ operation }) => operation.paths));
  return [...new Set(paths)].join(', ');
}

function show(beside: readonly Child[], below: readonly Child[]): void {
  fill(byId('migrated', HTMLElement), beside);
  fill(byId('consequences', HTMLElement), below);
}

function bar(title: string, action?: Child): HTMLElement {
  return element('div', 'bar', element('h2', '', title), action);
}

function toYaml(objects: readonly KubernetesObject[]): string {
  const yaml = stringifyManifests(objects);
  return yaml.ok ? yaml.value : yaml.diagnostics.map(({ message }) => `# ${message}`).join('\n');
}

function yamlBlock(label: string, object: KubernetesObject): HTMLElement {
  return scrollable(label, element('pre', '', toYaml([object])));
}

function copyButton(what: string, objects: readonly KubernetesObject[]): HTMLElement {
  const button = element('button', '', `Copy ${what}`);
  button.addEventListener('click', async () => {
    try {
      await navigator.clipboard.writeText(toYaml(objects));
      fill(button, ['Copied']);
    } catch {
      fill(button, ['Not allowed: select the text instead']);
    }
  });
  return button;
}
