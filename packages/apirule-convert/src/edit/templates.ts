import type { FieldPath } from '@pureplane/core';
import { isRecord, remember } from '@pureplane/core/internal';

// A template is not YAML, so each of its actions is replaced by a word before it is read, and put back afterwards.

const ACTION = /\{\{(?:"(?:\\.|[^"\\\n])*"|`[^`]*`|[^"`])*?\}\}|\$\{[^{}\n]*\}/g;
/** Oathkeeper's own templates, which stand in the values of mutators. */
const OATHKEEPER = /\{\{[^"`{}]*\.(?:Subject|Extra|Header|MatchContext)\b/;
const WORD = /xtpl(\d+)x/g;

/** The fields that a migration only moves, so that it need not know their values. */
const MOVED = new RegExp(
  `^(?:metadata\\..*|spec\\.(?:${[
    '(?:host|hosts\\.\\d+|gateway)',
    '(?:rules\\.\\d+\\.)?(?:timeout|service\\.(?:name|namespace|port|host))',
    'corsPolicy\\.(?:allowOrigins\\.\\d+\\.\\w+|(?:allow|expose)Headers\\.\\d+)',
    'rules\\..*\\.(?:(?:trusted_issuers|jwks_urls|required_scope|target_audience|requiredScopes|audiences)\\.\\d+|issuer|jwksUri|introspection_url)',
  ].join('|')}))$`,
);

/** The actions and variables of one repository's templates, each with the word that stands for it. */
export class Templates {
  private readonly words = new Map<string, string>();
  private readonly actions: string[] = [];

  /** A text with words in place of its actions. A line that is nothing but actions becomes a comment. */
  mask(text: string): string {
    const masked = text.replace(ACTION, (action, offset: number) => {
      const line = text.slice(
        text.lastIndexOf('\n', offset) + 1,
        (text.indexOf('\n', offset) + 1 || text.length + 1) - 1,
      );
      if (action.startsWith('{') && OATHKEEPER.test(line) && !/\.Values\b|\{\{-? *["`]/.test(line))
        return action;
      return action
        .split('\n')
        .map((part, index) => this.wordFor(part, index > 0))
        .join('\n');
    });
    return masked.replace(
      /^[ \t]*(?:xtpl\d+x[ \t]*)+$/gm,
      (line) => `#${this.wordFor(`${this.unmask(line)}\n`)}`,
    );
  }

  unmask(text: string): string {
    return text.replace(/(#?)xtpl(\d+)x/g, (word, mark: string, index: string) => {
      const action = this.actions[Number(index)];
      if (action === undefined) return word;
      return action.endsWith('\n') ? action.slice(0, -1) : mark + action;
    });
  }

  /** The line, from 1, of an action that adds, repeats or leaves out lines of a masked manifest's spec. */
  findControlFlow(masked: string): number | undefined {
    const lines = masked.split('\n');
    const start = lines.findIndex((line) => /^["']?spec["']?\s*:/.test(line));
    const end = lines.findIndex((line, index) => index > start && /^["'\w]/.test(line));
    const spec = lines.slice(0, end < 0 ? undefined : end);
    const last = spec.findLastIndex((line) => /^\s+[^\s#]/.test(line));
    const found = spec.findIndex((line, index) => {
      const action = index > start && line.startsWith('#xtpl') ? this.unmask(line).trim() : '';
      const isComment = /^\{\{-? *\/\*/.test(action) || !/^(?:\{\{|\$\{)/.test(action);
      return !isComment && !(index > last && /^(?:\{\{-? *end *-?\}\}\s*)+$/.test(action));
    });
    return start < 0 || found < 0 ? undefined : found + 1;
  }

  /** The first field of a masked manifest whose template the migration would have to understand. */
  findObstacle(value: unknown, path: FieldPath = []): FieldPath | undefined {
    if (typeof value === 'string')
      return !isMasked(value) || this.isMoved(value, path.join('.')) ? undefined : path;
    for (const [step, member] of Array.isArray(value)
      ? value.entries()
      : Object.entries(isRecord(value) ? value : {})) {
      const isKeyMasked = typeof step === 'string' && isMasked(step) && path[0] !== 'metadata';
      const found = isKeyMasked ? [...path, step] : this.findObstacle(member, [...path, step]);
      if (found) return found;
    }
    return undefined;
  }

  private isMoved(value: string, field: string): boolean {
    if (field.startsWith('metadata.')) return true;
    const written = this.unmask(value);
    // A variable in a mutator's value is text to Oathkeeper and to Envoy alike.
    if (field.includes('.mutators.') && !field.endsWith('.handler')) return !written.includes('{{');
    // Without a slash or the cluster's suffix, the gateway's form is not known.
    if (field === 'spec.gateway') return /\/|\.svc\.cluster\.local$/.test(value);
    return MOVED.test(field) && !/\b(?:toYaml|toJson|n?indent)\b/.test(written);
  }

  private wordFor(action: string, isContinued = false): string {
    // The later lines of an action are told apart from lines that hold a whole one.
    return remember(this.words, `${isContinued}${action}`, () => `xtpl${this.actions.push(action) - 1}x`);
  }
}

/** Whether a masked text stands for a template. */
export function isMasked(text: string): boolean {
  return text.search(WORD) >= 0;
}

/**
 * Gives a masked spec values that pass the migration's checks, such as a number for a port. `restore` takes them out
 * of the result again.
 */
export function standIn(spec: unknown): { spec: unknown; restore(migrated: unknown): unknown } {
  const [originals, written] = [new Map<unknown, string>(), JSON.stringify(spec ?? null)];
  const numbers = new Map<string, number>();
  let next = 1000;
  const substitute = (text: string, field: string): unknown => {
    if (field === 'port' || field === 'timeout') {
      while (written.includes(String(next))) next++;
      return remember(numbers, text, () => next++);
    }
    if (/^hosts?$/.test(field)) return `${text.toLowerCase()}.xtpl`;
    return /^(?:trusted_issuers|jwks_urls|issuer|jwksUri)$/.test(field)
      ? `https://xtpl/${encodeURIComponent(text)}`
      : text;
  };
  return {
    spec: mapScalars(spec, '', (value, field) => {
      if (typeof value !== 'string' || !isMasked(value)) return value;
      const substituted = substitute(value, field);
      originals.set(substituted, value);
      return substituted;
    }),
    restore: (migrated) => mapScalars(migrated, '', (value) => originals.get(value) ?? value),
  };
}

function mapScalars(value: unknown, field: string, map: (value: unknown, field: string) => unknown): unknown {
  if (Array.isArray(value)) return value.map((item) => mapScalars(item, field, map));
  if (!isRecord(value)) return map(value, field);
  return Object.fromEntries(
    Object.entries(value).map(([key, member]) => [key, mapScalars(member, key, map)]),
  );
}
