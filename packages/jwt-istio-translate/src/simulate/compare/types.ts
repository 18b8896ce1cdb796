import type { ExampleRequest } from '../explore/example.js';
import type { RequestTrait } from '../explore/traits.js';
import type { MeshVerdict } from '../mesh/types.js';
import type { AccessRoute, AccessSource, Unjudged } from '../survey/types.js';

/**
 * `wider` reaches a workload or a port that it did not, or lets another origin's pages in. `narrower` no longer
 * does. `different` is any other change, such as another refusal.
 */
export type AccessChangeKind = 'wider' | 'narrower' | 'different';

/** What one edit changes for one kind of caller on one host. */
export interface AccessChange {
  kind: AccessChangeKind;
  /** `istio` if the change comes with Istio's enforcement whatever the rules say; else `rules`. */
  cause: 'istio' | 'rules';
  /** A host at the gateways, a wildcard, or the full name of a Service that is called directly. */
  host: string;
  /** All the methods and all the paths of `routes`. */
  methods: string[];
  paths: string[];
  /** Which methods change on which paths. */
  routes: AccessRoute[];
  /** The callers that it changes for, named by those who need least: `anyone`, `callers in the cluster`. */
  who: string;
  /** The changed places in the objects that cause it. */
  sources: AccessSource[];
  /** Set on a `different` change that gets a request in by a way that was open anyway. It says which. */
  footnote?: string;
  /** What is unusual about the request. None means a valid token, presented as the rules ask. */
  traits: RequestTrait[];
  /** One request of the kind, and how it ends. */
  request: ExampleRequest;
  before: MeshVerdict;
  after: MeshVerdict;
}

/** Changes that are one thing to a reader. */
export interface AccessChangeGroup {
  kind: AccessChangeKind;
  cause: 'istio' | 'rules';
  /** Such as `401 becomes 200 when the token has no \`kid\``. */
  summary: string;
  /** The end of the summary, for a table: `the token has no \`kid\``. */
  when: string;
  /** Never empty. The first is the one to show. */
  changes: AccessChange[];
}

/** What differs between two sets of objects. */
export interface AccessComparison {
  /** What the rules cause comes first, and within that what is wider. */
  changes: AccessChange[];
  /** The same changes for reading: one that comes with Istio or is the same for a whole host stands once. */
  groups: AccessChangeGroup[];
  /** What has changed and is not modelled, and what could hide a change on a host that has changed. */
  unjudged: Unjudged[];
  /** Whether `unjudged` is empty, so that no kind of request has been missed. */
  exhaustive: boolean;
  /** What stands in for objects that were not given, each as a sentence. */
  assumptions: string[];
}
