import { NO_ATTRIBUTES, type RequestAttributes, type User } from '../model/attributes.js';
import type { Rule } from '../policy/objects.js';

/** What to try in place of a wildcard. The star itself comes last: only a wildcard matches it. */
const SAMPLES = {
  verbs: ['get', 'create', 'delete', 'update', '*'],
  apiGroups: ['', 'apps', '*'],
  resources: ['secrets', 'deployments', '*'],
};

/** A policy may list the empty name, and could list some of the made-up ones. */
const MAX_NAMES_TRIED = 16;

function* candidates(rule: Rule): Generator<Partial<RequestAttributes>> {
  const pick = (field: keyof typeof SAMPLES): readonly string[] =>
    rule[field].includes('*') ? SAMPLES[field] : rule[field].slice(0, 1);
  const [url] = rule.nonResourceURLs;
  for (const verb of pick('verbs')) {
    if (url !== undefined) {
      for (const path of [url.replace(/\*$/, '') || '/', url]) yield { verb, path };
      continue;
    }
    for (const apiGroup of pick('apiGroups')) {
      for (const entry of pick('resources')) {
        const [, resource = entry, subresource = ''] = /^([^/]*)\/(.+)$/s.exec(entry) ?? [];
        yield { verb, resourceRequest: true, apiGroup, resource, subresource };
      }
    }
  }
}

/** A request that `rule` allows and `isNew` accepts. There is one if no rule that `isNew` consults covers any of it. */
export function exampleOf(
  rule: Rule,
  user: User,
  namespace: string,
  isNew: (request: RequestAttributes) => boolean,
): RequestAttributes {
  let example = NO_ATTRIBUTES;
  const isAnyName = rule.resourceNames.length === 0 && rule.nonResourceURLs.length === 0;
  for (let attempt = 0; attempt < MAX_NAMES_TRIED; attempt++) {
    const name = isAnyName ? (attempt === 0 ? '' : `example-${attempt}`) : (rule.resourceNames[0] ?? '');
    for (const fields of candidates(rule)) {
      example = Object.assign({ ...NO_ATTRIBUTES }, fields, { user, namespace, name });
      if (isNew(example)) return example;
    }
  }
  return example;
}
