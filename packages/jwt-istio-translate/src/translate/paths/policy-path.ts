import { hasPrefix } from '@pureplane/apirule-convert/internal';
import { isTemplate, readValueForm } from '../../istio/text-forms.js';

/** A path of a v1beta1 or v1beta2 rule's policy. */
export interface PolicyPath {
  /** As the policy has it. */
  readonly written: string;
  readonly form: 'exact' | 'prefix' | 'suffix';
  readonly text: string;
}

/** Reads a path once, for the many comparisons. A template, which only upstream would write here, counts as its start. */
export function readPolicyPath(written: string): PolicyPath {
  if (isTemplate(written)) return { written, form: 'prefix', text: written.slice(0, written.indexOf('{')) };
  const value = readValueForm(written);
  return value.form === 'any'
    ? { written, form: 'prefix', text: '/' }
    : { written, form: value.form, text: value.text };
}

function matches({ form, text }: PolicyPath, path: string): boolean {
  if (form === 'exact') return path === text;
  return form === 'prefix' ? hasPrefix(path, text) : path.endsWith(text);
}

/** Whether some request path matches both. */
export function pathsOverlap(a: PolicyPath, b: PolicyPath): boolean {
  if (b.form === 'exact') return matches(a, b.text);
  if (a.form === 'exact') return matches(b, a.text);
  return a.form !== b.form || (a.text.length < b.text.length ? matches(a, b.text) : matches(b, a.text));
}

/** Whether every request path that matches `inner` matches `outer`. */
export function pathCovers(outer: PolicyPath, inner: PolicyPath): boolean {
  if (outer.form === 'prefix' && outer.text === '/') return true;
  return (inner.form === 'exact' || inner.form === outer.form) && matches(outer, inner.text);
}
