import { parsePathTemplate, templateCovers, templatesOverlap } from '@pureplane/apirule-convert/internal';
import { hasForm, isTemplate, readValueForm } from '../../istio/text-forms.js';

// One APIRule's policy paths are templates and exact paths (v2), or prefixes, suffixes and exact paths.

/** Whether two paths differ before either has an operator, which is the usual case and needs no parsing. */
function partEarly(first: string, second: string): boolean {
  for (let index = 0; index < first.length && index < second.length; index++) {
    if ('{*'.includes(first.charAt(index)) || '{*'.includes(second.charAt(index))) return false;
    if (first[index] !== second[index]) return true;
  }
  return false;
}

/** Whether some request path matches both. */
export function pathsOverlap(first: string, second: string): boolean {
  if (first === second) return true;
  if (isTemplate(first) || isTemplate(second)) {
    return !partEarly(first, second) && templatesOverlap(parsePathTemplate(first), parsePathTemplate(second));
  }
  const [a, b] = [readValueForm(first), readValueForm(second)];
  if (a.form === 'any' || b.form === 'any') return true;
  const areBothOpenEnded = a.form !== 'exact' && b.form !== 'exact';
  if (areBothOpenEnded && a.form !== b.form) return true;
  return (a.form !== 'exact' && hasForm(a, b.text)) || (b.form !== 'exact' && hasForm(b, a.text));
}

/** Whether every request path that matches `inner` matches `outer`. */
export function pathCovers(outer: string, inner: string): boolean {
  if (outer === inner || outer === '/*') return true;
  if (isTemplate(outer) || isTemplate(inner))
    return templateCovers(parsePathTemplate(outer), parsePathTemplate(inner));
  const [a, b] = [readValueForm(outer), readValueForm(inner)];
  return (
    a.form !== 'exact' && b.form !== 'any' && (b.form === 'exact' || b.form === a.form) && hasForm(a, b.text)
  );
}
