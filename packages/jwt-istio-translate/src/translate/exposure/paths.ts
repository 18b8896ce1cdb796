import { findRegexFault } from '../../istio/re2-syntax.js';
import { decodeUnreserved } from '../../istio/text-forms.js';
import { type Context, reportRefused } from '../context.js';
import { isBalanced } from '../paths/regex-path.js';
import { UNMATCHED_ESCAPE } from '../upstream/routes.js';
import { type ExposedRule, rulePath, type Translator } from './exposure.js';

/** A rule's path as the gateway will see requests for it. */
export function readPath(written: string, index: number, translator: Translator, context: Context): string {
  const { report, settle } = context;
  const at = rulePath({ index }, 'path');
  if (translator === 'v2') {
    if (written.includes('{') && written.includes('//')) {
      const message =
        'The template has an empty segment. Istio refuses a policy that names it, or else the sidecar cannot load it.';
      report[context.options.isPlanned ? 'error' : 'warning'](
        'path-invalid',
        at,
        message,
        'Remove the repeated slash.',
      );
    }
  } else if (hasUnpairedBrackets(written)) {
    report.error(
      'path-invalid',
      at,
      'The brackets of the regular expression do not pair up.',
      'Close each one, and escape a literal one: \\( or \\x3c.',
    );
  } else checkRouteRegex(written, { index }, context);
  return written.includes('%') ? settle(UNMATCHED_ESCAPE, at, decodeUnreserved(written), written) : written;
}

/** Oathkeeper's URL puts the path between angle brackets, and the gateway between round ones. */
function hasUnpairedBrackets(regex: string): boolean {
  if (!/[()<>]/.test(regex)) return false;
  return !isBalanced(regex.replace(/\\.|\[[^\][]*\]/g, ''), '(', ')') || !isBalanced(regex, '<', '>');
}

/** Reports a route's regular expression that Istio refuses. */
export function checkRouteRegex(regex: string, rule: Pick<ExposedRule, 'index'>, context: Context): void {
  const fault = findRegexFault(regex);
  if (fault === undefined) return;
  reportRefused(
    context,
    'path-invalid',
    rulePath(rule, 'path'),
    `The route's regular expression ${fault}, so Istio refuses the whole VirtualService.`,
    'Use a shorter or plainer path, in RE2 syntax. To leave paths out, give them a rule of their own.',
  );
}
