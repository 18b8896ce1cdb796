import { type FieldPath, formatPath, formatRef, type ObjectRef } from '@pureplane/core';
import type { Place } from '../../io/report.js';

/** What a finding is, with the word that a report shows for it and what SARIF says of its rule. */
export const TOPICS = {
  'access-wider': { label: 'opens', level: 'error', about: 'A request gets in that did not before.' },
  'rbac-wider': { label: 'grants', level: 'error', about: 'A subject gains a permission.' },
  'rbac-escalation': {
    label: 'escalates',
    level: 'error',
    about: 'A subject can newly become cluster-admin.',
  },
  'access-unjudged': {
    label: 'unjudged',
    level: 'warning',
    about: 'Something that is not modelled may let a request in.',
  },
  'access-narrower': { label: 'closes', level: 'note', about: 'A request no longer gets in.' },
  'rbac-narrower': { label: 'revokes', level: 'note', about: 'A subject loses a permission.' },
  'access-open': { label: 'open', level: 'note', about: 'Anyone outside the cluster reaches a workload.' },
  'intent-open': { label: 'open', level: 'error', about: 'A path is open although its APIRule protects it.' },
  'intent-unmet': {
    label: 'unmet',
    level: 'warning',
    about: 'The cluster does not do what an APIRule says.',
  },
  'apirule-legacy': { label: 'legacy', level: 'warning', about: 'An APIRule is still v1beta1.' },
  'rbac-admin': { label: 'admin', level: 'note', about: 'A subject is cluster-admin, or can become it.' },
} as const;

/** A place in an object, and in a file if it was read from one. */
export interface Origin extends Place {
  readonly object?: ObjectRef | undefined;
  readonly path?: Readonly<FieldPath>;
}

/** One thing that a report says. */
export interface Finding {
  readonly topic: keyof typeof TOPICS;
  /** Its first line stands alone. */
  readonly message: string;
  /** What causes it, the likeliest first. */
  readonly origins: readonly Origin[];
  /** Only what fails `diff` has one. */
  readonly fingerprint?: string;
  readonly isAccepted?: boolean;
}

/** A report in a form that every format can write. */
export interface Review {
  readonly title: string;
  /** Rows under a row of headings. */
  readonly table?: readonly (readonly string[])[];
  readonly findings: readonly Finding[];
  /** What the table has already, and a format without tables needs. */
  readonly tabled?: readonly Finding[];
  /** Sentences that qualify the whole. */
  readonly notes: readonly string[];
  readonly summary: string;
  readonly passes: boolean;
}

/** `file:line`, if the origin has them. */
export function formatLine({ file, position }: Origin): string {
  return file === undefined ? '' : `${file}${position ? `:${position.line}` : ''}`;
}

/** `APIRule demo/shop, spec.rules[1]`, if the origin has an object. */
export function formatField({ object, path = [] }: Origin): string {
  return object ? [formatRef(object), ...(path.length > 0 ? [formatPath([...path])] : [])].join(', ') : '';
}

/** `3 openings`, `1 opening`. */
export function count(number: number, one: string, many = `${one}s`): string {
  return `${number} ${number === 1 ? one : many}`;
}
