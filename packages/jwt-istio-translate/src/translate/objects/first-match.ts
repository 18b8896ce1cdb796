import type { HttpMethod } from '@pureplane/apirule-convert';
import { BitSet, methodBitOf } from '@pureplane/apirule-convert/internal';
import { jsonEqual, remember } from '@pureplane/core/internal';
import { classifier } from '../../collections.js';
import type { PolicyOperation } from '../../istio/resources.js';
import type { Context } from '../context.js';
import { type ExposedRule, type Exposure, isOpen, rulePath } from '../exposure/exposure.js';
import type { Defect } from '../upstream/defect.js';
import { IGNORED_ORDER, OPENED_ROOT, OPENED_SAME_PATH, REFUSED_METHOD } from '../upstream/policies.js';
import { type RulePath, type RulePaths, readRulePaths } from './rule-paths.js';

const UNLISTED = -1;

/** The paths that upstream never lists as excluded. */
function isUnlisted(path: string): boolean {
  return path === '/' || path === '/*' || path === '/{**}';
}

/** What stands in the way of one rule. */
interface Rivalry {
  readonly rule: ExposedRule;
  /**
   * The rules whose paths upstream leaves out, related or not. Those are part of a policy's hash, so they are
   * the starting point here too: wherever they are right, the policy is upstream's own.
   */
  readonly listed: ExposedRule[];
  /** The paths that share a request with the rule, of those rules and of all earlier ones. */
  readonly overlapping: RulePath[];
}

/**
 * The first matching rule decides a request, but a sidecar lets it through if any policy does. So each rule's
 * policies leave out, method by method, the paths of the rules before it.
 */
export class FirstMatch {
  readonly #exposure: Exposure;
  readonly #context: Context;
  readonly #paths: RulePaths;
  /** For each rule, a number for its path. Comparing the texts would take most of the time. */
  readonly #listedPaths: readonly number[];
  readonly #accessOf = classifier(({ access }: ExposedRule) => access);

  constructor(exposure: Exposure, context: Context) {
    this.#exposure = exposure;
    this.#context = context;
    this.#paths = readRulePaths(exposure, context);
    const firsts = new Map<string, number>();
    this.#listedPaths = exposure.rules.map(({ path, index }) =>
      isUnlisted(path) ? UNLISTED : remember(firsts, path, () => index),
    );
  }

  /** The requests that a rule decides: its methods, grouped by the paths that are left out for them. */
  operationsOf(rule: ExposedRule): PolicyOperation[] {
    const paths = this.#paths.of(rule).map(({ written }) => written);
    const operation = (methods: string[], notPaths: string[]): PolicyOperation =>
      notPaths.length > 0 ? { methods, paths, notPaths } : { methods, paths };
    const rivalry = this.#rivalryOf(rule);
    const listed = rivalry.listed.map(({ path }) => path);
    if (rivalry.overlapping.length === 0) return [operation([...rule.methods], listed)];
    if (rivalry.overlapping.every((path) => (rule.methodBits & ~path.rule.methodBits) === 0))
      return [operation([...rule.methods], this.#exclusions(rivalry, listed, rule.methodBits))];

    const operations: PolicyOperation[] = [];
    const byMethod = new Map<HttpMethod, PolicyOperation>();
    for (const method of rule.methods) {
      remember(byMethod, method, () => {
        const notPaths = this.#exclusions(rivalry, listed, methodBitOf(method));
        const group = operations.find((candidate) => jsonEqual(candidate.notPaths ?? [], notPaths));
        if (group) return group;
        const added = operation([], notPaths);
        operations.push(added);
        return added;
      }).methods.push(method);
    }
    return operations;
  }

  #rivalryOf(rule: ExposedRule): Rivalry {
    const rivalry: Rivalry = { rule, listed: [], overlapping: [] };
    const paths = this.#paths;
    const own = this.#listedPaths[rule.index];
    let isListing = this.#exposure.translator === 'v2';
    for (const other of this.#exposure.rules) {
      const isListable = isListing && this.#listedPaths[other.index] !== UNLISTED;
      if (isListable && this.#listedPaths[other.index] === own) isListing = false;
      if (other.index >= rule.index && !isListing) break;
      if ((other.methodBits & rule.methodBits) === 0) continue;
      if (isListing && isListable) rivalry.listed.push(other);
      else if (other.index >= rule.index) continue;
      paths.addOverlapping(rule, other, rivalry.overlapping);
    }
    return rivalry;
  }

  /** The paths to leave out for some methods, which each overlapping rule has either all or none of. */
  #exclusions({ rule, listed, overlapping }: Rivalry, upstreams: string[], methodBits: number): string[] {
    const { settle, options } = this.#context;
    const size = this.#exposure.rules.length;
    const decides = (other: ExposedRule): boolean =>
      other.index < rule.index && (other.methodBits & methodBits) !== 0;
    const [deciding, excluded] = [new BitSet(size), new BitSet(size)];
    for (const other of listed) excluded.set(other.index);
    for (const path of overlapping) if (decides(path.rule)) deciding.set(path.rule.index);
    // Upstream also leaves out what no earlier rule decides, and so refuses it.
    const refused = overlapping.filter(
      (path) => excluded.has(path.rule.index) && !decides(path.rule) && !path.coverers().intersects(deciding),
    );
    let notPaths = upstreams;
    if (refused.length > 0) {
      for (const path of refused) excluded.set(path.rule.index, false);
      const kept = listed.filter(({ index }) => excluded.has(index)).map(({ path }) => path);
      notPaths = settle(REFUSED_METHOD, rulePath(rule), kept, upstreams);
      if (notPaths === upstreams) for (const path of refused) excluded.set(path.rule.index);
    }

    const missing = overlapping.filter((path) => decides(path.rule) && !excluded.has(path.rule.index));
    if (missing.length === 0) return notPaths;
    notPaths = [...notPaths];
    const mended = new Map<object, boolean>();
    for (const path of missing) {
      const defect = this.#defectOf(path);
      const isMended = mended.get(defect);
      if (isMended === false || !this.#mustYield(rule, path.rule)) continue;
      if (path.isRedundant() || path.coverers().intersects(excluded)) continue;
      if (!isMended && !remember(mended, defect, () => settle(defect, rulePath(rule), true, undefined)))
        continue;
      notPaths.push(path.written);
      excluded.set(path.rule.index);
    }
    if (options.isPlanned && rule.access.via === 'direct') {
      const checked = missing.filter((path) => isCheckedByOathkeeper(path.rule));
      const written = new Set(checked.length > 0 ? notPaths : []);
      for (const path of checked) if (!written.has(path.written)) notPaths.push(path.written);
    }
    return notPaths;
  }

  /** Why upstream does not leave a path out. */
  #defectOf({ written }: RulePath): Defect<undefined, boolean> {
    if (this.#exposure.translator !== 'v2') return IGNORED_ORDER;
    return isUnlisted(written) ? OPENED_ROOT : OPENED_SAME_PATH;
  }

  /** Whether it would change anything if a rule's policies also covered an earlier rule's requests. */
  #mustYield(rule: ExposedRule, earlier: ExposedRule): boolean {
    const { access } = rule;
    // Only Oathkeeper's own policy admits Oathkeeper, and the gateway sends it only what it routes there.
    if (access.via === 'oathkeeper' || earlier.access.via === 'oathkeeper') return false;
    if (isOpen(earlier) && access.authorizers.length === 0) return false;
    return this.#accessOf(rule) !== this.#accessOf(earlier);
  }
}

/**
 * Whether Oathkeeper asks something of exactly a rule's policy paths. Policies are written before the route,
 * and until then the old route may take those requests straight to the sidecar.
 */
function isCheckedByOathkeeper({ access, policyPaths }: ExposedRule): boolean {
  return (
    access.via === 'oathkeeper' && access.authenticators[0]?.handler !== 'noop' && policyPaths !== undefined
  );
}
