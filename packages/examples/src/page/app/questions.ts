import type { MigrateApiRuleOptions } from '@pureplane/apirule-convert';
import type { Diagnostic } from '@pureplane/core';
import type { Card } from '../work/migrate.js';
import { element } from './dom.js';

/** Something that only an APIRule's owner knows: an option, or one entry of an option that is a map. */
interface Question {
  readonly option: string;
  readonly key?: string;
}

/** The words for each option, and its values if it is no text. */
const OFFERED: Readonly<Record<string, readonly [label: string, values?: 'flag' | readonly string[]]>> = {
  issuer: ['Issuer'],
  issuers: ['Issuer of'],
  jwksUri: ['URL of the keys'],
  authorizer: ['External authorizer'],
  authorizerChecksClaims: ['The authorizer checks scopes, audiences and issuers', 'flag'],
  dropMutators: ['Leave out the mutators that v2 lacks', 'flag'],
  keepCors: ['Keep browsers on other origins working', 'flag'],
  exactRuleOrder: ['The controller enforces the order of rules exactly', 'flag'],
  overlaps: ['Which of two overlapping rules decides', ['specific', 'protected']],
  jwtHandler: ['The cluster’s JWT handler', ['ory', 'istio']],
  gateway: ['Gateway, as namespace/name'],
  host: ['Host'],
  paths: ['Templates, with spaces between them, for'],
  access: ['noAuth, jwt or extAuth, as JSON, of rule'],
};

/** What has been typed and chosen, by the subject of a card and then by the question as JSON. */
const given = new Map<string, Map<string, string>>();

/** How a hint names the field for an option. */
export function fieldWords({ name }: { name: string }): string | undefined {
  const [label] = Object.hasOwn(OFFERED, name) ? (OFFERED[name] ?? []) : [];
  return label && `the field “${label.split(',')[0]}”`;
}

function questionsOf({ options = [], path }: Diagnostic, { before }: Card): Question[] {
  const at = (steps: Diagnostic['path']): unknown =>
    steps.reduce<unknown>((value, step) => Reflect.get(Object(value), step), before);
  const rule = path.slice(0, 3);
  return options.flatMap(({ name: option }): Question[] => {
    if (option === 'paths') return [{ option, key: String(at([...rule, 'path'])) }];
    if (option === 'access') return [{ option, key: String(path[2]) }];
    const urls = option === 'issuer' ? at([...path.slice(0, 6), 'jwks_urls']) : undefined;
    // An issuer belongs to one key set.
    if (Array.isArray(urls) && urls.length > 0)
      return urls.map((url) => ({ option: 'issuers', key: String(url) }));
    return fieldWords({ name: option }) ? [{ option }] : [];
  });
}

/** A field for each option that a card's findings ask for, and for each that is set: no answer acts unseen. */
export function questionsForm(card: Card, index: number, onChange: () => void): HTMLElement | false {
  const answers = given.get(card.subject) ?? new Map<string, string>();
  given.set(card.subject, answers);
  const asked = card.diagnostics
    .flatMap((found) => questionsOf(found, card))
    .map((question) => JSON.stringify(question));
  const fields = [...new Set([...answers.keys(), ...asked])].sort().map((id) => {
    const { option, key }: Question = JSON.parse(id);
    const [label, values] = OFFERED[option] ?? [option];
    const control = Array.isArray(values)
      ? element(
          'select',
          '',
          ...['', ...values].map((value) =>
            Object.assign(element('option', '', value || 'not settled'), { value }),
          ),
        )
      : Object.assign(element('input', ''), { type: values ? 'checkbox' : 'text', checked: answers.has(id) });
    const isFlag = control instanceof HTMLInputElement && values === 'flag';
    Object.assign(control, { id: `${index} ${id}`, value: answers.get(id) ?? '' });
    control.addEventListener('input', () => {
      if (isFlag && !control.checked) answers.delete(id);
      else answers.set(id, isFlag ? 'true' : control.value);
      onChange();
    });
    const words = element(
      'span',
      '',
      label,
      key !== undefined && ' ',
      key !== undefined && element('code', '', key),
    );
    return isFlag ? element('label', '', control, ' ', words) : element('label', 'field', words, control);
  });
  return fields.length > 0 && element('div', 'questions', ...fields);
}

function valueFor(option: string, text: string): unknown {
  if (OFFERED[option]?.[1] === 'flag') return true;
  if (option === 'paths') return text.split(/\s+/);
  try {
    return option === 'access' ? JSON.parse(text) : text;
  } catch {
    return undefined; // It is still being typed.
  }
}

/** Every answer, as the options of its subject. */
export function readAnswers(): Record<string, MigrateApiRuleOptions> {
  const entries = [...given].map(([subject, answers]) => {
    const options: Record<string, unknown> = {};
    for (const [id, text] of answers) {
      const { option, key }: Question = JSON.parse(id);
      const value = text.trim() === '' ? undefined : valueFor(option, text.trim());
      if (value !== undefined)
        options[option] = key === undefined ? value : { ...Object(options[option]), [key]: value };
    }
    return [subject, options];
  });
  return Object.fromEntries(entries);
}
