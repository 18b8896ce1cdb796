import { expandPathTemplate } from '@pureplane/apirule-convert/internal';
import { remember } from '@pureplane/core/internal';
import type { ExposedRule, Exposure } from '../../translate/exposure/exposure.js';
import { toPolicyPaths } from '../../translate/paths/regex-path.js';
import { policyPathsToRegex, templateToRegex } from '../../translate/paths/route-path.js';
import { plainPathOf } from '../explore/traits.js';
import { type Pattern, regexPattern } from '../model/pattern.js';
import type { Resource } from '../model/resource.js';
import type { State } from '../state/state.js';

/** The paths of an APIRule's rules, as it says them and without its translation. */
export function pathPatternsOf({ rules, translator }: Exposure): Pattern[] {
  return rules.map(({ path }) => {
    if (translator === 'v2' && path === '/*') return regexPattern('/.*', path);
    if (translator === 'v2') return regexPattern(templateToRegex(expandPathTemplate(path)), path);
    const paths = translator === 'istio-classic' || path === '/*' ? toPolicyPaths(path) : undefined;
    return regexPattern(paths ? policyPathsToRegex(paths) : path, path);
  });
}

/** Finds the rule of an APIRule that a request is meant for, in one state. */
export class Rules {
  private readonly patterns = new Map<Exposure, Pattern[]>();
  private last: { exposure: Exposure; path: string; rules: ExposedRule[] } | undefined;

  constructor(private readonly state: State) {}

  patternsOf(apiRule: Resource): Pattern[] {
    const exposure = this.state.deploymentOf(apiRule)?.exposure;
    return exposure ? remember(this.patterns, exposure, () => pathPatternsOf(exposure)) : [];
  }

  /** The index of the first rule that takes a method and a path, or failing that, the path. */
  indexAt(apiRule: Resource, method: string, given: string): number | undefined {
    const path = plainPathOf(given);
    const exposure = this.state.deploymentOf(apiRule)?.exposure;
    if (exposure === undefined) return undefined;
    if (this.last?.exposure !== exposure || this.last.path !== path) {
      const patterns = this.patternsOf(apiRule);
      this.last = {
        exposure,
        path,
        rules: exposure.rules.filter(({ index }) => patterns[index]?.test(path) === true),
      };
    }
    const { rules } = this.last;
    return (rules.find(({ methods }) => methods.some((each) => each === method)) ?? rules[0])?.index;
  }
}
