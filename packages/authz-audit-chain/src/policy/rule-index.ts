import { append } from '@pureplane/core/internal';
import { combinedResource, type RequestAttributes } from '../model/attributes.js';
import { earlier, type Grant } from './grants.js';
import { ruleAllows } from './match.js';
import { type Binding, type Rule, ruleKey, sizeOf } from './objects.js';

interface Entry {
  readonly rule: Rule;
  readonly grant: Grant;
}

/** Entries by a value of one field. Those that may match other values too are under `*`. */
type Postings = Map<string, Entry[]>;

/** The rules of a binding's role, if it has one. */
export type RulesOf = (binding: Binding) => readonly Rule[] | undefined;

const NONE: readonly Entry[] = [];

/**
 * The rules of a subject that has many bindings, by each field of a request. A look-up scans the entries of
 * the most selective field. Indexing the combinations instead could take space cubic in the size of a rule.
 */
export class RuleIndex {
  /** The first grant of each role that does not exist. */
  readonly dangling: Grant[] = [];
  /** How many postings it holds. */
  size = 0;
  private readonly verbs: Postings = new Map();
  private readonly apiGroups: Postings = new Map();
  private readonly resources: Postings = new Map();
  private readonly names: Postings = new Map();
  private readonly paths: Postings = new Map();

  constructor(grants: readonly Grant[], rulesOf: RulesOf) {
    // Only the first grant of a role, or of a rule, can ever be the one that a reason names.
    const [roles, rules] = [new Set<string>(), new Set<string>()];
    for (const grant of grants) {
      if (!isNew(roles, `${grant.binding.roleKind}/${grant.binding.roleName}`)) continue;
      const granted = rulesOf(grant.binding);
      if (granted === undefined) this.dangling.push(grant);
      for (const rule of granted ?? []) if (isNew(rules, ruleKey(rule))) this.add({ rule, grant });
    }
  }

  /** The first grant that allows a request. */
  find(request: RequestAttributes): Grant | undefined {
    let shortest = candidates(this.verbs, request.verb);
    if (request.resourceRequest) {
      shortest = shorter(shortest, candidates(this.apiGroups, request.apiGroup));
      shortest = shorter(shortest, candidates(this.resources, combinedResource(request)));
      shortest = shorter(shortest, candidates(this.names, request.name));
    } else {
      shortest = shorter(shortest, candidates(this.paths, request.path));
    }
    const allows = ({ rule }: Entry): boolean => ruleAllows(rule, request);
    return earlier(shortest[0].find(allows)?.grant, shortest[1].find(allows)?.grant);
  }

  private add(entry: Entry): void {
    const { verbs, apiGroups, resources, resourceNames, nonResourceURLs } = entry.rule;
    const post = (postings: Postings, keys: readonly string[]): void => {
      for (const key of new Set(keys)) append(postings, key, entry);
    };
    this.size += sizeOf(entry.rule);
    post(this.verbs, verbs);
    post(this.apiGroups, apiGroups);
    post(
      this.resources,
      resources.map((resource) => (resource.startsWith('*') ? '*' : resource)),
    );
    post(this.names, resourceNames.length > 0 ? resourceNames : ['*']);
    post(
      this.paths,
      nonResourceURLs.map((url) => (url.endsWith('*') ? '*' : url)),
    );
  }
}

type Candidates = readonly [exact: readonly Entry[], wildcard: readonly Entry[]];

function candidates(postings: Postings, value: string): Candidates {
  return [postings.get(value) ?? NONE, postings.get('*') ?? NONE];
}

function shorter(a: Candidates, b: Candidates): Candidates {
  return b[0].length + b[1].length < a[0].length + a[1].length ? b : a;
}

function isNew(seen: Set<string>, key: string): boolean {
  return seen.size < seen.add(key).size;
}
