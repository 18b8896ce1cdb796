import { escapeRegex, expandTemplate, readValueForm } from '../../istio/text-forms.js';

const ROUTE_OPERATORS = {
  '{*}': "([A-Za-z0-9-._~!$&'()*+,;=:@]|%[0-9a-fA-F]{2})+",
  '{**}': "([A-Za-z0-9-._~!$&'()*+,;=:@/]|%[0-9a-fA-F]{2})*",
};

/** The regular expression of a route for a v2 path. */
export function templateToRegex(
  template: string,
  writeLiteral: (text: string) => string = escapeRegex,
): string {
  return `^${template.includes('{') ? expandTemplate(template, ROUTE_OPERATORS, writeLiteral) : writeLiteral(template)}$`;
}

/** The regular expression of a route that takes exactly what a policy's exact paths, prefixes and suffixes do. */
export function policyPathsToRegex(paths: readonly string[]): string {
  const alternatives = paths.map((path) => {
    const value = readValueForm(path);
    if (value.form === 'any') return '.*';
    return `${value.form === 'suffix' ? '.*' : ''}${escapeRegex(value.text)}${value.form === 'prefix' ? '.*' : ''}`;
  });
  return alternatives.join('|');
}
