import { parsePathTemplate, templateCovers, templatesOverlap } from '@pureplane/apirule-convert/internal';
import { hasForm, isTemplate, readValueForm } from '../../istio/text-forms.js';

// One APIRule's policy paths are templates and exact paths (v2), or prefixes, suffixes and exact paths.

/** Whether some request path matches both. */
export function pathsOverlap(first: string, second: string): boolean {
  if (first === second) return true;
  if (isTemplate(first) || isTemplate(second))
    return templatesOverlap(parsePathTemplate(first), parsePathTemplate(second));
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
