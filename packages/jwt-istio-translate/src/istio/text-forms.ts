/** Makes a text match only itself in a regular expression. */
export function escapeRegex(text: string): string {
  return text.replace(/[\\^$.|?*+()[\]{}]/g, '\\$&');
}

/** What a value in an AuthorizationPolicy means. A star is special only at either end. */
export type ValueForm = { form: 'any' } | { form: 'exact' | 'prefix' | 'suffix'; text: string };

/** Reads a value as Istio does. */
export function readValueForm(value: string): ValueForm {
  if (value === '*') return { form: 'any' };
  if (value.startsWith('*')) return { form: 'suffix', text: value.slice(1) };
  if (value.endsWith('*')) return { form: 'prefix', text: value.slice(0, -1) };
  return { form: 'exact', text: value };
}

/** Whether a text has the form. */
export function hasForm(value: ValueForm, text: string): boolean {
  if (value.form === 'any') return text !== '';
  if (value.form === 'exact') return text === value.text;
  return value.form === 'prefix' ? text.startsWith(value.text) : text.endsWith(value.text);
}

/** Whether a policy's path is a template rather than a value with a form. */
export function isTemplate(path: string): boolean {
  return path.includes('{*}') || path.includes('{**}');
}

/** A template as a regular expression, given one for each operator and a way to write the rest. */
export function expandTemplate(
  template: string,
  operators: { readonly '{*}': string; readonly '{**}': string },
  writeLiteral: (text: string) => string = escapeRegex,
): string {
  return template
    .split(/(\{\*\*?\})/)
    .map((part) => (part === '{*}' || part === '{**}' ? operators[part] : writeLiteral(part)))
    .join('');
}

/** Decodes the escapes that the gateway decodes before it matches: letters, digits and `-._~`. */
export function decodeUnreserved(path: string): string {
  if (!path.includes('%')) return path;
  return path.replace(/%[\da-f]{2}/gi, (sequence) => {
    const character = String.fromCharCode(Number.parseInt(sequence.slice(1), 16));
    return /[\w.~-]/.test(character) ? character : sequence;
  });
}
